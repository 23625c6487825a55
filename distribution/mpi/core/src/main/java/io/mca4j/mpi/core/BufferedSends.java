package io.mca4j.mpi.core;

import io.mca4j.job.Communicator;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** The buffered send mode. The attached buffer only sets how much may be pending. */
final class BufferedSends {
  private static final DetachedSends PENDING = new DetachedSends();

  /** Open MPI sends short messages without the attached buffer, and programs attach none. */
  private static final long SHORT_BYTES = 4096;

  private static final long ROOM_FOR_SHORT_BYTES = 16 << 20;

  // Guarded by PENDING.
  private static @Nullable Object attached;
  private static long capacity;

  private BufferedSends() {}

  static void attach(Object buffer, long bytes) {
    synchronized (PENDING) {
      if (attached != null) {
        throw ErrorClass.BUFFER.error("A buffer is attached already. Detach it first.");
      }
      attached = buffer;
      capacity = bytes;
    }
  }

  static @Nullable Object detach() {
    PENDING.awaitAll();
    return forgetBuffer();
  }

  /** Detaches the buffer at once. The pending sends have copies of their own. */
  static @Nullable Object forgetBuffer() {
    synchronized (PENDING) {
      Object buffer = attached;
      attached = null;
      capacity = 0;
      return buffer;
    }
  }

  /** The overhead is not charged, so a buffer sized by either API's constant is enough. */
  static void send(Communicator communicator, MemorySegment copy, int destination, int tag) {
    synchronized (PENDING) {
      long room = capacity + (copy.byteSize() <= SHORT_BYTES ? ROOM_FOR_SHORT_BYTES : 0);
      if (!PENDING.holdAtMost(room - copy.byteSize())) {
        throw ErrorClass.BUFFER.error(
            "The attached buffer has %d bytes, and no room for %d more. Attach a larger one."
                .formatted(capacity, copy.byteSize()));
      }
      PENDING.add(communicator.startSend(copy, destination, tag), copy.byteSize());
    }
  }
}
