package io.mca4j.coll.reduce;

import io.mca4j.coll.ElementType;
import io.mca4j.coll.Operator;

/**
 * Sets x to x op y, in loops without branches that C2 vectorises. Each word holds as many integers
 * as fit, so one loop serves every width. {@code high} has the top bit of each of them set; it is
 * masked off before an addition, so that no carry reaches a neighbour.
 */
final class IntegerLoops {
  private IntegerLoops() {}

  static void combine(Operator operator, ElementType type, long[] x, long[] y, int count) {
    int width = type.bytes() * Byte.SIZE;
    int top = width - 1;
    long high = Long.divideUnsigned(-1L, -1L >>> -width) << top;
    long bias = Elements.isUnsigned(type) ? 0 : high;
    switch (operator) {
      case SUM -> sum(x, y, count, high);
      case PRODUCT -> {
        for (int shift = 0; shift < Long.SIZE; shift += width) {
          product(x, y, count, shift, -1L >>> -width << shift);
        }
      }
      case MIN -> least(x, y, count, high, top, bias);
      case MAX -> least(x, y, count, high, top, ~bias);
      case BITWISE_AND -> bitwise(x, y, count, -1L, 0);
      case BITWISE_OR -> bitwise(x, y, count, -1L, -1L);
      case BITWISE_XOR -> bitwise(x, y, count, 0, -1L);
      case LOGICAL_AND -> logical(x, y, count, high, top, high, 0);
      case LOGICAL_OR -> logical(x, y, count, high, top, high, high);
      case LOGICAL_XOR -> logical(x, y, count, high, top, 0, high);
      default -> throw new IllegalArgumentException(operator.name());
    }
  }

  private static void sum(long[] x, long[] y, int count, long high) {
    long low = ~high;
    for (int i = 0; i < count; i++) {
      x[i] = ((x[i] & low) + (y[i] & low)) ^ ((x[i] ^ y[i]) & high);
    }
  }

  private static void product(long[] x, long[] y, int count, int shift, long lane) {
    long others = ~lane;
    for (int i = 0; i < count; i++) {
      x[i] = (x[i] & others) | (((x[i] & lane) * (y[i] >>> shift)) & lane);
    }
  }

  /**
   * Keeps the integer that is less, as an unsigned number, once {@code flip} is applied to both.
   */
  private static void least(long[] x, long[] y, int count, long high, int top, long flip) {
    long low = ~high;
    for (int i = 0; i < count; i++) {
      long a = x[i] ^ flip;
      long differ = x[i] ^ y[i];
      long byLowBits = (a | high) - ((y[i] ^ flip) & low);
      long notLess = (byLowBits ^ ((byLowBits ^ a) & differ)) & high;
      x[i] ^= differ & (notLess | (notLess - (notLess >>> top)));
    }
  }

  /** A bit of the result is that of {@code ifBoth} or {@code ifOne}, by how many are set. */
  private static void bitwise(long[] x, long[] y, int count, long ifBoth, long ifOne) {
    for (int i = 0; i < count; i++) {
      x[i] = (x[i] & y[i] & ifBoth) | ((x[i] ^ y[i]) & ifOne);
    }
  }

  private static void logical(
      long[] x, long[] y, int count, long high, int top, long ifBoth, long ifOne) {
    long low = ~high;
    for (int i = 0; i < count; i++) {
      long a = ((x[i] & low) + low) | x[i];
      long b = ((y[i] & low) + low) | y[i];
      x[i] = ((a & b & ifBoth) | ((a ^ b) & ifOne)) >>> top;
    }
  }
}
