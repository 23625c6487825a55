package io.mca4j.selector.choice;

import io.mca4j.framework.Policy;
import io.mca4j.selector.choice.Evaluation.Outcome;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Filters and ranks the candidates of one framework. Their order in the input does not matter. */
public final class Decision {
  private Decision() {}

  /** Returns one evaluation for each candidate, best first. */
  public static List<Evaluation> decide(Rules rules, List<Candidate> candidates) {
    List<Candidate> byVersion = new ArrayList<>(candidates);
    byVersion.sort(Decision::preferredVersionFirst);
    List<Evaluation> evaluations = new ArrayList<>();
    Map<String, Candidate> standing = new HashMap<>();
    List<Candidate> running = new ArrayList<>();
    for (Candidate candidate : byVersion) {
      Evaluation early = screen(rules, candidate, standing);
      if (early == null) {
        running.add(candidate);
      } else {
        evaluations.add(early);
      }
    }
    running.sort(Decision::bestFirst);
    for (int i = 0; i < running.size(); i++) {
      evaluations.add(place(rules, running, i));
    }
    evaluations.sort(
        (a, b) ->
            a.outcome() == b.outcome()
                ? bestFirst(a.candidate(), b.candidate())
                : a.outcome().compareTo(b.outcome()));
    return List.copyOf(evaluations);
  }

  /** Returns the evaluation of a candidate that does not get as far as comparing priorities. */
  private static @Nullable Evaluation screen(
      Rules rules, Candidate candidate, Map<String, Candidate> standing) {
    if (!rules.admits(candidate.name())) {
      return new Evaluation(candidate, Outcome.EXCLUDED, "is left out by " + rules.list().origin());
    }
    if (rules.threadMultiple() && !candidate.threadSafe()) {
      return new Evaluation(
          candidate, Outcome.EXCLUDED, "is not thread-safe, and mca_thread_multiple is true");
    }
    if (candidate.availability() instanceof Availability.Refusal refusal) {
      return new Evaluation(candidate, Outcome.REFUSED, refusal.sentence());
    }
    Candidate preferred = standing.putIfAbsent(candidate.name(), candidate);
    if (preferred != null) {
      String why = preferred.deployed() ? "was deployed last" : "is the highest version";
      return new Evaluation(
          candidate,
          Outcome.SUPERSEDED,
          preferred.label() + " (bundle " + preferred.id() + ") " + why);
    }
    if (candidate.availability() instanceof Availability.Unasked) {
      return new Evaluation(candidate, Outcome.ASK, "has not been queried");
    }
    if (candidate.priority() < 0 && !rules.included().contains(candidate.name())) {
      String setting = rules.framework() + "=" + candidate.name();
      return new Evaluation(
          candidate, Outcome.LOSES, "is opt-in (negative priority): it runs with " + setting);
    }
    return null;
  }

  private static Evaluation place(Rules rules, List<Candidate> running, int place) {
    Candidate candidate = running.get(place);
    if (place == 0) {
      if (running.size() == 1) {
        return new Evaluation(candidate, Outcome.WINS, "the only candidate in the running");
      }
      Candidate next = running.get(1);
      return new Evaluation(
          candidate,
          Outcome.WINS,
          next.priority() == candidate.priority()
              ? "ties with " + next.name() + "; " + tieRule(next)
              : "the highest priority");
    }
    boolean many = rules.policy() == Policy.MANY;
    Candidate ahead = running.get(many ? place - 1 : 0);
    String why =
        ahead.priority() == candidate.priority()
            ? ahead.name() + ", with which it ties; " + tieRule(candidate)
            : ahead.name() + ", whose priority is " + ahead.priority();
    return many
        ? new Evaluation(candidate, Outcome.WINS, "serves after " + why)
        : new Evaluation(candidate, Outcome.LOSES, "lost to " + why);
  }

  private static String tieRule(Candidate loser) {
    return loser.builtIn()
        ? "a built-in fallback loses ties"
        : "on a tie the later name in alphabetical order wins";
  }

  private static int bestFirst(Candidate a, Candidate b) {
    if (a.priority() != b.priority()) {
      return Integer.compare(b.priority(), a.priority());
    }
    if (a.builtIn() != b.builtIn()) {
      return a.builtIn() ? 1 : -1;
    }
    return a.name().equals(b.name()) ? preferredVersionFirst(a, b) : b.name().compareTo(a.name());
  }

  /** Orders versions of a name: the last deployed, then the highest. */
  public static int preferredVersionFirst(Candidate a, Candidate b) {
    if (a.builtIn() != b.builtIn()) {
      return a.builtIn() ? 1 : -1;
    }
    if (a.deployed() != b.deployed()) {
      return a.deployed() ? -1 : 1;
    }
    int byVersion = a.deployed() ? 0 : b.version().compareTo(a.version());
    return byVersion != 0 ? byVersion : Long.compare(b.id(), a.id());
  }
}
