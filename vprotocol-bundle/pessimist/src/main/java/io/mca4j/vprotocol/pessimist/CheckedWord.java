package io.mca4j.vprotocol.pessimist;

import io.mca4j.framework.McaException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Numbers that change in place. Each is one aligned store, so a kill cannot tear it: 48 bits of
 * value above 16 bits of check.
 */
final class CheckedWord {
  static final ValueLayout.OfInt INT =
      ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
  static final ValueLayout.OfLong LONG =
      ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

  /** From {@link #read}: the check does not fit the value. */
  static final long DAMAGED = -1;

  private static final VarHandle WORD =
      ValueLayout.JAVA_LONG.withOrder(ByteOrder.LITTLE_ENDIAN).varHandle();
  private static final int CHECK_BITS = 16;
  private static final long SPREAD = 0x9E3779B97F4A7C15L;

  private CheckedWord() {}

  /**
   * Stores a value after all earlier stores and before all later ones, so that it can commit or
   * retire what they write.
   */
  static void write(MemorySegment region, long offset, long value) {
    if (value >>> (Long.SIZE - CHECK_BITS) != 0) {
      throw new McaException("vprotocol/pessimist: a log counts at most 2^48 messages or choices.");
    }
    WORD.setRelease(region, offset, seal(value, offset));
    VarHandle.storeStoreFence();
  }

  static long read(MemorySegment region, long offset) {
    long word = region.get(LONG, offset);
    long value = word >>> CHECK_BITS;
    return word == seal(value, offset) ? value : DAMAGED;
  }

  /** The check is odd, so that a word of zeros is never valid. */
  private static long seal(long value, long offset) {
    return value << CHECK_BITS
        | ((value + (offset << 40)) * SPREAD) >>> (Long.SIZE - CHECK_BITS)
        | 1;
  }

  /**
   * Returns a view of a region that is not tied to its mapping: a checksum over it pins no arena,
   * which would cost two atomic updates a record. Its holder must drop it before the region is
   * unmapped.
   */
  static MemorySegment unscoped(MemorySegment region) {
    return MemorySegment.ofAddress(region.address()).reinterpret(region.byteSize());
  }
}
