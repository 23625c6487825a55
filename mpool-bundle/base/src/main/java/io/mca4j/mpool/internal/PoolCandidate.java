package io.mca4j.mpool.internal;

import io.mca4j.framework.McaException;
import io.mca4j.mpool.heap.Heap;
import io.mca4j.mpool.spi.Hints;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A pool to try for some hints. It is not asked until a request gets to it. Threads: any. */
final class PoolCandidate {
  final OpenPool openPool;
  private final Hints hints;
  private volatile @Nullable Heap heap;
  private volatile @Nullable String refusal;

  PoolCandidate(OpenPool openPool, Hints hints) {
    this.openPool = openPool;
    this.hints = hints;
    refusal =
        openPool.extraHints.containsAll(hints.extra().keySet())
            ? null
            : "It does not know all of the hints.";
  }

  /** Returns null if the pool cannot meet the hints, or is retired. */
  @Nullable Heap heap() {
    if (heap == null && refusal == null) {
      try {
        heap = openPool.heap(hints);
      } catch (McaException refused) {
        refusal = refused.getMessage();
      }
    }
    return heap;
  }

  /** Returns why {@link #heap} gave null. */
  String refusal() {
    return Objects.requireNonNullElse(refusal, "It is being replaced.");
  }
}
