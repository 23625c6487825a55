package io.mca4j.system.recovery;

import io.mca4j.job.Job;
import io.mca4j.job.Reduction;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Passes values round the ranks, with wildcards and checkpoints. It idles along while there is no
 * file "go", and does not end before there is one, so that a test has all the time it needs.
 */
public final class Circle {
  private static final int ROUNDS = 2000;
  private static final int ROUNDS_PER_CHECKPOINT = 7;

  private Circle() {}

  /** Returns what a job of this size prints as its "sum". */
  public static String sum(int size) {
    long[] values = LongStream.range(0, size).toArray();
    for (int round = 0; round < ROUNDS; round++) {
      long[] before = values.clone();
      for (int rank = 0; rank < size; rank++) {
        values[rank] = next(before[rank], before[(rank + size - 1) % size]);
      }
    }
    return Long.toString(LongStream.of(values).sum());
  }

  private static long next(long own, long received) {
    return own * 31 + received + 1;
  }

  public static void main(String[] args) throws InterruptedException {
    Job job = Job.current();
    long[] round = {0};
    long[] value = {job.rank()};
    long[] time = {0};
    MemorySegment[] state =
        Stream.of(round, value, time).map(MemorySegment::ofArray).toArray(MemorySegment[]::new);
    job.restore(state);
    if (job.rank() == 0) {
      System.out.println("from " + round[0]);
    }
    while (round[0] < ROUNDS) {
      long[] received = {0};
      job.send(value, (job.rank() + 1) % job.size(), 0);
      job.receive(received, Job.ANY_SOURCE, 0);
      value[0] = next(value[0], received[0]);
      long now = job.clock();
      if (now < time[0]) {
        throw new IllegalStateException("The clock went back");
      }
      time[0] = now;
      if (++round[0] % ROUNDS_PER_CHECKPOINT == 0) {
        job.checkpoint(state);
      }
      if (round[0] == 2 * ROUNDS_PER_CHECKPOINT && job.rank() == 0) {
        System.out.println("under way");
      }
      while (!Files.exists(Path.of("go"))) {
        Thread.sleep(20);
        if (round[0] < ROUNDS) {
          break;
        }
      }
    }
    job.reduce(value, Reduction.SUM, 0);
    if (job.rank() == 0) {
      System.out.println("sum " + value[0]);
    }
  }
}
