import java.lang.management.ManagementFactory;
import java.util.Arrays;

/** Times an exchange between two ranks, in the same way for every API. */
final class Timing {
  static final int[] DOUBLES = {1, 128, 8192, 131_072};

  private static final int BATCHES = 9;
  private static final com.sun.management.ThreadMXBean THREADS =
      (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();

  private Timing() {}

  /** Prints, on rank 0, the median batch's time and the last batch's garbage, for each exchange. */
  static void report(String name, int doubles, int repeats, int rank, Runnable exchange) {
    int count = Math.max(1, repeats / (1 + doubles / 256));
    double[] microseconds = new double[BATCHES];
    long garbage = 0;
    for (int batch = -BATCHES; batch < BATCHES; batch++) { // The first half warms up.
      long allocated = THREADS.getCurrentThreadAllocatedBytes();
      long start = System.nanoTime();
      for (int i = 0; i < count; i++) {
        exchange.run();
      }
      microseconds[Math.max(0, batch)] = (System.nanoTime() - start) / 1e3 / count;
      garbage = THREADS.getCurrentThreadAllocatedBytes() - allocated;
    }
    Arrays.sort(microseconds);
    if (rank == 0) {
      String label = name + "_" + doubles * Double.BYTES;
      System.out.println("time_" + label + " " + microseconds[BATCHES / 2] + " us");
      System.out.println("garbage_" + label + " " + garbage / count + " B");
    }
  }
}
