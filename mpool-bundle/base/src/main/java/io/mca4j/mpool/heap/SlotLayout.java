package io.mca4j.mpool.heap;

import io.mca4j.posix.Mman;

/**
 * What a request needs from a heap.
 *
 * @param sizeClass its class, or {@link SizeClasses#NONE}
 * @param spanBytes the size of a span that can hold it
 * @param alignment the alignment of that span
 */
record SlotLayout(int sizeClass, long spanBytes, long alignment) {
  static SlotLayout of(long bytes, long alignment, long maxClassBytes) {
    long rounded = Mman.alignUp(Math.max(bytes, 1), Math.min(alignment, SizeClasses.PAGE_BYTES));
    if (rounded <= maxClassBytes && alignment <= SizeClasses.PAGE_BYTES) {
      int sizeClass = SizeClasses.of((int) rounded);
      return new SlotLayout(sizeClass, SizeClasses.spanBytes(sizeClass), SizeClasses.PAGE_BYTES);
    }
    return new SlotLayout(
        SizeClasses.NONE,
        Mman.alignUp(rounded, SizeClasses.PAGE_BYTES),
        Math.max(alignment, SizeClasses.PAGE_BYTES));
  }
}
