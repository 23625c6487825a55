package io.mca4j.framework;

import org.jspecify.annotations.Nullable;

/** A failure whose message is fit to show a user as it stands: what failed, where, and the fix. */
public class McaException extends RuntimeException {
  /**
   * What went wrong, for a program to switch on. A later release may add constants.
   *
   * @since 1.1
   */
  public enum Kind {
    /** An argument is out of range or unusable. The call has changed nothing. */
    BAD_ARGUMENT,
    /** The call is not allowed now: its object is closed, or another call is in its way. */
    BAD_STATE,
    /** A parameter has a value that cannot be used. */
    BAD_PARAMETER,
    /** A message was longer than the buffer of its receive, and is dropped. */
    TRUNCATED,
    /** Ranks disagree on a collective call. */
    MISMATCH,
    /** A wait could never end, as for a message from a rank that has finished. */
    DEADLOCK,
    /** Another rank has died or cannot be reached. */
    PEER_FAILED,
    /** A stated limit, or the memory, is used up. */
    LIMIT,
    /** This job, or one of its components, cannot do what was asked. */
    UNSUPPORTED,
    /** Anything else. */
    OTHER
  }

  private final Kind kind;

  public McaException(String message) {
    this(Kind.OTHER, message);
  }

  /** Takes the kind of a cause that has one. */
  public McaException(String message, @Nullable Throwable cause) {
    this(cause instanceof McaException known ? known.kind : Kind.OTHER, message, cause);
  }

  /**
   * Makes a failure of this kind.
   *
   * @since 1.1
   */
  public McaException(Kind kind, String message) {
    super(message);
    this.kind = kind;
  }

  /**
   * Makes a failure of this kind.
   *
   * @since 1.1
   */
  public McaException(Kind kind, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.kind = kind;
  }

  /**
   * Returns what went wrong.
   *
   * @since 1.1
   */
  public Kind kind() {
    return kind;
  }
}
