package io.mca4j.coll.spi;

/** One step of a schedule. It is complete before the next begins. */
public sealed interface Step {
  /**
   * A send, a receive, or both at once. A send may wait for its receive. Messages between two ranks
   * match in order, and must have the same length at both ends.
   */
  record Transfer(Range out, int destination, Range in, int source) implements Step {
    /** As a destination or a source: leave that half out. */
    public static final int NOBODY = -1;
  }

  /** A copy. The ranges may overlap. */
  record Copy(Range from, Range to) implements Step {}

  /**
   * {@code target} = {@code left} op {@code right}. The target is an operand or overlaps neither.
   */
  record Combine(Range left, Range right, Range target) implements Step {}
}
