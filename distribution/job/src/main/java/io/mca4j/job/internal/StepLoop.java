package io.mca4j.job.internal;

import io.mca4j.framework.McaException;
import io.mca4j.framework.McaException.Kind;
import io.mca4j.job.Job;
import io.mca4j.job.Reduction;
import io.mca4j.job.internal.Versions.Version;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Runs an application's steps, and before each agrees with the other ranks on the version that
 * takes it.
 *
 * <p>Which bundles are installed, and when a checkpoint is due, depends on timing. All of that
 * passes through {@code decide}, so a replay takes the same path. A checkpoint is always followed
 * by the top of the loop, where a restarted rank begins. One is taken before a version is let go,
 * so no replay needs code that is gone.
 *
 * <pre>
 * checkpoint: 0 format | 1 finished | 2 version's id (long) | 10 the application's bytes
 * </pre>
 */
final class StepLoop {
  private static final byte FORMAT = 1;
  private static final int HEADER_BYTES = 10;
  private static final Duration CHECKPOINT_INTERVAL = Duration.ofSeconds(10);
  private static final Duration VERSION_TIMEOUT = Duration.ofMinutes(15);
  private static final Duration START_PATIENCE = Duration.ofSeconds(10);
  private static final Duration PAUSE = Duration.ofMillis(50);
  private static final Duration QUIET_PAUSE = Duration.ofSeconds(2);

  private final Job job;
  private final LongUnaryOperator decide;
  private final Versions versions;
  private final Consumer<String> warn;

  private long current = Versions.NONE;
  private long rejected = Versions.NONE;
  private boolean finished;

  // The application's state is in the running version if there is one, and else in these bytes.
  private @Nullable Version running;
  private byte @Nullable [] saved;

  private boolean changed;
  private boolean urgent;
  private long checkpointNs = System.nanoTime();
  private int pauses;

  StepLoop(Job job, LongUnaryOperator decide, Versions versions, Consumer<String> warn) {
    this.job = job;
    this.decide = decide;
    this.versions = versions;
    this.warn = warn;
  }

  /** Returns when the application has finished on every rank. */
  void run() throws Exception {
    job.restoreBytes().ifPresent(this::restore);
    if (current != Versions.NONE) {
      // A container starts its bundles one by one, and an older version may be the first.
      if (versions.hold(current, START_PATIENCE) == null) {
        warn.accept("The version of the application that this rank last ran is not installed.");
      }
    }
    while (true) {
      if (running != null && !versions.isInstalled(running)) {
        suspend();
        urgent = true;
      }
      if (job.logged()
          && agreed(
              changed
                  && (urgent
                      || System.nanoTime() - checkpointNs > CHECKPOINT_INTERVAL.toNanos()))) {
        checkpoint();
      } else if (!turn()) {
        return;
      }
    }
  }

  private boolean agreed(boolean outcome) {
    return decide.applyAsLong(outcome ? 1 : 0) != 0;
  }

  private boolean turn() throws Exception {
    Version newest = versions.holdNewest(running);
    long own = newest == null || newest.id() == rejected ? current : newest.id();
    // Zero costs no log space, and is what a turn with no news gives.
    long offer = decide.applyAsLong(own ^ current) ^ current;
    boolean absent = agreed(running == null && versions.hold(current, Duration.ZERO) == null);
    long[] least = {offer, -offer, absent ? 0 : 1, finished ? 1 : 0};
    job.allReduce(least, Reduction.MIN);
    if (least[3] == 1) {
      return false;
    }
    if (least[0] == -least[1] && offer != current) {
      change(offer);
    } else if (least[2] == 0) {
      pause(newest);
    } else if (!finished) {
      pauses = 0;
      finished = !(running == null ? resume(current) : running).application().step();
      changed = true;
    }
    return true;
  }

  private void change(long next) throws InterruptedException {
    suspend();
    String failure = null;
    try {
      resume(next);
    } catch (RuntimeException | LinkageError e) {
      failure = e.toString();
    }
    int[] failed = {agreed(failure != null) ? 1 : 0};
    job.allReduce(failed, Reduction.MAX);
    if (failed[0] == 0) {
      current = next;
      changed = true;
      urgent = true;
    } else {
      running = null;
      rejected = next;
      warn.accept(
          "The application's new version is not used, because it cannot resume"
              + (failure == null ? " on another rank." : ": " + failure));
    }
  }

  private void pause(@Nullable Version newest) throws InterruptedException {
    Duration waited = PAUSE.multipliedBy(++pauses);
    String own = " This rank has " + (newest == null ? "none" : newest.label()) + ".";
    if (waited.compareTo(VERSION_TIMEOUT) > 0) {
      throw new McaException(
          Kind.MISMATCH,
          "The ranks have had no version of the application in common for "
              + VERSION_TIMEOUT.toMinutes()
              + " minutes."
              + own);
    }
    if (waited.equals(QUIET_PAUSE)) {
      warn.accept("The application waits until every rank has the same bundle." + own);
    }
    Thread.sleep(PAUSE);
  }

  private Version resume(long id) throws InterruptedException {
    Version version = versions.hold(id, VERSION_TIMEOUT);
    if (version == null) {
      throw new McaException(
          Kind.BAD_STATE,
          "The version of the application that this rank must replay is not installed.");
    }
    if (saved != null) {
      version.application().resume(saved.clone());
    }
    running = version;
    return version;
  }

  private void suspend() {
    if (running != null) {
      saved = running.application().save();
      running = null;
    }
  }

  private void checkpoint() throws InterruptedException {
    byte[] state =
        running == null && saved != null
            ? saved
            : (running == null ? resume(current) : running).application().save();
    byte[] header =
        ByteBuffer.allocate(HEADER_BYTES)
            .put(FORMAT)
            .put((byte) (finished ? 1 : 0))
            .putLong(current)
            .array();
    job.checkpoint(MemorySegment.ofArray(header), MemorySegment.ofArray(state));
    changed = false;
    urgent = false;
    checkpointNs = System.nanoTime();
  }

  private void restore(MemorySegment checkpoint) {
    ByteBuffer in = ByteBuffer.wrap(checkpoint.toArray(ValueLayout.JAVA_BYTE));
    if (in.remaining() < HEADER_BYTES || in.get() != FORMAT) {
      throw new McaException(
          Kind.BAD_STATE, "The checkpoint is not an Application's of format " + FORMAT + ".");
    }
    finished = in.get() != 0;
    current = in.getLong();
    saved = new byte[in.remaining()];
    in.get(saved);
  }
}
