package io.mca4j.coll.reduce;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;

import java.lang.foreign.MemorySegment;

/**
 * Sums doubles where they lie. With so little work for each eight bytes, a scalar loop takes less
 * time than the copies that a vectorised one needs. Each loop only ever sees one kind of segment.
 */
final class DoubleSums {
  private DoubleSums() {}

  /** Returns false, having done nothing, if it has no loop for these kinds of segment. */
  static boolean tryAdd(MemorySegment left, MemorySegment right, MemorySegment target) {
    if (isPlainNative(target)) {
      if (!isPlainNative(left) || !isPlainNative(right)) {
        return false;
      }
      add(left, right, target);
      return true;
    }
    MemorySegment addend = target.equals(left) ? right : target.equals(right) ? left : target;
    if (isPlainNative(addend)
        && target.address() % Double.BYTES == 0
        && target.heapBase().orElse(null) instanceof double[] array) {
      add(addend, array, (int) (target.address() / Double.BYTES));
      return true;
    }
    return false;
  }

  private static boolean isPlainNative(MemorySegment segment) {
    return segment.isNative() && !segment.isMapped();
  }

  private static void add(MemorySegment left, MemorySegment right, MemorySegment target) {
    long count = target.byteSize() / Double.BYTES;
    for (long i = 0; i < count; i++) {
      double sum =
          left.getAtIndex(JAVA_DOUBLE_UNALIGNED, i) + right.getAtIndex(JAVA_DOUBLE_UNALIGNED, i);
      target.setAtIndex(JAVA_DOUBLE_UNALIGNED, i, Double.isNaN(sum) ? Double.NaN : sum);
    }
  }

  private static void add(MemorySegment addend, double[] array, int start) {
    int count = (int) (addend.byteSize() / Double.BYTES);
    for (int i = 0; i < count; i++) {
      double sum = array[start + i] + addend.getAtIndex(JAVA_DOUBLE_UNALIGNED, i);
      array[start + i] = Double.isNaN(sum) ? Double.NaN : sum;
    }
  }
}
