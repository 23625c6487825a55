package io.mca4j.oob;

import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ConsumerType;
import org.osgi.annotation.versioning.ProviderType;

/**
 * Small messages between the runtime's own parts, outside the application's order and matching.
 * They are not logged, may overtake each other in a swap, and are lost if either rank restarts.
 *
 * <p>Threads: any, also from a handler or an interceptor. Nothing waits for the peer.
 */
@ProviderType
public interface Notices {
  /** The longest notice. */
  int MAX_BYTES = 8000;

  /** The most notices that may wait for one peer. */
  int MAX_QUEUED = 4096;

  /** Queues a copy of {@code bytes}. Returns false if the queue is full or the peer has failed. */
  boolean trySend(int rank, String topic, byte[] bytes);

  /** Sets, or with null removes, the handler of a topic of at most 32 ASCII characters. */
  void listen(String topic, @Nullable Handler handler);

  /**
   * Drives progress until {@code done} holds. Unlike the other methods this is a messaging call: it
   * waits, and follows the thread rules of {@link Oob}.
   *
   * @param rank whose failure ends the wait with an exception, or {@link Oob#ANY_SOURCE} for
   *     anyone's
   * @param done called like a handler
   * @since 1.1
   */
  void await(int rank, BooleanSupplier done);

  /** Takes notices on whichever thread drives progress. It must not block or throw. */
  @ConsumerType
  interface Handler {
    void onNotice(int source, byte[] bytes);
  }
}
