package io.mca4j.examples;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One block of NAS CG's matrix. The whole is the sum of the outer products of n random sparse
 * vectors with themselves, whose weights fall geometrically from 1 to RCOND, with RCOND less the
 * shift added to the diagonal.
 */
final class CgMatrix {
  private static final double RCOND = 0.1;
  private static final long MULTIPLIER = 1_220_703_125;
  private static final long MASK = (1L << 46) - 1;

  /** The indexes from {@code from} up to {@code to}. */
  record Range(int from, int to) {
    static Range share(int n, int part, int parts) {
      return new Range((int) ((long) n * part / parts), (int) ((long) n * (part + 1) / parts));
    }

    int length() {
      return to - from;
    }

    boolean contains(int index) {
      return index >= from && index < to;
    }

    /** Returns the common indexes, as a range within this one. */
    Range intersect(Range other) {
      return new Range(Math.clamp(other.from, from, to), Math.clamp(other.to, from, to));
    }
  }

  /** What one outer product adds to one row. */
  private record Term(double scale, Map<Integer, Double> vector) {}

  private long seed = 314_159_265;

  // By row, the entries that are not zero. Columns count from the block's first.
  private final int[][] columnsOf;
  private final double[][] valuesOf;

  CgMatrix(int n, int nonzeros, double shift, Range rows, Range columns) {
    List<List<Term>> terms = new ArrayList<>();
    for (int row = rows.from(); row < rows.to(); row++) {
      terms.add(new ArrayList<>(List.of(new Term(RCOND - shift, Map.of(row, 1.0)))));
    }
    random(); // The specification discards the first number.
    double ratio = StrictMath.pow(RCOND, 1.0 / n);
    double weight = 1;
    for (int i = 0; i < n; i++, weight *= ratio) {
      Map<Integer, Double> vector = randomVector(n, nonzeros);
      vector.put(i, 0.5);
      for (Map.Entry<Integer, Double> entry : vector.entrySet()) {
        if (rows.contains(entry.getKey())) {
          terms.get(entry.getKey() - rows.from()).add(new Term(weight * entry.getValue(), vector));
        }
      }
    }
    columnsOf = new int[rows.length()][];
    valuesOf = new double[rows.length()][];
    double[] dense = new double[columns.length()];
    for (int row = 0; row < rows.length(); row++) {
      BitSet used = new BitSet(dense.length);
      for (Term term : terms.get(row)) {
        term.vector()
            .forEach(
                (column, value) -> {
                  if (columns.contains(column)) {
                    used.set(column - columns.from());
                    dense[column - columns.from()] += term.scale() * value;
                  }
                });
      }
      columnsOf[row] = used.stream().toArray();
      valuesOf[row] = Arrays.stream(columnsOf[row]).mapToDouble(column -> dense[column]).toArray();
      Arrays.stream(columnsOf[row]).forEach(column -> dense[column] = 0);
    }
  }

  /** Draws a value and a place below the next power of two, until enough places are new and in. */
  private Map<Integer, Double> randomVector(int n, int nonzeros) {
    int places = 2 * Integer.highestOneBit(n - 1);
    Map<Integer, Double> vector = new LinkedHashMap<>();
    while (vector.size() < nonzeros) {
      double value = random();
      int place = (int) (places * random());
      if (place < n) {
        vector.putIfAbsent(place, value);
      }
    }
    return vector;
  }

  private double random() {
    seed = (seed * MULTIPLIER) & MASK;
    return (double) seed * 0x1p-46;
  }

  /** Multiplies the block by a vector over its columns, into one over its rows. */
  void multiply(double[] vector, double[] product) {
    for (int row = 0; row < product.length; row++) {
      int[] columns = columnsOf[row];
      double[] values = valuesOf[row];
      double sum = 0;
      for (int k = 0; k < columns.length; k++) {
        sum += values[k] * vector[columns[k]];
      }
      product[row] = sum;
    }
  }
}
