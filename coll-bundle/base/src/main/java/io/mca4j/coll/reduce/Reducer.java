package io.mca4j.coll.reduce;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.mca4j.coll.ElementType;
import io.mca4j.coll.Operation;
import io.mca4j.coll.Operator;
import java.lang.foreign.MemorySegment;

/**
 * Applies operations to segments. Threads: one at a time.
 *
 * <p>C2 does not vectorise a loop that stores to one segment and loads from another, since they
 * might overlap. So operands pass, a block at a time, through arrays that stay in the first-level
 * cache. The loops then never see what kind of segment a program uses. Nor do they see short runs,
 * whose trip counts would keep C2 from unrolling them: {@link Elements} takes those.
 */
public final class Reducer {
  private static final int BLOCK_BYTES = 8 << 10;
  private static final int SHORTEST_BLOCK_BYTES = 512;

  /** Whole elements of every type, and whole words. */
  private static final int BLOCK_UNIT_BYTES = 16;

  private long[][] longs = new long[0][];
  private float[][] floats = new float[0][];
  private double[][] doubles = new double[0][];
  private MemorySegment spare = MemorySegment.NULL;

  /**
   * Sets {@code target} to {@code left} op {@code right}. It is one of them, or overlaps neither.
   */
  public void combine(
      Operation operation, MemorySegment left, MemorySegment right, MemorySegment target) {
    if (operation instanceof Operation.BuiltIn builtIn) {
      long done =
          target.byteSize() < SHORTEST_BLOCK_BYTES ? 0 : blocks(builtIn, left, right, target);
      Elements.combine(builtIn.operator(), builtIn.type(), left, right, target, done);
    } else {
      custom((Operation.Custom) operation, left, right, target);
    }
  }

  /** A combiner overwrites its right operand. Swapping them could change the bits of the result. */
  private void custom(
      Operation.Custom operation, MemorySegment left, MemorySegment right, MemorySegment target) {
    if (!target.equals(left)) {
      if (!target.equals(right)) {
        target.copyFrom(right);
      }
      operation.combiner().combine(left, target);
      return;
    }
    long element = operation.elementBytes();
    long block = Math.min(target.byteSize(), Math.max(1, BLOCK_BYTES / element) * element);
    if (spare.byteSize() != block) {
      long[] words = new long[Math.toIntExact(Math.ceilDiv(block, Long.BYTES))];
      spare = MemorySegment.ofArray(words).asSlice(0, block);
    }
    for (long at = 0; at < target.byteSize(); at += block) {
      long bytes = Math.min(block, target.byteSize() - at);
      MemorySegment.copy(right, at, spare, 0, bytes);
      operation.combiner().combine(part(left, at, bytes), part(spare, 0, bytes));
      MemorySegment.copy(spare, 0, target, at, bytes);
    }
  }

  private static MemorySegment part(MemorySegment whole, long offset, long bytes) {
    return bytes == whole.byteSize() ? whole : whole.asSlice(offset, bytes);
  }

  /** Returns how many bytes it has combined. */
  private long blocks(
      Operation.BuiltIn operation, MemorySegment left, MemorySegment right, MemorySegment target) {
    Operator operator = operation.operator();
    ElementType type = operation.type();
    boolean complex = type == ElementType.FLOAT_COMPLEX || type == ElementType.DOUBLE_COMPLEX;
    if (complex ? operator != Operator.SUM : type.supports(Operator.MIN_LOCATION)) {
      return 0;
    }
    if (operator == Operator.SUM
        && (type == ElementType.DOUBLE || type == ElementType.DOUBLE_COMPLEX)
        && DoubleSums.tryAdd(left, right, target)) {
      return target.byteSize();
    }
    long at = 0;
    while (target.byteSize() - at >= SHORTEST_BLOCK_BYTES) {
      int bytes = (int) Math.min(BLOCK_BYTES, target.byteSize() - at) & -BLOCK_UNIT_BYTES;
      switch (type) {
        case DOUBLE, DOUBLE_COMPLEX -> doubles(operator, left, right, target, at, bytes);
        case FLOAT, FLOAT_COMPLEX -> floats(operator, left, right, target, at, bytes);
        default -> integers(operator, type, left, right, target, at, bytes);
      }
      at += bytes;
    }
    return at;
  }

  private void doubles(
      Operator operator,
      MemorySegment left,
      MemorySegment right,
      MemorySegment target,
      long at,
      int bytes) {
    if (doubles.length == 0) {
      doubles = new double[2][BLOCK_BYTES / Double.BYTES];
    }
    int count = bytes / Double.BYTES;
    MemorySegment.copy(left, JAVA_DOUBLE_UNALIGNED, at, doubles[0], 0, count);
    MemorySegment.copy(right, JAVA_DOUBLE_UNALIGNED, at, doubles[1], 0, count);
    FloatingLoops.combine(operator, doubles[0], doubles[1], count);
    MemorySegment.copy(doubles[0], 0, target, JAVA_DOUBLE_UNALIGNED, at, count);
  }

  private void floats(
      Operator operator,
      MemorySegment left,
      MemorySegment right,
      MemorySegment target,
      long at,
      int bytes) {
    if (floats.length == 0) {
      floats = new float[2][BLOCK_BYTES / Float.BYTES];
    }
    int count = bytes / Float.BYTES;
    MemorySegment.copy(left, JAVA_FLOAT_UNALIGNED, at, floats[0], 0, count);
    MemorySegment.copy(right, JAVA_FLOAT_UNALIGNED, at, floats[1], 0, count);
    FloatingLoops.combine(operator, floats[0], floats[1], count);
    MemorySegment.copy(floats[0], 0, target, JAVA_FLOAT_UNALIGNED, at, count);
  }

  private void integers(
      Operator operator,
      ElementType type,
      MemorySegment left,
      MemorySegment right,
      MemorySegment target,
      long at,
      int bytes) {
    if (longs.length == 0) {
      longs = new long[2][BLOCK_BYTES / Long.BYTES];
    }
    int count = bytes / Long.BYTES;
    MemorySegment.copy(left, JAVA_LONG_UNALIGNED, at, longs[0], 0, count);
    MemorySegment.copy(right, JAVA_LONG_UNALIGNED, at, longs[1], 0, count);
    IntegerLoops.combine(operator, type, longs[0], longs[1], count);
    MemorySegment.copy(longs[0], 0, target, JAVA_LONG_UNALIGNED, at, count);
  }
}
