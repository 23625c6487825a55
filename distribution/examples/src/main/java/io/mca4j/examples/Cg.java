package io.mca4j.examples;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import io.mca4j.examples.CgMatrix.Range;
import io.mca4j.job.Communicator;
import io.mca4j.job.Grid;
import io.mca4j.job.Job;
import io.mca4j.job.Parts;
import io.mca4j.job.Reduction;
import io.mca4j.job.Segments;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;

/**
 * The NAS CG kernel: inverse iteration for the smallest eigenvalue of a sparse matrix. The ranks
 * form a grid. Each holds one block of the matrix, and the part of every vector that goes with that
 * block's columns.
 */
public final class Cg {
  private record Problem(int n, int nonzeros, double shift) {}

  private static final Map<String, Problem> PROBLEMS =
      Map.of(
          "S", new Problem(1400, 7, 10),
          "W", new Problem(7000, 8, 12),
          "A", new Problem(14_000, 11, 20));
  private static final int ITERATIONS = 15;
  private static final int CG_STEPS = 25;

  // What a checkpoint holds, beside x.
  private static final int ITERATION = 0;
  private static final int START = 1;
  private static final int ROW_ID = 2;
  private static final int COLUMN_ID = 3;

  private final Communicator row;
  private final Communicator column;
  private final CgMatrix matrix;

  /** A product over this block's rows. */
  private final double[] product;

  /** What this grid column needs of {@link #product}, and where each of its ranks' shares goes. */
  private final MemorySegment share;

  private final Parts shares;

  private Cg(Communicator row, Communicator column, CgMatrix matrix, int n, Range columns) {
    this.row = row;
    this.column = column;
    this.matrix = matrix;
    Range rows = Range.share(n, column.rank(), column.size());
    product = new double[rows.length()];
    Range own = rows.intersect(columns);
    share = Segments.of(product, own.from() - rows.from(), own.length());
    int[] counts = new int[column.size()];
    Arrays.setAll(counts, i -> Range.share(n, i, counts.length).intersect(columns).length());
    shares = Parts.of(JAVA_DOUBLE, counts);
  }

  public static void main(String[] args) {
    Job job = Job.current();
    Usage usage = new Usage(job, "[-n N] cg CLASS", args).expect(1);
    Problem problem = PROBLEMS.get(args[0].toUpperCase(Locale.ROOT));
    usage.require(problem != null, "CLASS must be S, W or A, not '" + args[0] + "'");
    if (problem != null) {
      run(job, problem);
    }
  }

  private static void run(Job job, Problem problem) {
    int n = problem.n();
    Grid grid = Grid.of(job, new int[2], new boolean[2]);
    int[] at = grid.coordinates(job.rank());
    Range rows = Range.share(n, at[0], grid.extent(0));
    Range columns = Range.share(n, at[1], grid.extent(1));
    CgMatrix matrix = new CgMatrix(n, problem.nonzeros(), problem.shift(), rows, columns);

    long[] progress = new long[4];
    double[] x = new double[columns.length()];
    MemorySegment[] state = {MemorySegment.ofArray(progress), MemorySegment.ofArray(x)};
    if (!job.restore(state)) {
      progress[ROW_ID] = grid.subgrid(1).communicator().id();
      progress[COLUMN_ID] = grid.subgrid(0).communicator().id();
      Arrays.fill(x, 1);
      progress[START] = job.clock();
    }
    try (Communicator row = job.communicator((int) progress[ROW_ID]);
        Communicator column = job.communicator((int) progress[COLUMN_ID])) {
      Cg cg = new Cg(row, column, matrix, n, columns);
      while (++progress[ITERATION] < ITERATIONS) {
        cg.iterate(x);
        job.checkpoint(state);
      }
      double zeta = problem.shift() + 1 / cg.iterate(x);
      double seconds = (job.clock() - progress[START]) / 1e9;
      if (job.rank() == 0) {
        System.out.printf(Locale.ROOT, "zeta %.13f%nseconds %.3f%n", zeta, seconds);
      }
    }
  }

  /** Solves A z = x by conjugate gradients, replaces x by z normalised, and returns x . z. */
  private double iterate(double[] x) {
    double[] z = new double[x.length];
    double[] r = x.clone();
    double[] p = x.clone();
    double[] q = new double[x.length];
    double rho = dot(r, r);
    for (int step = 0; step < CG_STEPS; step++) {
      multiply(p, q);
      double alpha = rho / dot(p, q);
      for (int i = 0; i < x.length; i++) {
        z[i] += alpha * p[i];
        r[i] -= alpha * q[i];
      }
      double rhoBefore = rho;
      rho = dot(r, r);
      double beta = rho / rhoBefore;
      for (int i = 0; i < x.length; i++) {
        p[i] = r[i] + beta * p[i];
      }
    }
    double projection = dot(x, z);
    double norm = Math.sqrt(dot(z, z));
    Arrays.setAll(x, i -> z[i] / norm);
    return projection;
  }

  /** A grid row adds up its blocks' products; a grid column then gathers its part of the result. */
  private void multiply(double[] vector, double[] result) {
    matrix.multiply(vector, product);
    row.allReduce(product, Reduction.SUM);
    column.allGather(share, MemorySegment.ofArray(result), shares);
  }

  private double dot(double[] a, double[] b) {
    double sum = 0;
    for (int i = 0; i < a.length; i++) {
      sum += a[i] * b[i];
    }
    return row.allReduce(sum, Reduction.SUM);
  }
}
