package io.mca4j.coll;

import static io.mca4j.framework.McaException.Kind.BAD_ARGUMENT;

import io.mca4j.framework.McaException;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ConsumerType;

/** How a reduction combines two elements. It is taken to be associative. */
public sealed interface Operation {
  /** Returns the length of one element. Buffers are only ever cut between elements. */
  long elementBytes();

  /** Returns whether operands may be reordered. If not, they are combined in the order of ranks. */
  boolean commutative();

  /**
   * Returns one of MPI's operations, without allocating.
   *
   * @throws McaException if the operator is not defined for the type
   */
  static Operation of(Operator operator, ElementType type) {
    return BuiltIn.of(operator, type);
  }

  /** An operator on a type. */
  record BuiltIn(Operator operator, ElementType type) implements Operation {
    private static final @Nullable BuiltIn[][] KNOWN =
        new BuiltIn[Operator.values().length][ElementType.values().length];

    public BuiltIn {
      if (!type.supports(operator)) {
        throw new McaException(
            BAD_ARGUMENT, "The operation " + operator + " is not defined for " + type + ".");
      }
    }

    @SuppressWarnings("EnumOrdinal") // indexes a table; a race only makes an equal record twice
    private static BuiltIn of(Operator operator, ElementType type) {
      BuiltIn known = KNOWN[operator.ordinal()][type.ordinal()];
      if (known == null) {
        known = new BuiltIn(operator, type);
        KNOWN[operator.ordinal()][type.ordinal()] = known;
      }
      return known;
    }

    @Override
    public long elementBytes() {
      return type.bytes();
    }

    @Override
    public boolean commutative() {
      return true;
    }
  }

  /** The program's own operation. */
  record Custom(long elementBytes, boolean commutative, Combiner combiner) implements Operation {
    public Custom {
      Objects.requireNonNull(combiner, "combiner");
      if (elementBytes < 1) {
        throw new McaException(
            BAD_ARGUMENT, "An operation's elementBytes is " + elementBytes + ". Use 1 or more.");
      }
    }
  }

  /** Combines runs of elements, on a thread that is in a messaging call. It must not make one. */
  @ConsumerType
  @FunctionalInterface
  interface Combiner {
    /**
     * Sets each element of {@code inOut} to that of {@code in} op its own.
     *
     * <p>The segments are equally long, hold one or more whole elements, and are valid only during
     * the call. Each may be native or lie in an array of any type, at any alignment.
     *
     * @param in from the lower ranks; not to be changed
     */
    void combine(MemorySegment in, MemorySegment inOut);
  }
}
