package io.mca4j.mpi.core;

import org.jspecify.annotations.Nullable;

/** A datatype. Threads: any may use one; one at a time may commit, name or free it. */
public final class MpiType {
  public static final MpiType BYTE = primitive("BYTE", Element.BYTE);
  public static final MpiType PACKED = primitive("PACKED", Element.BYTE);
  public static final MpiType BOOLEAN = primitive("BOOLEAN", Element.BOOLEAN);
  public static final MpiType CHAR = primitive("CHAR", Element.CHAR);
  public static final MpiType SHORT = primitive("SHORT", Element.SHORT);
  public static final MpiType INT = primitive("INT", Element.INT);
  public static final MpiType LONG = primitive("LONG", Element.LONG);
  public static final MpiType FLOAT = primitive("FLOAT", Element.FLOAT);
  public static final MpiType DOUBLE = primitive("DOUBLE", Element.DOUBLE);
  public static final MpiType OBJECT = primitive("OBJECT", Element.OBJECT);
  public static final MpiType LB = marker("LB", true);
  public static final MpiType UB = marker("UB", false);
  public static final MpiType FLOAT_COMPLEX = contiguous(2, FLOAT).predefine("FLOAT_COMPLEX");
  public static final MpiType DOUBLE_COMPLEX = contiguous(2, DOUBLE).predefine("DOUBLE_COMPLEX");
  public static final MpiType SHORT2 = pair("SHORT2", SHORT, SHORT);
  public static final MpiType INT2 = pair("INT2", INT, INT);
  public static final MpiType LONG2 = pair("LONG2", LONG, LONG);
  public static final MpiType FLOAT2 = pair("FLOAT2", FLOAT, FLOAT);
  public static final MpiType DOUBLE2 = pair("DOUBLE2", DOUBLE, DOUBLE);
  public static final MpiType SHORT_INT = pair("SHORT_INT", SHORT, INT);
  public static final MpiType LONG_INT = pair("LONG_INT", LONG, INT);
  public static final MpiType FLOAT_INT = pair("FLOAT_INT", FLOAT, INT);
  public static final MpiType DOUBLE_INT = pair("DOUBLE_INT", DOUBLE, INT);

  /** Is told of each run of elements that lie side by side. */
  @FunctionalInterface
  public interface RunVisitor {
    void visit(long displacement, long bytes, Element element);
  }

  /** A marked bound was set by resizing, or by LB or UB, and outranks the data's in a parent. */
  record Bounds(
      long lb,
      long ub,
      boolean lbMarked,
      boolean ubMarked,
      long trueLb,
      long trueUb,
      int alignment) {}

  private final TypeMap map;
  private final Bounds bounds;
  private final @Nullable Element element;
  private final Attributes attributes = new Attributes(Attributes.Owner.DATATYPE);
  private @Nullable MpiType basic;
  private @Nullable Object handle;
  private String name = "";
  private boolean committed;
  private boolean freed;

  MpiType(TypeMap map, Bounds bounds, @Nullable Element element, @Nullable MpiType basic) {
    this.map = map;
    this.bounds = bounds;
    this.element = element;
    this.basic = basic;
  }

  private static MpiType primitive(String name, Element element) {
    int bytes = element.bytes();
    Bounds bounds = new Bounds(0, bytes, false, false, 0, bytes, bytes);
    return new MpiType(new TypeMap.Run(element, bytes), bounds, element, null).predefine(name);
  }

  private static MpiType marker(String name, boolean lower) {
    Bounds bounds = new Bounds(0, 0, lower, !lower, 0, 0, 1);
    return new MpiType(TypeMap.EMPTY, bounds, null, null).predefine(name);
  }

  private static MpiType pair(String name, MpiType value, MpiType index) {
    long second = Math.max(value.size(), index.size());
    MpiType type =
        value == index
            ? contiguous(2, value)
            : struct(new int[] {1, 1}, new long[] {0, second}, new MpiType[] {value, index});

    return type.predefine(name);
  }

  private MpiType predefine(String constant) {
    name = "MPI_" + constant;
    basic = this;
    committed = true;
    return this;
  }

  public static MpiType contiguous(int count, MpiType old) {
    return new TypeBuilder().add(0, count, old.extent(), 1, old).build(false);
  }

  /** The stride is in extents of {@code old}. */
  public static MpiType vector(int count, int blockLength, int stride, MpiType old) {
    return hvector(count, blockLength, TypeBuilder.product(stride, old.extent()), old);
  }

  public static MpiType hvector(int count, int blockLength, long stride, MpiType old) {
    return new TypeBuilder().add(0, count, stride, blockLength, old).build(false);
  }

  /** The displacements are in extents of {@code old}. */
  public static MpiType indexed(int[] blockLengths, int[] displacements, MpiType old) {
    return hindexed(blockLengths, scale(displacements, old.extent()), old);
  }

  public static MpiType hindexed(int[] blockLengths, long[] displacements, MpiType old) {
    TypeBuilder builder = new TypeBuilder().add(0, 0, 0, 0, old);
    for (int i = 0; i < blocks(blockLengths, displacements.length, "displacements"); i++) {
      builder.add(displacements[i], 1, 0, blockLengths[i], old);
    }
    return builder.build(false);
  }

  public static MpiType struct(int[] blockLengths, long[] displacements, MpiType[] types) {
    TypeBuilder builder = new TypeBuilder();
    blocks(blockLengths, types.length, "types");
    for (int i = 0; i < blocks(blockLengths, displacements.length, "displacements"); i++) {
      builder.add(displacements[i], 1, 0, blockLengths[i], types[i]);
    }
    return builder.build(true);
  }

