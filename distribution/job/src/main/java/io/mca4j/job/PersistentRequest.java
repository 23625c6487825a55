package io.mca4j.job;

import io.mca4j.oob.Request;
import org.osgi.annotation.versioning.ProviderType;

/**
 * A send or receive with fixed arguments. Between {@link #start} and the wait or test that reports
 * it, it is a request like any other. Otherwise it counts as complete and reported, holds nothing,
 * and need not be closed.
 *
 * @since 1.1
 */
@ProviderType
public interface PersistentRequest extends Request {
  /** Starts the operation again. It throws if the last one has not been seen to complete. */
  void start();
}
