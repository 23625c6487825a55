package io.mca4j.oob.tcp;

import io.mca4j.oob.transport.FrameSink;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a link's incoming stream into frames. A frame may begin on one connection and end on
 * another.
 */
final class FrameDecoder {
  /** With less than this still to come, a copy is cheaper than a read of its own. */
  private static final int TARGET_MIN_BYTES = 4096;

  /** What a buffer grows to when reads keep filling it. */
  private static final int BUSY_BYTES = 128 * 1024;

  /**
   * How far past a target to read: the next header, but little of a payload that has its own
   * target.
   */
  private static final int LOOKAHEAD_BYTES = 256;

  /** The link's side of the stream. */
  interface Control {
    /** Returns false if the acknowledgement is impossible. */
    boolean onAck(int lowHalf);

    void onGoodbye();
  }

  private final FrameSink sink;
  private final Control control;
  private final TcpCounters counters;

  private NativeBuffer buffer;
  private int end;
  private long received;
  private boolean stopped;
  private boolean afterTarget;

  /** The sink has no target for the incomplete frame at the start of the buffer. */
  private boolean declined;

  private @Nullable MemorySegment target;

  /** The target, if a socket can fill it. */
  private @Nullable ByteBuffer targetView;

  private final ByteBufferView targets = new ByteBufferView();
  private long targetOffset;
  private long targetWord0;
  private long targetWord1;
  private int targetLength;
  private int filled;

  FrameDecoder(FrameSink sink, Control control, TcpCounters counters) {
    this.sink = sink;
    this.control = control;
    this.counters = counters;
    buffer = new NativeBuffer(NativeBuffer.SMALL_BYTES, counters);
  }

  long received() {
    return received;
  }

  /** Returns where in the stream the last whole frame ends. */
  long delivered() {
    return received - (target == null ? end : FrameLayout.HEADER_BYTES + filled);
  }

  /**
   * Reads once and delivers every whole frame. Returns the bytes read, or -1 at the end of the
   * connection.
   */
  int read(ByteStream stream) throws IOException {
    ByteBuffer view = buffer.view;
    ByteBuffer direct = targetView;
    int count;
    if (direct == null) {
      count =
          stream.read(view.limit(afterTarget ? LOOKAHEAD_BYTES : buffer.capacity).position(end));
      afterTarget &= count == 0;
    } else { // A scattering read could take the next header too, but the JDK's makes garbage.
      count = stream.read(direct.position(direct.limit() - targetLength + filled));
      filled = targetLength - direct.remaining();
      afterTarget = true;
    }

    if (count > 0) {
      counters.reads++;
      counters.bytesReceived += count;
      received += count;
      end += direct == null ? count : 0;
      deliver();
    }
    return count;
  }

  private void deliver() throws ProtocolException {
    MemorySegment bytes = buffer.segment;
    int wanted = end == buffer.capacity ? BUSY_BYTES : 0;
    int at = target == null ? 0 : fill(0);
    while (!stopped && end - at >= FrameLayout.HEADER_BYTES) {
      int length = bytes.get(FrameLayout.INT, at);
      if (length < FrameLayout.GOODBYE || length > FrameLayout.MAX_PAYLOAD_BYTES) {
        throw new ProtocolException(
            "a frame claims a length of " + Integer.toUnsignedString(length) + " bytes");
      }
      if (!control.onAck(bytes.get(FrameLayout.INT, at + FrameLayout.ACK_OFFSET))) {
        throw new ProtocolException("a frame acknowledges bytes that were never sent");
      }
      long word0 = bytes.get(FrameLayout.LONG, at + FrameLayout.WORD0_OFFSET);
      long word1 = bytes.get(FrameLayout.LONG, at + FrameLayout.WORD1_OFFSET);
      int payload = at + FrameLayout.HEADER_BYTES;
      if (length < 0) {
        at = payload;
        if (length == FrameLayout.GOODBYE) {
          control.onGoodbye();
        }
      } else if (length <= end - payload) {
        at = payload + length;
        declined = false;
        sink.onFrame(word0, word1, bytes, payload, length);
      } else if (!declined
          && length - (end - payload) >= TARGET_MIN_BYTES
          && aim(word0, word1, length)) {
        at = fill(payload);
      } else {
        wanted = Math.max(wanted, FrameLayout.HEADER_BYTES + length);
        break;
      }
    }
    if (!stopped) {
      keep(at, wanted);
    }
  }

  private boolean aim(long word0, long word1, int length) {
    MemorySegment place = sink.target(word0, word1, length);
    if (place == null || stopped) {
      declined = true;
      return false;
    }
    target = place;
    targetOffset = sink.targetOffset(word0, word1);
    targetView = place.isNative() ? targets.of(place, targetOffset, length) : null;
    targetWord0 = word0;
    targetWord1 = word1;
    targetLength = length;
    filled = 0;
    return true;
  }

  /** Moves buffered bytes to the target, and returns where the next frame starts. */
  private int fill(int from) {
    int count = Math.min(end - from, targetLength - filled);
    MemorySegment.copy(
        buffer.segment, from, Objects.requireNonNull(target), targetOffset + filled, count);
    filled += count;
    if (filled == targetLength) {
      dropTarget();
      sink.onFilled(targetWord0, targetWord1, targetLength);
    }
    return from + count;
  }

  /** Moves the incomplete frame to the start of a buffer of at least {@code capacity}. */
  private void keep(int from, int capacity) {
    end -= from;
    if (capacity > buffer.capacity) {
      // Doubling bounds how often ever longer frames can make it move.
      replace(
          from,
          Math.min(
              Math.max(capacity, 2 * buffer.capacity),
              FrameLayout.HEADER_BYTES + FrameLayout.MAX_PAYLOAD_BYTES));
    } else if (from > 0 && end > 0) {
      MemorySegment.copy(buffer.segment, from, buffer.segment, 0, end);
    }
  }

  private void replace(int from, int capacity) {
    NativeBuffer next = new NativeBuffer(capacity, counters);
    MemorySegment.copy(buffer.segment, from, next.segment, 0, end);
    buffer.free();
    buffer = next;
  }

  private void dropTarget() {
    target = null;
    targetView = null;
  }

  /** Delivers nothing more, even in the middle of a read. */
  void stop() {
    stopped = true;
    dropTarget();
  }

  /** Reads once and throws the bytes away. */
  int discard(ByteStream stream) throws IOException {
    return stream.read(buffer.view.clear());
  }

  boolean large() {
    return buffer.capacity > NativeBuffer.SMALL_BYTES;
  }

  void shrink() {
    targets.forget();
    if (large() && end == 0) {
      replace(0, NativeBuffer.SMALL_BYTES);
    }
  }

  void free() {
    buffer.free();
  }
}
