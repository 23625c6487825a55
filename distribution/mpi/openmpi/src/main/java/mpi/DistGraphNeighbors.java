package mpi;

import io.mca4j.mpi.core.DistGraphTopology;

/** The caller's edges in a distributed graph. */
public final class DistGraphNeighbors {
  private final DistGraphTopology graph;

  DistGraphNeighbors(DistGraphTopology graph) {
    this.graph = graph;
  }

  public int getInDegree() {
    return graph.incoming().size();
  }

  public int getOutDegree() {
    return graph.outgoing().size();
  }

  public boolean isWeighted() {
    return graph.isWeighted();
  }

  public int getSource(int i) {
    return graph.incoming().get(i).rank();
  }

  public int getSourceWeight(int i) {
    return graph.incoming().get(i).weight();
  }

  public int getDestination(int i) {
    return graph.outgoing().get(i).rank();
  }

  public int getDestinationWeight(int i) {
    return graph.outgoing().get(i).weight();
  }
}
