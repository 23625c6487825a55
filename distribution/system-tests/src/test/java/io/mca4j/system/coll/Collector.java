package io.mca4j.system.coll;

import io.mca4j.coll.ElementType;
import io.mca4j.coll.Operation;
import io.mca4j.coll.Operator;
import io.mca4j.job.Communicator;
import io.mca4j.job.Job;
import io.mca4j.job.Reduction;
import io.mca4j.oob.Request;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.LongStream;

/**
 * {@code Collector [ROUNDS_PER_CHECKPOINT]}: makes and checks collectives on two communicators,
 * until rank 0 finds the file {@code stop}. A third communicator is idle from its first call to the
 * end, and then makes calls that it has no schedules for.
 */
public final class Collector {
  private static final Operation SUM = Operation.of(Operator.SUM, ElementType.INT64);

  private Collector() {}

  public static void main(String[] args) throws Exception {
    Job job = Job.current();
    long[] state = new long[3];
    if (!job.restore(MemorySegment.ofArray(state))) {
      state[1] = job.split(job.rank() % 2, -job.rank()).id();
      state[2] = job.duplicate().id();
      job.communicator((int) state[2]).barrier();
      System.out.println("rank " + job.rank() + " runs");
    }
    Communicator half = job.communicator((int) state[1]);
    while (!stops(job)) {
      long round = state[0]++;
      long[] values = values(job, round, 3);
      MemorySegment buffer = MemorySegment.ofArray(values);
      Request started = job.startAllReduce(Communicator.IN_PLACE, buffer, SUM);
      checkAll(half, round);
      job.await(started);
      checkSum(job, round, values);
      checkAll(job, round);
      if (args.length > 0 && state[0] % Integer.parseInt(args[0]) == 0) {
        job.checkpoint(MemorySegment.ofArray(state));
      }
      Thread.sleep(5);
    }
    checkAll(job.communicator((int) state[2]), 1);
    System.out.println("rank " + job.rank() + " ends");
  }

  /** The file holds a time, so that a replay reads it through the logged clock. */
  private static boolean stops(Job job) throws Exception {
    Path file = Path.of("stop");
    long now = job.clock();
    boolean due =
        job.rank() == 0 && Files.exists(file) && now > Long.parseLong(Files.readString(file));
    return job.allReduce(due ? 1 : 0, Reduction.MAX) == 1;
  }

  private static void checkAll(Communicator group, long round) {
    long[] sum = values(group, round, round % 4 == 1 ? 10_000 : 5);
    group.allReduce(sum, Reduction.SUM);
    checkSum(group, round, sum);

    int root = (int) (round % group.size());
    long[] expected = LongStream.range(round, round + (round % 4 == 1 ? 13_000 : 2)).toArray();
    long[] copy = group.rank() == root ? expected : new long[expected.length];
    group.broadcast(copy, root);
    check(Arrays.equals(copy, expected), round);

    long[] parts = new long[group.size()];
    Arrays.setAll(parts, to -> round + 100L * group.rank() + to);
    group.allToAll(Communicator.IN_PLACE, MemorySegment.ofArray(parts));
    for (int from = 0; from < parts.length; from++) {
      check(parts[from] == round + 100L * from + group.rank(), round);
    }
  }

  private static long[] values(Communicator group, long round, int count) {
    return LongStream.range(0, count).map(i -> (round + i) << group.rank()).toArray();
  }

  private static void checkSum(Communicator group, long round, long[] sum) {
    for (int i = 0; i < sum.length; i++) {
      check(sum[i] == (round + i) * ((1L << group.size()) - 1), round);
    }
  }

  private static void check(boolean right, long round) {
    if (!right) {
      throw new AssertionError("A wrong result in round " + round);
    }
  }
}
