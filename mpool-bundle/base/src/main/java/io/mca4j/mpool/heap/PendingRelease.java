package io.mca4j.mpool.heap;

import org.jspecify.annotations.Nullable;

/** A release that has yet to reach its cache. */
final class PendingRelease {
  final Cache cache;
  final Slot slot;
  final long generation;
  @Nullable PendingRelease next;

  PendingRelease(Cache cache, Slot slot, long generation) {
    this.cache = cache;
    this.slot = slot;
    this.generation = generation;
  }
}
