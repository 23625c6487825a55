package mpi;

import io.mca4j.mpi.core.ErrorClass;
import io.mca4j.mpi.core.ErrorHandler;
import io.mca4j.mpi.core.MpiRequest;

/** A persistent request. */
public final class Prequest extends Request {
  Prequest(MpiRequest core, ErrorHandler handler) {
    super(core, handler);
  }

  public void start() throws MPIException {
    Calls.run(handler(), core()::start);
  }

  public static void startAll(Prequest[] requests) throws MPIException {
    for (Prequest request : Calls.call(() -> ErrorClass.REQUEST.nonNull(requests, "requests"))) {
      Calls.call(() -> ErrorClass.REQUEST.nonNull(request, "an entry of requests")).start();
    }
  }
}
