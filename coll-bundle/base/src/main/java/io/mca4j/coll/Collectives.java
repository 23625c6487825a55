package io.mca4j.coll;

import io.mca4j.framework.McaException;
import java.lang.foreign.MemorySegment;
import org.osgi.annotation.versioning.ProviderType;

/**
 * The collectives of one group. Its ranks must make the same calls in the same order, and any call
 * may wait until all have made it.
 *
 * <p>Each method checks its arguments, sends nothing, and returns an {@link Invocation} to run or
 * start at once. A segment has exactly the length of its data; where there are {@code offsets}, at
 * least. Lengths and offsets are in bytes, one for each rank. What only the root uses is ignored
 * elsewhere. {@code send} and {@code receive} must not overlap: see {@link #IN_PLACE}.
 *
 * <p>A call that ranks gave different lengths throws {@link McaException} on every rank whose
 * result depends on that, and the group stays usable. After any other failure all its calls throw.
 *
 * <p>Threads: one at a time. Ownership: arrays are copied; segments belong to the call until it is
 * seen to be complete.
 */
@ProviderType
public interface Collectives {
  /**
   * As {@code send}: this rank's input is in {@code receive}, where its output goes. In a gather or
   * a reduce only the root may pass it. In a scatter the root passes it as {@code receive}.
   */
  MemorySegment IN_PLACE = MemorySegment.ofArray(new byte[0]).asReadOnly();

  /** A checked call. The object is reused, and is valid until the group's next method. */
  @ProviderType
  interface Invocation {
    /** Makes the call, and returns when this rank's part is done. */
    void run();

    /** Starts the call. It runs after those that the group has started before. */
    Coll.Pending start();
  }

  /** Waits until every rank has called it. */
  Invocation barrier();

  /** Copies the root's buffer to all. */
  Invocation broadcast(MemorySegment buffer, int root);

  /** Lays each rank's {@code send} end to end in the root's {@code receive}. */
  Invocation gather(MemorySegment send, MemorySegment receive, int root);

  /** Gathers parts of varying lengths. */
  Invocation gather(
      MemorySegment send, MemorySegment receive, long[] bytes, long[] offsets, int root);

  /** Gives each rank an equal part of the root's {@code send}. */
  Invocation scatter(MemorySegment send, MemorySegment receive, int root);

  /** Scatters parts of varying lengths. */
  Invocation scatter(
      MemorySegment send, long[] bytes, long[] offsets, MemorySegment receive, int root);

  /** Gathers on every rank. */
  Invocation allGather(MemorySegment send, MemorySegment receive);

  /** Gathers parts of varying lengths on every rank. */
  Invocation allGather(MemorySegment send, MemorySegment receive, long[] bytes, long[] offsets);

  /** Copies part j of rank i's {@code send} to part i of rank j's {@code receive}. */
  Invocation allToAll(MemorySegment send, MemorySegment receive);

  /** Exchanges parts of varying lengths. In place, the send arrays are ignored. */
  Invocation allToAll(
      MemorySegment send,
      long[] sendBytes,
      long[] sendOffsets,
      MemorySegment receive,
      long[] receiveBytes,
      long[] receiveOffsets);

  /** Combines all ranks' {@code send} into the root's {@code receive}. */
  Invocation reduce(MemorySegment send, MemorySegment receive, Operation operation, int root);

  /** Reduces, and gives every rank the same bits. */
  Invocation allReduce(MemorySegment send, MemorySegment receive, Operation operation);

  /** Reduces, and gives each rank an equal part. In place, it lands at the buffer's start. */
  Invocation reduceScatter(MemorySegment send, MemorySegment receive, Operation operation);

  /** Reduces, and gives the ranks successive parts of these lengths. */
  Invocation reduceScatter(
      MemorySegment send, MemorySegment receive, long[] bytes, Operation operation);

  /** Gives each rank the reduction of the ranks up to and including it. */
  Invocation scan(MemorySegment send, MemorySegment receive, Operation operation);

  /** Gives each rank the reduction of the ranks before it, and leaves rank 0's buffer as it is. */
  Invocation exclusiveScan(MemorySegment send, MemorySegment receive, Operation operation);

  /** Returns what a checkpoint must hold for {@link Coll#restore}. No call may be incomplete. */
  byte[] state();

  /** Refuses further calls; started ones still complete. Closing twice is harmless. */
  void close();
}
