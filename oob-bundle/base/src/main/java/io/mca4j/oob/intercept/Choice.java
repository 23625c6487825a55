package io.mca4j.oob.intercept;

/** A result that timing decides. */
public enum Choice {
  /** Whether a test found its request complete: 1 or 0. */
  TEST,
  /** The index that a wait for any request returned; below -1, its timeout or interrupt. */
  AWAIT_ANY,
  /** The source that a probe found, or -1 for none. */
  PROBE,
  /** Whether a cancel succeeded: 1 or 0. */
  CANCEL,
  /** A reading of the clock. */
  CLOCK,
  /**
   * What a layer above passed to {@code Oob.decide}; mostly 0.
   *
   * @since 1.1
   */
  DECISION
}
