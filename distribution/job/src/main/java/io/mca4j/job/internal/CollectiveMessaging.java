package io.mca4j.job.internal;

import static io.mca4j.framework.McaException.Kind.BAD_ARGUMENT;

import io.mca4j.coll.Collectives;
import io.mca4j.coll.Collectives.Invocation;
import io.mca4j.coll.ElementType;
import io.mca4j.coll.Operation;
import io.mca4j.coll.Operator;
import io.mca4j.job.CollectiveCalls;
import io.mca4j.job.Parts;
import io.mca4j.job.Reduction;
import io.mca4j.oob.Request;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.jspecify.annotations.Nullable;

/** Turns a communicator's collectives into coll's, which checks the buffers and does the work. */
abstract class CollectiveMessaging extends Messaging implements CollectiveCalls {
  private static final long[] NO_PARTS = {};

  // The places of arrays in {@link #partArrays}.
  private static final int BYTES = 0;
  private static final int OFFSETS = 1;
  private static final int INPUT_BYTES = 2;
  private static final int INPUT_OFFSETS = 3;

  private final long[][] partArrays = {NO_PARTS, NO_PARTS, NO_PARTS, NO_PARTS};
  private final MemorySegment number = MemorySegment.ofArray(new long[1]);
  private final MemorySegment intNumber = number.asSlice(0, Integer.BYTES);

  /** Opened by the first collective, since a restore may bring its state before that. */
  private @Nullable Collectives collectives;

  CollectiveMessaging(Communicators table, Members group) {
    super(table, group);
  }

  final Collectives coll() {
    checkOpen();
    Collectives open = collectives;
    if (open == null) {
      open = table.openCollectives(group);
      collectives = open;
    }
    return open;
  }

  /** Returns coll's state for a checkpoint, which is empty before the first collective. */
  final byte[] collState() {
    return collectives == null ? new byte[0] : collectives.state();
  }

  final void restoreColl(byte[] state) {
    // A group of one sends nothing, so it may have made a collective before the restore.
    if (state.length > 0 && collectives == null) {
      collectives =
          table.coll.restore(group.collectiveContext(table.oob), group.rank, group.size(), state);
    }
  }

  @Override
  public final void close() {
    super.close();
    if (collectives != null) {
      collectives.close();
    }
    collectives = null;
  }

  private static void run(Invocation invocation) {
    invocation.run();
  }

  private static Request start(Invocation invocation) {
    return new TrackedRequest(invocation.start());
  }

  @Override
  public final void barrier() {
    run(coll().barrier());
  }

  @Override
  public final Request startBarrier() {
    return start(coll().barrier());
  }

  @Override
  public final void broadcast(MemorySegment buffer, int root) {
    run(coll().broadcast(buffer, root));
  }

  @Override
  public final Request startBroadcast(MemorySegment buffer, int root) {
    return start(coll().broadcast(buffer, root));
  }

  @Override
  public final void gather(MemorySegment part, MemorySegment whole, int root) {
    run(coll().gather(part, whole, root));
  }

  @Override
  public final Request startGather(MemorySegment part, MemorySegment whole, int root) {
    return start(coll().gather(part, whole, root));
  }

  @Override
  public final void gather(MemorySegment part, MemorySegment whole, Parts parts, int root) {
    run(
        coll()
            .gather(
                part, whole, copy(parts, BYTES, group.rank == root), partArrays[OFFSETS], root));
  }

  @Override
  public final Request startGather(MemorySegment part, MemorySegment whole, Parts parts, int root) {
    return start(
        coll()
            .gather(
                part, whole, copy(parts, BYTES, group.rank == root), partArrays[OFFSETS], root));
  }

  @Override
  public final void scatter(MemorySegment whole, MemorySegment part, int root) {
    run(coll().scatter(whole, part, root));
  }

  @Override
  public final Request startScatter(MemorySegment whole, MemorySegment part, int root) {
    return start(coll().scatter(whole, part, root));
  }

  @Override
  public final void scatter(MemorySegment whole, Parts parts, MemorySegment part, int root) {
    run(
        coll()
            .scatter(
                whole, copy(parts, BYTES, group.rank == root), partArrays[OFFSETS], part, root));
  }

