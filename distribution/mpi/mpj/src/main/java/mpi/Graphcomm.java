package mpi;

import io.mca4j.mpi.core.GraphTopology;
import io.mca4j.mpi.core.MpiComm;
import io.mca4j.mpi.mpj.Numbering;

/** A communicator whose ranks form a graph. */
public class Graphcomm extends Intracomm {
  Graphcomm(MpiComm core) {
    super(core);
  }

  private GraphTopology graph() {
    return Calls.call(() -> core.topology(GraphTopology.class));
  }

  @Override
  public Object clone() throws MPIException {
    return new Graphcomm(Calls.call(core::duplicate));
  }

  public GraphParms Get() throws MPIException {
    GraphParms parms = new GraphParms();
    parms.index = graph().index();
    parms.edges = graph().edges();
    return parms;
  }

  public int[] Neighbours(int rank) throws MPIException {
    return Calls.call(() -> graph().neighbours(rank));
  }

  public int Map(int[] index, int[] edges) throws MPIException {
    return Calls.call(() -> Numbering.shown(GraphTopology.map(core, index, edges)));
  }

  @Override
  public int Topo_test() throws MPIException {
    return MPI.GRAPH;
  }
}
