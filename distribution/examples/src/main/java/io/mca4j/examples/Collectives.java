package io.mca4j.examples;

import io.mca4j.coll.ElementType;
import io.mca4j.coll.Operation;
import io.mca4j.coll.Operator;
import io.mca4j.job.Job;
import io.mca4j.job.Reduction;
import io.mca4j.mpool.Block;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * The time of a call of each main collective: the median of the batches that fit in a quarter of a
 * second, as the slowest rank saw it. A size is what one rank gives to, or gets from, one other.
 * Reductions sum doubles in place.
 */
public final class Collectives {
  private static final int KIB = 1 << 10;
  private static final int MIB = 1 << 20;
  private static final int MAX_BATCHES = 20_000;
  private static final Operation SUM = Operation.of(Operator.SUM, ElementType.DOUBLE);

  private static final int WARM_PASSES = 6;

  private record Metric(String name, int repetitions, Runnable call) {}

  private final Job job;
  private final MemorySegment mine;
  private final MemorySegment theirs;
  private final long[] batchNanos = new long[MAX_BATCHES];

  private Collectives(Job job, MemorySegment mine, MemorySegment theirs) {
    this.job = job;
    this.mine = mine.fill((byte) 0);
    this.theirs = theirs.fill((byte) 0);
  }

  public static void main(String[] args) {
    Job job = Job.current();
    new Usage(job, "[-n N] collectives", args).expect(0);
    try (Block mine = job.allocate((long) Math.max(8, job.size()) * MIB, 4096, "");
        Block theirs = job.allocate((long) job.size() * MIB, 4096, "")) {
      new Collectives(job, mine.segment(), theirs.segment()).run();
    }
  }

  private void run() {
    List<Metric> metrics =
        List.of(
            new Metric("barrier", 200, job::barrier),
            new Metric("allreduce_8B", 200, allReduce(8)),
            new Metric("allreduce_64KiB", 20, allReduce(64 * KIB)),
            new Metric("allreduce_8MiB", 1, allReduce(8 * MIB)),
            new Metric("broadcast_1MiB", 5, broadcast(MIB)),
            new Metric("allgather_64KiB", 20, allGather(64 * KIB)),
            new Metric("alltoall_1KiB", 100, allToAll(KIB)),
            new Metric("alltoall_1MiB", 2, allToAll(MIB)));
    warmUp(metrics);
    for (Metric metric : metrics) {
      medianNanos(metric, 50);
      double micros = medianNanos(metric, 250) / 1e3 / metric.repetitions();
      if (job.rank() == 0) {
        System.out.printf(Locale.ROOT, "%s %.3f us%n", metric.name(), micros);
      }
    }
  }

  /** A short pass shows the compiler every path, and longer ones let it finish. */
  private void warmUp(List<Metric> metrics) {
    metrics.forEach(metric -> medianNanos(metric, 40));
    for (int pass = 0; pass < WARM_PASSES; pass++) {
      metrics.forEach(metric -> medianNanos(metric, 250));
    }
  }

  private Runnable allReduce(long bytes) {
    MemorySegment values = mine.asSlice(0, bytes);
    return () -> job.allReduce(Job.IN_PLACE, values, SUM);
  }

  private Runnable broadcast(long bytes) {
    MemorySegment buffer = mine.asSlice(0, bytes);
    return () -> job.broadcast(buffer, 0);
  }

  private Runnable allGather(long bytes) {
    MemorySegment part = mine.asSlice(0, bytes);
    MemorySegment whole = theirs.asSlice(0, bytes * job.size());
    return () -> job.allGather(part, whole);
  }

  private Runnable allToAll(long bytes) {
    MemorySegment input = mine.asSlice(0, bytes * job.size());
    MemorySegment output = theirs.asSlice(0, bytes * job.size());
    return () -> job.allToAll(input, output);
  }

  private long medianNanos(Metric metric, int millis) {
    int batches = 0;
    for (long spent = 0; spent < millis * 1_000_000L && batches < MAX_BATCHES; batches++) {
      batchNanos[batches] = job.allReduce(batch(metric), Reduction.MAX);
      spent += batchNanos[batches];
    }
    Arrays.sort(batchNanos, 0, batches);
    return batchNanos[batches / 2];
  }

  private long batch(Metric metric) {
    long start = job.clock();
    for (int i = 0; i < metric.repetitions(); i++) {
      metric.call().run();
    }
    return job.clock() - start;
  }
}
