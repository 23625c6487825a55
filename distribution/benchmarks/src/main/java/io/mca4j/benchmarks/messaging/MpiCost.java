package io.mca4j.benchmarks.messaging;

import com.sun.management.ThreadMXBean;
import io.mca4j.coll.ElementType;
import io.mca4j.coll.Operation;
import io.mca4j.coll.Operator;
import io.mca4j.job.Job;
import io.mca4j.oob.Status;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Locale;
import mpi.Comm;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;

/**
 * What Open MPI's Java API costs beside the same work through {@link Job}, on two ranks. The two
 * take turns, and each figure is the median of its rounds. The argument is the calls in a round.
 */
public final class MpiCost {
  private static final int WARM_UP_ROUNDS = 10;
  private static final int ROUNDS = 21;
  private static final int SIDE = 512;
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  private interface Work {
    void once() throws MPIException;
  }

  private final Job job = Job.current();
  private final Comm world = MPI.COMM_WORLD;
  private final Status status = new Status();
  private final boolean first = job.rank() == 0;
  private final int peer = 1 - job.rank();

  private MpiCost() {}

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    if (MPI.COMM_WORLD.getSize() != 2) {
      throw new IllegalArgumentException("MpiCost needs 2 ranks.");
    }
    int calls = args.length > 0 ? Integer.parseInt(args[0]) : 50_000;
    MpiCost cost = new MpiCost();
    cost.pingPong(1, calls);
    cost.pingPong(8192, calls / 20 + 1);
    cost.allReduce(1, calls);
    cost.allReduce(8192, calls / 20 + 1);
    cost.column(calls / 5 + 1);
    MPI.Finalize();
  }

  private void pingPong(int count, int calls) throws MPIException {
    double[] values = new double[count];
    MemorySegment segment = MemorySegment.ofArray(values);
    compare(
        "pingpong_" + count * Double.BYTES,
        calls,
        roundTrip(() -> job.send(segment, peer, 0), () -> job.receive(segment, peer, 0, status)),
        roundTrip(
            () -> world.send(values, count, MPI.DOUBLE, peer, 0),
            () -> world.recv(values, count, MPI.DOUBLE, peer, 0)));
  }

  private void allReduce(int count, int calls) throws MPIException {
    double[] in = new double[count];
    double[] out = new double[count];
    MemorySegment input = MemorySegment.ofArray(in);
    MemorySegment output = MemorySegment.ofArray(out);
    Operation sum = Operation.of(Operator.SUM, ElementType.DOUBLE);
    compare(
        "allreduce_" + count * Double.BYTES,
        calls,
        () -> job.allReduce(input, output, sum),
        () -> world.allReduce(in, out, count, MPI.DOUBLE, MPI.SUM));
  }

  private void column(int calls) throws MPIException {
    double[] matrix = new double[SIDE * (SIDE + 2)];
    double[] packed = new double[SIDE];
    MemorySegment segment = MemorySegment.ofArray(packed);
    Datatype column = Datatype.createVector(SIDE, 1, SIDE + 2, MPI.DOUBLE);
    column.commit();
    compare(
        "column",
        calls,
        roundTrip(
            () -> {
              for (int i = 0; i < SIDE; i++) {
                packed[i] = matrix[i * (SIDE + 2)];
              }
              job.send(segment, peer, 0);
            },
            () -> {
              job.receive(segment, peer, 0, status);
              for (int i = 0; i < SIDE; i++) {
                matrix[i * (SIDE + 2)] = packed[i];
              }
            }),
        roundTrip(
            () -> world.send(matrix, 1, column, peer, 0),
            () -> world.recv(matrix, 1, column, peer, 0)));
  }

  private Work roundTrip(Work send, Work receive) {
    return () -> {
      (first ? send : receive).once();
      (first ? receive : send).once();
    };
  }

  private void compare(String name, int calls, Work throughJob, Work throughMpi)
      throws MPIException {
    double[] jobNs = new double[ROUNDS];
    double[] mpiNs = new double[ROUNDS];
    double[] jobBytes = new double[ROUNDS];
    double[] mpiBytes = new double[ROUNDS];
    for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
      measure(throughJob, calls, jobNs, jobBytes, Math.max(round, 0));
      measure(throughMpi, calls, mpiNs, mpiBytes, Math.max(round, 0));
    }
    if (first) {
      System.out.printf(
          Locale.ROOT,
          "%1$s_job %2$.0f ns%n%1$s_mpi %3$.0f ns%n%1$s_ratio %4$.3f%n"
              + "%1$s_job_garbage %5$.1f B%n%1$s_mpi_garbage %6$.1f B%n",
          name,
          median(jobNs),
          median(mpiNs),
          median(mpiNs) / median(jobNs),
          median(jobBytes),
          median(mpiBytes));
    }
  }

  private void measure(Work work, int calls, double[] ns, double[] bytes, int round)
      throws MPIException {
    job.barrier();
    long before = THREADS.getCurrentThreadAllocatedBytes();
    long start = System.nanoTime();
    for (int i = 0; i < calls; i++) {
      work.once();
    }
    ns[round] = (double) (System.nanoTime() - start) / calls;
    bytes[round] = (double) (THREADS.getCurrentThreadAllocatedBytes() - before) / calls;
  }

  private static double median(double[] values) {
    return Arrays.stream(values).sorted().toArray()[values.length / 2];
  }
}
