package io.mca4j.mpi.core;

import io.mca4j.framework.McaException;

/** What a communicator, window or file does with an error. */
public enum ErrorHandler {
  /**
   * In force until the program sets one. It throws, so it is fatal unless the program catches the
   * exception.
   */
  DEFAULT,
  /** Ends the job. */
  FATAL,
  /** Ends the job too: a job cannot lose only one communicator's ranks. */
  ABORT,
  /** Throws. */
  RETURN;

  /** Ends the job, or returns the error for the caller to throw. */
  public MpiError handle(McaException failure) {
    MpiError error = MpiError.of(failure);
    if (this == FATAL || this == ABORT) {
      System.err.println(error.getMessage() + " The error handler ends the job.");
      System.exit(error.errorClass().code());
    }
    return error;
  }
}
