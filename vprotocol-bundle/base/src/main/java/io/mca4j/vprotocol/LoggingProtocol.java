package io.mca4j.vprotocol;

import io.mca4j.framework.McaException;
import io.mca4j.oob.intercept.Choice;
import io.mca4j.oob.intercept.Journal;
import io.mca4j.oob.intercept.Positions;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * A protocol from whose log a killed rank recovers. A job has one from its start to its end, or
 * never.
 *
 * <p>Threads: like an interceptor's, these calls come one at a time. The module must not touch the
 * log before {@link #begin} or {@link #takeOver}, since an older version may still be writing it.
 */
@ConsumerType
public interface LoggingProtocol extends Protocol, Journal {
  /**
   * Names the format of the log and of the hand-over. Only a module with an equal one may take
   * over.
   */
  String logFormat();

  /**
   * Says what the log that {@link #begin} opened can hold, and so what the layers above may send.
   * It never changes for a log.
   *
   * <ul>
   *   <li>1: context 0 only, and no {@link Choice#DECISION}. The job has no communicator but the
   *       world, and its collectives send what those of release 1.0 did.
   *   <li>2: every context and choice.
   * </ul>
   *
   * @since 1.1
   */
  default int logVersion() {
    return 1;
  }

  /** Refuses a context other than 0, since a resend would deliver the message to the wrong one. */
  @Override
  default void onSend(int destination, int context, int tag, long sequence, MemorySegment payload) {
    if (context != 0) {
      throw new McaException(
          McaException.Kind.UNSUPPORTED,
          "The logging protocol "
              + logFormat()
              + " stores no contexts, so it cannot log a message of a communicator other than the job.");
    }
    onSend(destination, tag, sequence, payload);
  }

  /** Opens the log when the rank starts, and returns the positions that it goes on from. */
  Positions begin();

  /** Lets go of the log, and returns what a successor needs that the log does not hold. */
  byte[] handOver();

  /** Goes on where a module stopped, which may be this one. If it throws, it holds nothing. */
  void takeOver(byte[] handedOver);

  /** See {@link Checkpoints#restore}. */
  boolean restore(Consumer<MemorySegment> reader);

  /** Commits a checkpoint of {@code state}, whose parts are valid only during the call. */
  void checkpoint(Positions positions, List<MemorySegment> state);

  /** Every rank has finished, so nobody needs the log again. */
  void discard();

  /**
   * Begins what {@link Checkpoints#saveJob} waits for.
   *
   * @return completes within the module's own time limit: with the line for the user, or with an
   *     {@link McaException}. It is cancelled if the module hands over first, and the successor is
   *     then asked.
   * @since 1.1
   */
  default CompletableFuture<String> saveJob(boolean stop) {
    throw new McaException(
        McaException.Kind.UNSUPPORTED,
        "The logging protocol " + logFormat() + " cannot save a job.");
  }
}
