package io.mca4j.mpool.heap;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/**
 * The blocks that are in use.
 *
 * @param blocks how many there are
 * @param bytes their total size
 * @param samples the size of each of the first few, and where it was allocated if that is known
 */
public record LiveBlocks(long blocks, long bytes, List<String> samples) {
  static final int MAX_SAMPLES = 20;

  /** Counts over these heaps. It is exact if no thread allocates or frees meanwhile. */
  public static LiveBlocks of(Collection<Heap> heaps) {
    long[] blocksAndBytes = new long[2];
    List<String> samples = new ArrayList<>();
    for (Heap heap : heaps) {
      heap.forEachLeased(
          slot -> {
            long size = slot.segment.byteSize();
            blocksAndBytes[0]++;
            blocksAndBytes[1] += size;
            if (samples.size() < MAX_SAMPLES) {
              samples.add(size + " bytes" + (slot.site == null ? "" : ", allocated" + slot.site));
            }
          });
    }
    return new LiveBlocks(blocksAndBytes[0], blocksAndBytes[1], samples);
  }
}
