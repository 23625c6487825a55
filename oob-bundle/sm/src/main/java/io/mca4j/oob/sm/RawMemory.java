package io.mca4j.oob.sm;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;

/** Ordered access to aligned words of shared memory. */
final class RawMemory {
  static final VarHandle INT = ValueLayout.JAVA_INT.varHandle().withInvokeExactBehavior();
  static final VarHandle LONG = ValueLayout.JAVA_LONG.varHandle().withInvokeExactBehavior();

  /**
   * All of memory, by address. The compiler drops every check on a constant segment, so its user
   * must know that the address is mapped.
   */
  @SuppressWarnings("restricted")
  static final MemorySegment ANYWHERE = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  /** {@link MemorySegment#get} would do, but is ten times as slow until C2 has compiled it. */
  private static final VarHandle WORD =
      ValueLayout.JAVA_LONG_UNALIGNED.varHandle().withInvokeExactBehavior();

  private static final Class<? extends MemorySegment> NATIVE = ANYWHERE.getClass();

  private RawMemory() {}

  static long get(long address) {
    return (long) WORD.get(ANYWHERE, address);
  }

  /** The cast saves virtual calls wherever the profile has seen segments on the heap too. */
  static long get(MemorySegment segment, long offset) {
    return NATIVE.isInstance(segment)
        ? (long) WORD.get(NATIVE.cast(segment), offset)
        : (long) WORD.get(segment, offset);
  }

  static void set(long address, long value) {
    WORD.set(ANYWHERE, address, value);
  }
}
