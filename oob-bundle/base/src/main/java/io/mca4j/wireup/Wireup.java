package io.mca4j.wireup;

import io.mca4j.framework.McaModule;
import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;
import org.osgi.annotation.versioning.ProviderType;

/**
 * The module of a wireup component. With none selected the job has one rank.
 *
 * <p>Threads: any; while one waits in {@link #join} or {@link #leave}, others call the rest.
 */
@ConsumerType
public interface Wireup extends McaModule {
  /** The longest card. */
  int MAX_CARD_CHARS = 4000;

  /** Returns this rank's place. It is known once {@code init} has returned. */
  Identity identity();

  /**
   * Publishes this rank's card, and waits, up to a deadline, until every rank has published one.
   *
   * @param card printable ASCII that tells peers how to reach this rank
   */
  void join(String card, Listener listener);

  /** Returns the latest card known for a rank. It is called after {@link #join}, and is quick. */
  String card(int rank);

  /** Replaces this rank's card without waiting. Returns false if the launcher cannot pass it on. */
  default boolean republish(String card) {
    return false;
  }

  /** Waits until every rank has called it. A rank that is restarted must call it again. */
  void leave();

  /**
   * Returns false if {@link #leave} cannot be relied on to wait for every rank. The base then waits
   * for them itself, before it calls that. Such a wire-up cannot restart ranks.
   *
   * @since 1.1
   */
  default boolean leaveWaitsForAll() {
    return true;
  }

  /** Has the launcher show the message and end every rank with this exit status. */
  void abort(int status, String message);

  /** Returns the launcher's restart service, if it can restart this rank. */
  default Optional<Supervisor> supervisor() {
    return Optional.empty();
  }

  /** News from the launcher, on any thread. It does not block. */
  @ProviderType
  interface Listener {
    /** A rank has a new card, because it swapped a transport or was restarted. */
    void onCard(int rank, String card);

    /** A rank is dead and will not come back. */
    void onFailure(int rank, String reason);
  }
}
