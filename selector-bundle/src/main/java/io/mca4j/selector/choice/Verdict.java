package io.mca4j.selector.choice;

/**
 * The decision on one entrant.
 *
 * @param entrant whom it is about
 * @param outcome what becomes of it
 * @param reason why, in plain words
 */
public record Verdict(Entrant entrant, Outcome outcome, String reason) {
  /** Returns whether the entrant serves. */
  public boolean wins() {
    return outcome == Outcome.WINS;
  }

  /** What becomes of an entrant, best first. */
  public enum Outcome {
    /** It serves. */
    WINS,
    /** It must be queried; until then the other verdicts are provisional. */
    ASK,
    /** It could run, but lost. */
    LOSES,
    /** Another version of it competes in its place. */
    SUPERSEDED,
    /** It cannot run. */
    REFUSED,
    /** The selection list or the job's thread needs leave it out. */
    EXCLUDED
  }
}
