package io.mca4j.oob.sm;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** The writing end of a {@link Ring}. It must not be used once the ring is unmapped. */
final class RingWriter {
  private final MemorySegment ring;
  private final long address;
  private final long dataBytes;
  private long cells;
  private long data;
  // The reader's positions as last seen. They are read again only when the ring looks full.
  private long cellsRead;
  private long dataRead;

  /** The length of the frame that was last refused, or -1. */
  private int refused = -1;

  RingWriter(MemorySegment ring) {
    this.ring = ring;
    address = ring.address();
    dataBytes = ring.byteSize() - Ring.DATA;
  }

  boolean tryWrite(long word0, long word1, MemorySegment payload, long offset, int length) {
    if (!fits(length) && !fitsNow(length)) {
      refused = length;
      return false;
    }
    long cell = address + Ring.cell(cells);
    if (length <= Ring.INLINE_BYTES) {
      copyInline(payload, offset, cell + Ring.INLINE, length);
    } else {
      long start = Ring.place(data, length, dataBytes);
      MemorySegment.copy(payload, offset, ring, Ring.DATA + (start & (dataBytes - 1)), length);
      data = start + Ring.span(length);
    }
    RawMemory.set(cell + Ring.WORD0, word0);
    RawMemory.set(cell + Ring.WORD1, word1);
    RawMemory.LONG.setRelease(RawMemory.ANYWHERE, cell, (long) Ring.stamp(cells) << 32 | length);
    cells++;
    return true;
  }

  private static void copyInline(MemorySegment payload, long offset, long to, int length) {
    if (length >= Long.BYTES && length <= 2 * Long.BYTES) {
      // Two words, which may overlap, cost less than setting up a copy.
      int last = length - Long.BYTES;
      RawMemory.set(to, payload.get(ValueLayout.JAVA_LONG_UNALIGNED, offset));
      RawMemory.set(to + last, payload.get(ValueLayout.JAVA_LONG_UNALIGNED, offset + last));
    } else {
      MemorySegment.copy(payload, offset, RawMemory.ANYWHERE, to, length);
    }
  }

  private boolean fits(int length) {
    return cells - cellsRead < Ring.CELLS
        && (length <= Ring.INLINE_BYTES
            || Ring.place(data, length, dataBytes) + Ring.span(length) - dataRead <= dataBytes);
  }

  private boolean fitsNow(int length) {
    cellsRead = (long) RawMemory.LONG.getAcquire(ring, Ring.CELLS_READ);
    dataRead = (long) RawMemory.LONG.getAcquire(ring, Ring.DATA_READ);
    return fits(length);
  }

  /**
   * Asks the reader to ring when it makes room, if a frame was refused. Returns whether that is
   * new.
   */
  boolean askForRoom() {
    return refused >= 0 && (int) RawMemory.INT.getAndSet(ring, Ring.WANTS_ROOM, 1) == 0;
  }

  /** Returns, once, whether the frame that was refused would fit by now. */
  boolean gainedRoom() {
    if (refused < 0 || !fitsNow(refused)) {
      return false;
    }
    refused = -1;
    return true;
  }
}
