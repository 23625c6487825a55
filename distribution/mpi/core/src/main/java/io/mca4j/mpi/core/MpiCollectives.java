package io.mca4j.mpi.core;

import org.jspecify.annotations.Nullable;

/**
 * A communicator's collective calls, either all blocking or all non-blocking. A blocking call
 * returns {@link MpiRequest#NULL}. Arguments that do not matter on a rank are not looked at.
 *
 * <p>In place, a gather, scatter or reduction that has a root takes the one buffer as the root's
 * whole and as any other rank's part. Buffers that overlap work too, at the price of a copy.
 *
 * <p>In the calls with a root, {@code varying} says that the root's blocks have counts of their
 * own, which another rank cannot tell from its arguments.
 */
public interface MpiCollectives {
  /** MPI_IN_PLACE, as a reduction's {@code send}. */
  Object IN_PLACE = new Object();

  MpiRequest barrier();

  MpiRequest broadcast(
      @Nullable Object buffer, int offset, int count, @Nullable MpiType type, int root);

  MpiRequest gather(Blocks send, Blocks receive, boolean varying, int root);

  MpiRequest scatter(Blocks send, Blocks receive, boolean varying, int root);

  MpiRequest allGather(Blocks send, Blocks receive);

  MpiRequest allToAll(Blocks send, Blocks receive);

  MpiRequest reduce(
      @Nullable Object send,
      int sendOffset,
      @Nullable Object receive,
      int receiveOffset,
      int count,
      @Nullable MpiType type,
      @Nullable MpiOp op,
      int root);

  /** In place, {@code send} is {@code receive}. */
  MpiRequest allReduce(MpiBuffer send, MpiBuffer receive, MpiOp op);

  /** In place, {@code send} is {@code receive}. */
  MpiRequest scan(MpiBuffer send, MpiBuffer receive, MpiOp op, boolean exclusive);

  /** In place, {@code send} is {@code receive}, with the same offset. */
  MpiRequest reduceScatter(
      @Nullable Object send,
      int sendOffset,
      @Nullable Object receive,
      int receiveOffset,
      int[] counts,
      @Nullable MpiType type,
      MpiOp op);
}
