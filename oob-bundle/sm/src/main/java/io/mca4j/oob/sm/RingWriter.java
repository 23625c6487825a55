package io.mca4j.oob.sm;

import io.mca4j.oob.transport.Link;
import java.lang.foreign.MemorySegment;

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
    if (length == Long.BYTES) { // Cheaper than setting up a copy.
      RawMemory.set(cell + Ring.INLINE, RawMemory.get(payload, offset));
    } else if (length <= Ring.INLINE_BYTES) {
      MemorySegment.copy(payload, offset, RawMemory.ANYWHERE, cell + Ring.INLINE, length);
    } else {
      writeLong(cell, payload, offset, length);
    }
    publish(cell, word0, word1, length);
    return true;
  }

  private void writeLong(long cell, MemorySegment payload, long offset, int length) {
    boolean timed = length >= Link.MIN_PAYLOAD_BYTES;
    long startNs = timed ? System.nanoTime() : 0;
    long start = Ring.place(data, length, dataBytes);
    MemorySegment.copy(payload, offset, ring, Ring.DATA + (start & (dataBytes - 1)), length);
    data = start + Ring.span(length);
    if (timed) {
      RawMemory.set(cell + Ring.INLINE, System.nanoTime() - startNs);
    }
  }

  /** Writes the frame of a loan. */
  boolean tryWriteAddress(long word0, long word1, long payload, int length) {
    if (!fits(0) && !fitsNow(0)) {
      refused = 0;
      return false;
    }
    long cell = address + Ring.cell(cells);
    RawMemory.set(cell + Ring.INLINE, payload);
    publish(cell, word0, word1, Integer.toUnsignedLong(Ring.LOAN | length));
    return true;
  }

  private void publish(long cell, long word0, long word1, long length) {
    RawMemory.set(cell + Ring.WORD0, word0);
    RawMemory.set(cell + Ring.WORD1, word1);
    RawMemory.LONG.setRelease(RawMemory.ANYWHERE, cell, (long) Ring.stamp(cells) << 32 | length);
    cells++;
  }

  /** Gives the loan at this position another address. */
  void redirect(long position, long payload) {
    RawMemory.LONG.setVolatile(ring, Ring.cell(position) + Ring.INLINE, payload);
  }

  /** Returns the position of the next frame. */
  long position() {
    return cells;
  }

  /** Returns the position below which the reader has finished with every frame. */
  long positionRead() {
    return (long) RawMemory.LONG.getAcquire(ring, Ring.CELLS_READ);
  }

  private boolean fits(int length) {
    return cells - cellsRead < Ring.CELLS
        && (length <= Ring.INLINE_BYTES
            || Ring.place(data, length, dataBytes) + Ring.span(length) - dataRead <= dataBytes);
  }

  private boolean fitsNow(int length) {
    cellsRead = positionRead();
    dataRead = (long) RawMemory.LONG.getAcquire(ring, Ring.DATA_READ);
    return fits(length);
  }

  /**
   * Asks the reader to ring when it takes a frame, if one was refused or is lent. Returns whether
   * that is new.
   */
  boolean askForRoom(boolean lends) {
    return (lends || refused >= 0) && (int) RawMemory.INT.getAndSet(ring, Ring.WANTS_ROOM, 1) == 0;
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
