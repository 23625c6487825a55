package io.mca4j.launcher.rank;

import io.mca4j.job.Job;
import io.mca4j.job.Reduction;
import io.mca4j.oob.Request;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;

/**
 * The program of two ranks from which the AOT caches are made. Its traffic gives the cache the
 * message path's profiles, so that a job runs that path compiled, and without counters, at once.
 */
final class TrainingRun {
  /** Long enough for C2 to reach the path: the cache keeps no profile of any other method. */
  private static final Duration TRAFFIC = Duration.ofSeconds(3);

  private static final int STEPS_PER_CLOCK = 500;

  private final Job job = Job.current();
  private final int peer = 1 - job.rank();
  private final double[] number = new double[1];
  private final double[] row = new double[128];
  private final List<MemorySegment> buffers =
      List.of(
          MemorySegment.ofArray(number),
          Arena.global().allocate(Long.BYTES),
          Arena.global().allocate(1024),
          MemorySegment.ofArray(new double[128]));
  private final MemorySegment longMessage = Arena.global().allocate(128 << 10);

  void main() {
    long end = System.nanoTime() + TRAFFIC.toNanos();
    while (job.allReduce(end - System.nanoTime(), Reduction.MIN) > 0) {
      for (int i = 0; i < STEPS_PER_CLOCK; i++) {
        step(buffers.get(i % buffers.size()));
      }
      roundTrip(longMessage);
    }
    System.out.println("rank " + job.rank());
  }

  private void step(MemorySegment buffer) {
    roundTrip(buffer);
    Request receive = job.startReceive(MemorySegment.ofArray(row), peer, 1);
    job.send(number, peer, 1);
    job.await(receive);
    Request send = job.startSend(buffer, peer, 2);
    job.receive(row, peer, 2);
    job.awaitAll(send);
    job.allReduce(number, Reduction.SUM);
    job.barrier();
  }

  private void roundTrip(MemorySegment buffer) {
    if (job.rank() == 0) {
      job.send(buffer, peer, 0);
    }
    job.receive(buffer, peer, 0);
    if (job.rank() == 1) {
      job.send(buffer, peer, 0);
    }
  }
}
