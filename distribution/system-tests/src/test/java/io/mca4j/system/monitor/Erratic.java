package io.mca4j.system.monitor;

import io.mca4j.job.Job;
import io.mca4j.job.Reduction;
import io.mca4j.oob.Request;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.SplittableRandom;

/**
 * A correct program whose ranks keep each other waiting in every way, now and then for longer than
 * the detector needs. Its arguments are a seed, the number of phases, and a file without which it
 * does not end.
 */
public final class Erratic {
  private static final int PHASES_PER_LONG_PAUSE = 40;
  private static final Duration LONG_PAUSE = Duration.ofMillis(3200);

  private Erratic() {}

  public static void main(String[] args) throws InterruptedException {
    Job job = Job.current();
    int phases = Integer.parseInt(args[1]);
    long[] phase = {0};
    job.restore(MemorySegment.ofArray(phase));
    while (phase[0] < phases) {
      SplittableRandom random =
          new SplittableRandom(Long.parseLong(args[0]) * 1_000_003 + phase[0]);
      boolean last = ++phase[0] % PHASES_PER_LONG_PAUSE == 0;
      run(job, random, last ? LONG_PAUSE : Duration.ofMillis(random.nextInt(40)));
      if (job.rank() == 0) {
        System.out.println("phase " + phase[0]);
      }
      if (phase[0] % 25 == 0) {
        job.checkpoint(MemorySegment.ofArray(phase));
      }
    }
    while (job.rank() == job.size() - 1 && !Files.exists(Path.of(args[2]))) {
      Thread.sleep(20);
    }
  }

  private static void run(Job job, SplittableRandom random, Duration pause)
      throws InterruptedException {
    int slow = random.nextInt(job.size());
    int kind = random.nextInt(4);
    byte[] bytes = new byte[random.nextBoolean() ? 8 : 200_000];
    int next = (job.rank() + 1) % job.size();
    int previous = (job.rank() + job.size() - 1) % job.size();
    if (job.rank() == slow && random.nextBoolean()) {
      Thread.sleep(pause);
    } else if (job.rank() == slow) { // Every rank waits, but this one not for ever.
      Request nothing = job.startReceive(MemorySegment.ofArray(bytes), next, 99);
      job.awaitAny(pause, nothing);
      job.cancel(nothing);
    }
    if (kind == 0) {
      job.allReduce(1, Reduction.SUM);
    } else if (job.rank() == slow) {
      if (kind == 1) {
        job.send(bytes, next, 1);
      }
      job.receive(bytes, kind == 2 ? Job.ANY_SOURCE : previous, kind);
      if (kind != 1) {
        job.synchronousSend(MemorySegment.ofArray(bytes), next, kind);
      }
    } else if (kind == 1) {
      job.probe(previous, 1);
      job.receive(bytes, previous, 1);
      job.send(bytes, next, 1);
    } else {
      job.synchronousSend(MemorySegment.ofArray(bytes), next, kind);
      job.receive(bytes, previous, kind);
    }
  }
}
