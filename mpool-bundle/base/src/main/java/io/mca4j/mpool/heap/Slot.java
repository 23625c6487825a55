package io.mca4j.mpool.heap;

import static java.lang.invoke.ConstantBootstraps.fieldVarHandle;
import static java.lang.invoke.MethodHandles.lookup;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** The place of one block, used by one lease after another. It is opaque outside this package. */
public final class Slot {
  private static final VarHandle HOLDS =
      fieldVarHandle(lookup(), "holds", VarHandle.class, Slot.class, int.class);
  private static final VarHandle DEFERRED =
      fieldVarHandle(lookup(), "deferred", VarHandle.class, Slot.class, PendingRelease.class);

  final Span span;
  final long offset;
  final int sizeClass;

  /** The cache that has it or handed it out. Whoever has entered that cache may change it. */
  Cache cache;

  /**
   * Odd while leased. A release names the generation that it ends, so a second one does nothing.
   */
  long generation;

  /** The latest lease's memory, kept because the next one often has the same size. */
  MemorySegment segment;

  /** Where the latest lease was made, if leaks are tracked. Text keeps no class loaded. */
  @Nullable String site;

  /** The next free slot of the span. */
  @Nullable Slot next;

  /** How many requests have retained it. */
  volatile int holds;

  /** A release that is waiting for the holds to end. */
  volatile @Nullable PendingRelease deferred;

  Slot(Span span, long offset, Cache cache) {
    this.span = span;
    this.offset = offset;
    this.cache = cache;
    sizeClass = span.sizeClass;
    segment = span.chunk.memory.asSlice(offset, span.slotBytes);
  }

  boolean isLeased() {
    return (generation & 1) != 0;
  }

  MemorySegment resize(long bytes) {
    MemorySegment current = segment;
    if (current.byteSize() != bytes) {
      current = span.chunk.memory.asSlice(offset, bytes);
      segment = current;
    }
    return current;
  }

  void hold() {
    HOLDS.getAndAdd(this, 1);
  }

  /** Pairs with {@link #defer}: each writes and then reads, so at least one sees the other. */
  void unhold() {
    if ((int) HOLDS.getAndAdd(this, -1) == 1 && deferred != null) {
      PendingRelease waiting = (PendingRelease) DEFERRED.getAndSet(this, (PendingRelease) null);
      if (waiting != null) {
        waiting.cache.release(this, waiting.generation);
      }
    }
  }

  /** Leaves the release to the last holder. Returns false if there is none. */
  boolean defer() {
    if (holds == 0) {
      return false;
    }
    deferred = new PendingRelease(cache, this, generation);
    return holds != 0;
  }
}
