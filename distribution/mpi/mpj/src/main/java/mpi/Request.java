package mpi;

import io.mca4j.framework.McaException;
import io.mca4j.mpi.core.ErrorClass;
import io.mca4j.mpi.core.MpiRequest;
import io.mca4j.mpi.core.MpiStatus;
import io.mca4j.mpi.mpj.Numbering;
import org.jspecify.annotations.Nullable;

/**
 * A send or receive in progress. In an array of requests, null stands for {@link MPI#REQUEST_NULL}.
 * A test that finds nothing complete returns null.
 */
public class Request {
  /** Always null. */
  public mpjdev.@Nullable Request req;

  final MpiRequest core;

  /** Makes a null request. */
  public Request(mpjdev.@Nullable Request none) {
    core = MpiRequest.NULL;
  }

  Request(MpiRequest core) {
    this.core = core;
  }

  public Status Wait() throws MPIException {
    try {
      return Status.of(core.await());
    } catch (McaException e) {
      throw Calls.failure(e);
    }
  }

  public @Nullable Status Test() throws MPIException {
    try {
      return status(core.test());
    } catch (McaException e) {
      throw Calls.failure(e);
    }
  }

  public boolean Is_null() throws MPIException {
    return core.isNull();
  }

  public void Cancel() throws MPIException {
    Calls.run(core::cancel);
  }

  /** Makes this null. What it started goes on. */
  public void Free() throws MPIException {
    if (!core.isNull()) {
      core.free();
    }
  }

  /** Does nothing. */
  @Override
  @SuppressWarnings({"removal", "Finalize"}) // programs call it
  public void finalize() throws MPIException {}

  /** If no request is active, the status's index is {@link MPI#UNDEFINED}. */
  public static Status Waitany(@Nullable Request[] requests) throws MPIException {
    return Calls.call(() -> Status.of(MpiRequest.awaitAny(cores(requests))));
  }

  /** Also returns null if no request is active, so that a loop which polls sees each once. */
  public static @Nullable Status Testany(@Nullable Request[] requests) throws MPIException {
    Status status = Calls.<@Nullable Status>call(() -> status(MpiRequest.testAny(cores(requests))));
    return status == null || status.index == Numbering.UNDEFINED ? null : status;
  }

  public static Status[] Waitall(@Nullable Request[] requests) throws MPIException {
    return Calls.call(() -> statuses(MpiRequest.awaitAll(cores(requests))));
  }

  public static Status @Nullable [] Testall(@Nullable Request[] requests) throws MPIException {
    return Calls.<Status @Nullable []>call(
        () -> {
          MpiStatus[] all = MpiRequest.testAll(cores(requests));
          return all == null ? null : statuses(all);
        });
  }

  public static Status[] Waitsome(@Nullable Request[] requests) throws MPIException {
    return Calls.call(() -> statuses(MpiRequest.awaitSome(cores(requests))));
  }

  public static Status[] Testsome(@Nullable Request[] requests) throws MPIException {
    return Calls.call(() -> statuses(MpiRequest.testSome(cores(requests))));
  }

  private static MpiRequest[] cores(@Nullable Request[] requests) {
    MpiRequest[] cores = new MpiRequest[ErrorClass.REQUEST.nonNull(requests, "requests").length];
    for (int i = 0; i < cores.length; i++) {
      Request request = requests[i];
      cores[i] = request == null ? MpiRequest.NULL : request.core;
    }
    return cores;
  }

  static @Nullable Status status(@Nullable MpiStatus core) {
    return core == null ? null : Status.of(core);
  }

  private static Status[] statuses(MpiStatus @Nullable [] cores) {
    Status[] statuses = new Status[cores == null ? 0 : cores.length];
    for (int i = 0; cores != null && i < cores.length; i++) {
      statuses[i] = Status.of(cores[i]);
    }
    return statuses;
  }
}
