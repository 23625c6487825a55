package io.mca4j.mpi.core;

/**
 * Where a datatype's elements lie, in the order in which they travel. It is a tree, so that it is
 * no larger than the arguments that built it.
 */
sealed interface TypeMap {
  TypeMap EMPTY = new Run(Element.BYTE, 0);

  /** Returns the bytes of data, without gaps. */
  long size();

  /** Returns whether the data lie side by side and in order. */
  boolean dense();

  /** Returns the displacement of the first byte to travel. */
  long first();

  /** Returns how many elements the first {@code bytes} hold, or -1 if they end inside one. */
  long elements(long bytes);

  void forEachRun(long at, MpiType.RunVisitor visitor);

  /** Returns {@code count} copies of {@code item}, {@code stride} bytes apart. */
  static TypeMap repeat(long count, long stride, TypeMap item) {
    long size = Math.multiplyExact(count, item.size());
    if (size == 0) {
      return EMPTY;
    }
    if (count == 1) {
      return item;
    }
    return item instanceof Run run && run.size == stride
        ? new Run(run.element, size)
        : new Repeat(count, stride, item, size);
  }

  /** Elements of one kind, side by side. */
  record Run(Element element, long size) implements TypeMap {
    @Override
    public boolean dense() {
      return true;
    }

    @Override
    public long first() {
      return 0;
    }

    @Override
    public long elements(long bytes) {
      return bytes % element.bytes() == 0 ? bytes / element.bytes() : -1;
    }

    @Override
    public void forEachRun(long at, MpiType.RunVisitor visitor) {
      if (size > 0) {
        visitor.visit(at, size, element);
      }
    }
  }

  /** Copies of one item at a fixed distance. */
  record Repeat(long count, long stride, TypeMap item, long size) implements TypeMap {
    @Override
    public boolean dense() {
      return stride == item.size() && item.dense();
    }

    @Override
    public long first() {
      return item.first();
    }

    @Override
    public long elements(long bytes) {
      long rest = item.elements(bytes % item.size());
      return rest < 0 ? -1 : bytes / item.size() * item.elements(item.size()) + rest;
    }

    @Override
    public void forEachRun(long at, MpiType.RunVisitor visitor) {
      for (long i = 0; i < count; i++) {
        item.forEachRun(at + i * stride, visitor);
      }
    }
  }

  /** One or more items, none empty, each at a displacement of its own. */
  final class Sequence implements TypeMap {
    final long[] displacements;
    final TypeMap[] items;
    private final long size;
    private final boolean dense;

    Sequence(long[] displacements, TypeMap[] items) {
      this.displacements = displacements;
      this.items = items;
      long first = displacements[0] + items[0].first();
      long total = 0;
      boolean gapless = true;
      for (int i = 0; i < items.length; i++) {
        gapless &= items[i].dense() && displacements[i] + items[i].first() == first + total;
        total = Math.addExact(total, items[i].size());
      }
      size = total;
      dense = gapless;
    }

    @Override
    public long size() {
      return size;
    }

    @Override
    public boolean dense() {
      return dense;
    }

    @Override
    public long first() {
      return displacements[0] + items[0].first();
    }

    @Override
    public long elements(long bytes) {
      long total = 0;
      long left = bytes;
      for (int i = 0; i < items.length && left > 0; i++) {
        long part = Math.min(left, items[i].size());
        long elements = items[i].elements(part);
        if (elements < 0) {
          return -1;
        }
        total += elements;
        left -= part;
      }
      return total;
    }

    @Override
    public void forEachRun(long at, MpiType.RunVisitor visitor) {
      for (int i = 0; i < items.length; i++) {
        items[i].forEachRun(at + displacements[i], visitor);
      }
    }
  }
}
