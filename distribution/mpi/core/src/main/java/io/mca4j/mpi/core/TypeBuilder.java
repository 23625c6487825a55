package io.mca4j.mpi.core;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Gathers the blocks of a derived datatype, and works out its bounds by MPI's rules. */
final class TypeBuilder {
  /** Keeps every product of a count and an extent, and sums of a few, inside a long. */
  private static final long MAX_BYTES = 1L << 60;

  private final LongStream.Builder displacements = LongStream.builder();
  private final List<TypeMap> items = new ArrayList<>();
  private final Range bounds = new Range();
  private final Range marked = new Range();
  private final Range data = new Range();
  private @Nullable MpiType sample;
  private boolean oneElement = true;
  private boolean oneBasic = true;
  private int alignment = 1;
  private long size;

  /** Adds {@code count} blocks, {@code stride} bytes apart, of {@code length} items each. */
  TypeBuilder add(long displacement, int count, long stride, int length, MpiType type) {
    ErrorClass.COUNT.nonNegative(count, "count");
    ErrorClass.COUNT.nonNegative(length, "blocklength");
    note(type.live());
    if (count == 0 || length == 0) {
      return this;
    }
    long blocks = product(count - 1, stride);
    long block = product(length - 1, type.extent());
    long low = displacement + Math.min(0, blocks) + Math.min(0, block);
    long high = displacement + Math.max(0, blocks) + Math.max(0, block);
    MpiType.Bounds of = type.bounds();
    if (type.size() > 0 || of.lbMarked() || of.ubMarked()) {
      bounds.cover(low + of.lb(), high + of.ub());
    }
    marked.cover(
        of.lbMarked() ? low + of.lb() : Long.MAX_VALUE,
        of.ubMarked() ? high + of.ub() : Long.MIN_VALUE);
    if (type.size() > 0) {
      size = product(1, size + product(count, product(length, type.size())));
      data.cover(product(1, low + of.trueLb()), product(1, high + of.trueUb()));
      alignment = Math.max(alignment, of.alignment());
      displacements.add(displacement);
      items.add(TypeMap.repeat(count, stride, TypeMap.repeat(length, type.extent(), type.map())));
    }
    return this;
  }

  static long product(long count, long bytes) {
    if (Math.abs((double) count * bytes) > (double) MAX_BYTES) {
      throw ErrorClass.COUNT.error("count and stride make a datatype of more than 2^60 bytes.");
    }
    return count * bytes;
  }

  private void note(MpiType type) {
    if (type == MpiType.LB || type == MpiType.UB) {
      return;
    }
    if (sample == null) {
      sample = type;
    }
    if (sample.holdsObjects() != type.holdsObjects()) {
      throw ErrorClass.TYPE.error("types mixes objects with primitives, which no array holds.");
    }
    oneElement &= sample.element() == type.element();
    oneBasic &= sample.basic() == type.basic();
  }

  /** With {@code padded}, the extent is rounded up as C rounds the size of a struct. */
  MpiType build(boolean padded) {
    boolean lbMarked = marked.low != Long.MAX_VALUE;
    boolean ubMarked = marked.high != Long.MIN_VALUE;
    long lb = lbMarked ? marked.low : bounds.isEmpty() ? 0 : bounds.low;
    long ub = ubMarked ? marked.high : bounds.isEmpty() ? 0 : bounds.high;
    if (padded && !ubMarked) {
      ub += Math.floorMod(lb - ub, alignment);
    }
    long[] at = displacements.build().toArray();
    TypeMap map =
        at.length == 0
            ? TypeMap.EMPTY
            : at.length == 1 && at[0] == 0
                ? items.getFirst()
                : new TypeMap.Sequence(at, items.toArray(TypeMap[]::new));
    long trueLb = data.isEmpty() ? 0 : data.low;
    long trueUb = data.isEmpty() ? 0 : data.high;
    return new MpiType(
        map,
        new MpiType.Bounds(lb, ub, lbMarked, ubMarked, trueLb, trueUb, alignment),
        sample != null && oneElement ? sample.element() : null,
        sample != null && oneBasic ? sample.basic() : null);
  }

  private static final class Range {
    long low = Long.MAX_VALUE;
    long high = Long.MIN_VALUE;

    void cover(long from, long to) {
      low = Math.min(low, from);
      high = Math.max(high, to);
    }

    boolean isEmpty() {
      return low == Long.MAX_VALUE;
    }
  }
}
