package mpi;

import io.mca4j.mpi.core.ErrorClass;
import io.mca4j.mpi.core.ErrorHandler;
import org.jspecify.annotations.Nullable;

/** One of the error handlers in {@link MPI}. */
public final class Errhandler {
  private final ErrorHandler core;

  Errhandler(ErrorHandler core) {
    this.core = core;
  }

  static Errhandler of(ErrorHandler core) {
    return switch (core) {
      case DEFAULT, FATAL -> MPI.ERRORS_ARE_FATAL;
      case ABORT -> MPI.ERRORS_ABORT;
      case RETURN -> MPI.ERRORS_RETURN;
    };
  }

  static ErrorHandler core(@Nullable Errhandler handler) {
    return ErrorClass.ARG.nonNull(handler, "errhandler").core;
  }

  /** MPI_Comm_call_errhandler and its kin. Only ERRORS_RETURN returns. */
  static void call(ErrorHandler handler, int errorCode) throws MPIException {
    if (handler != ErrorHandler.RETURN) {
      throw Calls.failure(
          handler, ErrorClass.of(errorCode).error("The program called the error handler."));
    }
  }
}
