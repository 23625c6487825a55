package mpi;

import io.mca4j.mpi.core.ErrorClass;
import io.mca4j.mpi.core.MpiError;

/** The failure of an MPI call. */
public final class MPIException extends Exception {
  private final int errorClass;

  public MPIException(String message) {
    super(message);
    errorClass = ErrorClass.OTHER.code();
  }

  public MPIException(Throwable cause) {
    super(cause);
    errorClass = ErrorClass.OTHER.code();
  }

  MPIException(MpiError error) {
    super(error.getMessage(), error.getCause());
    errorClass = error.errorClass().code();
  }

  /** Every code is its own class. */
  public int getErrorCode() {
    return errorClass;
  }

  public int getErrorClass() {
    return errorClass;
  }
}
