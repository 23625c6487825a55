package io.mca4j.launcher.profile;

import io.mca4j.monitor.record.RecordFile;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The call in which a rank's record ends, if it does. */
final class OpenCall implements RecordFile.Reader {
  @Nullable String name;
  String site = "";
  long startNs;
  long thread;

  @Override
  public void accept(
      RecordFile.Kind kind, int n, long t, long a, long b, long c, List<String> texts) {
    if (kind == RecordFile.Kind.OPEN) {
      name = texts.get(n);
      site = texts.get((int) b);
      startNs = t;
      thread = a;
    } else if (kind == RecordFile.Kind.CLOSED) {
      name = null;
    }
  }
}
