package io.mca4j.wireup;

import java.time.Duration;
import org.osgi.annotation.versioning.ProviderType;

/**
 * The service through which {@code mca run} serves the {@code local} wire-up. Threads: any.
 *
 * @since 1.1
 */
@ProviderType
public interface LocalLauncher {
  /**
   * Returns this rank's wire-up.
   *
   * @param timeout how long its join waits for the other ranks
   * @param setting names that time in a message
   */
  Wireup wireup(Duration timeout, String setting);
}
