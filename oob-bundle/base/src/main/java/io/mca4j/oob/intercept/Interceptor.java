package io.mca4j.oob.intercept;

import io.mca4j.oob.Notices;
import io.mca4j.oob.Oob;
import java.lang.foreign.MemorySegment;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * Sees each messaging step before its effect can be seen by the application or a peer.
 *
 * <p>Threads: calls come one at a time, ordered in memory, from whichever thread drives progress.
 * They may use {@link Notices} but not {@link Oob}. Once a call throws, every messaging call of
 * this rank fails with that cause.
 *
 * <p>A <i>sequence</i> counts the messages from one rank to another, or to itself, from 0. An
 * <i>ordinal</i> counts this rank's receives from 0.
 */
@ConsumerType
public interface Interceptor {
  /** From {@link #replay}: nothing is logged, so let timing decide. */
  long LIVE = Long.MIN_VALUE;

  /** From {@link #onPost}: the receive is going to be cancelled, so it must match nothing. */
  int NO_SOURCE = -2;

  /** The application sends a message. The payload is valid only during the call. */
  default void onSend(int destination, int tag, long sequence, MemorySegment payload) {}

  /**
   * What the base calls for a send. {@code context} is the id under which the destination receives
   * it, 0 for the whole job; a {@link Journal} must keep it.
   *
   * @since 1.1
   */
  default void onSend(int destination, int context, int tag, long sequence, MemorySegment payload) {
    onSend(destination, tag, sequence, payload);
  }

  /** The application posts a receive. Returns the source to post it with. */
  default int onPost(long ordinal, int source, int tag) {
    return source;
  }

  /**
   * A message has matched a receive.
   *
   * @param anySource the receive was posted with a wildcard source, after {@link #onPost}
   */
  default void onMatch(long ordinal, boolean anySource, int source, long sequence, long bytes) {}

  /** A receive is withdrawn before any message matched it. */
  default void onCancel(long ordinal) {}

  /** Returns the outcome that this choice must have, or {@link #LIVE}. */
  default long replay(Choice choice) {
    return LIVE;
  }

  /** Timing made a choice for which {@link #replay} returned {@link #LIVE}. */
  default void onChoice(Choice choice, long outcome) {}

  /** A peer was restarted, or this rank was, and the two are in touch again. */
  default void onReconnect(int rank) {}

  /** The application has made its last call. The journal is still read until all ranks finish. */
  default void onFinish() {}
}
