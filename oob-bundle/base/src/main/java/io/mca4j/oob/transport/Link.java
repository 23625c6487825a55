package io.mca4j.oob.transport;

import java.lang.foreign.MemorySegment;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * A two-way pipe to one rank that delivers frames once and in order, or fails. Its methods may be
 * called from inside {@link LinkEvents} and {@link FrameSink} calls.
 */
@ConsumerType
public interface Link {
  /** The least that {@link #maxPayloadBytes} may be. */
  int MIN_PAYLOAD_BYTES = 8192;

  /** Returns the longest payload that {@link #trySend} takes. Longer messages go in pieces. */
  int maxPayloadBytes();

  /** Returns the longest message worth sending before its receive is known to be posted. */
  default int eagerBytes() {
    return maxPayloadBytes();
  }

  /**
   * Sends a whole frame or none of it. The payload, on or off the heap, is free again on return.
   *
   * @param more the frame may be held back until the next poll or a frame without this flag, to
   *     share a system call with those that follow
   * @return false if there is no room now, or the link is broken
   */
  boolean trySend(
      long word0, long word1, MemorySegment payload, long offset, int length, boolean more);

  /**
   * Sends like {@link #trySend}, but may go on reading the payload while {@link #isLent} says so. A
   * link that keeps what it has sent until it has arrived is thus spared a copy. The pieces of long
   * messages are sent this way. A link that has failed or is closed reads no payload.
   */
  default boolean tryLend(long word0, long word1, MemorySegment payload, long offset, int length) {
    return trySend(word0, word1, payload, offset, length, false);
  }

  /**
   * Returns the longest piece of this payload that the next {@link #tryLend} takes.
   *
   * @since 1.1
   */
  default int maxLentBytes(MemorySegment payload) {
    return maxPayloadBytes();
  }

  /**
   * Returns whether the end of a loan counts as work for {@link Transport#arm}. If not, the base
   * calls {@link #reclaim} rather than sleep.
   *
   * @since 1.1
   */
  default boolean wakesAtEndOfLoan() {
    return false;
  }

  /** Returns whether the link still needs the payload of any frame that has this first word. */
  default boolean isLent(long word0) {
    return false;
  }

  /** Frees every lent payload at once, by copying what the link still needs. */
  default void reclaim() {}

  /**
   * Releases the link; no event or frame follows, and a target is not written again. Frames already
   * sent get one last chance to leave. The other end sees a failure. Closing twice is harmless.
   */
  void close();
}
