package io.mca4j.coll.basic;

import io.mca4j.coll.spi.Call;
import io.mca4j.coll.spi.Planner;
import io.mca4j.coll.spi.Range;
import io.mca4j.coll.spi.Schedule;
import java.util.List;
import java.util.Optional;

/**
 * Plans each collective in one way, whatever its length.
 *
 * <p>Message logs of format 1 hold the messages of revision 1's barrier, broadcast, gather, scatter
 * and commutative reduce and all-reduce. A replay compares them byte for byte.
 */
public final class BasicPlanner implements Planner {
  @Override
  public int revision() {
    return 1;
  }

  @Override
  public Optional<Schedule> plan(Call call, int settings) {
    Schedule.Builder steps = new Schedule.Builder();
    Binomial tree = new Binomial(call, call.root(), steps);
    String algorithm =
        switch (call.collective()) {
          case BARRIER -> barrier(call, steps);
          case BROADCAST -> tree.broadcast(call.output());
          case GATHER -> tree.gather();
          case SCATTER -> tree.scatter();
          case GATHER_V -> gather(call, steps);
          case SCATTER_V -> scatter(call, call.inputParts(), steps);
          case ALL_GATHER, ALL_GATHER_V -> allGather(call, steps);
          case ALL_TO_ALL, ALL_TO_ALL_V -> allToAll(call, steps);
          case REDUCE ->
              call.commutative() ? tree.reduce(call.output()) : reduceInOrder(call, steps);
          case ALL_REDUCE ->
              call.commutative() ? allReduce(call, steps) : allReduceInOrder(call, steps);
          case REDUCE_SCATTER -> reduceScatter(call, steps);
          case SCAN -> scan(call, steps);
          case EXCLUSIVE_SCAN -> exclusiveScan(call, steps);
        };
    return Optional.of(steps.build(algorithm));
  }

  /** After round k a rank has heard, at some remove, from the 2^k before it. */
  private static String barrier(Call call, Schedule.Builder steps) {
    for (int distance = 1; distance < call.size(); distance <<= 1) {
      steps.exchange(Range.EMPTY, call.ahead(distance), Range.EMPTY, call.ahead(-distance));
    }
    return "dissemination";
  }

  private static String gather(Call call, Schedule.Builder steps) {
    if (call.rank() != call.root()) {
      steps.send(call.input(), call.root());
      return "linear";
    }
    steps.copy(call.input(), call.outputParts().get(call.rank()));
    for (int i = 1; i < call.size(); i++) {
      steps.receive(call.outputParts().get(call.ahead(i)), call.ahead(i));
    }
    return "linear";
  }

  private static String scatter(Call call, List<Range> parts, Schedule.Builder steps) {
    if (call.rank() != call.root()) {
      steps.receive(call.output(), call.root());
      return "linear";
    }
    for (int i = 1; i < call.size(); i++) {
      steps.send(parts.get(call.ahead(i)), call.ahead(i));
    }
    steps.copy(parts.get(call.rank()), call.output());
    return "linear";
  }

  private static String allGather(Call call, Schedule.Builder steps) {
    List<Range> parts = call.outputParts();
    steps.copy(call.input(), parts.get(call.rank()));
    for (int i = 1; i < call.size(); i++) {
      steps.exchange(
          parts.get(call.ahead(1 - i)), call.ahead(1), parts.get(call.ahead(-i)), call.ahead(-1));
    }
    return "ring";
  }

  /** In round k the two ranks that add up to k trade parts. */
  private static String allToAll(Call call, Schedule.Builder steps) {
    Range saved = call.input().startsAt(call.output()) ? steps.scratch(call.input().bytes()) : null;
    if (saved != null) {
      steps.copy(call.input(), saved);
    }
    for (int round = 0; round < call.size(); round++) {
      int peer = Math.floorMod(round - call.rank(), call.size());
      Range out = call.inputParts().get(peer);
      Range in = call.outputParts().get(peer);
      if (peer == call.rank()) {
        steps.copy(out, in);
      } else {
        steps.exchange(
            saved == null ? out : saved.slice(out.offset(), out.bytes()), peer, in, peer);
      }
    }
    return "pairwise";
  }

  /** Only the tree from rank 0 has the ranks in order. */
  private static String reduceInOrder(Call call, Schedule.Builder steps) {
    boolean passesOn = call.rank() == 0 && call.root() != 0;
    Range result = passesOn ? steps.scratch(call.input().bytes()) : call.output();
    new Binomial(call, 0, steps).reduce(result);
    if (passesOn) {
      steps.send(result, call.root());
    } else if (call.rank() == call.root() && call.root() != 0) {
      steps.receive(call.output(), 0);
    }
    return "binomial";
  }

  /** Among a power of two of ranks, each of which stands in for at most one more. */
  private static String allReduce(Call call, Schedule.Builder steps) {
    int rank = call.rank();
    int core = Integer.highestOneBit(call.size());
    Range values = call.output();
    if (rank >= core) {
      steps.send(call.input(), rank - core);
      steps.receive(values, rank - core);
      return "recursive doubling";
    }
    Range incoming = steps.scratch(values.bytes());
    boolean standsIn = rank + core < call.size();
    steps.copy(call.input(), values);
    if (standsIn) {
      steps.receive(incoming, rank + core);
      steps.combine(values, incoming, values);
    }
    for (int bit = 1; bit < core; bit <<= 1) {
      steps.exchange(values, rank ^ bit, incoming, rank ^ bit);
      // Both take the operands in one order, and so get the same bits.
      boolean lower = (rank & bit) == 0;
      steps.combine(lower ? values : incoming, lower ? incoming : values, values);
    }
    if (standsIn) {
      steps.send(values, rank + core);
    }
    return "recursive doubling";
  }

  private static String allReduceInOrder(Call call, Schedule.Builder steps) {
    Binomial tree = new Binomial(call, 0, steps);
    tree.reduce(call.output());
    return tree.broadcast(call.output());
  }

  private static String reduceScatter(Call call, Schedule.Builder steps) {
    Range result = call.rank() == 0 ? steps.scratch(call.input().bytes()) : call.input();
    new Binomial(call, 0, steps).reduce(result);
    List<Range> parts =
        call.inputParts().stream().map(part -> result.slice(part.offset(), part.bytes())).toList();
    return "binomial, then " + scatter(call, parts, steps);
  }

  private static String scan(Call call, Schedule.Builder steps) {
    if (call.rank() == 0) {
      steps.copy(call.input(), call.output());
    } else {
      Range before = steps.scratch(call.input().bytes());
      steps.receive(before, call.rank() - 1);
      steps.combine(before, call.input(), call.output());
    }
    if (call.rank() + 1 < call.size()) {
      steps.send(call.output(), call.rank() + 1);
    }
    return "chain";
  }

  private static String exclusiveScan(Call call, Schedule.Builder steps) {
    Range upToHere = call.input();
    if (call.rank() > 0) {
      upToHere = steps.scratch(call.input().bytes());
      steps.copy(call.input(), upToHere);
      steps.receive(call.output(), call.rank() - 1);
      steps.combine(call.output(), upToHere, upToHere);
    }
    if (call.rank() + 1 < call.size()) {
      steps.send(upToHere, call.rank() + 1);
    }
    return "chain";
  }
}
