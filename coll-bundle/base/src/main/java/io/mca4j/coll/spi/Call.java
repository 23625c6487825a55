package io.mca4j.coll.spi;

import java.util.List;

/**
 * A collective call as one rank sees it. In place, its inputs are ranges of the receive buffer; a
 * rank need not know whether the others work in place.
 *
 * @param collective what is to be done
 * @param rank this rank, in the group
 * @param hosts for each rank, the lowest rank on its host
 * @param root the root, or 0 if there is none
 * @param elementBytes the length of a reduction's elements, else 1
 * @param commutative false if a reduction must keep to the order of ranks
 * @param input all that this rank gives; in a broadcast, the buffer
 * @param output all that this rank gets; in a broadcast, the buffer
 * @param inputParts what goes to each rank in an all-to-all, a reduce-scatter and at the root of a
 *     scatter; else empty
 * @param outputParts what comes from each rank in an all-to-all, an all-gather and at the root of a
 *     gather; else empty
 */
public record Call(
    Collective collective,
    int rank,
    List<Integer> hosts,
    int root,
    long elementBytes,
    boolean commutative,
    Range input,
    Range output,
    List<Range> inputParts,
    List<Range> outputParts) {
  /** Returns the number of ranks. */
  public int size() {
    return hosts.size();
  }

  /** Returns the rank so many places after this one, round the group. It may be negative. */
  public int ahead(int places) {
    return Math.floorMod(rank + places, size());
  }
}
