package io.mca4j.selector.choice;

import io.mca4j.framework.Policy;
import io.mca4j.selector.choice.Evaluation.Outcome;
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
      Rules rules, List<Evaluation> evaluations, Set<String> stopped) {
    Map<String, String> problems = new LinkedHashMap<>();
    for (Evaluation evaluation : evaluations) {
      if (evaluation.outcome() == Outcome.REFUSED
          && evaluation.candidate().availability() instanceof Availability.Refusal refusal
          && refusal.cause() == Availability.Cause.BAD_PARAMETER) {
        problems.put(evaluation.candidate().label(), refusal.reason());
      }
    }
    for (String name : rules.included()) {
      Optional<String> obstacle = obstacle(name, evaluations, stopped);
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
  public static List<String> idlePriorities(Rules rules, List<Evaluation> evaluations) {
    List<String> warnings = new ArrayList<>();
    for (Evaluation evaluation : evaluations) {
      Candidate candidate = evaluation.candidate();
      boolean routine =
          evaluation.outcome() == Outcome.EXCLUDED
              || (candidate.isRefused(Availability.Cause.DECLINED) && !candidate.deployed());
      String name = candidate.name();
      int priority = candidate.override().orElse(-1);
      if (routine && wouldServe(rules, evaluations, name, priority)) {
        String lead = "running without " + name + " in spite of " + setting(rules, name, priority);
        obstacle(name, evaluations, Set.of()).ifPresent(cause -> warnings.add(lead + ": " + cause));
      }
    }
    return warnings;
  }

  /**
   * Returns a message for each component that would serve at the priority that the user gave it,
   * but cannot run or is not installed, by its name.
   */
  public static Map<String, String> unmetPriorities(
      Rules rules,
      List<Evaluation> evaluations,
      Set<String> stopped,
      Map<String, Integer> priorities) {
    Map<String, String> problems = new LinkedHashMap<>();
    priorities.forEach(
        (name, priority) -> {
          if (wouldServe(rules, evaluations, name, priority)) {
            String asks = setting(rules, name, priority) + " asks for " + name + ", but ";
            obstacle(name, evaluations, stopped)
                .ifPresent(cause -> problems.put(name, asks + cause));
          }
        });
    return problems;
  }

  /** Returns whether this priority, and not the include list, calls on a component to serve. */
  private static boolean wouldServe(
      Rules rules, List<Evaluation> evaluations, String name, int priority) {
    if (priority < 0 || !rules.admits(name) || rules.included().contains(name)) {
      return false;
    }
    return rules.policy() != Policy.ONE
        || evaluations.stream().noneMatch(e -> e.wins() && e.candidate().priority() > priority);
  }

  private static String setting(Rules rules, String name, int priority) {
    return rules.framework() + "_" + name + "_priority=" + priority;
  }

  /** Returns a warning for each excluded name that is no component's, and so probably mistyped. */
  public static List<String> idleExclusions(
      Rules rules, List<Evaluation> evaluations, Set<String> stopped) {
    Set<String> installed = new TreeSet<>(stopped);
    for (Evaluation evaluation : evaluations) {
      installed.add(evaluation.candidate().name());
    }
    List<String> warnings = new ArrayList<>();
    for (String name : rules.list().names()) {
      if (rules.list().exclude() && !installed.contains(name)) {
        String others = installed.isEmpty() ? "none" : String.join(", ", installed);
        warnings.add(
            "%s leaves out %s, but no component of that name is installed. Installed: %s."
                .formatted(rules.list().origin(), name, others));
      }
    }
    return warnings;
  }

  /** Returns why no version of {@code name} can run, with the other choices; empty if one can. */
  public static Optional<String> obstacle(
      String name, List<Evaluation> evaluations, Set<String> stopped) {
    String cause =
        stopped.contains(name) ? "its bundle is stopped" : "no component of that name is installed";
    boolean seen = false;
    Set<String> choices = new TreeSet<>();
    for (Evaluation evaluation : evaluations) {
      Candidate candidate = evaluation.candidate();
      if (!candidate.name().equals(name)) {
        if (!candidate.isRefused()) {
          choices.add(candidate.name());
        }
      } else if (evaluation.outcome() != Outcome.REFUSED
          && evaluation.outcome() != Outcome.EXCLUDED) {
        return Optional.empty();
      } else if (!seen) {
        seen = true;
        cause = candidate.label() + " " + evaluation.reason();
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
