package io.mca4j.job;

import io.mca4j.coll.Operation;
import io.mca4j.framework.McaException;
import io.mca4j.job.current.CurrentJob;
import io.mca4j.mpool.Block;
import io.mca4j.mpool.Pools;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;

/**
 * One rank's view of its job. A plain {@code main} calls {@link #current}; a bundle takes it as a
 * service reference.
 *
 * <p>It is the {@link Communicator} of all ranks, and adds what a rank has only once: memory, the
 * clock and checkpoints. {@link PointToPoint} has the rules for threads, buffers and failures.
 */
@ProviderType
public interface Job extends Communicator {
  /** Returns the job that this process is a rank of, or throws if it is none. */
  static Job current() {
    return CurrentJob.get(Job.class);
  }

  /**
   * Returns the communicator of this rank alone.
   *
   * @since 1.1
   */
  Communicator self();

  /**
   * Returns the open communicator with this {@link Communicator#id}. After {@link #restore}, those
   * that were open at the checkpoint are open again.
   *
   * @since 1.1
   */
  Communicator communicator(int id);

  /**
   * Like {@link #communicator}, for an intercommunicator.
   *
   * @since 1.1
   */
  Intercommunicator intercommunicator(int id);

  /**
   * Combines {@code input} into {@code inOut} on this rank alone, as a reduction would with {@code
   * input} from the lower rank. Any thread may call it.
   *
   * @since 1.1
   */
  void combine(Operation operation, MemorySegment input, MemorySegment inOut);

  /** Allocates uninitialised off-heap memory from the best pool. Any thread may call it. */
  Block allocate(long bytes);

  /**
   * Allocates from the best pool that can meet the hints.
   *
   * @param alignment a power of two
   * @param hints such as {@code mpool=hugepage,page_size=2M}; may be empty
   */
  Block allocate(long bytes, long alignment, String hints);

  /** Returns the pools, to reallocate, register or trim. */
  Pools pools();

  /**
   * Returns nanoseconds since 1970, never decreasing. A restarted rank reads the same values again,
   * so a logged program may act on them.
   */
  long clock();

  /**
   * Returns the name of this rank's host. As with {@link #clock}, a replay reads what the call read
   * before, even on another host, so a logged program may send it.
   *
   * @since 1.1
   */
  String host();

  /** Returns whether the job logs its messages, so that a killed rank comes back. */
  boolean logged();

  /**
   * Saves these parts, end to end, as the state that this rank restarts from, together with its
   * open communicators. No other rank need take part. It does nothing unless the job is logged.
   *
   * @throws McaException if a request is pending, or the program has not called {@link #restore}
   */
  void checkpoint(MemorySegment... state);

  /**
   * Fills these parts from the last checkpoint and returns true, or leaves them alone if there is
   * none. After true, the program must go on as it did after that {@link #checkpoint} call. Call it
   * once, before any messaging and before {@link #clock}.
   */
  boolean restore(MemorySegment... state);

  /**
   * In place of {@link #restore}, for state whose length varies: returns the last checkpoint's
   * bytes.
   */
  Optional<MemorySegment> restoreBytes();

  /**
   * Returns whether any number of threads may make messaging calls at once, as {@code
   * mca_thread_multiple} says.
   *
   * @since 1.1
   */
  boolean threadMultiple();

  /**
   * Ends this rank's messaging, and serves the other ranks until all have done so. The program may
   * go on, but no longer comes back if it is killed. Calling it again is harmless.
   *
   * @since 1.1
   */
  void finish();

  /**
   * Ends this rank's process, and does not return. With status 0 it first waits until every rank
   * has finished; any other status ends the job. Under the launcher a program may just return from
   * {@code main}, or a bundle let its threads end.
   */
  void exit(int status);
}
