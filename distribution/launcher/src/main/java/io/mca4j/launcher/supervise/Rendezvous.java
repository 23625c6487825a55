package io.mca4j.launcher.supervise;

import io.mca4j.launcher.control.Message;

/**
 * Exchanges cards, and holds the barriers at the start and the end of a job, for the ranks that one
 * launcher supervises.
 *
 * <p>Threads: calls come one at a time, under the job's lock, and must not block.
 */
public interface Rendezvous {
  /** Comes first, and says where answers go. */
  void open(Ranks ranks);

  /** Takes one of the messages that are addressed to the rendezvous. */
  void accept(Message request);

  /**
   * The supervised ranks. Any thread may call; each call takes the job's lock and does not block.
   */
  interface Ranks {
    /** Passes an answer to those that it is addressed to. */
    void deliver(Message answer);

    /** Ends the job with this exit status. */
    void abort(int status, String message);
  }
}
