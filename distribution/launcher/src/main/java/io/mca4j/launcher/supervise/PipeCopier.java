package io.mca4j.launcher.supervise;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** A thread that copies one of a rank's pipes. */
final class PipeCopier {
  /**
   * A pipe that is silent for this long after its rank's death is held open by the rank's children.
   */
  private static final Duration SILENCE = Duration.ofSeconds(1);

  interface Copier {
    void copy(InputStream source) throws IOException;
  }

  private final Thread thread;

  /** Odd while the thread is in a read. */
  private final AtomicLong steps = new AtomicLong();

  PipeCopier(InputStream pipe, Copier copier) {
    InputStream watched =
        new FilterInputStream(pipe) {
          @Override
          public int read(byte[] bytes, int offset, int length) throws IOException {
            steps.incrementAndGet();
            try {
              return in.read(bytes, offset, length);
            } finally {
              steps.incrementAndGet();
            }
          }
        };
    thread =
        Thread.ofPlatform()
            .daemon()
            .name("mca-output")
            .start(
                () -> {
                  try (watched) {
                    copier.copy(watched);
                  } catch (IOException _) {
                    // The pipe has ended.
                  }
                });
  }

  /**
   * Waits until all that a dead rank wrote is copied, however slow the reader of the job's output
   * is.
   */
  void drain() throws InterruptedException {
    long before;
    do {
      before = steps.get();
    } while (!thread.join(SILENCE) && (before % 2 == 0 || before != steps.get()));
  }
}
