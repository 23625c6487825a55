package mpi;

import io.mca4j.framework.McaException;
import io.mca4j.mpi.core.ErrorHandler;
import io.mca4j.mpi.core.Mpi;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs a call into the core between Init and Finalize, and gives a failure to an error handler.
 * Calls on the message path catch for themselves, since a lambda may be allocated.
 */
final class Calls {
  private Calls() {}

  static <T extends @Nullable Object> T call(ErrorHandler handler, Supplier<T> body)
      throws MPIException {
    try {
      Mpi.job();
      return body.get();
    } catch (McaException e) {
      throw failure(handler, e);
    }
  }

  static void run(ErrorHandler handler, Runnable body) throws MPIException {
    try {
      Mpi.job();
      body.run();
    } catch (McaException e) {
      throw failure(handler, e);
    }
  }

  /** For a call that belongs to no communicator, window or file. */
  static <T extends @Nullable Object> T call(Supplier<T> body) throws MPIException {
    return call(ErrorHandler.DEFAULT, body);
  }

  /** For a call that belongs to no communicator, window or file. */
  static void run(Runnable body) throws MPIException {
    run(ErrorHandler.DEFAULT, body);
  }

  static MPIException failure(ErrorHandler handler, McaException failure) {
    return new MPIException(handler.handle(failure));
  }

  /** For {@code clone}, which may throw no checked exception. */
  static <T> T unchecked(Checked<T> body) {
    try {
      return body.get();
    } catch (MPIException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  interface Checked<T> {
    T get() throws MPIException;
  }
}