  @Override
  public final Request startScatter(
      MemorySegment whole, Parts parts, MemorySegment part, int root) {
    return start(
        coll()
            .scatter(
                whole, copy(parts, BYTES, group.rank == root), partArrays[OFFSETS], part, root));
  }

  @Override
  public final void allGather(MemorySegment part, MemorySegment whole) {
    run(coll().allGather(part, whole));
  }

  @Override
  public final Request startAllGather(MemorySegment part, MemorySegment whole) {
    return start(coll().allGather(part, whole));
  }

  @Override
  public final void allGather(MemorySegment part, MemorySegment whole, Parts parts) {
    run(coll().allGather(part, whole, copy(parts, BYTES, true), partArrays[OFFSETS]));
  }

  @Override
  public final Request startAllGather(MemorySegment part, MemorySegment whole, Parts parts) {
    return start(coll().allGather(part, whole, copy(parts, BYTES, true), partArrays[OFFSETS]));
  }

  @Override
  public final void allToAll(MemorySegment input, MemorySegment output) {
    run(coll().allToAll(source(input, output), output));
  }

  @Override
  public final Request startAllToAll(MemorySegment input, MemorySegment output) {
    return start(coll().allToAll(source(input, output), output));
  }

  @Override
  public final void allToAll(
      MemorySegment input, Parts inputParts, MemorySegment output, Parts outputParts) {
    run(varyingAllToAll(input, inputParts, output, outputParts));
  }

  @Override
  public final Request startAllToAll(
      MemorySegment input, Parts inputParts, MemorySegment output, Parts outputParts) {
    return start(varyingAllToAll(input, inputParts, output, outputParts));
  }

  @Override
  public final void reduce(
      MemorySegment input, MemorySegment output, Operation operation, int root) {
    run(reduction(input, output, operation, root));
  }

  @Override
  public final Request startReduce(
      MemorySegment input, MemorySegment output, Operation operation, int root) {
    return start(reduction(input, output, operation, root));
  }

  @Override
  public final void reduce(int[] values, Reduction reduction, int root) {
    reduce(IN_PLACE, MemorySegment.ofArray(values), operation(reduction, ElementType.INT32), root);
  }

  @Override
  public final void reduce(long[] values, Reduction reduction, int root) {
    reduce(IN_PLACE, MemorySegment.ofArray(values), operation(reduction, ElementType.INT64), root);
  }

  @Override
  public final void reduce(double[] values, Reduction reduction, int root) {
    reduce(IN_PLACE, MemorySegment.ofArray(values), operation(reduction, ElementType.DOUBLE), root);
  }

  @Override
  public final void allReduce(MemorySegment input, MemorySegment output, Operation operation) {
    run(coll().allReduce(source(input, output), output, operation));
  }

  @Override
  public final Request startAllReduce(
      MemorySegment input, MemorySegment output, Operation operation) {
    return start(coll().allReduce(source(input, output), output, operation));
  }

  @Override
  public final void allReduce(int[] values, Reduction reduction) {
    allReduce(IN_PLACE, MemorySegment.ofArray(values), operation(reduction, ElementType.INT32));
  }

  @Override
  public final void allReduce(long[] values, Reduction reduction) {
    allReduce(IN_PLACE, MemorySegment.ofArray(values), operation(reduction, ElementType.INT64));
  }

  @Override
  public final void allReduce(double[] values, Reduction reduction) {
    allReduce(IN_PLACE, MemorySegment.ofArray(values), operation(reduction, ElementType.DOUBLE));
  }

  @Override
  public final int allReduce(int value, Reduction reduction) {
    intNumber.set(ValueLayout.JAVA_INT, 0, value);
    allReduce(IN_PLACE, intNumber, operation(reduction, ElementType.INT32));
    return intNumber.get(ValueLayout.JAVA_INT, 0);
  }

  @Override
  public final long allReduce(long value, Reduction reduction) {
    number.set(ValueLayout.JAVA_LONG, 0, value);
    allReduce(IN_PLACE, number, operation(reduction, ElementType.INT64));
    return number.get(ValueLayout.JAVA_LONG, 0);
  }

