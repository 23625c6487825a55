package io.mca4j.oob.internal.match;

import io.mca4j.framework.McaException;
import io.mca4j.framework.McaException.Kind;
import io.mca4j.mpool.Block;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Keeps the buffer of a request in progress usable by whichever thread drives progress. */
@SuppressWarnings("MemorySegmentReferenceEquality") // equal segments may differ in size and scope
public final class RequestBuffers {
  /** The longest array of longs. */
  private static final long MAX_SCRATCH_BYTES = (Integer.MAX_VALUE - 8L) * Long.BYTES;

  private static final Thread OTHER_THREAD = new Thread();

  private final Function<MemorySegment, @Nullable Block> retain;
  private @Nullable Hold latest;
  private MemorySegment lastConfined = MemorySegment.NULL;
  private MemorySegment lastView = MemorySegment.NULL;

  /** Shared by requests in a row on one block, which then pay for one pool lookup. */
  static final class Hold {
    private final MemorySegment segment;
    private final @Nullable Block block;
    private final long start;
    private final long end;
    private int requests;

    private Hold(MemorySegment segment, @Nullable Block block) {
      this.segment = segment;
      this.block = block;
      MemorySegment whole = block == null ? MemorySegment.NULL : block.segment();
      start = whole.address();
      end = start + whole.byteSize();
    }

    boolean covers(MemorySegment buffer) {
      return buffer == segment
          || (buffer.address() >= start && buffer.address() + buffer.byteSize() <= end);
    }
  }

  public RequestBuffers(Function<MemorySegment, @Nullable Block> retain) {
    this.retain = retain;
  }

  /** Returns a copy of the parts, end to end. */
  public static MemorySegment joined(List<MemorySegment> parts) {
    MemorySegment whole = scratch(parts.stream().mapToLong(MemorySegment::byteSize).sum());
    long offset = 0;
    for (MemorySegment part : parts) {
      MemorySegment.copy(part, 0, whole, offset, part.byteSize());
      offset += part.byteSize();
    }
    return whole;
  }

  static MemorySegment scratch(long bytes) {
    if (bytes > MAX_SCRATCH_BYTES) {
      throw new McaException(
          Kind.LIMIT,
          "A message of %s bytes is too long to copy.".formatted(bytes)
              + " Send it as one segment of a shared arena or a pool.");
    }
    return MemorySegment.ofArray(new long[Math.toIntExact(Math.ceilDiv(bytes, Long.BYTES))])
        .asSlice(0, bytes);
  }

  /** For a blocking call: a confined arena cannot close while its thread is in here. */
  public MemorySegment viewForAnyThread(MemorySegment buffer) {
    if (buffer.isAccessibleBy(OTHER_THREAD)) {
      return buffer;
    }
    if (buffer != lastConfined) {
      lastView = buffer.reinterpret(Arena.global(), null);
      lastConfined = buffer;
    }
    return lastView;
  }

  /**
   * For a request that outlives its call: a confined buffer is copied, a pool block is retained.
   */
  void hold(Op op) {
    MemorySegment buffer = op.buffer;
    if (!buffer.isNative()) {
      return;
    }
    if (!buffer.isAccessibleBy(OTHER_THREAD)) {
      if (op.isSend) {
        op.buffer = scratch(op.bytes).copyFrom(buffer);
      } else {
        op.confined = buffer;
      }
      return;
    }
    Hold hold = latest;
    if (hold == null || !hold.covers(buffer)) {
      hold = new Hold(buffer, retain.apply(buffer));
      latest = hold;
    }
    hold.requests++;
    op.hold = hold;
  }

  void release(Op op) {
    Hold hold = op.hold;
    if (hold == null) {
      return;
    }
    op.hold = null;
    if (--hold.requests == 0) {
      if (hold == latest) {
        latest = null;
      }
      if (hold.block != null) {
        hold.block.close();
      }
    }
  }
}
