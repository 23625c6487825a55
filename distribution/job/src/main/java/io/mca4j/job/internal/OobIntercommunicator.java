package io.mca4j.job.internal;

import io.mca4j.job.Intercommunicator;

/** Messaging whose group is the remote one. */
final class OobIntercommunicator extends Messaging implements Intercommunicator {
  OobIntercommunicator(Communicators table, Members remote) {
    super(table, remote);
  }

  @Override
  public int remoteSize() {
    return group.size();
  }
}
