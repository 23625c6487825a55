package io.mca4j.coll.internal;

import io.mca4j.coll.spi.Range;
import io.mca4j.coll.spi.Schedule;
import io.mca4j.coll.spi.Step;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A schedule, ready to run. */
final class Plan {
  static final int RANGES_PER_STEP = 3;

  final Step[] steps;
  final long scratchBytes;

  /** The same on all ranks whose schedules fit together. */
  final int signature;

  /** Weak, so that a cached plan keeps none of the program's buffers alive. */
  private WeakReference<Slices> slices = new WeakReference<>(null);

  Plan(Schedule schedule, int origin) {
    steps = schedule.steps().toArray(new Step[0]);
    scratchBytes = schedule.scratchBytes();
    signature = (schedule.algorithm().hashCode() * 0x2C1B3C6D + origin) * 0x297A2D39;
  }

  /** Returns the slices of these buffers, which a call that repeats need not make again. */
  Slices slicesOf(MemorySegment send, MemorySegment receive, MemorySegment scratch) {
    Slices known = slices.get();
    if (known == null) {
      known = new Slices(steps.length * RANGES_PER_STEP);
      slices = new WeakReference<>(known);
    }
    known.bind(send, receive, scratch);
    return known;
  }

  /** The segments for a plan's ranges, made as they are first needed. */
  static final class Slices {
    private final @Nullable MemorySegment[] made;
    private MemorySegment send = MemorySegment.NULL;
    private MemorySegment receive = MemorySegment.NULL;
    private MemorySegment scratch = MemorySegment.NULL;

    private Slices(int count) {
      made = new MemorySegment[count];
    }

    @SuppressWarnings("MemorySegmentReferenceEquality") // equal segments may differ in scope
    private void bind(MemorySegment newSend, MemorySegment newReceive, MemorySegment newScratch) {
      if (send != newSend || receive != newReceive || scratch != newScratch) {
        send = newSend;
        receive = newReceive;
        scratch = newScratch;
        Arrays.fill(made, null);
      }
    }

    MemorySegment get(Range range, int index) {
      MemorySegment slice = made[index];
      return slice != null ? slice : make(range, index);
    }

    private MemorySegment make(Range range, int index) {
      MemorySegment whole =
          switch (range.buffer()) {
            case SEND -> send;
            case RECEIVE -> receive;
            case SCRATCH -> scratch;
          };
      boolean all = range.offset() == 0 && range.bytes() == whole.byteSize();
      MemorySegment slice = all ? whole : whole.asSlice(range.offset(), range.bytes());
      made[index] = slice;
      return slice;
    }
  }
}
