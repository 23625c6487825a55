package io.mca4j.oob.tcp;

import java.io.IOException;
import java.lang.foreign.MemorySegment;

/**
 * A ring of the bytes that a link has taken and may still have to write.
 *
 * <p>{@code kept <= written <= end} are positions in the stream, and {@code end - kept <= window}.
 * An empty ring starts again at its first byte, which is the one most likely to be in the cache.
 */
final class SendWindow {
  /** Kept free of data, so that two full links can still acknowledge each other. */
  private static final int CONTROL_RESERVE_BYTES = 64 * FrameLayout.HEADER_BYTES;

  private static final int GROWTH = 4;

  /**
   * What leaves with the header of a frame that is written through. A gathering write makes
   * garbage.
   */
  private static final int HEAD_BYTES = 4096;

  private final int windowBytes;
  private final boolean keeps;
  private final TcpCounters counters;
  private final MemorySegment wrappedHeader =
      MemorySegment.ofArray(new byte[FrameLayout.HEADER_BYTES]);
  private final ByteBufferView view = new ByteBufferView();
  private final LentRanges lent = new LentRanges();
  private NativeBuffer ring;
  private long kept;
  private long written;
  private long end;

  /** Where {@code end} lies in the ring. */
  private int endOffset;

  /** With {@code keeps}, written bytes stay until they are acknowledged. */
  SendWindow(int windowBytes, boolean keeps, TcpCounters counters) {
    this.windowBytes = windowBytes;
    this.keeps = keeps;
    this.counters = counters;
    ring = new NativeBuffer(NativeBuffer.SMALL_BYTES, counters);
  }

  boolean keeps() {
    return keeps;
  }

  int unwritten() {
    return (int) (end - written);
  }

  boolean hasRoomForData(int length) {
    return end - kept + FrameLayout.HEADER_BYTES + length + CONTROL_RESERVE_BYTES <= windowBytes;
  }

  boolean hasRoomForControl() {
    return end - kept + FrameLayout.HEADER_BYTES <= windowBytes;
  }

  /** Adds a header, and makes room for the payload that must follow. */
  void putHeader(int length, long received, long word0, long word1) {
    reserve(FrameLayout.HEADER_BYTES + Math.max(length, 0));
    if (endOffset + FrameLayout.HEADER_BYTES < ring.capacity) {
      FrameLayout.putHeader(ring.segment, endOffset, length, received, word0, word1);
      endOffset += FrameLayout.HEADER_BYTES;
      end += FrameLayout.HEADER_BYTES;
    } else {
      FrameLayout.putHeader(wrappedHeader, 0, length, received, word0, word1);
      put(wrappedHeader, 0, FrameLayout.HEADER_BYTES);
    }
  }

  void put(MemorySegment source, long offset, int length) {
    endOffset = copyIn(source, offset, endOffset, length);
    end += length;
  }

  /** Returns where the bytes end in the ring. */
  private int copyIn(MemorySegment source, long offset, int to, int length) {
    int first = Math.min(length, ring.capacity - to);
    MemorySegment.copy(source, offset, ring.segment, to, first);
    if (to + first < ring.capacity) {
      return to + first;
    }
    MemorySegment.copy(source, offset + first, ring.segment, 0, length - first);
    return length - first;
  }

  /** Writes what the socket takes, and returns how much that was. */
  int flush(ByteStream stream) throws IOException {
    int total = 0;
    while (written < end) {
      int from = offsetOf(written);
      int length = Math.min(unwritten(), ring.capacity - from);
      int taken = stream.write(ring.view.limit(from + length).position(from));
      wrote(taken);
      total += taken;
      if (taken < length) {
        break;
      }
    }
    return total;
  }

  /**
   * Adds the payload of the frame just begun, writing it from the caller's native memory. Only what
   * the socket does not take is copied. What it takes is lent, if bytes are kept.
   */
  void writeThrough(ByteStream stream, long word0, MemorySegment payload, long offset, int length)
      throws IOException {
    put(payload, offset, HEAD_BYTES);
    long rest = offset + HEAD_BYTES;
    int taken = 0;
    try {
      flush(stream);
      if (written == end) {
        taken = stream.write(view.of(payload, rest, length - HEAD_BYTES));
        if (keeps) {
          lent.add(word0, end, payload, rest, taken);
        }
        end += taken;
        endOffset = (endOffset + taken) % ring.capacity;
        wrote(taken);
      }
    } finally {
      put(payload, rest + taken, length - HEAD_BYTES - taken);
    }
  }

  boolean isLent(long word0) {
    return lent.has(word0);
  }

  /** Copies what is lent to its place in the ring. */
  void reclaim() {
    for (; !lent.isEmpty(); lent.removeOldest()) {
      LentRanges.Range range = lent.oldest();
      int arrived = (int) Math.max(0, kept - range.position);
      try {
        copyIn(
            range.source,
            range.offset + arrived,
            offsetOf(range.position + arrived),
            range.length - arrived);
      } catch (IllegalStateException closedTooEarly) {
        kept = range.position + range.length; // Only a resume from before here can miss them.
      }
    }
  }

  private void wrote(int bytes) {
    counters.writes++;
    counters.bytesSent += bytes;
    written += bytes;
    if (!keeps) {
      kept = written;
    }
  }

  /**
   * Drops what has arrived. Returns false if that was never written. A resent frame has an old ack.
   */
  boolean acknowledge(int lowHalf) {
    int advance = lowHalf - (int) kept;
    if (!keeps || advance <= 0) {
      return true;
    }
    if (advance > written - kept) {
      return false;
    }
    kept += advance;
    lent.removeBefore(kept);
    return true;
  }

  /** Goes on from what the peer has received. Returns false if those bytes are not here. */
  boolean rewind(long received) {
    reclaim();
    if (received < kept || received > written) {
      return false;
    }
    kept = received;
    written = received;
    return true;
  }

  boolean large() {
    return ring.capacity > NativeBuffer.SMALL_BYTES;
  }

  void shrink() {
    view.forget();
    if (large() && end - kept < NativeBuffer.SMALL_BYTES) {
      resize(NativeBuffer.SMALL_BYTES);
    }
  }

  void free() {
    ring.free();
  }

  private void reserve(int bytes) {
    long needed = end - kept + bytes;
    if (end == kept) {
      endOffset = 0;
    }
    if (needed > ring.capacity) {
      resize((int) Math.min(windowBytes, Math.max(2 * needed, (long) GROWTH * ring.capacity)));
    }
  }

  private void resize(int capacity) {
    NativeBuffer next = new NativeBuffer(capacity, counters);
    int used = (int) (end - kept);
    int from = offsetOf(kept);
    int first = Math.min(used, ring.capacity - from);
    MemorySegment.copy(ring.segment, from, next.segment, 0, first);
    MemorySegment.copy(ring.segment, 0, next.segment, first, used - first);
    ring.free();
    ring = next;
    endOffset = used;
  }

  private int offsetOf(long position) {
    int offset = endOffset - (int) (end - position);
    return offset < 0 ? offset + ring.capacity : offset;
  }
}
