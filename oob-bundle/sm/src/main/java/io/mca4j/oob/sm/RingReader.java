package io.mca4j.oob.sm;

import io.mca4j.oob.transport.FrameSink;
import java.lang.foreign.MemorySegment;

/** The reading end of a {@link Ring}. It must not be used once the ring is unmapped. */
final class RingReader {
  private final MemorySegment ring;
  private final long address;
  private final long dataBytes;
  private long cells;
  private long data;

  RingReader(MemorySegment ring) {
    this.ring = ring;
    address = ring.address();
    dataBytes = ring.byteSize() - Ring.DATA;
  }

  boolean hasFrame() {
    long head = (long) RawMemory.LONG.getAcquire(RawMemory.ANYWHERE, address + Ring.cell(cells));
    return (int) (head >>> 32) == Ring.stamp(cells);
  }

  /**
   * Delivers the frame that {@link #hasFrame} found, and frees its room.
   *
   * @return false if its length is impossible
   */
  boolean deliver(FrameSink sink) {
    long cell = Ring.cell(cells);
    int length = (int) RawMemory.get(address + cell);
    if (length < 0 || length > dataBytes) {
      return false;
    }
    long offset = cell + Ring.INLINE;
    if (length > Ring.INLINE_BYTES) {
      long start = Ring.place(data, length, dataBytes);
      offset = Ring.DATA + (start & (dataBytes - 1));
      data = start + Ring.span(length);
    }
    sink.onFrame(
        RawMemory.get(address + cell + Ring.WORD0),
        RawMemory.get(address + cell + Ring.WORD1),
        ring,
        offset,
        length);
    RawMemory.LONG.setRelease(RawMemory.ANYWHERE, address + Ring.DATA_READ, data);
    RawMemory.LONG.setRelease(RawMemory.ANYWHERE, address + Ring.CELLS_READ, ++cells);
    return true;
  }

  /** Returns, once, whether the writer has asked to hear of room. */
  boolean takeRoomRequest() {
    return (int) RawMemory.INT.getOpaque(RawMemory.ANYWHERE, address + Ring.WANTS_ROOM) != 0
        && (int) RawMemory.INT.getAndSet(ring, Ring.WANTS_ROOM, 0) != 0;
  }
}
