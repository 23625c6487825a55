package mpi;

import io.mca4j.framework.McaException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Passes the core's failures through the error handler. The calls that programs make in loops catch
 * for themselves, so that they allocate no lambda.
 */
final class Calls {
  static volatile Errhandler handler = Errhandler.RETURN;

  private Calls() {}

  static MPIException failure(McaException cause) {
    MPIException failure =
        new MPIException(String.valueOf(handler.core.handle(cause).getMessage()));
    failure.initCause(cause);
    return failure;
  }

  static <T extends @Nullable Object> T call(Supplier<T> call) {
    try {
      return call.get();
    } catch (McaException e) {
      throw failure(e);
    }
  }

  static void run(Runnable call) {
    try {
      call.run();
    } catch (McaException e) {
      throw failure(e);
    }
  }
}
