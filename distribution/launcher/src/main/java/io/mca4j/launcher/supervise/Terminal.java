package io.mca4j.launcher.supervise;

import java.io.ByteArrayOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The launcher's own standard output and error. Threads: any; one write is never mixed with
 * another, even if both streams lead to one pipe.
 */
final class Terminal {
  private final OutputStream out;
  private final OutputStream err;
  private final Consumer<IOException> onLostOutput;
  private final Set<String> warnings = new HashSet<>();

  /** Whether both lead to one place, where a line on one would cut into a line on the other. */
  private final boolean joined;

  /** For each place, the stream whose unfinished line is the last thing there. */
  private final @Nullable LineBuffer[] writers = new LineBuffer[2];

  Terminal(OutputStream out, OutputStream err, boolean joined, Consumer<IOException> onLostOutput) {
    this.out = out;
    this.err = err;
    this.joined = joined;
    this.onLostOutput = onLostOutput;
  }

  /** Returns the streams of this process. */
  static Terminal standard(Consumer<IOException> onLostOutput) {
    boolean joined;
    try {
      joined = Files.isSameFile(Path.of("/proc/self/fd/1"), Path.of("/proc/self/fd/2"));
    } catch (IOException closed) {
      joined = false;
    }
    return new Terminal(
        new FileOutputStream(FileDescriptor.out),
        new FileOutputStream(FileDescriptor.err),
        joined,
        onLostOutput);
  }

  synchronized @Nullable LineBuffer writer(boolean error) {
    return writers[error && !joined ? 1 : 0];
  }

  /** Goes on with the writer's own line, or else ends another's and starts one with the tag. */
  synchronized void write(@Nullable LineBuffer writer, boolean error, byte[] tag, byte[] bytes) {
    LineBuffer last = writer(error);
    writers[error && !joined ? 1 : 0] = bytes[bytes.length - 1] == '\n' ? null : writer;
    var all = new ByteArrayOutputStream(1 + tag.length + bytes.length);
    if (last != null && !last.equals(writer)) {
      all.write('\n');
    }
    if (last == null || !last.equals(writer)) {
      all.writeBytes(tag);
    }
    all.writeBytes(bytes);
    try {
      all.writeTo(error ? err : out);
    } catch (IOException e) {
      if (!error) {
        onLostOutput.accept(e);
      }
    }
  }

  void say(String message) {
    write(null, true, new byte[0], ("mca: " + message + "\n").getBytes(System.err.charset()));
  }

  /** Every rank reports the same list. One lock over the check and the write keeps its order. */
  synchronized void warnOnce(String warning) {
    if (warnings.add(warning)) {
      say("warning: " + warning);
    }
  }
}
