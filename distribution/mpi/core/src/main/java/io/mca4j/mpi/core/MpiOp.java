package io.mca4j.mpi.core;

import io.mca4j.coll.ElementType;
import io.mca4j.coll.Operation;
import io.mca4j.coll.Operator;
import io.mca4j.job.Job;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A reduction operation. Any thread may use it. */
public final class MpiOp {
  public static final MpiOp SUM = builtIn("SUM", Operator.SUM);
  public static final MpiOp PROD = builtIn("PROD", Operator.PRODUCT);
  public static final MpiOp MIN = builtIn("MIN", Operator.MIN);
  public static final MpiOp MAX = builtIn("MAX", Operator.MAX);
  public static final MpiOp LAND = builtIn("LAND", Operator.LOGICAL_AND);
  public static final MpiOp LOR = builtIn("LOR", Operator.LOGICAL_OR);
  public static final MpiOp LXOR = builtIn("LXOR", Operator.LOGICAL_XOR);
  public static final MpiOp BAND = builtIn("BAND", Operator.BITWISE_AND);
  public static final MpiOp BOR = builtIn("BOR", Operator.BITWISE_OR);
  public static final MpiOp BXOR = builtIn("BXOR", Operator.BITWISE_XOR);
  public static final MpiOp MINLOC = builtIn("MINLOC", Operator.MIN_LOCATION);
  public static final MpiOp MAXLOC = builtIn("MAXLOC", Operator.MAX_LOCATION);

  /** For one-sided calls only. */
  public static final MpiOp REPLACE = builtIn("REPLACE", null);

  /** For one-sided calls only. */
  public static final MpiOp NO_OP = builtIn("NO_OP", null);

  private static final Map<MpiType, ElementType> ELEMENT_TYPES =
      Map.ofEntries(
          Map.entry(MpiType.BOOLEAN, ElementType.BOOLEAN),
          Map.entry(MpiType.BYTE, ElementType.INT8),
          Map.entry(MpiType.CHAR, ElementType.UINT16),
          Map.entry(MpiType.SHORT, ElementType.INT16),
          Map.entry(MpiType.INT, ElementType.INT32),
          Map.entry(MpiType.LONG, ElementType.INT64),
          Map.entry(MpiType.FLOAT, ElementType.FLOAT),
          Map.entry(MpiType.DOUBLE, ElementType.DOUBLE),
          Map.entry(MpiType.FLOAT_COMPLEX, ElementType.FLOAT_COMPLEX),
          Map.entry(MpiType.DOUBLE_COMPLEX, ElementType.DOUBLE_COMPLEX),
          Map.entry(MpiType.SHORT2, ElementType.INT16_PAIR),
          Map.entry(MpiType.INT2, ElementType.INT32_PAIR),
          Map.entry(MpiType.LONG2, ElementType.INT64_PAIR),
          Map.entry(MpiType.FLOAT2, ElementType.FLOAT_PAIR),
          Map.entry(MpiType.DOUBLE2, ElementType.DOUBLE_PAIR),
          Map.entry(MpiType.SHORT_INT, ElementType.INT16_INT),
          Map.entry(MpiType.LONG_INT, ElementType.INT64_INT),
          Map.entry(MpiType.FLOAT_INT, ElementType.FLOAT_INT),
          Map.entry(MpiType.DOUBLE_INT, ElementType.DOUBLE_INT));

  /** The program's function. */
  @FunctionalInterface
  public interface Function {
    /** Sets each item of {@code inOut} to that of {@code in} op its own. Both are in new arrays. */
    void call(MpiBuffer in, MpiBuffer inOut);
  }

  private record Resolved(MpiType type, Operation operation) {}

  private final String name;
  private final @Nullable Operator operator;
  private final @Nullable Function function;
  private final boolean commutative;
  private final boolean takesBytes;
  private @Nullable Resolved last;
  private boolean freed;

  private MpiOp(
      String name,
      @Nullable Operator operator,
      @Nullable Function function,
      boolean commutative,
      boolean takesBytes) {
    this.name = name;
    this.operator = operator;
    this.function = function;
    this.commutative = commutative;
    this.takesBytes = takesBytes;
  }

