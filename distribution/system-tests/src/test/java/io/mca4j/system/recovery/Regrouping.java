package io.mca4j.system.recovery;

import static java.lang.foreign.MemorySegment.ofArray;

import io.mca4j.coll.ElementType;
import io.mca4j.coll.Operation;
import io.mca4j.coll.Operator;
import io.mca4j.job.Communicator;
import io.mca4j.job.Intercommunicator;
import io.mca4j.job.Job;
import io.mca4j.job.PendingCommunicator;
import io.mca4j.job.Reduction;
import io.mca4j.oob.Request;
import io.mca4j.oob.Status;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * {@code Regrouping [POINT]...}, for 3 ranks: each round splits, duplicates and reduces, on
 * communicators that outlive checkpoints and on new ones. At a POINT such as {@code split-1-7},
 * rank 1 is killed once, inside that call of round 7, which the others enter only afterwards. A
 * rank waits in round {@code R} while a file {@code hold-R} exists.
 */
public final class Regrouping {
  private static final int ROUNDS = 16;
  private static final Operation SUM = Operation.of(Operator.SUM, ElementType.INT64);

  // What a checkpoint holds.
  private static final int ROUND = 0;
  private static final int HASH = 1;
  private static final int GROUP_ID = 2;
  private static final int LINK_ID = 3;

  private final Job job = Job.current();
  private final long[] state = new long[4];
  private final List<String> points;

  private Regrouping(List<String> points) {
    this.points = points;
  }

  public static void main(String[] args) throws InterruptedException {
    new Regrouping(List.of(args)).run();
  }

  private void run() throws InterruptedException {
    if (!job.restore(ofArray(state))) {
      job.self().duplicate().close();
      state[GROUP_ID] = job.split(0, -job.rank()).id();
      state[LINK_ID] = job.connect(job.rank() == 0 ? new int[] {2, 1} : new int[] {0}).id();
    }
    while (state[ROUND] < ROUNDS) {
      regroup();
      reduceWhileTalking();
      System.out.println("rank " + job.rank() + " round " + state[ROUND] + " " + state[HASH]);
      while (Files.exists(Path.of("hold-" + state[ROUND]))) {
        Thread.sleep(10);
      }
      if (++state[ROUND] % (3 + job.rank()) == 0) {
        job.checkpoint(ofArray(state));
      }
    }
  }

  private void regroup() {
    PendingCommunicator copy = job.startDuplicate();
    try (Communicator old = job.communicator((int) state[GROUP_ID])) {
      killInside("split", ".splitByColor(");
      state[GROUP_ID] = old.split(0, (int) ((old.rank() + state[ROUND]) % 3)).id();
    }
    try (Communicator all = copy.get();
        Communicator some = all.split((int) ((job.rank() + state[ROUND]) % 2), 0)) {
      mix(some.allReduce(state[HASH] + job.rank(), Reduction.SUM));
    }
  }

  private void reduceWhileTalking() throws InterruptedException {
    Communicator group = job.communicator((int) state[GROUP_ID]);
    // Long enough for a rendezvous.
    long[] values = new long[40_000];
    Arrays.setAll(values, i -> state[HASH] * i + group.rank());
    killInside("reduce", ".awaitAny(");
    Request reduction = group.startAllReduce(Job.IN_PLACE, ofArray(values), SUM);
    while (job.await(reduction, Duration.ofMillis(5)).isEmpty()) {
      Thread.onSpinWait();
    }
    Request scan = group.startScan(Job.IN_PLACE, ofArray(values), SUM);
    Intercommunicator link = job.intercommunicator((int) state[LINK_ID]);
    long[] heard = new long[3];
    MemorySegment slots = ofArray(heard);
    if (job.rank() == 0) {
      Status status = new Status();
      for (int i = 0; i < link.remoteSize(); i++) {
        var message = link.claim(Job.ANY_SOURCE, 0, status);
        link.await(link.startReceive(slots.asSlice(8L * status.source(), 8), message));
      }
    } else {
      link.synchronousSend(ofArray(new long[] {state[HASH]}), 0, 0);
    }
    job.await(scan);
    mix(Arrays.hashCode(values) + (long) Arrays.hashCode(heard));
  }

  private void mix(long value) {
    state[HASH] = state[HASH] * 31 + value;
  }

  private void killInside(String call, String frame) {
    for (int victim = 0; victim < job.size(); victim++) {
      Path marker = Path.of(call + "-" + victim + "-" + state[ROUND]);
      if (!points.contains(marker.toString()) || Files.exists(marker)) {
        continue;
      }
      if (victim == job.rank()) {
        Thread main = Thread.currentThread();
        Thread.ofPlatform().daemon().start(() -> kill(main, frame, marker));
      }
      while (victim != job.rank() && !Files.exists(marker)) {
        LockSupport.parkNanos(1_000_000);
      }
    }
  }

  private static void kill(Thread main, String frame, Path marker) {
    while (!Arrays.toString(main.getStackTrace()).contains(frame)) {
      LockSupport.parkNanos(1_000_000);
    }
    try {
      // The marker comes from the killer, so that it never appears before the kill.
      new ProcessBuilder("sh", "-c", "kill -STOP $PPID; : > " + marker + "; kill -KILL $PPID")
          .start();
    } catch (IOException e) {
      throw new IllegalStateException(e);
    }
  }
}
