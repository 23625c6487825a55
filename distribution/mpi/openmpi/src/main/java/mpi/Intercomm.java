package mpi;

import io.mca4j.mpi.core.MpiComm;

/** A communicator between two groups. */
public final class Intercomm extends Comm {
  Intercomm(MpiComm core) {
    super(core);
  }

  @Override
  public Intercomm clone() {
    return Calls.unchecked(this::dup);
  }

  @Override
  public Intercomm dup() throws MPIException {
    return new Intercomm(call(core()::duplicate));
  }

  @Override
  public Intercomm iDup() throws MPIException {
    return new Intercomm(call(core()::startDuplicate));
  }

  @Override
  public Intercomm dupWithInfo(Info info) throws MPIException {
    return new Intercomm(duplicate(info));
  }

  public int getRemoteSize() throws MPIException {
    return call(() -> core().channel().size());
  }

  public Group getRemoteGroup() throws MPIException {
    return new Group(call(core()::remoteGroup));
  }

  public Intracomm merge(boolean high) throws MPIException {
    return new Intracomm(call(() -> core().merge(high)));
  }

  /** Returns a null communicator, since no job is spawned. */
  public static Intercomm getParent() throws MPIException {
    return Calls.call(() -> new Intercomm(MpiComm.NULL));
  }
}
