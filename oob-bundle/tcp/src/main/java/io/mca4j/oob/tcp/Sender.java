package io.mca4j.oob.tcp;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a link's frames and acknowledgements are written, and which payloads are copied
 * first. Each {@code received} is how many bytes of the opposite stream have arrived.
 */
final class Sender {
  /** Frames that may be held back are written once they come to this much. */
  private static final int BATCH_BYTES = 128 * 1024;

  /** From this length, a second write is cheaper than a copy. */
  private static final int WRITE_THROUGH_BYTES = 128 * 1024;

  /** An idle link acknowledges this much, so that its peer can shrink its ring. */
  private static final int IDLE_ACK_BYTES = NativeBuffer.SMALL_BYTES / 2;

  final SendWindow window;

  private final TcpCounters counters;
  private final int maxFrameBytes;
  private final boolean tls;
  private final int ackEveryBytes;

  /** Null between connections, after a failed write, and once the output is shut. */
  private @Nullable ByteStream stream;

  private long acknowledged;
  private long writes;

  Sender(TcpSettings settings, int peerAckEveryBytes, TcpCounters counters) {
    this.counters = counters;
    maxFrameBytes = settings.maxFrameBytes();
    tls = settings.tls();
    ackEveryBytes = settings.resume() ? peerAckEveryBytes : 0;
    window = new SendWindow(settings.windowBytes(), ackEveryBytes > 0, counters);
  }

  /** Goes on from the byte that the peer needs next. Returns false if that is not here. */
  boolean attach(ByteStream next, long peerReceived, long received) {
    stream = next;
    acknowledged = received; // The handshake has said so.
    return window.rewind(peerReceived);
  }

  void detach() {
    stream = null;
  }

  boolean trySend(
      long word0,
      long word1,
      MemorySegment payload,
      long offset,
      int length,
      boolean more,
      boolean lent,
      long received) {
    Objects.checkFromIndexSize(offset, length, payload.byteSize());
    Objects.checkIndex(length, maxFrameBytes + 1);
    SendWindow out = window;
    boolean through =
        length >= WRITE_THROUGH_BYTES && (lent || !out.keeps()) && payload.isNative() && !tls;
    if (!hasRoom(length, through)) {
      flush();
      if (!hasRoom(length, through)) {
        counters.windowFull++;
        return false;
      }
    }
    acknowledged = received;
    out.putHeader(length, received, word0, word1);
    ByteStream open = stream;
    if (through && open != null) {
      writes++;
      try {
        out.writeThrough(open, word0, payload, offset, length);
      } catch (IOException failure) {
        detach();
      }
    } else {
      out.put(payload, offset, length);
      if (!more || out.unwritten() >= BATCH_BYTES) {
        flush();
      }
    }
    return true;
  }

  private boolean hasRoom(int length, boolean through) {
    return window.hasRoomForData(length) && (!through || window.unwritten() == 0);
  }

  /** Writes what the socket takes, and returns how much that was. */
  int flush() {
    ByteStream open = stream;
    if (open == null) {
      return 0;
    }
    try {
      int count = window.flush(open) + open.flush();
      writes += count == 0 ? 0 : 1;
      return count;
    } catch (IOException failure) {
      // The next read meets the same failure, inside a poll and after the last of the input.
      detach();
      return 0;
    }
  }

  boolean wantsToWrite() {
    ByteStream open = stream;
    return open != null && ((window.unwritten() > 0 && open.established()) || open.holdsOutput());
  }

  boolean owesAck(long delivered) {
    return ackEveryBytes > 0 && delivered - acknowledged >= ackEveryBytes;
  }

  boolean owesIdleAck(long received) {
    return ackEveryBytes > 0 && received - acknowledged >= IDLE_ACK_BYTES;
  }

  void acknowledge(long received) {
    if (window.hasRoomForControl()) {
      acknowledged = received;
      window.putHeader(FrameLayout.ACK_ONLY, received, 0, 0);
      flush();
    }
  }

  void sayGoodbye(long received) {
    if (window.hasRoomForControl()) {
      window.putHeader(FrameLayout.GOODBYE, received, 0, 0);
    }
    flush();
  }

  /** Shuts the socket's output if everything has been written. */
  void shutIfDrained() throws IOException {
    ByteStream open = stream;
    if (open != null && window.unwritten() == 0 && !open.holdsOutput()) {
      detach();
      open.channel.shutdownOutput();
    }
  }

  long writes() {
    return writes;
  }
}
