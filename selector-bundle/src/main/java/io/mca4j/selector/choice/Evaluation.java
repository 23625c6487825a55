package io.mca4j.selector.choice;

/**
 * The decision on one candidate.
 *
 * @param candidate whom it is about
 * @param outcome what becomes of it
 * @param reason why, in plain words
 */
public record Evaluation(Candidate candidate, Outcome outcome, String reason) {
  /** Returns whether the candidate serves. */
  public boolean wins() {
    return outcome == Outcome.WINS;
  }

  /** What becomes of a candidate, best first. */
  public enum Outcome {
    /** It serves. */
    WINS,
    /** It must be queried; until then the other evaluations are provisional. */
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
