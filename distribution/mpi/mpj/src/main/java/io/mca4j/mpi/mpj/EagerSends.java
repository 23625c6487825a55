package io.mca4j.mpi.mpj;

import io.mca4j.mpi.core.Channel;
import io.mca4j.mpi.core.MpiBuffer;
import io.mca4j.mpi.core.MpiRequest;
import io.mca4j.mpi.core.MpiStatus;
import io.mca4j.mpi.core.MpiType;
import io.mca4j.mpi.core.SendMode;
import io.mca4j.oob.transport.Link;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Sends as MPJ Express does. One that does not block has copied its data on return, so programs
 * reuse the array and never wait. One of up to {@link #MAX_BYTES} ends without its receive, so
 * programs send before they receive on both sides. Any thread may call it.
 */
public final class EagerSends {
  static final long MAX_BYTES = 128 << 10;

  /** Past this many bytes of copies that no receive has taken, a send waits for its receive. */
  static final long MAX_HELD_BYTES = 64 << 20;

  /** Charged for each copy besides its data, so that empty messages have a limit too. */
  private static final long OVERHEAD_BYTES = 256;

  @SuppressWarnings("ArrayRecordComponent") // never compared
  private record Copy(MpiRequest request, byte[] bytes) {}

  private static final ArrayDeque<Copy> PENDING = new ArrayDeque<>();

  // Guarded by PENDING.
  private static long heldBytes;
  private static byte @Nullable [] spare;

  private EagerSends() {}

  public static void send(Channel channel, SendMode mode, MpiBuffer data, int dest, int tag) {
    // Every transport sends the short ones at once, and the long ones may wait.
    if (data.bytes() <= Link.MIN_PAYLOAD_BYTES || data.bytes() > MAX_BYTES) {
      channel.send(mode, data, dest, tag);
    } else {
      start(channel, mode, data, dest, tag).await();
    }
  }

  public static MpiRequest start(
      Channel channel, SendMode mode, MpiBuffer data, int dest, int tag) {
    if (mode == SendMode.BUFFERED
        || data.type().holdsObjects()
        || data.bytes() > Integer.MAX_VALUE - 8) {
      return channel.startSend(mode, data, dest, tag);
    }
    int length = (int) data.bytes();
    boolean eager = mode != SendMode.SYNCHRONOUS && length <= MAX_BYTES;
    byte[] copy = eager ? take(length) : new byte[length];
    data.pack(copy, 0);
    MpiRequest request =
        channel.startSend(mode, MpiBuffer.of(copy, 0, length, MpiType.BYTE, "buf"), dest, tag);
    return eager && tryHold(new Copy(request, copy))
        ? MpiRequest.completed(MpiStatus.EMPTY)
        : request;
  }

  private static byte[] take(int length) {
    synchronized (PENDING) {
      while (!PENDING.isEmpty() && isReleased(PENDING.getFirst())) {
        PENDING.removeFirst();
      }
      byte[] array = spare;
      if (array == null || array.length < length || array.length > 2 * length) {
        return new byte[length];
      }
      spare = null;
      return array;
    }
  }

  private static boolean tryHold(Copy copy) {
    synchronized (PENDING) {
      if (heldBytes > MAX_HELD_BYTES) {
        PENDING.removeIf(EagerSends::isReleased);
      }
      if (heldBytes > MAX_HELD_BYTES) {
        return false;
      }
      heldBytes += copy.bytes.length + OVERHEAD_BYTES;
      return PENDING.add(copy);
    }
  }

  private static boolean isReleased(Copy copy) {
    if (copy.request.test() == null) {
      return false;
    }
    heldBytes -= copy.bytes.length + OVERHEAD_BYTES;
    spare = copy.bytes;
    return true;
  }
}
