package mpi;

import io.mca4j.mpi.core.DistGraphTopology;
import io.mca4j.mpi.core.GraphTopology;
import io.mca4j.mpi.core.MpiComm;

/** A communicator with a graph topology, whole or distributed. */
public final class GraphComm extends Intracomm {
  GraphComm(MpiComm core) {
    super(core);
  }

  @Override
  public GraphComm clone() {
    return Calls.unchecked(this::dup);
  }

  @Override
  public GraphComm dup() throws MPIException {
    return new GraphComm(call(core()::duplicate));
  }

  @Override
  public GraphComm iDup() throws MPIException {
    return new GraphComm(call(core()::startDuplicate));
  }

  @Override
  public GraphComm dupWithInfo(Info info) throws MPIException {
    return new GraphComm(duplicate(info));
  }

  private GraphTopology graph() {
    return core().topology(GraphTopology.class);
  }

  public GraphParms getDims() throws MPIException {
    return call(() -> new GraphParms(graph().index(), graph().edges()));
  }

  public int[] getNeighbors(int rank) throws MPIException {
    return call(() -> graph().neighbours(rank));
  }

  public DistGraphNeighbors getDistGraphNeighbors() throws MPIException {
    return call(() -> new DistGraphNeighbors(core().topology(DistGraphTopology.class)));
  }

  public int map(int[] index, int[] edges) throws MPIException {
    return call(() -> GraphTopology.map(core(), index, edges));
  }
}
