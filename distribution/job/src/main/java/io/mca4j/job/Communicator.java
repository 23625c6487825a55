package io.mca4j.job;

import io.mca4j.framework.McaException;
import org.osgi.annotation.versioning.ProviderType;

/**
 * A group of ranks, numbered from 0, whose messages never meet those of another communicator.
 * {@link Job} is the world's. Give a library a {@link #duplicate}, and it cannot disturb the rest
 * of the program.
 *
 * <p>The calls that make a communicator are {@link CollectiveCalls}, with the same rules. A rank
 * may have {@value #MAX_OPEN} open at a time.
 *
 * @since 1.1
 */
@ProviderType
public interface Communicator extends PointToPoint, CollectiveCalls, AutoCloseable {
  /** How many communicators of either kind a rank may have open. */
  int MAX_OPEN = 65_536;

  /** Returns this rank's number, from 0 to {@code size() - 1}. */
  int rank();

  /** Returns the number of ranks. */
  int size();

  /** Returns the number that one of these ranks has in the job. */
  int jobRank(int rank);

  /**
   * Returns this communicator's number on this rank, which is never used again; the job's is 0. Put
   * it in a checkpoint's state, and after a restore pass it to {@link Job#communicator}. Other
   * ranks may know the same communicator by other numbers.
   */
  int id();

  /** Makes a communicator of the same ranks in the same order. */
  Communicator duplicate();

  /** Starts a {@link #duplicate}. */
  PendingCommunicator startDuplicate();

  /**
   * Makes one communicator for each {@code color}, which is any number, and returns this rank's.
   * Its ranks are ordered by {@code key}, and then by their rank here.
   */
  Communicator split(int color, int key);

  /** Makes one communicator for each host, with its ranks in their order here. */
  Communicator splitByHost();

  /**
   * Makes a communicator of these ranks, in this order. They alone call it, each with the same
   * list.
   */
  Communicator subset(int... ranks);

  /**
   * Makes an intercommunicator. Every rank calls it, and names the ranks that form its remote
   * group, in their order there. Each of those must name this rank in turn.
   */
  Intercommunicator connect(int... remoteRanks);

  /**
   * Frees this communicator on this rank, without waiting for the others. Its pending requests
   * still complete, and any call that would start something throws. Closing again is harmless.
   *
   * @throws McaException for the job and for {@link Job#self}, which last as long as the rank
   */
  @Override
  void close();
}
