package io.mca4j.oob;

import org.osgi.annotation.versioning.ProviderType;

/**
 * Oob as one group of ranks sees it. Its messages match only its own receives, and its sources and
 * destinations are places in the group. Any view of oob can wait for any request.
 *
 * @since 1.1
 */
@ProviderType
public interface Context extends Oob, AutoCloseable {
  /**
   * Drops the messages that wait for a receive, and frees the context once its pending requests
   * have completed. It starts no more sends or receives. Closing twice is harmless.
   */
  @Override
  void close();

  /**
   * Closes, and goes on dropping whatever arrives, so that no sender waits for a group that has
   * failed. That keeps a few hundred bytes until the rank ends.
   */
  void discard();
}
