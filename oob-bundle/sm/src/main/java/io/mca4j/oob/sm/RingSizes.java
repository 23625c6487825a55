package io.mca4j.oob.sm;

/** Weighs the speed of large rings against the memory of a link between every two ranks. */
final class RingSizes {
  /** Copies are two to four times as fast once a ring outgrows a core's own cache. */
  private static final int LARGEST_BYTES = 2 << 20;

  static final int SMALLEST_BYTES = 32 << 10;

  private static final long JOB_BUDGET_BYTES = 256 << 20;

  /** Leaves room for the new links of an upgrade, and for other jobs. */
  private static final int FREE_SPACE_DIVISOR = 4;

  private RingSizes() {}

  static int choose(int ranks, long freeBytes) {
    long budget = Math.min(JOB_BUDGET_BYTES, freeBytes / FREE_SPACE_DIVISOR);
    int ringBytes = LARGEST_BYTES;
    while (ringBytes > SMALLEST_BYTES && jobBytes(ranks, ringBytes) > budget) {
      ringBytes /= 2;
    }
    return ringBytes;
  }

  static long jobBytes(long ranks, int ringBytes) {
    return ranks * (ranks - 1) / 2 * LinkFile.bytes(ringBytes) + ranks * Doorbell.BYTES;
  }
}
