package io.mca4j.launcher.supervise;

import io.mca4j.launcher.control.OutputFrame;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** The output of one rank through all its incarnations, with each numbered line shown once. */
final class RankOutput {
  private static final int CHUNK_BYTES = 1 << 16;
  private static final byte[] MAGIC =
      ByteBuffer.allocate(Long.BYTES).putLong(OutputFrame.MAGIC).array();

  private final LineBuffer plainOut;
  private final LineBuffer plainErr;
  private final Numbered out;
  private final Numbered err;

  RankOutput(Terminal terminal, String tag, boolean alone) {
    plainOut = new LineBuffer(terminal, false, tag, alone, true);
    plainErr = new LineBuffer(terminal, true, tag, alone, true);
    out = new Numbered(new LineBuffer(terminal, false, tag, alone, false));
    err = new Numbered(new LineBuffer(terminal, true, tag, alone, false));
  }

  /** Copies an incarnation's standard error until it ends. */
  void copyErr(InputStream source) throws IOException {
    byte[] chunk = new byte[CHUNK_BYTES];
    for (int count = source.read(chunk); count >= 0; count = source.read(chunk)) {
      plainErr.add(chunk, 0, count);
      plainErr.flush();
    }
  }

  /** Copies an incarnation's standard output, with the frames in it, until it ends. */
  void copyOut(InputStream source) throws IOException {
    var in = new PushbackInputStream(source, CHUNK_BYTES);
    var data = new DataInputStream(in);
    byte[] chunk = new byte[OutputFrame.MAX_BYTES];
    for (int count = readSome(in, chunk); count >= 0; count = readSome(in, chunk)) {
      int plain = 0;
      while (plain < count && chunk[plain] != MAGIC[0]) {
        plain++;
      }
      plainOut.add(chunk, 0, plain);
      if (plain < count) {
        in.unread(chunk, plain + 1, count - plain - 1);
        if (restOfMagicFollows(in)) {
          OutputFrame frame = OutputFrame.decode(data);
          (frame.error() ? err : out).add(frame);
        } else {
          plainOut.add(MAGIC, 0, 1);
        }
      }
      plainOut.flush();
    }
  }

  /** Waits only if nothing is there: a plain read would block although bytes were pushed back. */
  private static int readSome(PushbackInputStream in, byte[] chunk) throws IOException {
    return in.read(chunk, 0, Math.clamp(in.available(), 1, chunk.length));
  }

  /** A frame is written whole, so nothing is gained by waiting for more. */
  private static boolean restOfMagicFollows(PushbackInputStream in) throws IOException {
    byte[] rest = in.readNBytes(Math.min(in.available(), MAGIC.length - 1));
    if (Arrays.equals(rest, 0, rest.length, MAGIC, 1, MAGIC.length)) {
      return true;
    }
    in.unread(rest);
    return false;
  }

  /** Ends an incarnation. If another follows, it will write the unfinished lines again. */
  void end(boolean restarts) {
    plainOut.finish();
    plainErr.finish();
    out.end(restarts);
    err.end(restarts);
  }

  private static final class Numbered {
    private final LineBuffer lines;
    private final ByteArrayOutputStream open = new ByteArrayOutputStream();
    private long openLine;
    private long shown;

    Numbered(LineBuffer lines) {
      this.lines = lines;
    }

    synchronized void add(OutputFrame frame) {
      if (frame.line() <= shown) {
        return;
      }
      if (frame.line() != openLine) {
        open.reset();
        openLine = frame.line();
      }
      open.writeBytes(frame.bytes());
      if (frame.last()) {
        shown = frame.line();
        show();
      }
    }

    synchronized void end(boolean restarts) {
      if (restarts) {
        open.reset();
      } else {
        show();
        lines.finish();
      }
    }

    private void show() {
      lines.add(open.toByteArray(), 0, open.size());
      lines.flush();
      open.reset();
    }
  }
}
