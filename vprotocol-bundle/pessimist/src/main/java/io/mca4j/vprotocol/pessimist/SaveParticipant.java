package io.mca4j.vprotocol.pessimist;

import io.mca4j.vprotocol.pessimist.SaveNotice.Purpose;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One rank's side of a save.
 *
 * <p>Every program is held from before the first rank's snapshot until after the last one's. So no
 * snapshot depends on a message that another lacks, and together they are what a kill of all ranks
 * would leave. A rank copies only if its own hold lasted through all that, in this module and this
 * incarnation. Threads: under oob's exclusion, apart from the work in the background.
 */
final class SaveParticipant {
  /** In the order in which they are passed. */
  private enum State {
    IDLE,
    READY,
    HELD,
    SNAPSHOT_TAKEN,
    COPYING,
    COPIED
  }

  private final Saving.Surroundings rank;
  private final Scheduler scheduler;
  private final FolderLease lease;
  private final SavedLog savedLog;
  private final SaveCounters counters;
  private final Log log;
  private final Trimmer trimmer;

  private volatile boolean closed;
  private State state = State.IDLE;
  private String id = "";
  private @Nullable Snapshot snapshot;
  private long heldSinceNs;
  private Duration holdLimit = Duration.ZERO;
  private long copiedBytes;

  SaveParticipant(Saving saving, Scheduler scheduler, Log log, Trimmer trimmer) {
    rank = saving.rank();
    lease = saving.lease();
    savedLog = new SavedLog(saving.folder());
    counters = saving.tally();
    this.scheduler = scheduler;
    this.log = log;
    this.trimmer = trimmer;
  }

  /** Takes a step from rank 0. One that has been taken already is at most confirmed again. */
  void onStep(SaveNotice step) {
    boolean known = step.id().equals(id);
    if (step.purpose() == Purpose.READY) {
      if (!known) {
        abandon();
        id = step.id();
        state = State.READY;
      }
      confirm(Purpose.READY);
    } else if (step.purpose() == Purpose.END) {
      end(step, known);
    } else if (!known) {
      reply(new SaveNotice(Purpose.INTERRUPTED, step.id()));
    } else if (step.purpose() == Purpose.HOLD && state == State.READY) {
      hold(Duration.of(step.number(), ChronoUnit.MICROS));
    } else if (step.purpose() == Purpose.SNAPSHOT && state == State.HELD) {
      snapshot = log.snapshot();
      state = State.SNAPSHOT_TAKEN;
      confirm(Purpose.SNAPSHOT);
    } else if (step.purpose() == Purpose.COPY && state == State.SNAPSHOT_TAKEN) {
      copy(step.words());
    } else if (step.purpose() == Purpose.COPY && state == State.COPIED) {
      confirm(Purpose.COPY);
    }
  }

  private void hold(Duration limit) {
    state = State.HELD;
    holdLimit = limit;
    heldSinceNs = scheduler.nowNs();
    rank.interception().hold(limit);
    trimmer.pause();
    String attempt = id;
    scheduler.after(
        limit,
        () -> {
          if (attempt.equals(id) && isHolding()) {
            interrupt();
          }
        });
    confirm(Purpose.HOLD);
  }

  private boolean isHolding() {
    return state == State.HELD || state == State.SNAPSHOT_TAKEN;
  }

  /** Returns whether the hold has lasted. */
  private boolean release() {
    long heldNs = Math.min(scheduler.nowNs() - heldSinceNs, holdLimit.toNanos());
    counters.longestHoldNs.accumulateAndGet(heldNs, Math::max);
    scheduler.inBackground(
        () -> rank.context().trace(5, "a save held the program for " + heldNs / 1000 + " us"));
    trimmer.resume();
    return rank.interception().release();
  }

  private void copy(List<String> baseAndKept) {
    state = State.COPYING;
    if (!release()) {
      interrupt();
      return;
    }
    String attempt = id;
    Snapshot taken = Objects.requireNonNull(snapshot);
    scheduler.submit(
        () -> {
          deleteAllBut(baseAndKept);
          return savedLog.write(taken, attempt, baseAndKept.getFirst());
        },
        bytes -> {
          if (attempt.equals(id)) {
            log.space().unpin();
            state = State.COPIED;
            copiedBytes = bytes;
            counters.bytes.addAndGet(bytes);
            confirm(Purpose.COPY);
          }
        },
        reason -> {
          if (attempt.equals(id)) {
            abandon();
            tidy(baseAndKept);
            reply(new SaveNotice(Purpose.FAILED, attempt, 0, reason));
          }
        });
  }

  private void end(SaveNotice end, boolean known) {
    if (end.number() != 0) {
      (end.number() > 0 ? counters.saves : counters.failures).incrementAndGet();
    }
    if (known) {
      boolean hasFiles = state == State.COPYING || state == State.COPIED;
      abandon();
      if (hasFiles) {
        tidy(end.words());
      }
    }
  }

  private void tidy(List<String> kept) {
    scheduler.inBackground(
        () -> {
          try {
            deleteAllBut(kept);
          } catch (IOException e) {
            // The next save begins with the same, and reports it.
            rank.context().trace(10, "old files stay for now: " + SaveFolder.reason(e));
          }
        });
  }

  /** The checks follow the listing, so that nothing that a successor wrote is in it. */
  private void deleteAllBut(List<String> kept) throws IOException {
    List<Path> unused = savedLog.unused(kept.stream().filter(save -> !save.isEmpty()).toList());
    lease.check();
    if (closed) {
      throw new IOException("the protocol has been replaced");
    }
    for (Path file : unused) {
      Files.deleteIfExists(file);
    }
  }

  private void interrupt() {
    String attempt = id;
    abandon();
    reply(new SaveNotice(Purpose.INTERRUPTED, attempt));
  }

  private void abandon() {
    if (isHolding()) {
      boolean _ = release();
    }
    log.space().unpin();
    snapshot = null;
    state = State.IDLE;
    id = "";
  }

  void close() {
    closed = true;
    abandon();
  }

  /** Like every reply it comes last, since on rank 0 the next step runs inside it. */
  private void confirm(Purpose step) {
    reply(new SaveNotice(Purpose.DONE, id, step == Purpose.COPY ? copiedBytes : 0, step.name()));
  }

  private void reply(SaveNotice notice) {
    notice.send(rank.notices(), 0);
  }
}
