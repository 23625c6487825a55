package mpi;

import io.mca4j.mpi.core.MpiComm;

/** A communicator between two groups. Sources and destinations count in the remote one. */
public class Intercomm extends Comm {
  Intercomm(MpiComm core) {
    super(core);
  }

  public int Remote_size() throws MPIException {
    return Remote_group().Size();
  }

  public Group Remote_group() throws MPIException {
    return Group.of(core::remoteGroup);
  }

  public Intracomm Merge(boolean high) throws MPIException {
    return new Intracomm(Calls.call(() -> core.merge(high)));
  }

  @Override
  public Object clone() throws MPIException {
    return new Intercomm(Calls.call(core::duplicate));
  }
}
