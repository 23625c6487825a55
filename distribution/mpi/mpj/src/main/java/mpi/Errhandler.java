package mpi;

import io.mca4j.mpi.core.ErrorHandler;

/** What a failed call does: {@link MPI#ERRORS_RETURN} or {@link MPI#ERRORS_ARE_FATAL}. */
public class Errhandler {
  static final Errhandler RETURN = new Errhandler(ErrorHandler.RETURN);

  final ErrorHandler core;

  Errhandler(ErrorHandler core) {
    this.core = core;
  }
}
