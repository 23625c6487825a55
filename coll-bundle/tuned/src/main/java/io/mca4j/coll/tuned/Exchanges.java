package io.mca4j.coll.tuned;

import io.mca4j.coll.spi.Call;
import io.mca4j.coll.spi.Range;
import io.mca4j.coll.spi.Schedule;
import java.util.List;

/** All-gathers and all-to-alls. */
final class Exchanges {
  private final Call call;
  private final Schedule.Builder steps;
  private final int rank;
  private final int size;
  private final List<Range> parts;

  Exchanges(Call call, Schedule.Builder steps) {
    this.call = call;
    this.steps = steps;
    rank = call.rank();
    size = call.size();
    parts = call.outputParts();
  }

  void allGather(Algorithm algorithm) {
    if (algorithm == Algorithm.RING) {
      ring();
      return;
    }
    Row row = new Row(algorithm == Algorithm.BRUCK ? rank : 0);
    if (algorithm == Algorithm.BRUCK) {
      bruck(row);
    } else {
      recursiveDoubling(row);
    }
    for (int i = 0; i < size; i++) {
      steps.copy(row.run(i, i + 1), parts.get((row.first + i) % size));
    }
  }

  /**
   * The parts end to end, from one rank's on: where they belong if they lie so, else in scratch.
   */
  private final class Row {
    final int first;
    private final long[] starts = new long[size + 1];
    private final Range whole;

    Row(int first) {
      this.first = first;
      boolean inOrder = true;
      for (int i = 0; i < size; i++) {
        Range part = parts.get((first + i) % size);
        inOrder &= part.bytes() == 0 || part.offset() == starts[i];
        starts[i + 1] = starts[i] + part.bytes();
      }
      whole = inOrder ? call.output() : steps.scratch(starts[size]);
    }

    Range run(int from, int to) {
      return whole.slice(starts[from], starts[to] - starts[from]);
    }
  }

  private void ring() {
    Ring ring = new Ring(call);
    for (int i = 1; i < size; i++) {
      Range out = i == 1 ? call.input() : parts.get(ring.ahead(1 - i));
      steps.exchange(out, ring.ahead(1), parts.get(ring.ahead(-i)), ring.ahead(-1));
    }
    steps.copy(call.input(), parts.get(rank));
  }

  private void bruck(Row row) {
    steps.copy(call.input(), row.run(0, 1));
    for (int have = 1; have < size; have <<= 1) {
      int more = Math.min(have, size - have);
      steps.exchange(
          row.run(0, more), call.ahead(-have), row.run(have, have + more), call.ahead(have));
    }
  }

  private void recursiveDoubling(Row row) {
    Hypercube cube = new Hypercube(call);
    if (cube.isRepresented()) {
      steps.send(call.input(), rank - 1);
      steps.receive(row.run(0, size), rank - 1);
      return;
    }
    steps.copy(call.input(), row.run(rank, rank + 1));
    if (cube.represents()) {
      steps.receive(row.run(rank + 1, rank + 2), rank + 1);
    }
    for (int bit = 1; bit < cube.corners; bit <<= 1) {
      int own = cube.corner & -bit;
      int other = own ^ bit;
      int peer = cube.rankAt(cube.corner ^ bit);
      steps.exchange(
          row.run(cube.rankAt(own), cube.rankAt(own + bit)),
          peer,
          row.run(cube.rankAt(other), cube.rankAt(other + bit)),
          peer);
    }
    if (cube.represents()) {
      steps.send(row.run(0, size), rank + 1);
    }
  }

  void allToAll(Algorithm algorithm) {
    if (algorithm == Algorithm.BRUCK) {
      bruck();
    } else {
      pairwise();
    }
  }

  /** Two ranks trade parts at once, so in place one part at a time needs a copy. */
  private void pairwise() {
    boolean inPlace = call.input().startsAt(call.output());
    long longest = 0;
    for (Range part : parts) {
      longest = Math.max(longest, part.bytes());
    }
    Range saved = steps.scratch(inPlace ? longest : 0);
    for (int round = 0; round < size; round++) {
      int peer = Integer.bitCount(size) == 1 ? rank ^ round : Math.floorMod(round - rank, size);
      Range out = call.inputParts().get(peer);
      if (peer == rank) {
        steps.copy(out, parts.get(rank));
        continue;
      }
      if (inPlace) {
        steps.copy(out, saved.slice(0, out.bytes()));
        out = saved.slice(0, out.bytes());
      }
      steps.exchange(out, peer, parts.get(peer), peer);
    }
  }

  /** The part for the rank d places ahead moves 2^k places in round k, if d has that bit. */
  private void bruck() {
    long bytes = parts.getFirst().bytes();
    Range byDistance = steps.scratch(size * bytes);
    Range out = steps.scratch(size / 2 * bytes);
    Range in = steps.scratch(size / 2 * bytes);
    for (int d = 0; d < size; d++) {
      steps.copy(call.inputParts().get(call.ahead(d)), byDistance.slice(d * bytes, bytes));
    }
    for (int bit = 1; bit < size; bit <<= 1) {
      long packed = 0;
      for (int d = bit; d < size; d += 2 * bit) {
        long run = Math.min(bit, size - d) * bytes;
        steps.copy(byDistance.slice(d * bytes, run), out.slice(packed, run));
        packed += run;
      }
      steps.exchange(out.slice(0, packed), call.ahead(bit), in.slice(0, packed), call.ahead(-bit));
      packed = 0;
      for (int d = bit; d < size; d += 2 * bit) {
        long run = Math.min(bit, size - d) * bytes;
        steps.copy(in.slice(packed, run), byDistance.slice(d * bytes, run));
        packed += run;
      }
    }
    for (int d = 0; d < size; d++) {
      steps.copy(byDistance.slice(d * bytes, bytes), parts.get(call.ahead(-d)));
    }
  }
}
