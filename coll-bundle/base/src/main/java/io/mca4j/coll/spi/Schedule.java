package io.mca4j.coll.spi;

import static io.mca4j.coll.spi.Step.Transfer.NOBODY;

import java.util.ArrayList;
import java.util.List;

/**
 * One rank's part in a call, as data.
 *
 * @param algorithm the same on all ranks. It tells apart any two schedules for one kind of call and
 *     one root that differ in more than the lengths of their messages, so it includes such things
 *     as the number of pieces. That is how ranks with different arguments find out.
 * @param steps in order
 * @param scratchBytes the length of the scratch buffer
 */
public record Schedule(String algorithm, List<Step> steps, long scratchBytes) {
  public Schedule {
    steps = List.copyOf(steps);
  }

  /** Collects the steps of a schedule. */
  public static final class Builder {
    private static final int CACHE_LINE_BYTES = 64;

    private final List<Step> steps = new ArrayList<>();
    private long scratchBytes;

    /** Returns scratch memory that no other range has. */
    public Range scratch(long bytes) {
      long offset = Math.ceilDiv(scratchBytes, CACHE_LINE_BYTES) * CACHE_LINE_BYTES;
      scratchBytes = offset + bytes;
      return new Range(Range.Buffer.SCRATCH, offset, bytes);
    }

    /** Adds a send. */
    public void send(Range out, int destination) {
      exchange(out, destination, Range.EMPTY, NOBODY);
    }

    /** Adds a receive. */
    public void receive(Range in, int source) {
      exchange(Range.EMPTY, NOBODY, in, source);
    }

    /** Adds a send and a receive that run at once, of ranges that do not overlap. */
    public void exchange(Range out, int destination, Range in, int source) {
      if (destination != NOBODY || source != NOBODY) {
        steps.add(new Step.Transfer(out, destination, in, source));
      }
    }

    /** Adds a copy, unless it would change nothing. */
    public void copy(Range from, Range to) {
      if (from.bytes() > 0 && !from.startsAt(to)) {
        steps.add(new Step.Copy(from, to));
      }
    }

    /** Adds a combination, unless it is of no elements. */
    public void combine(Range left, Range right, Range target) {
      if (target.bytes() > 0) {
        steps.add(new Step.Combine(left, right, target));
      }
    }

    /** Returns the schedule of the steps so far. */
    public Schedule build(String algorithm) {
      return new Schedule(algorithm, steps, scratchBytes);
    }
  }
}
