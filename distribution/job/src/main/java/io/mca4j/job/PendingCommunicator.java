package io.mca4j.job;

import io.mca4j.oob.Request;
import org.osgi.annotation.versioning.ProviderType;

/**
 * The request of {@link Communicator#startDuplicate}.
 *
 * @since 1.1
 */
@ProviderType
public interface PendingCommunicator extends Request {
  /** Waits for this request, and returns the new communicator: the same one each time. */
  Communicator get();
}
