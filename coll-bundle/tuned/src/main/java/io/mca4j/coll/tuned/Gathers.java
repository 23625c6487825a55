package io.mca4j.coll.tuned;

import io.mca4j.coll.spi.Call;
import io.mca4j.coll.spi.Range;
import io.mca4j.coll.spi.Schedule;
import java.util.List;

/**
 * Gathers and scatters. In the binomial ones a rank holds the parts of the {@code span} ranks from
 * itself on.
 */
final class Gathers {
  private final Call call;
  private final Schedule.Builder steps;
  private final int place;
  private final int span;

  Gathers(Call call, Schedule.Builder steps) {
    this.call = call;
    this.steps = steps;
    place = call.ahead(-call.root());
    span = place == 0 ? call.size() : Math.min(Integer.lowestOneBit(place), call.size() - place);
  }

  void gather(Algorithm algorithm) {
    Range own = call.input();
    List<Range> parts = call.outputParts();
    if (algorithm == Algorithm.BINOMIAL) {
      Range held = steps.scratch(span * own.bytes());
      steps.copy(own, held.slice(0, own.bytes()));
      for (int child = 1; child < span; child <<= 1) {
        steps.receive(subtree(held, child), call.ahead(child));
      }
      if (place != 0) {
        steps.send(held, parent());
      }
      for (int i = 0; i < parts.size(); i++) {
        steps.copy(held.slice(i * own.bytes(), own.bytes()), parts.get(call.ahead(i)));
      }
    } else if (place != 0) {
      steps.send(own, call.root());
    } else {
      steps.copy(own, parts.get(call.rank()));
      for (int i = 1; i < call.size(); i++) {
        steps.receive(parts.get(call.ahead(i)), call.ahead(i));
      }
    }
  }

  void scatter(Algorithm algorithm) {
    Range own = call.output();
    List<Range> parts = call.inputParts();
    if (algorithm == Algorithm.BINOMIAL) {
      Range held = steps.scratch(span * own.bytes());
      for (int i = 0; i < parts.size(); i++) {
        steps.copy(parts.get(call.ahead(i)), held.slice(i * own.bytes(), own.bytes()));
      }
      if (place != 0) {
        steps.receive(held, parent());
      }
      for (int child = Integer.highestOneBit(span - 1); child > 0; child >>= 1) {
        steps.send(subtree(held, child), call.ahead(child));
      }
      steps.copy(place == 0 ? parts.get(call.rank()) : held.slice(0, own.bytes()), own);
    } else if (place != 0) {
      steps.receive(own, call.root());
    } else {
      for (int i = 1; i < call.size(); i++) {
        steps.send(parts.get(call.ahead(i)), call.ahead(i));
      }
      steps.copy(parts.get(call.rank()), own);
    }
  }

  private Range subtree(Range held, int child) {
    long part = held.bytes() / span;
    return held.slice(child * part, Math.min(child, span - child) * part);
  }

  private int parent() {
    return call.ahead(-Integer.lowestOneBit(place));
  }
}
