package io.mca4j.selector.choice;

import io.mca4j.framework.Policy;
import io.mca4j.selector.choice.Verdict.Outcome;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Says why a decision does not give the user what they asked for. */
public final class Diagnosis {
  private Diagnosis() {}

  /**
   * Returns a message for each rejected parameter, and for each included name that cannot run, by
   * the component that it is about.
   *
   * @param stopped the names of components that are installed, but are not candidates
   */
  public static Map<String, String> problems(
      Rules rules, List<Verdict> verdicts, Set<String> stopped) {
    Map<String, String> problems = new LinkedHashMap<>();
    for (Verdict verdict : verdicts) {
      if (verdict.outcome() == Outcome.REFUSED
          && verdict.entrant().finding() instanceof Finding.Refusal refusal
          && refusal.cause() == Finding.Cause.BAD_PARAMETER) {
        problems.put(verdict.entrant().label(), refusal.reason());
      }
    }
    for (String name : rules.included()) {
      Optional<String> obstacle = obstacle(name, verdicts, stopped);
      if (obstacle.isPresent()) {
        problems.put(name, rules.list().origin() + " asks for " + name + ", but " + obstacle.get());
      }
    }
    return problems;
  }

  /**
   * Returns a warning for each component that would serve at the priority that the user gave it,
   * but declines or is not thread-safe. Failures are reported whatever the priority.
   */
  public static List<String> idlePriorities(Rules rules, List<Verdict> verdicts) {
    List<String> warnings = new ArrayList<>();
    for (Verdict verdict : verdicts) {
      Entrant entrant = verdict.entrant();
      boolean routine =
          verdict.outcome() == Outcome.EXCLUDED
              || (entrant.isRefused(Finding.Cause.DECLINED) && !entrant.deployed());
if (routine) {
        unmetPriority(rules, entrant, verdicts).ifPresent(warnings::add);
      }
    }
    return warnings;
  }

  /** Returns why a component cannot run, if its priority parameter would have made it serve. */
  private static Optional<String> unmetPriority(
      Rules rules, Entrant entrant, List<Verdict> verdicts) {
    String name = entrant.name();
    if (entrant.override().orElse(-1) < 0
        || !rules.admits(name)
        || rules.included().contains(name)) {
      return Optional.empty();
    }
    for (Verdict other : verdicts) {
      if (rules.policy() == Policy.ONE
          && other.wins()
          && other.entrant().priority() > entrant.priority()) {
        return Optional.empty();
      }
    }
    String setting = rules.framework() + "_" + name + "_priority=" + entrant.priority();
    return obstacle(name, verdicts, Set.of())
        .map(cause -> "running without " + name + " in spite of " + setting + ": " + cause);
  }

  /** Returns a warning for each excluded name that is no component's, and so probably mistyped. */
  public static List<String> idleExclusions(
      Rules rules, List<Verdict> verdicts, Set<String> stopped) {
    Set<String> installed = new TreeSet<>(stopped);
    for (Verdict verdict : verdicts) {
      installed.add(verdict.entrant().name());
    }
    List<String> warnings = new ArrayList<>();
    for (String name : rules.list().names()) {
      if (rules.list().exclude() && !installed.contains(name)) {
        warnings.add(
            rules.list().origin()
                + " leaves out "
                + name
                + ", but no component of that name is installed. Installed: "
                + (installed.isEmpty() ? "none" : String.join(", ", installed))
                + ".");
      }
    }
    return warnings;
  }

  /** Returns why no version of {@code name} can run, with the other choices; empty if one can. */
  public static Optional<String> obstacle(
      String name, List<Verdict> verdicts, Set<String> stopped) {
    String cause =
        stopped.contains(name) ? "its bundle is stopped" : "no component of that name is installed";
    boolean seen = false;
    Set<String> choices = new TreeSet<>();
    for (Verdict verdict : verdicts) {
      Entrant entrant = verdict.entrant();
      if (!entrant.name().equals(name)) {
        if (!entrant.isRefused()) {
          choices.add(entrant.name());
        }
      } else if (verdict.outcome() != Outcome.REFUSED && verdict.outcome() != Outcome.EXCLUDED) {
        return Optional.empty();
      } else if (!seen) {
        seen = true;
        cause =
            entrant.label()
                + " "
                + verdict.reason();
      }
    }
    return Optional.of(
        cause
            + (cause.endsWith(".") ? "" : ".")
            + (choices.isEmpty()
                ? " There is no other choice."
                : " Available: " + String.join(", ", choices) + "."));
  }
}
