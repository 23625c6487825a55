package io.mca4j.mpi.core;

import java.util.Arrays;

/** A graph that every rank knows whole. */
public final class GraphTopology extends Topology {
  private final int[] index;
  private final int[] edges;

  private GraphTopology(int[] index, int[] edges) {
    this.index = ErrorClass.ARG.nonNull(index, "index").clone();
    int end = 0;
    for (int next : index) {
      if (next < end) {
        throw ErrorClass.ARG.error("index falls from " + end + " to " + next + ".");
      }
      end = next;
    }
    this.edges = Arrays.copyOf(ErrorClass.ARG.atLeast(edges, end, "edges"), end);
    for (int edge : this.edges) {
      ErrorClass.RANK.index(edge, index.length, "an entry of edges");
    }
  }

  public static MpiComm create(MpiComm parent, int[] index, int[] edges) {
    map(parent, index, edges);
    return parent.withTopology(index.length, new GraphTopology(index, edges));
  }

  /** MPI_Graph_map. */
  public static int map(MpiComm comm, int[] index, int[] edges) {
    return map(comm, new GraphTopology(index, edges).index.length, ErrorClass.ARG, "index");
  }

  public int[] index() {
    return index.clone();
  }

  public int[] edges() {
    return edges.clone();
  }

  public int[] neighbours(int rank) {
    ErrorClass.RANK.index(rank, index.length, "rank");
    return Arrays.copyOfRange(edges, rank == 0 ? 0 : index[rank - 1], index[rank]);
  }

  @Override
  int[] sources(MpiComm comm) {
    return neighbours(comm.rank());
  }

  @Override
  int[] destinations(MpiComm comm) {
    return sources(comm);
  }
}
