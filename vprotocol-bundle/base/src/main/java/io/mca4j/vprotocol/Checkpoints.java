package io.mca4j.vprotocol;

import io.mca4j.framework.McaException;
import io.mca4j.oob.Oob;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Consumer;
import org.osgi.annotation.versioning.ProviderType;

/**
 * The stable service of the vprotocol framework; it outlives every swap. Threads: the messaging
 * thread.
 */
@ProviderType
public interface Checkpoints {
  /**
   * The exit status of a job that was saved and stopped: {@code EX_TEMPFAIL}, "run it again".
   *
   * @since 1.1
   */
  int STOPPED_STATUS = 75;

  /** Returns whether this job logs its messages. That never changes while it runs. */
  boolean logged();

  /**
   * Returns the {@link LoggingProtocol#logVersion} of this job's log, or the latest if it has none.
   *
   * @since 1.1
   */
  int logVersion();

  /**
   * Shows {@code reader} the checkpoint that this rank goes on from, or returns false if it begins
   * at the start. The bytes are valid only during the call.
   *
   * @throws McaException in a logged job, if a messaging call or another restore came before
   */
  boolean restore(Consumer<MemorySegment> reader);

  /**
   * Commits a checkpoint of these parts, end to end. It does nothing unless the job is logged.
   *
   * @throws McaException if a request is pending, or {@link #restore} has not been called
   */
  void save(List<MemorySegment> state);

  /** Drops the log. Call it only after {@link Oob#finish} has returned. */
  void discard();

  /**
   * Saves a consistent state of all ranks, and waits until it is on stable storage. Any thread of
   * any one rank may call it.
   *
   * @param stop whether the job then ends, with {@link #STOPPED_STATUS}
   * @return a line that says what was saved
   * @throws McaException if the job cannot be saved, or this save has failed; the job goes on
   * @since 1.1
   */
  String saveJob(boolean stop) throws InterruptedException;
}
