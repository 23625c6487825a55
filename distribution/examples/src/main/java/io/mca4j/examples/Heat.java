package io.mca4j.examples;

import io.mca4j.job.Job;
import io.mca4j.job.Reduction;
import io.mca4j.oob.Request;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * Jacobi steps on a square grid with a fixed border. Each rank holds a band of rows, and a halo row
 * above and below it.
 */
public final class Heat {
  /** A benchmark with a large grid wants them sooner. */
  private static final int STEPS_PER_CHECKPOINT =
      Math.max(1, Integer.getInteger("heat.checkpoint.steps", 1000));

  private static final int TAG = 0;

  private final Job job;
  private final int width;
  private final int firstRow;
  private final int rows;
  private final List<Neighbour> neighbours = new ArrayList<>();
  private double[] grid;
  private double[] next;

  private record Neighbour(int rank, int edgeRow, int haloRow) {}

  private Heat(Job job, int side) {
    this.job = job;
    int rank = job.rank();
    int bands = Math.min(job.size(), side);
    width = side + 2;
    firstRow = side * Math.min(rank, bands) / bands;
    rows = side * Math.min(rank + 1, bands) / bands - firstRow;
    if (rank > 0 && rank < bands) {
      neighbours.add(new Neighbour(rank - 1, 1, 0));
    }
    if (rank + 1 < bands) {
      neighbours.add(new Neighbour(rank + 1, rows, rows + 1));
    }
    grid = new double[(rows + 2) * width];
    // A hot top edge over a rough, warm plate.
    Arrays.setAll(grid, i -> cell(i) < width ? 100 : 20 + cell(i) * 7919 % 101 / 10.0);
    next = grid.clone();
  }

  public static void main(String[] args) {
    Job job = Job.current();
    Usage usage = new Usage(job, "[-n N] heat SIDE STEPS", args).expect(2);
    Heat heat = new Heat(job, (int) usage.number(0, "SIDE", 1, 40_000));
    heat.run(usage.number(1, "STEPS", 0, 1_000_000_000_000L));
  }

  private void run(long steps) {
    long[] step = {0};
    long[] start = {0};
    if (!job.restore(
        MemorySegment.ofArray(step), MemorySegment.ofArray(start), MemorySegment.ofArray(grid))) {
      job.barrier();
      start[0] = job.clock();
    }
    while (step[0] < steps) {
      exchangeHalos();
      relax();
      if (++step[0] % STEPS_PER_CHECKPOINT == 0) {
        job.checkpoint(
            MemorySegment.ofArray(step), MemorySegment.ofArray(start), MemorySegment.ofArray(grid));
      }
    }
    long[] checksum = {checksum()};
    job.reduce(checksum, Reduction.SUM, 0);
    if (job.rank() == 0) {
      System.out.println("checksum " + (checksum[0] & Long.MAX_VALUE));
      System.out.printf(Locale.ROOT, "seconds %.6f%n", (job.clock() - start[0]) / 1e9);
    }
  }

  private void exchangeHalos() {
    List<Request> requests = new ArrayList<>();
    for (Neighbour neighbour : neighbours) {
      requests.add(job.startReceive(row(neighbour.haloRow()), neighbour.rank(), TAG));
      requests.add(job.startSend(row(neighbour.edgeRow()), neighbour.rank(), TAG));
    }
    job.awaitAll(requests.toArray(Request[]::new));
  }

  private void relax() {
    double[] from = grid;
    double[] to = next;
    for (int row = 1; row <= rows; row++) {
      relaxRow(from, to, row * width, width);
    }
    grid = to;
    next = from;
  }

  private static void relaxRow(double[] from, double[] to, int start, int width) {
    for (int i = start + 1; i < start + width - 1; i++) {
      to[i] = 0.25 * (from[i - width] + from[i + width] + from[i - 1] + from[i + 1]);
    }
  }

  /** An integer sum does not depend on how the rows are split, as a floating-point one would. */
  private long checksum() {
    long sum = 0;
    for (int i = width; i < (rows + 1) * width; i++) {
      long mixed = Double.doubleToLongBits(grid[i]) * (2 * cell(i) + 1);
      sum += mixed ^ (mixed >>> 32);
    }
    return sum;
  }

  /** Returns where an element of the band lies in the whole grid. */
  private long cell(int index) {
    return (long) firstRow * width + index;
  }

  private MemorySegment row(int row) {
    long bytes = (long) width * Double.BYTES;
    return MemorySegment.ofArray(grid).asSlice(row * bytes, bytes);
  }
}
