package io.mca4j.launcher.supervise;

import io.mca4j.launcher.control.OutputFrame;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Passes one stream of one rank on, so that its lines never mix with another's. Threads: any, under
 * the terminal's lock.
 *
 * <p>An unfinished line shows after a moment, as a progress bar must. Other lines then wait for its
 * end, and only when they have waited too long is a newline put in.
 */
final class LineBuffer {
  private static final Duration UNFINISHED_DELAY = Duration.ofMillis(200);
  private static final Duration PATIENCE = Duration.ofSeconds(2);
  private static final long RETRY_MS = 50;

  private final Terminal terminal;
  private final boolean error;
  private final byte[] tag;
  private final boolean alone;
  private final boolean timed;
  private final ByteArrayOutputStream unfinished = new ByteArrayOutputStream();
  private final ByteArrayOutputStream whole = new ByteArrayOutputStream();

  /** When the oldest byte of each came. */
  private long unfinishedNs;

  private long wholeNs;
  private int lineBytes;
  private boolean retrying;
  private boolean ended;

  /**
   * Makes a buffer.
   *
   * @param alone whether there is no other rank's output to keep apart, so that bytes pass at once
   * @param timed whether an unfinished line shows after a moment
   */
  LineBuffer(Terminal terminal, boolean error, String tag, boolean alone, boolean timed) {
    this.terminal = terminal;
    this.error = error;
    this.tag = tag.getBytes(StandardCharsets.US_ASCII);
    this.alone = alone;
    this.timed = timed;
  }

  /** Takes bytes, which {@link #flush} shows. */
  void add(byte[] bytes, int from, int to) {
    synchronized (terminal) {
      ended = false;
      int start = from;
      for (int i = from; i < to && !alone; i++) {
        boolean tooLong = tag.length > 0 && lineBytes + i - start == OutputFrame.MAX_LINE_BYTES;
        if (bytes[i] == '\n' || tooLong) {
          append(bytes, start, i);
          endLine();
          start = bytes[i] == '\n' ? i + 1 : i;
        }
      }
      append(bytes, start, to);
    }
  }

  private void append(byte[] bytes, int from, int to) {
    if (unfinished.size() == 0) {
      unfinishedNs = System.nanoTime();
    }
    unfinished.write(bytes, from, to - from);
    lineBytes += tag.length > 0 ? to - from : 0;
  }

  private void endLine() {
    if (whole.size() == 0) {
      wholeNs = System.nanoTime();
    } else {
      whole.writeBytes(tag);
    }
    whole.writeBytes(unfinished.toByteArray());
    whole.write('\n');
    unfinished.reset();
    lineBytes = 0;
  }

  void flush() {
    synchronized (terminal) {
      boolean full = whole.size() + unfinished.size() > OutputFrame.MAX_LINE_BYTES + tag.length;
      if (whole.size() > 0 && (full || !isBlocked() || isOlder(wholeNs, PATIENCE))) {
        show(whole);
      }
      boolean due =
          equals(terminal.writer(error)) || (timed && isOlder(unfinishedNs, UNFINISHED_DELAY));
      if (alone
          || unfinished.size() > OutputFrame.MAX_LINE_BYTES
          || (due && whole.size() == 0 && !isBlocked())) {
        show(unfinished);
      }
      if (!retrying && whole.size() + (timed ? unfinished.size() : 0) > 0) {
        retrying = true;
        CompletableFuture.delayedExecutor(RETRY_MS, TimeUnit.MILLISECONDS).execute(this::retry);
      }
    }
  }

  private void retry() {
    synchronized (terminal) {
      retrying = false;
      flush();
    }
  }

  /** Shows all that is left. Only with a tag does a last line get the newline that it lacks. */
  void finish() {
    synchronized (terminal) {
      if (lineBytes > 0) {
        endLine();
      }
      long start = System.nanoTime();
      try {
        while (whole.size() + unfinished.size() > 0 && isBlocked() && !isOlder(start, PATIENCE)) {
          terminal.wait(RETRY_MS);
        }
      } catch (InterruptedException _) {
        Thread.currentThread().interrupt();
      }
      show(whole);
      show(unfinished);
      ended = true;
    }
  }

  private boolean isBlocked() {
    LineBuffer writer = terminal.writer(error);
    return writer != null && !equals(writer) && !writer.ended;
  }

  private static boolean isOlder(long sinceNs, Duration age) {
    return System.nanoTime() - sinceNs > age.toNanos();
  }

  private void show(ByteArrayOutputStream bytes) {
    if (bytes.size() > 0) {
      terminal.write(alone ? null : this, error, tag, bytes.toByteArray());
      bytes.reset();
    }
  }
}