  private static MpiOp builtIn(String name, @Nullable Operator operator) {
    return new MpiOp("MPI_" + name, operator, null, operator != null, false);
  }

  /** With {@code takesBytes} the function gets byte arrays, and otherwise those of the datatype. */
  public static MpiOp of(Function function, boolean commutative, boolean takesBytes) {
    return new MpiOp("(the program's)", null, function, commutative, takesBytes);
  }

  /** Returns {@code op}, or throws if it is null. */
  public static MpiOp given(@Nullable MpiOp op) {
    return ErrorClass.OP.nonNull(op, "op");
  }

  public boolean isCommutative() {
    return commutative;
  }

  public boolean isPredefined() {
    return function == null;
  }

  public void free() {
    if (freed || isPredefined()) {
      throw ErrorClass.OP.error("op is predefined, or was freed already.");
    }
    freed = true;
  }

  public boolean isFreed() {
    return freed;
  }

  /** Throws unless a reduction can apply this to the type. */
  public void check(MpiType type) {
    on(type);
  }

  /** Combines packed data into {@code inOut}. REPLACE and NO_OP work here too. */
  public void combine(MpiType type, MemorySegment in, MemorySegment inOut) {
    if (this == REPLACE) {
      inOut.copyFrom(in);
    } else if (this != NO_OP) {
      Job.current().combine(on(type), in, inOut); // A window serves inside Finalize too.
    }
  }

  /** MPI_Reduce_local. */
  public void combine(MpiBuffer in, MpiBuffer inOut) {
    check(inOut.writable().type());
    if (function != null && in.hasObjects()) {
      function.call(in, inOut);
    } else {
      MemorySegment result = inOut.packed();
      combine(in.type(), in.packed(), result);
      inOut.unpack(result);
    }
  }

  /** Combines the operands in order into {@code result}, if there are any. It changes the last. */
  void fold(MpiBuffer[] operands, MpiBuffer result) {
    if (operands.length == 0) {
      return;
    }
    MpiBuffer total = operands[operands.length - 1];
    for (int i = operands.length - 2; i >= 0; i--) {
      combine(operands[i], total);
    }
    if (result.hasObjects()) {
      result.store(total.objects());
    } else {
      result.unpack(total.packed());
    }
  }

  /** Returns the job's operation for packed items of this type. */
  Operation on(MpiType type) {
    if (freed) {
      throw ErrorClass.OP.error("op was freed.");
    }
    Resolved known = last;
    if (known == null || known.type != type) {
      known = new Resolved(type, resolve(type));
      last = known;
    }
    return known.operation;
  }

  private Operation resolve(MpiType type) {
    if (function != null) {
      return unpacked(type, function, takesBytes);
    }
    MpiType basic = type.basic();
    ElementType element = basic == null ? null : ELEMENT_TYPES.get(basic);
    if (operator == null || basic == null || element == null || !element.supports(operator)) {
      throw ErrorClass.OP.error("op " + name + " cannot reduce datatype " + type + ".");
    }
    Operation operation = Operation.of(operator, element);
    // The job takes pairs with C's padding, which packing removes.
    return basic.size() == basic.extent()
        ? operation
        : unpacked(
            basic, (in, inOut) -> Job.current().combine(operation, all(in), all(inOut)), true);
  }

  private static MemorySegment all(MpiBuffer allocated) {
    return MemorySegment.ofArray((byte[]) Objects.requireNonNull(allocated.buffer()));
  }

  private Operation unpacked(MpiType type, Function body, boolean bytes) {
    long size = Math.max(1, type.size());
    return new Operation.Custom(
        size,
        commutative,
        (in, inOut) -> {
          int count = (int) (in.byteSize() / size);
          MpiBuffer left = MpiBuffer.allocate(count, type, bytes);
          MpiBuffer right = MpiBuffer.allocate(count, type, bytes);
          left.unpack(in);
          right.unpack(inOut);
          body.call(left, right);
          inOut.copyFrom(right.packed());
        });
  }
}
