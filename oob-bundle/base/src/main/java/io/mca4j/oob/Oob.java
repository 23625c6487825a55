package io.mca4j.oob;

import io.mca4j.framework.McaException;
import java.lang.foreign.MemorySegment;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/**
 * The stable service of the oob framework; it outlives every swap.
 *
 * <p>Messages from one rank match receives in the order sent. Tags below {@link #ANY_TAG} are for
 * the layers above, such as collectives, and never match it.
 *
 * <p>Threads: one at a time, or any number under {@code mca_thread_multiple}; {@link #peers} any.
 * Ownership: a buffer belongs to the call until it returns, or to its request until that is seen to
 * be complete. Failures, and bad ranks, throw {@link McaException}. An interrupt ends only a wait
 * that has a timeout.
 */
@ProviderType
public interface Oob {
  /** Matches a message from any rank. */
  int ANY_SOURCE = -1;

  /** Matches any tag from 0 up. */
  int ANY_TAG = -1;

  /** The longest message: 1 TiB. */
  long MAX_MESSAGE_BYTES = 1L << 40;

  /**
   * From a wait whose time ran out.
   *
   * @since 1.1
   */
  int TIMED_OUT = -2;

  /**
   * Opens a view for a group of ranks, which need not include this one. Each rank picks its own id,
   * so the members need no agreement, only each other's ids. Messages wait for a context that is
   * not open yet.
   *
   * @param own the id under which this rank receives: above 0, and never used again
   * @param ranks each member's rank in the job, all different
   * @param contexts the id under which each member receives
   * @since 1.1
   */
  Context context(int own, int[] ranks, int[] contexts);

  /**
   * Joins the job, and waits until every rank has. Call it once all frameworks are selected; the
   * first messaging call does so if nobody has. Calling it again is harmless.
   */
  void start();

  /** Sends, and returns when the buffer is free. That may mean waiting for the receive. */
  void send(MemorySegment payload, int destination, int tag);

  /** Starts a send. */
  Request startSend(MemorySegment payload, int destination, int tag);

  /**
   * Starts a send that completes only once its receive is posted.
   *
   * @since 1.1
   */
  Request startSynchronousSend(MemorySegment payload, int destination, int tag);

  /** Starts a send of one message made of these parts, which are free again on return. */
  Request startSend(List<MemorySegment> parts, int destination, int tag);

  /**
   * Waits for a message and fills in {@code status}. A message longer than the buffer is consumed,
   * and described, and the call throws.
   */
  void receive(MemorySegment buffer, int source, int tag, Status status);

  /**
   * Sends and receives at once, allocating nothing. It returns or throws once both have ended.
   *
   * @since 1.1
   */
  void sendReceive(
      MemorySegment payload,
      int destination,
      int sendTag,
      MemorySegment buffer,
      int source,
      int receiveTag,
      Status status);

  /** Starts a receive. */
  Request startReceive(MemorySegment buffer, int source, int tag);

  /**
   * Starts the one receive of a claimed message.
   *
   * @since 1.1
   */
  Request startReceive(MemorySegment buffer, Message message);

  /** Waits for a request and fills in {@code status}. Waiting again gives the same outcome. */
  void await(Request request, Status status);

  /**
   * Waits for every request, even after one has failed, so that all their buffers are free. Then it
   * throws the first failure.
   */
  void awaitAll(Request[] requests);

  /** Makes progress, and returns whether {@link #await} would return or throw at once. */
  boolean test(Request request);

  /**
   * Waits for one of the requests that no await, test or cancel has reported yet.
   *
   * @return its index, or -1 if there is none left
   */
  int awaitAny(Request[] requests);

  /**
   * Like {@link #awaitAny(Request[])}, but gives up after {@code timeout} or on an interrupt, and
   * leaves the requests pending. A logging protocol replays either. Only a wait for over a day
   * fails because no message could ever come.
   *
   * @return as the other, or {@link #TIMED_OUT}
   * @since 1.1
   */
  int awaitAny(Request[] requests, Duration timeout) throws InterruptedException;

  /** Withdraws a receive, and returns true, unless a message has matched it. */
  boolean cancel(Request receive);

  /** Waits until a receive with this source and tag would match, and describes that message. */
  void probe(int source, int tag, Status status);

  /** Like {@link #probe}, but returns false instead of waiting. */
  boolean tryProbe(int source, int tag, Status status);

  /**
   * Like {@link #probe}, and takes the message out of matching. Until it is received it counts as a
   * pending request.
   *
   * @since 1.1
   */
  Message claim(int source, int tag, Status status);

  /**
   * Like {@link #claim}, but returns null instead of waiting.
   *
   * @since 1.1
   */
  @Nullable Message tryClaim(int source, int tag, Status status);

  /**
   * Returns {@code outcome}, which timing has decided in a layer above; in a replay, the outcome
   * that this call had before. It is any number but {@link Long#MIN_VALUE}, and 0 takes no room in
   * a log.
   *
   * @since 1.1
   */
  long decide(long outcome);

  /** Returns nanoseconds since 1970, never decreasing. A logging protocol replays the readings. */
  long clock();

  /** Returns the time of a round trip to a rank, or throws if none ends within {@code timeout}. */
  Duration ping(int rank, Duration timeout);

  /** Returns how this rank can be reached, one URI for each transport. */
  List<URI> contacts();

  /** Returns the state of every other rank as seen from here. */
  List<PeerState> peers();

  /**
   * Tells the peers that this rank sends no more, and serves them until every rank has finished.
   * Later messaging calls throw. Calling it again is harmless.
   */
  void finish();
}
