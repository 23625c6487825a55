package io.mca4j.selector;

import io.mca4j.framework.McaException;
import io.mca4j.selector.choice.Evaluation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;

/**
 * One run of the reconciler: why it runs, and what it did.
 *
 * <p>A framework in which a command demands something is changed fully or not at all, and a
 * shortfall is thrown. Elsewhere the pass does the best it can, and warns.
 */
final class Pass {
  /** What a command needs of a decision. It throws {@link McaException} if that is not met. */
  interface Demand {
    void check(List<Evaluation> evaluations);
  }

  private final Map<String, Demand> demands = new HashMap<>();
  private final List<String> steps = new ArrayList<>();
  private final List<String> swaps = new ArrayList<>();
  private final @Nullable Bundle leaving;

  Pass() {
    this(null);
  }

  /** A pass on the thread on which Felix is taking a bundle, or its service, away. */
  Pass(@Nullable Bundle leaving) {
    this.leaving = leaving;
  }

  boolean insideFelix() {
    return leaving != null;
  }

  /** Returns whether a bundle is going, whatever the selector may think of that. */
  boolean isLeaving(Bundle bundle) {
    return bundle.equals(leaving) || bundle.getState() == Bundle.STOPPING;
  }

  void demand(String framework, Demand demand) {
    demands.put(framework, demand);
  }

  @Nullable Demand demandOn(String framework) {
    return demands.get(framework);
  }

  boolean isCommand() {
    return !demands.isEmpty();
  }

  void step(String step) {
    steps.add(step);
  }

  /** A step that sends new work elsewhere. */
  void swap(String step) {
    steps.add(step);
    swaps.add(step);
  }

  List<String> takeSwaps() {
    List<String> taken = List.copyOf(swaps);
    swaps.clear();
    return taken;
  }

  List<String> steps() {
    return steps;
  }
}
