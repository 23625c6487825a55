package io.mca4j.job;

import io.mca4j.framework.McaException;
import io.mca4j.oob.Message;
import io.mca4j.oob.Oob;
import io.mca4j.oob.Request;
import io.mca4j.oob.Status;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;

/**
 * Messages between two ranks of a {@link Communicator} or an {@link Intercommunicator}.
 *
 * <p>A message is a run of bytes with a tag from 0 up; {@link Segments} makes one of any array or
 * {@code ByteBuffer}. Messages from one rank match receives in the order sent. Any communicator can
 * wait for, test or cancel the requests of any other, and a status counts ranks as the communicator
 * that started the request does.
 *
 * <p>Threads: one at a time in the whole job, or any number under {@code mca_thread_multiple}.
 * Ownership: a buffer belongs to a call until it returns, or to a request until that is seen to be
 * complete. Failures and bad arguments throw {@link McaException}. An interrupt ends only the waits
 * that take a timeout.
 *
 * @since 1.1
 */
@ProviderType
public interface PointToPoint {
  /** Matches a message from any rank. */
  int ANY_SOURCE = Oob.ANY_SOURCE;

  /** Matches a message with any tag. */
  int ANY_TAG = Oob.ANY_TAG;

  /**
   * The null rank. A send to it does nothing. A receive from it, or a probe, ends at once with 0
   * bytes from {@code NO_RANK} with {@link #ANY_TAG}.
   */
  int NO_RANK = Integer.MIN_VALUE;

  /** In place of an index: no request completed in time. */
  int TIMED_OUT = Oob.TIMED_OUT;

  /** Sends, and returns when the buffer is free. That may mean waiting for the receive. */
  void send(MemorySegment message, int destination, int tag);

  /** Sends a whole array. */
  default void send(byte[] message, int destination, int tag) {
    send(MemorySegment.ofArray(message), destination, tag);
  }

  /** Sends a whole array. */
  default void send(int[] message, int destination, int tag) {
    send(MemorySegment.ofArray(message), destination, tag);
  }

  /** Sends a whole array. */
  default void send(long[] message, int destination, int tag) {
    send(MemorySegment.ofArray(message), destination, tag);
  }

  /** Sends a whole array. */
  default void send(double[] message, int destination, int tag) {
    send(MemorySegment.ofArray(message), destination, tag);
  }

  /** Sends, and returns only after a receive has matched the message. */
  void synchronousSend(MemorySegment message, int destination, int tag);

  /**
   * Waits for a message and describes it in {@code status}, allocating nothing. A message longer
   * than the buffer is consumed, and the call throws.
   */
  void receive(MemorySegment buffer, int source, int tag, Status status);

  /** Waits for a message and returns its source, tag and length. */
  default Status receive(MemorySegment buffer, int source, int tag) {
    Status status = new Status();
    receive(buffer, source, tag, status);
    return status;
  }

  /** Receives into an array. */
  default Status receive(byte[] buffer, int source, int tag) {
    return receive(MemorySegment.ofArray(buffer), source, tag);
  }

  /** Receives into an array. */
  default Status receive(int[] buffer, int source, int tag) {
    return receive(MemorySegment.ofArray(buffer), source, tag);
  }

  /** Receives into an array. */
  default Status receive(long[] buffer, int source, int tag) {
    return receive(MemorySegment.ofArray(buffer), source, tag);
  }

  /** Receives into an array. */
  default Status receive(double[] buffer, int source, int tag) {
    return receive(MemorySegment.ofArray(buffer), source, tag);
  }

  /**
   * Sends and receives at once, so that a ring of such calls cannot deadlock. If the two buffers
   * overlap, the message is copied first.
   */
  void sendReceive(
      MemorySegment message,
      int destination,
      int sendTag,
      MemorySegment buffer,
      int source,
      int receiveTag,
      Status status);

  /** Sends and receives at once with one tag, and describes the message received. */
  default Status sendReceive(
      MemorySegment message, int destination, MemorySegment buffer, int source, int tag) {
    Status status = new Status();
    sendReceive(message, destination, tag, buffer, source, tag, status);
    return status;
  }

  /** Starts a send. For an array, pass {@code MemorySegment.ofArray(array)}. */
  Request startSend(MemorySegment message, int destination, int tag);

  /** Starts a send of one message made of these parts, which are free again on return. */
  Request startSend(List<MemorySegment> parts, int destination, int tag);

  /** Starts a send that completes only after a receive has matched it. */
  Request startSynchronousSend(MemorySegment message, int destination, int tag);

  /** Starts a receive. */
  Request startReceive(MemorySegment buffer, int source, int tag);

  /** Starts the receive of a claimed message. */
  Request startReceive(MemorySegment buffer, Message claimed);

  /** Returns a send that can be started again and again. */
  PersistentRequest prepareSend(MemorySegment message, int destination, int tag);

  /** Returns a receive that can be started again and again. */
  PersistentRequest prepareReceive(MemorySegment buffer, int source, int tag);

  /** Waits until a receive with this source and tag would match, and describes that message. */
  Status probe(int source, int tag);

  /** Like {@link #probe}, but returns empty instead of waiting. */
  Optional<Status> tryProbe(int source, int tag);

  /**
   * A matched probe: waits for a message, describes it in {@code status} and sets it aside, so that
   * only {@link #startReceive(MemorySegment, Message)} on this communicator can receive it.
   */
  Message claim(int source, int tag, Status status);

  /** Like {@link #claim}, but returns empty instead of waiting. */
  Optional<Message> tryClaim(int source, int tag, Status status);

  /**
   * Waits for a request and describes its message in {@code status}. Waiting again gives the same
   * outcome. A collective has no message: 0 bytes from {@link #ANY_SOURCE} with {@link #ANY_TAG}.
   */
  void await(Request request, Status status);

  /** Waits for a request and describes its message. Waiting again gives the same outcome. */
  default Status await(Request request) {
    Status status = new Status();
    await(request, status);
    return status;
  }

  /**
   * Waits for a request, or returns empty after {@code timeout}. A timeout or an interrupt leaves
   * the request pending.
   */
  default Optional<Status> await(Request request, Duration timeout) throws InterruptedException {
    return awaitAny(timeout, request) == TIMED_OUT ? Optional.empty() : Optional.of(await(request));
  }

  /** Waits for all of the requests, and then throws the first failure among them, if any. */
  void awaitAll(Request... requests);

  /**
   * Waits for one of the requests that no await, test or cancel has reported yet. Returns its
   * index, or -1 if there is none left. {@link #await} then gives its status, or its failure.
   */
  int awaitAny(Request... requests);

  /**
   * Like {@link #awaitAny(Request...)}, but returns {@link #TIMED_OUT} after {@code timeout}. A
   * timeout or an interrupt leaves the requests pending.
   */
  int awaitAny(Duration timeout, Request... requests) throws InterruptedException;

  /**
   * Waits for at least one of the requests not reported yet, and returns the indexes of all that
   * are complete, ascending. The array is empty if there is none left.
   */
  int[] awaitSome(Request... requests);

  /** Returns whether {@link #await} would return or throw at once. True reports the request. */
  boolean test(Request request);

  /** Tests every request, and returns whether all are complete. */
  boolean testAll(Request... requests);

  /** Like {@link #awaitAny(Request...)}, but returns {@link #TIMED_OUT} instead of waiting. */
  int testAny(Request... requests);

  /** Like {@link #awaitSome}, but returns an empty array instead of waiting. */
  int[] testSome(Request... requests);

  /** Withdraws a receive, and returns true, unless a message has matched it. */
  boolean cancel(Request receive);
}
