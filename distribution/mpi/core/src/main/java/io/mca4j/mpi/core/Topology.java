package io.mca4j.mpi.core;

import java.util.Arrays;

/** Who a communicator's ranks have as neighbours. Immutable. Ranks are never reordered. */
public abstract sealed class Topology permits CartTopology, GraphTopology, DistGraphTopology {
  abstract int[] sources(MpiComm comm);

  abstract int[] destinations(MpiComm comm);

  /** MPI_Neighbor_allgather and its v form. See {@link MpiCollectives} for the result. */
  public static MpiRequest allGather(MpiComm comm, Blocks send, Blocks receive, boolean blocking) {
    MpiBuffer[] blocks = new MpiBuffer[comm.topology(Topology.class).destinations(comm).length];
    Arrays.setAll(blocks, _ -> send.one());
    return exchange(comm, blocks, receive, blocking);
  }

  /** MPI_Neighbor_alltoall and its v form. See {@link MpiCollectives} for the result. */
  public static MpiRequest allToAll(MpiComm comm, Blocks send, Blocks receive, boolean blocking) {
    int degree = comm.topology(Topology.class).destinations(comm).length;
    return exchange(comm, send.each(degree), receive, blocking);
  }

  private static MpiRequest exchange(
      MpiComm comm, MpiBuffer[] out, Blocks receive, boolean blocking) {
    Topology topology = comm.topology(Topology.class);
    int[] sources = topology.sources(comm);
    int[] destinations = topology.destinations(comm);
    MpiBuffer[] in = receive.each(sources.length);
    // In a ring of one or two, both neighbours are one rank: what goes up must arrive from below.
    boolean directed = topology instanceof CartTopology;
    Exchange exchange = new Exchange();
    for (int i = 0; i < in.length; i++) {
      exchange.receive(in[i], sources[i], directed ? i : 0);
    }
    for (int i = 0; i < out.length; i++) {
      exchange.send(out[i], destinations[i], directed ? i ^ 1 : 0);
    }
    return exchange.run(comm.sideChannel(), blocking);
  }

  /** Returns the caller's rank in a topology of this many, or {@link Mpi#UNDEFINED}. */
  static int map(MpiComm comm, long size, ErrorClass error, String name) {
    if (size > comm.intra().size()) {
      throw error.error(name + " needs " + size + " ranks, but comm has " + comm.size() + ".");
    }
    return comm.rank() < size ? comm.rank() : Mpi.UNDEFINED;
  }
}
