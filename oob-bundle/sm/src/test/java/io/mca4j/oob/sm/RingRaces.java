package io.mca4j.oob.sm;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.mca4j.oob.transport.FrameSink;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

/**
 * The races of a ring, for jcstress. Every word of frame n is n, and a reader reports -1 for a
 * mixture.
 */
public final class RingRaces {
  private static final int DATA_BYTES = 128;

  private RingRaces() {}

  private static final class Ends implements FrameSink {
    private final MemorySegment ring = Arena.ofAuto().allocate(Ring.bytes(DATA_BYTES), Ring.LINE);
    private final RingWriter writer = new RingWriter(ring);
    private final RingReader reader =
        new RingReader(
            ring,
            new LoanReader(ring, LoanReader.Use.NEVER, () -> MemorySegment.NULL, Arena.ofAuto()));
    private int seen;

    boolean write(int frame, int length) {
      long[] words = new long[length / Long.BYTES];
      Arrays.fill(words, frame);
      return writer.tryWrite(frame, frame, MemorySegment.ofArray(words), 0, length);
    }

    /** Returns the next frame's number, or 0 if there is none. */
    int read() {
      if (!reader.hasFrame()) {
        return 0;
      }
      try {
        reader.deliver(this);
        return seen;
      } catch (IOException impossibleLength) {
        return -1;
      }
    }

    @Override
    public void onFrame(long word0, long word1, MemorySegment payload, long offset, int length) {
      boolean whole = word0 == word1 && word0 != 0 && length > 0;
      for (int at = 0; at < length; at += Long.BYTES) {
        whole &= payload.get(ValueLayout.JAVA_LONG, offset + at) == word0;
      }
      seen = whole ? (int) word0 : -1;
    }

    @Override
    public @Nullable MemorySegment target(long word0, long word1, int length) {
      return null;
    }

    @Override
    public void onFilled(long word0, long word1, int length) {
      throw new AssertionError("no target was offered");
    }
  }

  /**
   * A frame is seen whole or not at all, and in order, whether it is inline or in the data area.
   */
  @JCStressTest
  @Outcome(
      id = {"0, 0", "0, 1", "1, 0", "1, 2"},
      expect = ACCEPTABLE,
      desc = "A prefix of what was written")
  @Outcome(expect = FORBIDDEN, desc = "Torn or out of order")
  @State
  public static class Publication {
    private final Ends ends = new Ends();

    @Actor
    public void writer() {
      ends.write(1, Ring.INLINE_BYTES);
      ends.write(2, DATA_BYTES);
    }

    @Actor
    public void reader(II_Result result) {
      result.r1 = ends.read();
      result.r2 = ends.read();
    }
  }

  /** The writer does not reuse the data area while the reader is in it. */
  @JCStressTest
  @Outcome(
      id = {"1, 0", "1, 2"},
      expect = ACCEPTABLE,
      desc = "Refused, or written after the read")
  @Outcome(expect = FORBIDDEN, desc = "Overwritten")
  @State
  public static class DataReuse {
    private final Ends ends = new Ends();

    public DataReuse() {
      ends.write(1, DATA_BYTES);
    }

    @Actor
    public void writer() {
      ends.write(2, DATA_BYTES);
    }

    @Actor
    public void reader(II_Result result) {
      result.r1 = ends.read();
    }

    @Arbiter
    public void rest(II_Result result) {
      result.r2 = ends.read();
    }
  }

  /** The writer does not reuse a cell while the reader is in it. */
  @JCStressTest
  @Outcome(
      id = {"1, 0", "1, 1"},
      expect = ACCEPTABLE,
      desc = "Refused, or written after the read")
  @Outcome(expect = FORBIDDEN, desc = "Overwritten")
  @State
  public static class CellReuse {
    private final Ends ends = new Ends();

    public CellReuse() {
      for (int frame = 1; frame <= Ring.CELLS; frame++) {
        ends.write(frame, Long.BYTES);
      }
    }

    @Actor
    public void writer(II_Result result) {
      result.r2 = ends.write(Ring.CELLS + 1, Long.BYTES) ? 1 : 0;
    }

    @Actor
    public void reader(II_Result result) {
      result.r1 = ends.read();
    }
  }
}
