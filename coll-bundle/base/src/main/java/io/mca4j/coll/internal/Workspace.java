package io.mca4j.coll.internal;

import io.mca4j.coll.reduce.Reducer;
import io.mca4j.mpool.Block;
import io.mca4j.mpool.Pools;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** The memory that calls work in, kept from one to the next. Threads: one at a time. */
final class Workspace {
  /** Up to here scratch memory is kept. It is not from a pool, which could then never drain. */
  private static final long KEPT_BYTES = 1 << 20;

  private static final long LEAST_BYTES = 256;
  private static final long ALIGNMENT = 64;

  final Reducer reducer = new Reducer();
  private final Pools pools;
  private MemorySegment kept = MemorySegment.NULL;
  private @Nullable Block borrowed;

  Workspace(Pools pools) {
    this.pools = pools;
  }

  /** Returns at least so many bytes, until {@link #release}. */
  MemorySegment scratch(long bytes) {
    return bytes <= kept.byteSize() ? kept : grow(bytes);
  }

  private MemorySegment grow(long bytes) {
    if (bytes > KEPT_BYTES) {
      borrowed = pools.allocate(bytes);
      return borrowed.segment();
    }
    long rounded = Math.max(LEAST_BYTES, Long.highestOneBit(2 * bytes - 1));
    kept = Arena.ofAuto().allocate(rounded, ALIGNMENT);
    return kept;
  }

  void release() {
    if (borrowed != null) {
      borrowed.close();
      borrowed = null;
    }
  }
}
