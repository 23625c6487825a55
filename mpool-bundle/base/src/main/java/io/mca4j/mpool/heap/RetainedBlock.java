package io.mca4j.mpool.heap;

import static java.lang.invoke.ConstantBootstraps.fieldVarHandle;
import static java.lang.invoke.MethodHandles.lookup;

import io.mca4j.mpool.Block;
import io.mca4j.mpool.Placement;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/** A pending request's claim on a block. */
final class RetainedBlock implements Block {
  private static final VarHandle CLOSED =
      fieldVarHandle(lookup(), "closed", VarHandle.class, RetainedBlock.class, boolean.class);

  private final Slot slot;
  private final MemorySegment segment;
  private boolean closed;

  RetainedBlock(Slot slot, MemorySegment segment) {
    this.slot = slot;
    this.segment = segment;
    slot.hold();
  }

  @Override
  public MemorySegment segment() {
    if (closed) {
      throw new IllegalStateException("The block is closed");
    }
    return segment;
  }

  @Override
  public Placement placement() {
    return slot.span.chunk.placement;
  }

  @Override
  public void close() {
    if (CLOSED.compareAndSet(this, false, true)) {
      slot.unhold();
    }
  }
}
