package mpi;

import io.mca4j.framework.McaException;
import io.mca4j.mpi.core.ErrorClass;
import io.mca4j.mpi.core.MpiRequest;

/** A request that can be started again and again. */
public class Prequest extends Request {
  Prequest(MpiRequest core) {
    super(core);
  }

  public void Start() throws MPIException {
    try {
      core.start();
    } catch (McaException e) {
      throw Calls.failure(e);
    }
  }

  public static void Startall(Prequest[] requests) throws MPIException {
    Calls.run(
        () -> {
          for (Prequest request : ErrorClass.REQUEST.nonNull(requests, "requests")) {
            ErrorClass.REQUEST.nonNull(request, "An entry of requests").core.start();
          }
        });
  }
}
