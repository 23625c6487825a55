package io.mca4j.coll;

import io.mca4j.oob.Context;
import io.mca4j.oob.Oob;
import io.mca4j.oob.Request;
import io.mca4j.oob.Status;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import org.osgi.annotation.versioning.ProviderType;

/**
 * The stable service of the coll framework; it outlives every swap.
 *
 * <p>Started collectives advance only inside the calls of this service and of {@link Collectives}.
 * So while {@link #active} holds, the layer above must wait here and not in {@link Oob}.
 *
 * <p>Threads: one at a time, or any number under {@code mca_thread_multiple}.
 */
@ProviderType
public interface Coll {
  /** A started collective. Wait for it through {@link Coll}; oob does not know it. */
  @ProviderType
  interface Pending extends Request {}

  /**
   * Returns the collectives of a group. It sends nothing: the ranks agree on components in their
   * first call.
   *
   * @param context carries these collectives and nothing else, and is closed with them
   * @param rank this rank's index in the group
   */
  Collectives open(Context context, int rank, int size);

  /** Like {@link #open}, and goes on from a {@link Collectives#state}. */
  Collectives restore(Context context, int rank, int size, byte[] state);

  /**
   * Returns the collectives of all ranks, as a message log of format 1 holds them: in context 0,
   * with a tag for each kind, and always by the component {@code basic}.
   */
  Collectives openFormat1();

  /** Sets {@code inOut} to {@code in} op {@code inOut}, element by element. */
  void combine(Operation operation, MemorySegment in, MemorySegment inOut);

  /** Returns whether a started collective is incomplete. It costs one read. */
  boolean active();

  /** Advances the started collectives as far as it can without waiting. */
  void poll();

  /** Like {@link Oob#test}, for a request of oob or a {@link Pending}. */
  boolean test(Request request);

  /**
   * Like {@link Oob#await}, for a request of oob or a {@link Pending}. The latter leaves {@code
   * status} as it is.
   */
  void await(Request request, Status status);

  /**
   * Waits until one of the requests is complete. Pass only those not yet seen to be.
   *
   * @return its index, or -1 if there are no requests
   */
  int awaitAny(Request[] requests);

  /** Like {@link #awaitAny(Request[])}, but returns {@link Oob#TIMED_OUT} after {@code timeout}. */
  int awaitAny(Request[] requests, Duration timeout) throws InterruptedException;
}
