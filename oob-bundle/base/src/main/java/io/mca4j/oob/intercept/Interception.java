package io.mca4j.oob.intercept;

import io.mca4j.framework.McaException;
import io.mca4j.oob.Oob;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/** The service through which the vprotocol framework attaches to oob. Threads: any. */
@ProviderType
public interface Interception {
  /** Replaces the interceptor. On return no call of the old one is in flight and none follows. */
  void intercept(@Nullable Interceptor interceptor);

  /**
   * Makes this a rank that survives restarts, before {@link Oob#start}. It then waits for a dead
   * peer to come back, resends from the journal what that peer lacks, and drops what arrives twice.
   *
   * @param from the checkpoint that the application goes on from, or {@link Positions#START}
   */
  void recoverFrom(Positions from, Journal journal);

  /** Replaces the journal by one with the same content. */
  void replaceJournal(Journal journal);

  /**
   * Returns the positions for a checkpoint.
   *
   * @throws McaException if a request has not been seen to complete
   */
  Positions positions();

  /** Runs {@code action} while no other thread makes progress. It may call the methods above. */
  <T> T exclusively(Supplier<T> action);

  /**
   * Holds the application until {@link #release}, or for at most {@code limit}: no messaging call
   * begins and no wait ends. Progress goes on, so notices flow and posted receives match.
   *
   * @since 1.1
   */
  void hold(Duration limit);

  /**
   * Ends a hold.
   *
   * @return false if there was none, or a call has gone on because the limit had passed
   * @since 1.1
   */
  boolean release();
}
