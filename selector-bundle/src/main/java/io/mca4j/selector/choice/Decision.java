package io.mca4j.selector.choice;

import io.mca4j.framework.Policy;
import io.mca4j.selector.choice.Verdict.Outcome;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Filters and ranks the entrants of one framework. Their order in the input does not matter. */
public final class Decision {
  private Decision() {}

  /** Returns one verdict for each entrant, best first. */
  public static List<Verdict> decide(Rules rules, List<Entrant> entrants) {
    List<Entrant> byVersion = new ArrayList<>(entrants);
    byVersion.sort(Decision::preferredVersionFirst);
    List<Verdict> verdicts = new ArrayList<>();
    Map<String, Entrant> standing = new HashMap<>();
    List<Entrant> running = new ArrayList<>();
    for (Entrant entrant : byVersion) {
      Verdict early = screen(rules, entrant, standing);
      if (early == null) {
        running.add(entrant);
      } else {
        verdicts.add(early);
      }
    }
    running.sort(Decision::bestFirst);
    for (int i = 0; i < running.size(); i++) {
      verdicts.add(place(rules, running, i));
    }
    verdicts.sort(
        (a, b) ->
            a.outcome() == b.outcome()
                ? bestFirst(a.entrant(), b.entrant())
                : a.outcome().compareTo(b.outcome()));
    return List.copyOf(verdicts);
  }

  /** Returns the verdict on an entrant that does not get as far as comparing priorities. */
  private static @Nullable Verdict screen(
      Rules rules, Entrant entrant, Map<String, Entrant> standing) {
    if (!rules.admits(entrant.name())) {
      return new Verdict(entrant, Outcome.EXCLUDED, "is left out by " + rules.list().origin());
    }
    if (rules.threadMultiple() && !entrant.threadSafe()) {
      return new Verdict(
          entrant, Outcome.EXCLUDED, "is not thread-safe, and mca_thread_multiple is true");
    }
    if (entrant.finding() instanceof Finding.Refusal refusal) {
      return new Verdict(entrant, Outcome.REFUSED, refusal.sentence());
    }
    Entrant preferred = standing.putIfAbsent(entrant.name(), entrant);
    if (preferred != null) {
      String why = preferred.deployed() ? "was deployed last" : "is the highest version";
      return new Verdict(
          entrant,
          Outcome.SUPERSEDED,
          preferred.label() + " (bundle " + preferred.id() + ") " + why);
    }
    if (entrant.finding() instanceof Finding.Unasked) {
      return new Verdict(entrant, Outcome.ASK, "has not been queried");
    }
    if (entrant.priority() < 0 && !rules.included().contains(entrant.name())) {
      return new Verdict(
          entrant,
          Outcome.LOSES,
          "is opt-in (negative priority): it runs with "
              + rules.framework()
              + "="
              + entrant.name());
    }
    return null;
  }

  private static Verdict place(Rules rules, List<Entrant> running, int place) {
    Entrant entrant = running.get(place);
    if (place == 0) {
      if (running.size() == 1) {
        return new Verdict(entrant, Outcome.WINS, "the only candidate in the running");
      }
      Entrant next = running.get(1);
      return new Verdict(
          entrant,
          Outcome.WINS,
          next.priority() == entrant.priority()
              ? "ties with " + next.name() + "; " + tieRule(next)
              : "the highest priority");
    }
    boolean many = rules.policy() == Policy.MANY;
    Entrant ahead = running.get(many ? place - 1 : 0);
    String why =
        ahead.priority() == entrant.priority()
            ? ahead.name() + ", with which it ties; " + tieRule(entrant)
            : ahead.name() + ", whose priority is " + ahead.priority();
    return many
        ? new Verdict(entrant, Outcome.WINS, "serves after " + why)
        : new Verdict(entrant, Outcome.LOSES, "lost to " + why);
  }

  private static String tieRule(Entrant loser) {
    return loser.builtIn()
        ? "a built-in fallback loses ties"
        : "on a tie the later name in alphabetical order wins";
  }

  private static int bestFirst(Entrant a, Entrant b) {
    if (a.priority() != b.priority()) {
      return Integer.compare(b.priority(), a.priority());
    }
    if (a.builtIn() != b.builtIn()) {
      return a.builtIn() ? 1 : -1;
    }
    return a.name().equals(b.name()) ? preferredVersionFirst(a, b) : b.name().compareTo(a.name());
  }

  /** Orders versions of a name: the last deployed, then the highest. */
  public static int preferredVersionFirst(Entrant a, Entrant b) {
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
