package xdev;

/** The root of the failures that an MPI call throws. Catch {@code mpi.MPIException} instead. */
public class XDevException extends RuntimeException {
  public XDevException() {}

  public XDevException(String message) {
    super(message);
  }

  public XDevException(Throwable cause) {
    super(cause);
  }
}
