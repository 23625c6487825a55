package io.mca4j.vprotocol.pessimist;

import java.io.IOException;
import java.time.Duration;
import java.util.function.Consumer;

/** Runs the parts of saving that wait: for time, or for the save folder. Threads: any. */
interface Scheduler {
  /** Work in the save folder, which may block for any length of time. */
  interface Work<T> {
    T run() throws IOException;
  }

  long nowNs();

  /** Runs an action under oob's exclusion, unless this has been closed by then. */
  void after(Duration delay, Runnable action);

  /** Runs work after all that was given earlier. */
  void inBackground(Runnable work);

  /** Repeats work until this is closed, whatever else is under way. */
  void every(Duration period, Runnable work);

  /** Runs work after all that was given earlier, and returns whether it has ended in time. */
  boolean runAndWait(Runnable work, Duration timeout);

  /** Under oob's exclusion: drops what has not begun, and waits for nothing. */
  void close();

  /** Runs work in the background, and then one of the two actions under oob's exclusion. */
  default <T> void submit(Work<T> work, Consumer<T> onResult, Consumer<String> onFailure) {
    inBackground(
        () -> {
          try {
            T result = work.run();
            after(Duration.ZERO, () -> onResult.accept(result));
          } catch (IOException | RuntimeException e) {
            String reason =
                e instanceof IOException known ? SaveFolder.reason(known) : e.toString();
            after(Duration.ZERO, () -> onFailure.accept(reason));
          }
        });
  }
}
