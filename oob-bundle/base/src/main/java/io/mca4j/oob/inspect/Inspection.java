package io.mca4j.oob.inspect;

import io.mca4j.oob.Oob;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ConsumerType;
import org.osgi.annotation.versioning.ProviderType;

/** The service that shows oob's state. Threads: any, also from a notice's handler. */
@ProviderType
public interface Inspection {
  /** Returns what the application is doing, without holding it up. It may be a moment old. */
  Activity activity();

  /** Returns whether several threads may make calls, so that one may end another's wait. */
  boolean threadMultiple();

  /**
   * Holds the rank for a moment and describes its messaging.
   *
   * @param limit the most envelopes to list, of those awaited and of those held
   */
  Snapshot snapshot(int limit);

  /** Has an observer hear of the rarer events from now on. */
  void addObserver(Observer observer);

  /** On return the observer is called no more. */
  void removeObserver(Observer observer);

  /** Sets, or with null removes, the one observer of each message. */
  void observeMessages(@Nullable MessageObserver observer);

  /** Called like a notice's handler: one at a time, and it must not block or throw. */
  @ConsumerType
  interface Observer {
    /**
     * A message is dropped unreceived, or a request never completes, as a context closes or the
     * rank finishes.
     */
    default void onLeftover(Envelope envelope) {}

    /** On the thread of a call that has been idle for 20 ms or more, and is about to return. */
    default void onLongWait(long waitedNs) {}

    /** Another rank has a new incarnation. */
    default void onRestart(int rank) {}

    /** A checkpoint is being taken. */
    default void onCheckpoint() {}

    /** The application has made its last call. */
    default void onFinish() {}
  }

  /** Called like an {@link Observer}. A sequence counts the messages from one rank to another. */
  @ConsumerType
  interface MessageObserver {
    void onSend(int destination, long sequence, long bytes);

    void onMatch(int source, long sequence);
  }

  /**
   * The application's side of a rank.
   *
   * @param caller the thread that made the latest messaging call
   * @param sleepNs how long the oldest waiting call has been idle, or 0
   * @param waitedNs the time spent in waiting calls so far, sampled every 1 to 8 ms
   * @param finished the rank makes no more calls
   */
  record Activity(@Nullable Thread caller, long sleepNs, long waitedNs, boolean finished) {}

  /**
   * One end of a message.
   *
   * @param rank the job rank at the other end, or {@link Oob#ANY_SOURCE}
   * @param context this rank's id of the context
   * @param bytes the message's length; 0 for a receive
   */
  record Envelope(Role role, int rank, int context, int tag, long bytes) {}

  /** What an envelope stands for. */
  enum Role {
    SEND,
    RECEIVE,
    /** A message that has arrived and matched no receive. */
    HELD
  }

  /**
   * A rank's messaging at one moment. A job can never move again if every rank is stuck, the
   * balances add up to 0, and each rank has the same stamp in a later snapshot.
   *
   * @param stuck it has finished, or waits without a timeout for what only a new message can bring
   * @param stamp changes with each wait, each message and each restart
   * @param balance a hash of what it has sent, less one of what it has received
   * @param waiter a thread that waits
   * @param envelopes what that thread waits for, then each different kind of message held
   * @param held how many messages wait for their receives
   * @param posted how many receives wait for their messages
   */
  record Snapshot(
      boolean stuck,
      long stamp,
      long balance,
      @Nullable Thread waiter,
      List<Envelope> envelopes,
      long held,
      long posted) {}
}
