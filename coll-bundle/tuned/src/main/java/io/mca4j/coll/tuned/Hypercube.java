package io.mca4j.coll.tuned;

import io.mca4j.coll.spi.Call;

/**
 * A power of two of <i>corners</i>, in the order of the ranks. Each of the first {@code extra} is a
 * pair of neighbouring ranks, of which the lower acts for both.
 */
final class Hypercube {
  final int corners;
  final int corner;
  private final int extra;
  private final int rank;

  Hypercube(Call call) {
    rank = call.rank();
    corners = Integer.highestOneBit(call.size());
    extra = call.size() - corners;
    corner = rank < 2 * extra ? rank / 2 : rank - extra;
  }

  /** Returns the rank that acts for a corner; for one past the last, the number of ranks. */
  int rankAt(int anyCorner) {
    return anyCorner + Math.min(anyCorner, extra);
  }

  /** Returns whether the rank before this one acts for it. */
  boolean isRepresented() {
    return rank != rankAt(corner);
  }

  /** Returns whether this rank acts for the next one too. */
  boolean represents() {
    return corner < extra && !isRepresented();
  }
}
