package io.mca4j.job;

import io.mca4j.coll.Collectives;
import io.mca4j.coll.Operation;
import io.mca4j.framework.McaException;
import io.mca4j.oob.Request;
import java.lang.foreign.MemorySegment;
import org.osgi.annotation.versioning.ProviderType;

/**
 * The calls that all ranks of a {@link Communicator} make together.
 *
 * <p>Every rank makes the same calls in the same order, with the same root and operation, and with
 * lengths that agree. A {@code start} call matches only the same {@code start} call; it returns a
 * request for {@link PointToPoint#await} and its kin, and advances whenever this rank waits or
 * tests on any communicator. A buffer or {@link Parts} that matters only at the root is ignored
 * elsewhere, but must not be null: pass {@link MemorySegment#NULL} or {@code new Parts(0)}.
 *
 * <p>A call's two buffers must not overlap, except <i>in place</i>: pass {@link #IN_PLACE} where a
 * method says so, or the same segment twice to a reduction or a scan. A gather, a scatter, and an
 * all-gather or all-to-all with {@link Parts} allow any overlap, at the cost of a copy.
 *
 * <p>For the same ranks, lengths and parameters, a floating-point result has the same bits in every
 * run, and an all-reduce gives every rank the same bits.
 *
 * <p>Threads: one at a time on each communicator; see also {@link PointToPoint}. The blocking calls
 * on segments allocate nothing once they are warm. Bad arguments throw {@link McaException} before
 * anything is sent.
 *
 * @since 1.1
 */
@ProviderType
public interface CollectiveCalls {
  /** In place of a buffer: this rank's data is, or stays, in the call's other buffer. */
  MemorySegment IN_PLACE = Collectives.IN_PLACE;

  /** Returns once every rank has called it. */
  void barrier();

  /** Starts a {@link #barrier()}. */
  Request startBarrier();

  /** Copies the root's buffer into every other rank's. */
  void broadcast(MemorySegment buffer, int root);

  /** Starts a {@link #broadcast(MemorySegment, int)}. */
  Request startBroadcast(MemorySegment buffer, int root);

  /** Broadcasts a whole array. */
  default void broadcast(byte[] buffer, int root) {
    broadcast(MemorySegment.ofArray(buffer), root);
  }

  /** Broadcasts a whole array. */
  default void broadcast(int[] buffer, int root) {
    broadcast(MemorySegment.ofArray(buffer), root);
  }

  /** Broadcasts a whole array. */
  default void broadcast(long[] buffer, int root) {
    broadcast(MemorySegment.ofArray(buffer), root);
  }

  /** Broadcasts a whole array. */
  default void broadcast(double[] buffer, int root) {
    broadcast(MemorySegment.ofArray(buffer), root);
  }

  /**
   * Puts the ranks' parts side by side, in rank order, into the root's {@code whole}. The root's
   * {@code part} may be {@link #IN_PLACE}.
   */
  void gather(MemorySegment part, MemorySegment whole, int root);

  /** Starts a {@link #gather(MemorySegment, MemorySegment, int)}. */
  Request startGather(MemorySegment part, MemorySegment whole, int root);

  /** Gathers parts of varying length into the places that the root's {@code parts} give. */
  void gather(MemorySegment part, MemorySegment whole, Parts parts, int root);

  /** Starts a {@link #gather(MemorySegment, MemorySegment, Parts, int)}. */
  Request startGather(MemorySegment part, MemorySegment whole, Parts parts, int root);

  /**
   * Cuts the root's {@code whole} into one part for each rank. The root's {@code part} may be
   * {@link #IN_PLACE}.
   */
  void scatter(MemorySegment whole, MemorySegment part, int root);

  /** Starts a {@link #scatter(MemorySegment, MemorySegment, int)}. */
  Request startScatter(MemorySegment whole, MemorySegment part, int root);

  /** Scatters parts of varying length from the places that the root's {@code parts} give. */
  void scatter(MemorySegment whole, Parts parts, MemorySegment part, int root);

  /** Starts a {@link #scatter(MemorySegment, Parts, MemorySegment, int)}. */
  Request startScatter(MemorySegment whole, Parts parts, MemorySegment part, int root);

  /**
   * Puts the ranks' parts side by side into every rank's {@code whole}. {@code part} may be {@link
   * #IN_PLACE}.
   */
  void allGather(MemorySegment part, MemorySegment whole);

  /** Starts a {@link #allGather(MemorySegment, MemorySegment)}. */
  Request startAllGather(MemorySegment part, MemorySegment whole);

  /** Gathers parts of varying length on every rank. All ranks give the same lengths. */
  void allGather(MemorySegment part, MemorySegment whole, Parts parts);

