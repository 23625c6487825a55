package io.mca4j.monitor.top;

import io.mca4j.shell.report.Table;
import io.mca4j.shell.wire.Codec;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One rank at one moment. Its fields are those of {@code mca top --json}.
 *
 * @param call the call that it is in, or null while it computes
 * @param site where the program made that call
 * @param callMs how long the call has been idle
 * @param waitingPercent this and the rates cover the last fraction of a second
 * @param held messages that wait for their receives
 * @param posted receives that wait for their messages
 * @param transports those that carry its messages
 */
public record Sample(
    int rank,
    String host,
    long pid,
    boolean finished,
    @Nullable String call,
    @Nullable String site,
    long callMs,
    long waitingPercent,
    long sentPerSecond,
    long receivedPerSecond,
    long sentBytesPerSecond,
    long receivedBytesPerSecond,
    long held,
    long posted,
    List<String> transports,
    long heapBytes,
    long residentBytes) {
  /** The word that has {@code mca:top} print {@link #encode}, for {@code mca top}. */
  public static final String ENCODED = "encoded";

  public String encode() {
    return Base64.getEncoder().encodeToString(Codec.encode(this));
  }

  public static Sample decode(String text) throws IOException {
    byte[] bytes = Base64.getDecoder().decode(text.strip());
    return Codec.read(new ByteArrayInputStream(bytes), Sample.class, bytes.length);
  }

  /** Returns the samples as a table for people. */
  public static String table(List<Sample> samples) {
    var table =
        new Table(
            "RANK", "CALL", "FOR", "WAIT", "SENT/S", "RECV/S", "OUT/S", "IN/S", "HELD", "POSTED",
            "VIA", "HEAP", "RSS", "AT");
    for (Sample each : samples) {
      table.row(
          each.rank,
          each.call != null ? each.call : each.finished ? "(finished)" : "",
          each.call == null ? "" : String.format(Locale.ROOT, "%.1fs", each.callMs / 1e3),
          each.waitingPercent + "%",
          each.sentPerSecond,
          each.receivedPerSecond,
          size(each.sentBytesPerSecond),
          size(each.receivedBytesPerSecond),
          each.held,
          each.posted,
          String.join(",", each.transports),
          size(each.heapBytes),
          size(each.residentBytes),
          Objects.requireNonNullElse(each.site, ""));
    }
    return table.toString();
  }

  private static String size(long bytes) {
    int unit = 0;
    for (; bytes >= 10 << 10; bytes >>= 10) {
      unit++;
    }
    return bytes + List.of("", "K", "M", "G", "T", "P").get(unit);
  }
}
