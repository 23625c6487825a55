package io.mca4j.job;

import static io.mca4j.framework.McaException.Kind.BAD_ARGUMENT;

import io.mca4j.framework.McaException;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * A Cartesian numbering of a communicator's ranks, with the last coordinate running fastest. It is
 * an immutable value: only {@link #subgrid} communicates. After a restore, lay it over the same
 * communicator again.
 *
 * @since 1.1
 */
public final class Grid {
  private final Communicator communicator;
  private final int[] extents;
  private final boolean[] periodic;

  private Grid(Communicator communicator, int[] extents, boolean[] periodic) {
    this.communicator = communicator;
    this.extents = extents;
    this.periodic = periodic;
  }

  /**
   * Lays a grid over a communicator.
   *
   * @param extents the number of ranks along each dimension; see {@link #balance}
   * @param periodic for each dimension, whether its ends join
   */
  public static Grid of(Communicator communicator, int[] extents, boolean[] periodic) {
    Grid grid = new Grid(communicator, balance(communicator.size(), extents), periodic.clone());
    grid.checkLength("periodic", periodic.length);
    return grid;
  }

  /**
   * Returns {@code extents} with each 0 replaced, so that the product is {@code size}. The new
   * extents are as close to each other as they can be, and descend.
   */
  public static int[] balance(int size, int... extents) {
    int rest = size;
    int free = 0;
    for (int extent : extents) {
      if (extent == 0) {
        free++;
      } else {
        rest = extent > 0 && rest % extent == 0 ? rest / extent : 0;
      }
    }
    if (rest < 1 || (free == 0 && rest != 1)) {
      throw bad(
          "extents " + Arrays.toString(extents) + " cannot make a grid of " + size + " ranks.");
    }
    int[] factors = new int[free];
    factor(rest, rest, factors, 0);
    int[] balanced = extents.clone();
    for (int i = 0, next = 0; i < balanced.length; i++) {
      if (balanced[i] == 0) {
        balanced[i] = factors[next++];
      }
    }
    return balanced;
  }

  /** Fills in descending factors of n from {@code index} on, each as small as it can be. */
  private static boolean factor(int n, int limit, int[] factors, int index) {
    int left = factors.length - index;
    if (n == 1 || left == 0) {
      Arrays.fill(factors, index, factors.length, 1);
      return n == 1;
    }
    for (long f = Math.max(2, (int) Math.pow(n, 1.0 / left)); f <= Math.min(n, limit); f++) {
      if (n % f == 0 && factor((int) (n / f), (int) f, factors, index + 1)) {
        factors[index] = (int) f;
        return true;
      }
    }
    return false;
  }

  /** Returns the communicator whose ranks these are. */
  public Communicator communicator() {
    return communicator;
  }

  /** Returns the number of dimensions. */
  public int dimensions() {
    return extents.length;
  }

  /** Returns the number of ranks along a dimension. */
  public int extent(int dimension) {
    return extents[checked(dimension)];
  }

  /** Returns whether the ends of a dimension join. */
  public boolean periodic(int dimension) {
    return periodic[checked(dimension)];
  }

  /** Returns a rank's coordinates. */
  public int[] coordinates(int rank) {
    if (rank < 0 || rank >= communicator.size()) {
      throw bad("bad rank " + rank + ". It has ranks 0 to " + (communicator.size() - 1) + ".");
    }
    int[] coordinates = new int[extents.length];
    int rest = rank;
    for (int i = extents.length - 1; i >= 0; i--) {
      coordinates[i] = rest % extents[i];
      rest /= extents[i];
    }
    return coordinates;
  }

  /**
   * Returns the rank at these coordinates. They wrap in a periodic dimension; past the end of
   * another there is {@link PointToPoint#NO_RANK}.
   */
  public int rank(int... coordinates) {
    checkLength("coordinates", coordinates.length);
    int rank = 0;
    for (int i = 0; i < extents.length; i++) {
      if (!periodic[i] && (coordinates[i] < 0 || coordinates[i] >= extents[i])) {
        return PointToPoint.NO_RANK;
      }
      rank = rank * extents[i] + Math.floorMod(coordinates[i], extents[i]);
    }
    return rank;
  }

  /**
   * Returns the rank that is {@code steps} from this one along a dimension, or {@link
   * PointToPoint#NO_RANK}. To move data along, send to {@code shift(d, 1)} and receive from {@code
   * shift(d, -1)}.
   */
  public int shift(int dimension, int steps) {
    int[] coordinates = coordinates(communicator.rank());
    int distance = periodic(dimension) ? steps % extents[dimension] : steps;
    coordinates[dimension] += distance;
    return rank(coordinates);
  }

  /**
   * Returns the grid of the ranks that differ from this one only in these dimensions: in two
   * dimensions, {@code subgrid(1)} is this rank's row. It is a {@link Communicator#split}, so every
   * rank calls it, and closes the new grid's communicator when it is done.
   */
  public Grid subgrid(int... dimensions) {
    int[] kept = IntStream.of(dimensions).map(this::checked).distinct().sorted().toArray();
    int[] corner = coordinates(communicator.rank());
    int[] keptExtents = new int[kept.length];
    boolean[] keptPeriodic = new boolean[kept.length];
    for (int i = 0; i < kept.length; i++) {
      corner[kept[i]] = 0;
      keptExtents[i] = extents[kept[i]];
      keptPeriodic[i] = periodic[kept[i]];
    }
    return new Grid(communicator.split(rank(corner), 0), keptExtents, keptPeriodic);
  }

  private int checked(int dimension) {
    if (dimension < 0 || dimension >= extents.length) {
      throw bad("bad dimension " + dimension + ". It has " + extents.length + ", counted from 0.");
    }
    return dimension;
  }

  private void checkLength(String argument, int length) {
    if (length != extents.length) {
      throw bad(argument + " has " + length + " elements, for " + extents.length + " dimensions.");
    }
  }

  private static McaException bad(String problem) {
    return new McaException(BAD_ARGUMENT, "Grid: " + problem);
  }
}
