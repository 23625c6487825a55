package mpjdev;

import xdev.XDevException;

/** The superclass of {@code mpi.MPIException}, which is the one to catch. */
public class MPJDevException extends XDevException {
  public MPJDevException() {}

  public MPJDevException(String message) {
    super(message);
  }

  public MPJDevException(Throwable cause) {
    super(cause);
  }
}
