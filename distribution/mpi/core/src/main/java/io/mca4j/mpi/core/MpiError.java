package io.mca4j.mpi.core;

import io.mca4j.framework.McaException;
import org.jspecify.annotations.Nullable;

/** A failure with an MPI error class, whose name starts the message. */
public final class MpiError extends McaException {
  private final ErrorClass errorClass;

  public MpiError(ErrorClass errorClass, String message, @Nullable Throwable cause) {
    super(errorClass.kind(), "MPI_ERR_" + errorClass + ": " + message, cause);
    this.errorClass = errorClass;
  }

  /** Gives a failure of a layer below the class that fits its kind. */
  public static MpiError of(McaException failure) {
    return failure instanceof MpiError error
        ? error
        : new MpiError(
            ErrorClass.of(failure.kind()), String.valueOf(failure.getMessage()), failure);
  }

  public ErrorClass errorClass() {
    return errorClass;
  }
}
