package io.mca4j.coll.basic;

import io.mca4j.coll.spi.Call;
import io.mca4j.coll.spi.Range;
import io.mca4j.coll.spi.Schedule;

/**
 * Collectives on a binomial tree over <i>places</i>, which count from the root. Place p heads the
 * subtree of the places from p up to p + span(p). Its children are p + 1, p + 2, p + 4 and so on.
 * Each method returns the algorithm's name.
 */
final class Binomial {
  private static final String NAME = "binomial";

  private final Call call;
  private final Schedule.Builder steps;
  private final int root;
  private final int place;

  Binomial(Call call, int root, Schedule.Builder steps) {
    this.call = call;
    this.root = root;
    this.steps = steps;
    place = call.ahead(-root);
  }

  String broadcast(Range buffer) {
    if (place != 0) {
      steps.receive(buffer, parent());
    }
    for (int step = Integer.highestOneBit(span(place) - 1); step > 0; step >>= 1) {
      steps.send(buffer, call.ahead(step));
    }
    return NAME;
  }

  /** Only the root uses {@code result}. */
  String reduce(Range result) {
    Range values = call.input();
    if (span(place) > 1) {
      Range incoming = steps.scratch(values.bytes());
      Range target = place == 0 ? result : steps.scratch(values.bytes());
      for (int step = 1; step < span(place); step <<= 1) {
        steps.receive(incoming, call.ahead(step));
        steps.combine(values, incoming, target);
        values = target;
      }
    }
    if (place == 0) {
      steps.copy(values, result);
    } else {
      steps.send(values, parent());
    }
    return NAME;
  }

  String gather() {
    long bytes = call.input().bytes();
    Range subtree = subtree(call.input(), call.output());
    steps.copy(call.input(), subtree.slice(0, bytes));
    for (int step = 1; step < span(place); step <<= 1) {
      steps.receive(subtree.slice(step * bytes, span(place + step) * bytes), call.ahead(step));
    }
    if (place != 0) {
      steps.send(subtree, parent());
    } else {
      rotate(subtree, call.output(), root * bytes);
    }
    return NAME;
  }

  String scatter() {
    long bytes = call.output().bytes();
    Range subtree = subtree(call.output(), call.input());
    if (place != 0) {
      steps.receive(subtree, parent());
    } else if (root != 0) {
      rotate(call.input(), subtree, (call.size() - root) * bytes);
    }
    for (int step = Integer.highestOneBit(span(place) - 1); step > 0; step >>= 1) {
      steps.send(subtree.slice(step * bytes, span(place + step) * bytes), call.ahead(step));
    }
    steps.copy(place == 0 ? call.inputParts().get(root) : subtree.slice(0, bytes), call.output());
    return NAME;
  }

  /** Returns room for this subtree's parts, in the order of places. */
  private Range subtree(Range part, Range whole) {
    if (place == 0 && root == 0) {
      return whole;
    }
    return place != 0 && span(place) == 1 ? part : steps.scratch(span(place) * part.bytes());
  }

  private void rotate(Range from, Range to, long shift) {
    long rest = from.bytes() - shift;
    steps.copy(from.slice(0, rest), to.slice(shift, rest));
    steps.copy(from.slice(rest, shift), to.slice(0, shift));
  }

  private int span(int head) {
    return head == 0 ? call.size() : Math.min(Integer.lowestOneBit(head), call.size() - head);
  }

  private int parent() {
    return call.ahead(-Integer.lowestOneBit(place));
  }
}