  @Override
  public final double allReduce(double value, Reduction reduction) {
    number.set(ValueLayout.JAVA_DOUBLE, 0, value);
    allReduce(IN_PLACE, number, operation(reduction, ElementType.DOUBLE));
    return number.get(ValueLayout.JAVA_DOUBLE, 0);
  }

  @Override
  public final void reduceScatter(MemorySegment input, MemorySegment output, Operation operation) {
    run(coll().reduceScatter(source(input, output), output, operation));
  }

  @Override
  public final Request startReduceScatter(
      MemorySegment input, MemorySegment output, Operation operation) {
    return start(coll().reduceScatter(source(input, output), output, operation));
  }

  @Override
  public final void reduceScatter(
      MemorySegment input, Parts parts, MemorySegment output, Operation operation) {
    run(coll().reduceScatter(source(input, output), output, copy(parts, BYTES, true), operation));
  }

  @Override
  public final Request startReduceScatter(
      MemorySegment input, Parts parts, MemorySegment output, Operation operation) {
    return start(
        coll().reduceScatter(source(input, output), output, copy(parts, BYTES, true), operation));
  }

  @Override
  public final void scan(MemorySegment input, MemorySegment output, Operation operation) {
    run(coll().scan(source(input, output), output, operation));
  }

  @Override
  public final Request startScan(MemorySegment input, MemorySegment output, Operation operation) {
    return start(coll().scan(source(input, output), output, operation));
  }

  @Override
  public final void exclusiveScan(MemorySegment input, MemorySegment output, Operation operation) {
    run(coll().exclusiveScan(source(input, output), output, operation));
  }

  @Override
  public final Request startExclusiveScan(
      MemorySegment input, MemorySegment output, Operation operation) {
    return start(coll().exclusiveScan(source(input, output), output, operation));
  }

  private Invocation varyingAllToAll(
      MemorySegment input, Parts inputParts, MemorySegment output, Parts outputParts) {
    return coll()
        .allToAll(
            input,
            copy(inputParts, INPUT_BYTES, !same(input, IN_PLACE)),
            partArrays[INPUT_OFFSETS],
            output,
            copy(outputParts, BYTES, true),
            partArrays[OFFSETS]);
  }

  private Invocation reduction(
      MemorySegment input, MemorySegment output, Operation operation, int root) {
    MemorySegment source = source(input, output);
    return same(source, IN_PLACE) && group.rank != root
        ? coll().reduce(output, MemorySegment.NULL, operation, root)
        : coll().reduce(source, output, operation, root);
  }

  private static MemorySegment source(MemorySegment input, MemorySegment output) {
    return same(input, output) ? IN_PLACE : input;
  }

  @SuppressWarnings(
      "MemorySegmentReferenceEquality") // equals holds for slices of different lengths
  private static boolean same(MemorySegment a, MemorySegment b) {
    return a == b;
  }

  /**
   * Copies the lengths to {@code partArrays[at]}, which it returns, and the offsets to the next.
   */
  private long[] copy(Parts parts, int at, boolean needed) {
    if (needed) {
      int size = group.size();
      if (parts.size() != size) {
        throw failure(
            BAD_ARGUMENT,
            "parts has " + parts.size() + " entries. Give one for each of the " + size + " ranks.");
      }
      if (partArrays[at].length == 0) {
        partArrays[at] = new long[size];
        partArrays[at + 1] = new long[size];
      }
      for (int rank = 0; rank < size; rank++) {
        partArrays[at][rank] = parts.bytes(rank);
        partArrays[at + 1][rank] = parts.offset(rank);
      }
    }
    return partArrays[at];
  }

  private static Operation operation(Reduction reduction, ElementType type) {
    Operator operator =
        switch (reduction) {
          case SUM -> Operator.SUM;
          case PRODUCT -> Operator.PRODUCT;
          case MIN -> Operator.MIN;
          case MAX -> Operator.MAX;
        };
    return Operation.of(operator, type);
  }
}
