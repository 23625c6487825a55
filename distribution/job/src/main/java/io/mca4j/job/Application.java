package io.mca4j.job;

import org.osgi.annotation.versioning.ConsumerType;

/**
 * A program in a bundle that can be replaced while the job runs. Register one as a service, and
 * take {@link Job} as a reference. The runtime calls {@link #step} again and again. Once every rank
 * has the same newer bundle, all change to it between the same two steps. Messages that are on
 * their way then are received by the new version.
 *
 * <p>In a logged job the runtime also takes the checkpoints, so the program calls neither {@link
 * Job#checkpoint} nor {@link Job#restore}.
 *
 * <p>Threads: one thread of the runtime makes every call. Only {@code step} may send or receive. An
 * exception from {@code step} or {@code save} aborts the job.
 *
 * @since 1.1
 */
@ConsumerType
public interface Application {
  /**
   * Does the next piece of work, and returns whether this rank has more. It leaves no request
   * pending, and does not wait for a message that a peer sends only in a later step: between steps
   * the ranks make one small all-reduce.
   */
  boolean step() throws Exception;

  /** Returns all that {@link #resume} needs, in a form that later versions can read. */
  byte[] save();

  /**
   * Takes what this or another version saved, before the next step. It is not called at the job's
   * start. If a new version throws here on any rank, every rank keeps the old one.
   */
  void resume(byte[] state);
}