  /** Returns displacements in bytes, given them in units of {@code unit} bytes. */
  public static long[] scale(int @Nullable [] displacements, long unit) {
    int[] given = ErrorClass.ARG.nonNull(displacements, "displacements");
    long[] bytes = new long[given.length];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = TypeBuilder.product(given[i], unit);
    }
    return bytes;
  }

  private static int blocks(int[] blockLengths, int entries, String other) {
    int blocks = ErrorClass.ARG.nonNull(blockLengths, "blocklengths").length;
    if (entries < blocks) {
      throw ErrorClass.ARG.error(
          other + " has " + entries + " entries, but blocklengths has " + blocks + ".");
    }
    return blocks;
  }

  public MpiType resized(long lb, long extent) {
    Bounds resized =
        new Bounds(lb, lb + extent, true, true, bounds.trueLb, bounds.trueUb, bounds.alignment);
    return new MpiType(live().map, resized, element, basic);
  }

  /** Returns this type as one that is measured in bytes, and fits only buffers of them. */
  public MpiType inBytes() {
    return new MpiType(live().map, bounds, null, basic);
  }

  public MpiType duplicate() {
    MpiType copy = new MpiType(live().map, bounds, element, basic);
    copy.committed = committed;
    copy.attributes.copyFrom(attributes);
    return copy;
  }

  public void commit() {
    live().committed = true;
  }

  /** Calls in progress, and types derived from this one, are not affected. */
  public void free() {
    if (live().isPredefined()) {
      throw ErrorClass.TYPE.error("datatype " + this + " is predefined, and cannot be freed.");
    }
    freed = true;
    committed = false;
  }

  public boolean isFreed() {
    return freed;
  }

  public boolean isPredefined() {
    return basic == this;
  }

  /** Returns this type, or throws if it was freed. */
  public MpiType live() {
    if (freed) {
      throw ErrorClass.TYPE.error("datatype was freed.");
    }
    return this;
  }

  /** Returns this type, or throws unless it is fit for communication. */
  public MpiType committed() {
    if (!committed) {
      throw ErrorClass.TYPE.error("datatype " + live() + " is not committed. Commit it first.");
    }
    return this;
  }

  /** Returns the bytes of data in one item, which is also its packed length. */
  public long size() {
    return map.size();
  }

  /** MPI_Pack_size. */
  public int packedSize(int count) {
    ErrorClass.COUNT.nonNegative(count, "count");
    return MpiBuffer.packable(TypeBuilder.product(count, live().size()));
  }

  public long lb() {
    return bounds.lb;
  }

  public long extent() {
    return bounds.ub - bounds.lb;
  }

  public long trueLb() {
    return bounds.trueLb;
  }

  public long trueExtent() {
    return bounds.trueUb - bounds.trueLb;
  }

  /** Returns the one kind of element in this type, or null if there are several or none. */
  public @Nullable Element element() {
    return element;
  }

  public boolean holdsObjects() {
    return element == Element.OBJECT;
  }

  /** Returns the one predefined type that this is made of, or null if there are several. */
  public @Nullable MpiType basic() {
    return basic;
  }

  /** Returns whether {@code count} items lie in order with no gap, from {@link #trueLb} on. */
  public boolean isContiguous(long count) {
    return count == 0 || (map.dense() && (count == 1 || extent() == size()));
  }

  /** Returns how many items a message of this length holds, or {@link Mpi#UNDEFINED}. */
  public int count(long bytes) {
    if (live().size() == 0) {
      return 0;
    }
    long count = bytes / size();
    return bytes % size() == 0 && count <= Integer.MAX_VALUE ? (int) count : Mpi.UNDEFINED;
  }

  /** Returns how many elements a message of this length holds, or {@link Mpi#UNDEFINED}. */
  public long elements(long bytes) {
    if (live().size() == 0) {
      return 0;
    }
    long elements = new TypeMap.Repeat(1, 0, map, bytes).elements(bytes);
    return elements < 0 ? Mpi.UNDEFINED : elements;
  }

  /** Returns the length of a message that holds this many elements. */
  public long bytesOfElements(long elements) {
    if (live().size() == 0) {
      return 0;
    }
    long each = map.elements(size());
    long[] left = {elements % each};
    long[] bytes = {elements / each * size()};
    if (left[0] > 0) {
      forEachRun(
          1,
          (_, length, kind) -> {
            long taken = Math.min(left[0], length / kind.bytes());
            left[0] -= taken;
            bytes[0] += taken * kind.bytes();
          });
    }
    return bytes[0];
  }

  /** Visits the data of {@code count} items, in the order in which they travel. */
  public void forEachRun(long count, RunVisitor visitor) {
    TypeMap.repeat(count, extent(), map).forEachRun(0, visitor);
  }

  /** Returns {@code type}, or throws if it is null. */
  public static MpiType given(@Nullable MpiType type) {
    return ErrorClass.TYPE.nonNull(type, "datatype");
  }

  /** Returns the program's object for this type, which its operations are called with. */
  public @Nullable Object handle() {
    return handle;
  }

  public void handle(Object handle) {
    this.handle = handle;
  }

  public Attributes attributes() {
    return live().attributes;
  }

  public String name() {
    return live().name;
  }

  public void name(String name) {
    live().name = Mpi.objectName(name);
  }

  TypeMap map() {
    return map;
  }

  Bounds bounds() {
    return bounds;
  }

  @Override
  public String toString() {
    return !name.isEmpty() ? name : "(derived from " + (basic == null ? "several" : basic) + ")";
  }
}
