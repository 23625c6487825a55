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

  private RawMemory() {}

  static long get(long address) {
    return ANYWHERE.get(ValueLayout.JAVA_LONG_UNALIGNED, address);
  }

  static void set(long address, long value) {
    ANYWHERE.set(ValueLayout.JAVA_LONG_UNALIGNED, address, value);
  }
}
