package io.mca4j.job;

import org.osgi.annotation.versioning.ProviderType;

/**
 * Point-to-point messages with a remote group: sources and destinations are its ranks. See {@link
 * Communicator#connect}.
 *
 * @since 1.1
 */
@ProviderType
public interface Intercommunicator extends PointToPoint, AutoCloseable {
  /** Returns the number of ranks in the remote group. */
  int remoteSize();

  /** See {@link Communicator#id}; {@link Job#intercommunicator} finds it. */
  int id();

  /** See {@link Communicator#close}. */
  @Override
  void close();
}
