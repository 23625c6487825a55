package io.mca4j.mpool.heap;

import io.mca4j.mpool.Block;
import io.mca4j.mpool.Pools;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What all heaps share: the limit on reserved bytes, and the slabs by address. Threads: any. */
public final class SlabRegistry {
  /** Sorted by address, and replaced as a whole, so that a lookup takes no lock. */
  private static final class Index {
    final Chunk[] chunks;
    final long[] addresses;

    Index(List<Chunk> sorted) {
      chunks = sorted.toArray(new Chunk[0]);
      addresses = new long[chunks.length];
      for (int i = 0; i < chunks.length; i++) {
        addresses[i] = chunks[i].address;
      }
    }
  }

  private volatile Index index = new Index(List.of());
  private volatile long limitBytes;
  private volatile long spareBytes;
  private String limitOrigin = "";

  /** Slabs that a native call was still using when they were to be unmapped. */
  private final List<Chunk> stuck = new ArrayList<>();

  private long reservedBytes;
  private long maps;
  private long unmaps;

  /**
   * Sets the bounds.
   *
   * @param limitBytes the most that may be reserved, or 0 for no limit
   * @param limitOrigin that parameter as an error is to name it
   * @param spareBytes how much each heap keeps in empty slabs
   */
  public synchronized void configure(long limitBytes, String limitOrigin, long spareBytes) {
    this.limitBytes = limitBytes;
    this.limitOrigin = limitOrigin;
    this.spareBytes = spareBytes;
  }

  /** Does {@link Pools#retain}. */
  public @Nullable Block retain(MemorySegment segment) {
    if (!segment.isNative() || segment.byteSize() == 0) {
      return null;
    }
    Index current = index;
    long address = segment.address();
    int found = Arrays.binarySearch(current.addresses, address);
    int position = found >= 0 ? found : -found - 2;
    if (position < 0) {
      return null;
    }
    Chunk chunk = current.chunks[position];
    long offset = address - chunk.address;
    Span span = chunk.spanAt(offset);
    Slot slot = span == null ? null : span.slotAt(offset);
    if (slot == null || !slot.isLeased()) {
      return null;
    }
    MemorySegment block = slot.segment;
    return segment.byteSize() <= block.byteSize() - (offset - slot.offset)
        ? new RetainedBlock(slot, block)
        : null;
  }

  public synchronized long reservedBytes() {
    return reservedBytes;
  }

  /** Adds the counters of slabs. */
  public synchronized void addCounters(Map<String, Long> counters) {
    counters.put("slabs_mapped", maps);
    counters.put("slabs_unmapped", unmaps);
  }

  /** Tries again to unmap the slabs that were in use. */
  public void retryUnmaps() {
    List<Chunk> again;
    synchronized (this) {
      again = List.copyOf(stuck);
      stuck.clear();
    }
    unmap(again);
  }

  long limitBytes() {
    return limitBytes;
  }

  long spareBytes() {
    return spareBytes;
  }

  /** Reserves {@code wanted} bytes, or {@code least} near the limit. Returns which. */
  synchronized long reserve(long least, long wanted) {
    long room = limitBytes == 0 ? Long.MAX_VALUE : limitBytes - reservedBytes;
    if (least > room) {
      throw new LimitException(
          "%s more bytes, with %s reserved, would exceed %s. Close blocks or raise the limit."
              .formatted(least, reservedBytes, limitOrigin));
    }
    long granted = wanted <= room ? wanted : least;
    reservedBytes += granted;
    return granted;
  }

  synchronized void refund(long bytes) {
    reservedBytes -= bytes;
  }

  synchronized void add(Chunk chunk) {
    List<Chunk> sorted = new ArrayList<>(Arrays.asList(index.chunks));
    sorted.add(-Arrays.binarySearch(index.addresses, chunk.address) - 1, chunk);
    index = new Index(sorted);
    maps++;
  }

  void unmap(List<Chunk> chunks) {
    for (Chunk chunk : chunks) {
      // First, because another thread may map the same address as soon as it is free.
      forget(chunk);
      finishUnmap(chunk, chunk.mapping.tryUnmap());
    }
  }

  private synchronized void forget(Chunk chunk) {
    List<Chunk> sorted = new ArrayList<>(Arrays.asList(index.chunks));
    sorted.remove(chunk);
    index = new Index(sorted);
  }

  private synchronized void finishUnmap(Chunk chunk, boolean unmapped) {
    if (unmapped) {
      reservedBytes -= chunk.bytes;
      unmaps++;
    } else {
      stuck.add(chunk);
    }
  }
}