  /** Starts a {@link #allGather(MemorySegment, MemorySegment, Parts)}. */
  Request startAllGather(MemorySegment part, MemorySegment whole, Parts parts);

  /**
   * Cuts {@code input} into equal parts and sends part i to rank i; part i of {@code output} comes
   * from rank i. {@code input} may be {@link #IN_PLACE}.
   */
  void allToAll(MemorySegment input, MemorySegment output);

  /** Starts a {@link #allToAll(MemorySegment, MemorySegment)}. */
  Request startAllToAll(MemorySegment input, MemorySegment output);

  /**
   * An all-to-all of parts of varying length. With {@code input} {@link #IN_PLACE}, {@code
   * outputParts} serves for both sides.
   */
  void allToAll(MemorySegment input, Parts inputParts, MemorySegment output, Parts outputParts);

  /** Starts a {@link #allToAll(MemorySegment, Parts, MemorySegment, Parts)}. */
  Request startAllToAll(
      MemorySegment input, Parts inputParts, MemorySegment output, Parts outputParts);

  /**
   * Combines the ranks' inputs, element by element, into the root's {@code output}. With {@code
   * input} {@link #IN_PLACE} a rank gives what its {@code output} holds, and only the root's
   * changes.
   */
  void reduce(MemorySegment input, MemorySegment output, Operation operation, int root);

  /** Starts a {@link #reduce(MemorySegment, MemorySegment, Operation, int)}. */
  Request startReduce(MemorySegment input, MemorySegment output, Operation operation, int root);

  /** Replaces the root's values by the combination of every rank's. The others keep theirs. */
  void reduce(int[] values, Reduction reduction, int root);

  /** Replaces the root's values by the combination of every rank's. The others keep theirs. */
  void reduce(long[] values, Reduction reduction, int root);

  /** Replaces the root's values by the combination of every rank's. The others keep theirs. */
  void reduce(double[] values, Reduction reduction, int root);

  /**
   * Combines the ranks' inputs into every rank's {@code output}. {@code input} may be {@link
   * #IN_PLACE}.
   */
  void allReduce(MemorySegment input, MemorySegment output, Operation operation);

  /** Starts a {@link #allReduce(MemorySegment, MemorySegment, Operation)}. */
  Request startAllReduce(MemorySegment input, MemorySegment output, Operation operation);

  /** Replaces every rank's values by the combination of all. */
  void allReduce(int[] values, Reduction reduction);

  /** Replaces every rank's values by the combination of all. */
  void allReduce(long[] values, Reduction reduction);

  /** Replaces every rank's values by the combination of all. */
  void allReduce(double[] values, Reduction reduction);

  /** Returns the combination of every rank's value. */
  int allReduce(int value, Reduction reduction);

  /** Returns the combination of every rank's value. */
  long allReduce(long value, Reduction reduction);

  /** Returns the combination of every rank's value. */
  double allReduce(double value, Reduction reduction);

  /**
   * Combines the ranks' inputs, cuts the result into equal parts, and puts part i into rank i's
   * {@code output}. With {@code input} {@link #IN_PLACE}, {@code output} holds the whole input, and
   * gets this rank's part at its start.
   */
  void reduceScatter(MemorySegment input, MemorySegment output, Operation operation);

  /** Starts a {@link #reduceScatter(MemorySegment, MemorySegment, Operation)}. */
  Request startReduceScatter(MemorySegment input, MemorySegment output, Operation operation);

  /**
   * A reduce-scatter into parts of varying length, which lie end to end whatever their offsets. All
   * ranks give the same lengths.
   */
  void reduceScatter(MemorySegment input, Parts parts, MemorySegment output, Operation operation);

  /** Starts a {@link #reduceScatter(MemorySegment, Parts, MemorySegment, Operation)}. */
  Request startReduceScatter(
      MemorySegment input, Parts parts, MemorySegment output, Operation operation);

  /**
   * Gives rank i the combination of the inputs of ranks 0 to i. {@code input} may be {@link
   * #IN_PLACE}.
   */
  void scan(MemorySegment input, MemorySegment output, Operation operation);

  /** Starts a {@link #scan(MemorySegment, MemorySegment, Operation)}. */
  Request startScan(MemorySegment input, MemorySegment output, Operation operation);

  /**
   * Gives rank i the combination of the inputs of ranks 0 to i - 1, and leaves rank 0's {@code
   * output} alone. {@code input} may be {@link #IN_PLACE}.
   */
  void exclusiveScan(MemorySegment input, MemorySegment output, Operation operation);

  /** Starts a {@link #exclusiveScan(MemorySegment, MemorySegment, Operation)}. */
  Request startExclusiveScan(MemorySegment input, MemorySegment output, Operation operation);
}
