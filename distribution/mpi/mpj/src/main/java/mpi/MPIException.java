package mpi;

/** A failed call. Its message starts with MPI's error class, such as MPI_ERR_COUNT. */
public class MPIException extends mpjdev.MPJDevException {
  public MPIException() {}

  public MPIException(String message) {
    super(message);
  }

  public MPIException(Throwable cause) {
    super(cause);
  }
}
