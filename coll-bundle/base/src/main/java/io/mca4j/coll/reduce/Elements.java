package io.mca4j.coll.reduce;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import io.mca4j.coll.ElementType;
import io.mca4j.coll.Operator;
import java.lang.foreign.MemorySegment;

/**
 * Combines one element at a time. Floats go through doubles, which are wide enough that rounding a
 * sum or product twice gives the same bits as rounding it once.
 */
final class Elements {
  private Elements() {}

  static boolean isUnsigned(ElementType type) {
    return switch (type) {
      case UINT8, UINT16, UINT32, UINT64 -> true;
      default -> false;
    };
  }

  /** Combines what lies at {@code from} and after. */
  static void combine(
      Operator operator,
      ElementType type,
      MemorySegment left,
      MemorySegment right,
      MemorySegment target,
      long from) {
    int bytes = type.bytes();
    for (long at = from; at < target.byteSize(); at += bytes) {
      switch (type) {
        case FLOAT, DOUBLE ->
            setReal(
                target, at, bytes, apply(operator, real(left, at, bytes), real(right, at, bytes)));
        case FLOAT_COMPLEX, DOUBLE_COMPLEX -> complex(operator, left, right, target, at, bytes / 2);
        case BOOLEAN, INT8, UINT8, INT16, UINT16, INT32, UINT32, INT64, UINT64 ->
            setInteger(
                target,
                at,
                bytes,
                apply(operator, type, integer(left, at, bytes), integer(right, at, bytes)));
        default ->
            MemorySegment.copy(
                leftWins(operator, type, left, right, at) ? left : right, at, target, at, bytes);
      }
    }
  }

  private static double apply(Operator operator, double a, double b) {
    return switch (operator) {
      case SUM -> a + b;
      case PRODUCT -> a * b;
      case MIN -> Math.min(a, b);
      case MAX -> Math.max(a, b);
      default -> throw new IllegalArgumentException(operator.name());
    };
  }

  /** Extending the sign keeps the order of unsigned numbers too. */
  private static long apply(Operator operator, ElementType type, long a, long b) {
    return switch (operator) {
      case SUM -> a + b;
      case PRODUCT -> a * b;
      case MIN, MAX -> {
        boolean less = isUnsigned(type) ? Long.compareUnsigned(a, b) < 0 : a < b;
        yield less == (operator == Operator.MIN) ? a : b;
      }
      case LOGICAL_AND -> a != 0 && b != 0 ? 1 : 0;
      case LOGICAL_OR -> a != 0 || b != 0 ? 1 : 0;
      case LOGICAL_XOR -> (a != 0) != (b != 0) ? 1 : 0;
      case BITWISE_AND -> a & b;
      case BITWISE_OR -> a | b;
      case BITWISE_XOR -> a ^ b;
      default -> throw new IllegalArgumentException(operator.name());
    };
  }

  private static void complex(
      Operator operator,
      MemorySegment left,
      MemorySegment right,
      MemorySegment target,
      long at,
      int half) {
    double a = real(left, at, half);
    double b = real(left, at + half, half);
    double c = real(right, at, half);
    double d = real(right, at + half, half);
    boolean sum = operator == Operator.SUM;
    setReal(target, at, half, sum ? a + c : a * c - b * d);
    setReal(target, at + half, half, sum ? b + d : a * d + b * c);
  }

  /** In every pair the index begins half way. */
  private static boolean leftWins(
      Operator operator, ElementType type, MemorySegment left, MemorySegment right, long at) {
    int half = type.bytes() / 2;
    int direction = operator == Operator.MIN_LOCATION ? 1 : -1;
    int byValue =
        switch (type) {
          case FLOAT_PAIR, DOUBLE_PAIR, FLOAT_INT, DOUBLE_INT ->
              order(direction * real(left, at, half), direction * real(right, at, half));
          case INT16_INT -> direction * orderOfIntegers(left, right, at, Short.BYTES);
          default -> direction * orderOfIntegers(left, right, at, half);
        };
    if (byValue != 0) {
      return byValue < 0;
    }
    long index = at + half;
    return switch (type) {
      case FLOAT_PAIR, DOUBLE_PAIR -> real(left, index, half) <= real(right, index, half);
      case INT64_INT, DOUBLE_INT -> orderOfIntegers(left, right, index, Integer.BYTES) <= 0;
      default -> orderOfIntegers(left, right, index, half) <= 0;
    };
  }

  /** NaN comes first, and the two zeros tie. */
  private static int order(double a, double b) {
    return a < b ? -1 : a > b ? 1 : Boolean.compare(Double.isNaN(b), Double.isNaN(a));
  }

  private static int orderOfIntegers(MemorySegment left, MemorySegment right, long at, int bytes) {
    return Long.compare(integer(left, at, bytes), integer(right, at, bytes));
  }

  private static double real(MemorySegment from, long at, int bytes) {
    return bytes == Double.BYTES
        ? from.get(JAVA_DOUBLE_UNALIGNED, at)
        : from.get(JAVA_FLOAT_UNALIGNED, at);
  }

  /** The conversions to bits turn every NaN into Java's own. */
  private static void setReal(MemorySegment to, long at, int bytes, double value) {
    if (bytes == Double.BYTES) {
      to.set(JAVA_LONG_UNALIGNED, at, Double.doubleToLongBits(value));
    } else {
      to.set(JAVA_INT_UNALIGNED, at, Float.floatToIntBits((float) value));
    }
  }

  private static long integer(MemorySegment from, long at, int bytes) {
    return switch (bytes) {
      case Long.BYTES -> from.get(JAVA_LONG_UNALIGNED, at);
      case Integer.BYTES -> from.get(JAVA_INT_UNALIGNED, at);
      case Short.BYTES -> from.get(JAVA_SHORT_UNALIGNED, at);
      default -> from.get(JAVA_BYTE, at);
    };
  }

  private static void setInteger(MemorySegment to, long at, int bytes, long value) {
    switch (bytes) {
      case Long.BYTES -> to.set(JAVA_LONG_UNALIGNED, at, value);
      case Integer.BYTES -> to.set(JAVA_INT_UNALIGNED, at, (int) value);
      case Short.BYTES -> to.set(JAVA_SHORT_UNALIGNED, at, (short) value);
      default -> to.set(JAVA_BYTE, at, (byte) value);
    }
  }
}
