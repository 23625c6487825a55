package io.mca4j.mpi.core;

import io.mca4j.framework.McaException;
import io.mca4j.job.Grid;
import java.util.Arrays;
import java.util.stream.IntStream;

/** A Cartesian topology. Methods that take a communicator need one that has this topology. */
public final class CartTopology extends Topology {
  private final int[] dims;
  private final boolean[] periods;

  private CartTopology(int[] dims, boolean[] periods) {
    this.dims = dims;
    this.periods = periods;
  }

  public static MpiComm create(MpiComm parent, int[] dims, boolean[] periods) {
    map(parent, dims, periods);
    CartTopology topology = new CartTopology(dims.clone(), Arrays.copyOf(periods, dims.length));
    return parent.withTopology((int) size(dims), topology);
  }

  /** MPI_Cart_map. */
  public static int map(MpiComm comm, int[] dims, boolean[] periods) {
    long size = size(dims);
    flags(periods, dims.length, "periods");
    return map(comm, size, ErrorClass.DIMS, "dims");
  }

  private static long size(int[] dims) {
    long size = 1;
    for (int dim : ErrorClass.DIMS.nonNull(dims, "dims")) {
      if (dim < 1) {
        throw ErrorClass.DIMS.error("dims has " + dim + ". Each must be 1 or more.");
      }
      size = Math.min(size * dim, Integer.MAX_VALUE);
    }
    return size;
  }

  private static void flags(boolean[] flags, int length, String name) {
    if (ErrorClass.ARG.nonNull(flags, name).length < length) {
      throw ErrorClass.ARG.error(name + " needs " + length + " entries, one for each dimension.");
    }
  }

  /** MPI_Dims_create: replaces each 0 in {@code dims}. */
  public static void balance(int size, int[] dims) {
    ErrorClass.DIMS.nonNull(dims, "dims");
    try {
      System.arraycopy(Grid.balance(size, dims), 0, dims, 0, dims.length);
    } catch (McaException e) {
      throw new MpiError(
          ErrorClass.DIMS,
          "dims " + Arrays.toString(dims) + " cannot make a grid of " + size + " ranks.",
          e);
    }
  }

  public int[] dims() {
    return dims.clone();
  }

  public boolean[] periods() {
    return periods.clone();
  }

  public int[] coordinates(MpiComm comm, int rank) {
    return grid(comm).coordinates(ErrorClass.RANK.index(rank, comm.size(), "rank"));
  }

  public int rank(MpiComm comm, int[] coords) {
    ErrorClass.ARG.atLeast(coords, dims.length, "coords");
    int rank = grid(comm).rank(Arrays.copyOf(coords, dims.length));
    if (rank < 0) {
      throw ErrorClass.ARG.error("coords " + Arrays.toString(coords) + " are outside the grid.");
    }
    return rank;
  }

  /** Returns the rank that is {@code steps} away, or {@link Mpi#PROC_NULL}. */
  public int shift(MpiComm comm, int direction, int steps) {
    int rank = grid(comm).shift(ErrorClass.DIMS.index(direction, dims.length, "direction"), steps);
    return rank < 0 ? Mpi.PROC_NULL : rank;
  }

  /** MPI_Cart_sub. */
  public MpiComm sub(MpiComm comm, boolean[] remainDims) {
    flags(remainDims, dims.length, "remainDims");
    int[] kept = IntStream.range(0, dims.length).filter(i -> remainDims[i]).toArray();
    Grid sub = grid(comm).subgrid(kept);
    CartTopology topology = new CartTopology(new int[kept.length], new boolean[kept.length]);
    for (int i = 0; i < kept.length; i++) {
      topology.dims[i] = sub.extent(i);
      topology.periods[i] = sub.periodic(i);
    }
    return comm.child(sub.communicator(), topology);
  }

  @Override
  int[] sources(MpiComm comm) {
    int[] neighbours = new int[2 * dims.length];
    Arrays.setAll(neighbours, i -> shift(comm, i / 2, i % 2 == 0 ? -1 : 1));
    return neighbours;
  }

  @Override
  int[] destinations(MpiComm comm) {
    return sources(comm);
  }

  private Grid grid(MpiComm comm) {
    return Grid.of(comm.intra(), dims, periods);
  }
}
