package io.mca4j.oob.sm;

import io.mca4j.oob.transport.FrameSink;
import io.mca4j.oob.transport.Link;
import java.io.IOException;
import java.lang.foreign.MemorySegment;

/** The reading end of a {@link Ring}. It must not be used once the ring is unmapped. */
final class RingReader {
  private final MemorySegment ring;
  private final long address;
  private final long dataBytes;
  private final LoanReader loans;
  private long cells;
  private long data;
  private long timedWord0 = -1;
  private long timedEndNs = System.nanoTime();

  RingReader(MemorySegment ring, LoanReader loans) {
    this.ring = ring;
    this.loans = loans;
    address = ring.address();
    dataBytes = ring.byteSize() - Ring.DATA;
  }

  boolean hasFrame() {
    long head = (long) RawMemory.LONG.getAcquire(RawMemory.ANYWHERE, address + Ring.cell(cells));
    return (int) (head >>> 32) == Ring.stamp(cells);
  }

  /** Delivers the frame that {@link #hasFrame} found, and frees its room. */
  void deliver(FrameSink sink) throws IOException {
    long cell = Ring.cell(cells);
    int length = (int) RawMemory.get(address + cell);
    long word0 = RawMemory.get(address + cell + Ring.WORD0);
    long word1 = RawMemory.get(address + cell + Ring.WORD1);
    if (length >= 0 && length <= Ring.INLINE_BYTES) {
      sink.onFrame(word0, word1, ring, cell + Ring.INLINE, length);
    } else {
      deliverLong(word0, word1, length, sink);
    }
    RawMemory.LONG.setRelease(RawMemory.ANYWHERE, address + Ring.CELLS_READ, ++cells);
  }

  private void deliverLong(long word0, long word1, int field, FrameSink sink) throws IOException {
    boolean lent = (field & Ring.LOAN) != 0;
    int length = field & ~Ring.LOAN;
    if (length > (lent ? Loans.MAX_PIECE_BYTES : dataBytes)) {
      throw new IOException("a frame in the ring has an impossible length");
    }
    boolean timed = length >= Link.MIN_PAYLOAD_BYTES;
    long startNs = timed ? startNs(word0, lent) : 0;
    if (lent) {
      loans.deliver(word0, word1, Ring.cell(cells) + Ring.INLINE, length, sink);
    } else {
      long start = Ring.place(data, length, dataBytes);
      data = start + Ring.span(length);
      sink.onFrame(word0, word1, ring, Ring.DATA + (start & (dataBytes - 1)), length);
      RawMemory.LONG.setRelease(RawMemory.ANYWHERE, address + Ring.DATA_READ, data);
    }
    if (timed) {
      timedWord0 = word0;
      timedEndNs = System.nanoTime();
      loans.record(lent, length, timedEndNs - startNs);
    }
  }

  /**
   * A message's time runs from the writing of its first piece, or from the end of the message
   * before. Between pieces this end waits for the writer or writes pieces of its own, and both are
   * part of what the ring costs.
   */
  private long startNs(long word0, boolean lent) {
    if (word0 == timedWord0) {
      return timedEndNs;
    }
    long now = System.nanoTime();
    long writingNs = lent ? 0 : RawMemory.get(address + Ring.cell(cells) + Ring.INLINE);
    return now - Math.min(writingNs, now - timedEndNs);
  }

  /** Returns, once, whether the writer has asked to hear of room. */
  boolean takeRoomRequest() {
    return (int) RawMemory.INT.getOpaque(RawMemory.ANYWHERE, address + Ring.WANTS_ROOM) != 0
        && (int) RawMemory.INT.getAndSet(ring, Ring.WANTS_ROOM, 0) != 0;
  }
}
