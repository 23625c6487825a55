package io.mca4j.coll.tuned;

import io.mca4j.coll.spi.Call;
import io.mca4j.coll.spi.Collective;
import io.mca4j.coll.spi.Range;
import io.mca4j.coll.spi.Schedule;
import io.mca4j.coll.spi.Step;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Keeps ranks that were given different lengths from waiting for each other. They may have picked
 * algorithms in which none ever receives what another sends. So an algorithm for long calls first
 * sends empty messages in the pattern of the one for the shortest, and their tags show the mistake.
 */
final class LengthCheck {
  private LengthCheck() {}

  static Call withoutBytes(Call call) {
    return new Call(
        call.collective(),
        call.rank(),
        call.hosts(),
        call.root(),
        call.elementBytes(),
        call.commutative(),
        Range.EMPTY,
        Range.EMPTY,
        Collections.nCopies(call.inputParts().size(), Range.EMPTY),
        Collections.nCopies(call.outputParts().size(), Range.EMPTY));
  }

  static Schedule precede(Call call, Schedule schedule, Schedule shortest) {
    if (beginsLike(schedule.algorithm(), shortest.algorithm())) {
      return schedule;
    }
    // Towards a root, a rank with a short call just sends and leaves. Nobody may then wait for it.
    boolean andBack =
        call.collective() == Collective.REDUCE || call.collective() == Collective.GATHER;
    List<Step> steps = new ArrayList<>();
    List<Step> back = new ArrayList<>();
    for (Step step : shortest.steps()) {
      if (step instanceof Step.Transfer each) {
        steps.add(new Step.Transfer(Range.EMPTY, each.destination(), Range.EMPTY, each.source()));
        back.add(new Step.Transfer(Range.EMPTY, each.source(), Range.EMPTY, each.destination()));
      }
    }
    steps.addAll(andBack ? back.reversed() : List.of());
    steps.addAll(schedule.steps());
    return new Schedule(schedule.algorithm(), steps, schedule.scratchBytes());
  }

  private static boolean beginsLike(String algorithm, String shortest) {
    return algorithm.startsWith(shortest)
        || (algorithm.startsWith(Algorithm.REDUCE_SCATTER_ALLGATHER.text())
            && shortest.equals(Algorithm.RECURSIVE_DOUBLING.text()));
  }
}
