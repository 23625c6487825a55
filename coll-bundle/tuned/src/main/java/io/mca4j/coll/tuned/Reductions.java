package io.mca4j.coll.tuned;

import static io.mca4j.coll.spi.Step.Transfer.NOBODY;

import io.mca4j.coll.spi.Call;
import io.mca4j.coll.spi.Range;
import io.mca4j.coll.spi.Schedule;

/**
 * Reductions without a root. All but the ring keep the order of the ranks. Every element is either
 * computed once, or by several ranks from the same operands in the same order: so all get the same
 * bits.
 */
final class Reductions {
  private final Call call;
  private final Schedule.Builder steps;
  private final int rank;

  Reductions(Call call, Schedule.Builder steps) {
    this.call = call;
    this.steps = steps;
    rank = call.rank();
  }

  /** Finishes one piece before the next, so that each byte comes from main memory only once. */
  void allReduce(Algorithm algorithm, Range input, Range output, Pieces pieces) {
    if (call.size() == 1) {
      steps.copy(input, output);
      return;
    }
    long longest = pieces.longest(input.bytes());
    if (algorithm == Algorithm.RING) {
      Ring ring = new Ring(call);
      Pieces shares = new Pieces(call.size(), call.elementBytes());
      Range incoming = steps.scratch(shares.longest(longest));
      for (int i = 0; i < pieces.count(); i++) {
        ring(ring, shares, pieces.get(input, i), pieces.get(output, i), incoming);
      }
      return;
    }
    Hypercube cube = new Hypercube(call);
    Range incoming = steps.scratch(longest);
    for (int i = 0; i < pieces.count(); i++) {
      Range values = pieces.get(input, i);
      Range result = pieces.get(output, i);
      if (cube.isRepresented()) {
        steps.send(values, rank - 1);
        steps.receive(result, rank - 1);
        continue;
      }
      if (cube.represents()) {
        steps.receive(incoming.slice(0, values.bytes()), rank + 1);
        steps.combine(values, incoming.slice(0, values.bytes()), result);
        values = result;
      }
      butterfly(cube, 1, algorithm == Algorithm.REDUCE_SCATTER_ALLGATHER, values, result, incoming);
      if (cube.represents()) {
        steps.send(result, rank + 1);
      }
    }
  }

  /**
   * Combines with the corner across {@code bit}, then across the higher bits. With {@code halving}
   * each of the two goes on with half of the elements, and they trade results on the way back.
   */
  private void butterfly(
      Hypercube cube, int bit, boolean halving, Range values, Range result, Range scratch) {
    if (bit == cube.corners) {
      return;
    }
    int peer = cube.rankAt(cube.corner ^ bit);
    boolean lower = rank < peer;
    Pieces shares = new Pieces(halving ? 2 : 1, call.elementBytes());
    int own = halving && !lower ? 1 : 0;
    int other = halving && lower ? 1 : 0;
    Range kept = shares.get(values, own);
    Range target = shares.get(result, own);
    Range incoming = scratch.slice(0, kept.bytes());
    steps.exchange(shares.get(values, other), peer, incoming, peer);
    steps.combine(lower ? kept : incoming, lower ? incoming : kept, target);
    butterfly(cube, bit << 1, halving, target, target, scratch);
    if (halving) {
      steps.exchange(target, peer, shares.get(result, other), peer);
    }
  }

  /** Each share goes round once to be combined, and once more to be copied. */
  private void ring(Ring ring, Pieces shares, Range values, Range result, Range scratch) {
    for (int i = 0; i < call.size() - 1; i++) {
      int arriving = ring.ahead(-i - 1);
      Range target = shares.get(result, arriving);
      Range incoming = scratch.slice(0, target.bytes());
      steps.exchange(
          shares.get(i == 0 ? values : result, ring.ahead(-i)),
          ring.ahead(1),
          incoming,
          ring.ahead(-1));
      steps.combine(incoming, shares.get(values, arriving), target);
    }
    for (int i = 0; i < call.size() - 1; i++) {
      steps.exchange(
          shares.get(result, ring.ahead(1 - i)),
          ring.ahead(1),
          shares.get(result, ring.ahead(-i)),
          ring.ahead(-1));
    }
  }

  void reduceScatter(Algorithm algorithm) {
    Range own = call.inputParts().get(rank);
    if (algorithm == Algorithm.RECURSIVE_DOUBLING) {
      Range whole = steps.scratch(call.input().bytes());
      allReduce(algorithm, call.input(), whole, new Pieces(1, call.elementBytes()));
      steps.copy(whole.slice(own.offset(), own.bytes()), call.output());
      return;
    }
    // The parts come from rank - 1 down to 0, and then from the last rank down to rank + 1.
    boolean inPlace = call.input().startsAt(call.output());
    Range result = inPlace ? steps.scratch(own.bytes()) : call.output();
    Range incoming = steps.scratch(own.bytes());
    Range above = steps.scratch(rank + 1 < call.size() ? own.bytes() : 0);
    Range upToHere = own;
    for (int i = 1; i < call.size(); i++) {
      int source = call.ahead(-i);
      boolean firstAbove = source == call.size() - 1;
      steps.exchange(
          call.inputParts().get(call.ahead(i)),
          call.ahead(i),
          firstAbove ? above : incoming,
          source);
      if (source < rank) {
        steps.combine(incoming, upToHere, result);
        upToHere = result;
      } else if (!firstAbove) {
        steps.combine(incoming, above, above);
      }
    }
    if (rank + 1 < call.size()) {
      steps.combine(upToHere, above, result);
      upToHere = result;
    }
    steps.copy(upToHere, call.output());
  }

  /** After round k a rank has combined 2^k inputs. If exclusive, inputs first move up one rank. */
  void scan(boolean exclusive) {
    Range values = call.input();
    Range result = call.output();
    Range incoming = steps.scratch(values.bytes());
    int first = exclusive ? 1 : 0;
    if (exclusive) {
      Range shifted = values.startsAt(result) ? incoming : result;
      steps.exchange(values, within(first, rank + 1), shifted, within(0, rank - 1));
      if (rank == 0) {
        return;
      }
      steps.copy(shifted, result);
      values = result;
    }
    for (int distance = 1; distance < call.size(); distance <<= 1) {
      int source = within(first, rank - distance);
      steps.exchange(values, within(first, rank + distance), incoming, source);
      if (source != NOBODY) {
        steps.combine(incoming, values, result);
        values = result;
      }
    }
    steps.copy(values, result);
  }

  private int within(int first, int other) {
    return other >= first && other < call.size() ? other : NOBODY;
  }
}
