package io.mca4j.coll.reduce;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.mca4j.coll.Operator;
import java.lang.foreign.MemorySegment;

/**
 * Sets x to x op y, in loops that C2 vectorises.
 *
 * <p>Which of two NaNs comes out depends on how the code happens to be compiled, so every NaN is
 * replaced by Java's own. A test inside the loops would keep them scalar. Instead a second loop
 * adds a full fraction to each magnitude: that carries into the sign for a NaN and for nothing
 * else.
 */
final class FloatingLoops {
  private static final long DOUBLE_FRACTION = (1L << 52) - 1;
  private static final int FLOAT_FRACTION = (1 << 23) - 1;

  private FloatingLoops() {}

  static void combine(Operator operator, double[] x, double[] y, int count) {
    switch (operator) {
      case SUM -> {
        for (int i = 0; i < count; i++) {
          x[i] += y[i];
        }
      }
      case PRODUCT -> {
        for (int i = 0; i < count; i++) {
          x[i] *= y[i];
        }
      }
      case MIN -> {
        for (int i = 0; i < count; i++) {
          x[i] = Math.min(x[i], y[i]);
        }
      }
      case MAX -> {
        for (int i = 0; i < count; i++) {
          x[i] = Math.max(x[i], y[i]);
        }
      }
      default -> throw new IllegalArgumentException(operator.name());
    }
    if (hasNaN(x, count)) {
      for (int i = 0; i < count; i++) {
        x[i] = Double.isNaN(x[i]) ? Double.NaN : x[i];
      }
    }
  }

  private static boolean hasNaN(double[] x, int count) {
    MemorySegment bits = MemorySegment.ofArray(x);
    long signs = 0;
    for (int i = 0; i < count; i++) {
      signs |= (bits.getAtIndex(JAVA_LONG_UNALIGNED, i) & Long.MAX_VALUE) + DOUBLE_FRACTION;
    }
    return signs < 0;
  }

  static void combine(Operator operator, float[] x, float[] y, int count) {
    switch (operator) {
      case SUM -> {
        for (int i = 0; i < count; i++) {
          x[i] += y[i];
        }
      }
      case PRODUCT -> {
        for (int i = 0; i < count; i++) {
          x[i] *= y[i];
        }
      }
      case MIN -> {
        for (int i = 0; i < count; i++) {
          x[i] = Math.min(x[i], y[i]);
        }
      }
      case MAX -> {
        for (int i = 0; i < count; i++) {
          x[i] = Math.max(x[i], y[i]);
        }
      }
      default -> throw new IllegalArgumentException(operator.name());
    }
    if (hasNaN(x, count)) {
      for (int i = 0; i < count; i++) {
        x[i] = Float.isNaN(x[i]) ? Float.NaN : x[i];
      }
    }
  }

  private static boolean hasNaN(float[] x, int count) {
    MemorySegment bits = MemorySegment.ofArray(x);
    int signs = 0;
    for (int i = 0; i < count; i++) {
      signs |= (bits.getAtIndex(JAVA_INT_UNALIGNED, i) & Integer.MAX_VALUE) + FLOAT_FRACTION;
    }
    return signs < 0;
  }
}
