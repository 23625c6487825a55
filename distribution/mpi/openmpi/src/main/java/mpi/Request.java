package mpi;

import io.mca4j.framework.McaException;
import io.mca4j.mpi.core.ErrorClass;
import io.mca4j.mpi.core.ErrorHandler;
import io.mca4j.mpi.core.Mpi;
import io.mca4j.mpi.core.MpiRequest;
import io.mca4j.mpi.core.MpiStatus;
import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A non-blocking call in progress. A test returns null where MPI's flag would be false. */
public class Request implements Freeable {
  private final MpiRequest core;
  private final ErrorHandler handler;

  Request(MpiRequest core, ErrorHandler handler) {
    this.core = core;
    this.handler = handler;
  }

  final MpiRequest core() {
    return core;
  }

  final ErrorHandler handler() {
    return handler;
  }

  @Override
  public void free() throws MPIException {
    if (!isNull()) {
      Calls.run(handler, core::free);
    }
  }

  public final void cancel() throws MPIException {
    Calls.run(handler, core::cancel);
  }

  public final boolean isNull() {
    return core.isNull();
  }

  public final Status waitStatus() throws MPIException {
    return new Status(await());
  }

  public final void waitFor() throws MPIException {
    await();
  }

  private MpiStatus await() throws MPIException {
    try {
      Mpi.job();
      return core.await();
    } catch (McaException e) {
      throw Calls.failure(handler, e);
    }
  }

  public final @Nullable Status testStatus() throws MPIException {
    return Status.of(Calls.<@Nullable MpiStatus>call(handler, core::test));
  }

  public final @Nullable Status getStatus() throws MPIException {
    return Status.of(Calls.<@Nullable MpiStatus>call(handler, core::peek));
  }

  public final boolean test() throws MPIException {
    return testStatus() != null;
  }

  public static Status waitAnyStatus(Request[] requests) throws MPIException {
    return new Status(on(requests, MpiRequest::awaitAny));
  }

  public static int waitAny(Request[] requests) throws MPIException {
    return waitAnyStatus(requests).getIndex();
  }

  public static @Nullable Status testAnyStatus(Request[] requests) throws MPIException {
    return Status.of(Request.<@Nullable MpiStatus>on(requests, MpiRequest::testAny));
  }

  public static int testAny(Request[] requests) throws MPIException {
    Status status = testAnyStatus(requests);
    return status == null ? Mpi.UNDEFINED : status.getIndex();
  }

  public static Status[] waitAllStatus(Request[] requests) throws MPIException {
    return Arrays.stream(on(requests, MpiRequest::awaitAll))
        .map(Status::new)
        .toArray(Status[]::new);
  }

  public static void waitAll(Request[] requests) throws MPIException {
    on(requests, MpiRequest::awaitAll);
  }

  public static Status @Nullable [] testAllStatus(Request[] requests) throws MPIException {
    return statuses(requests, MpiRequest::testAll);
  }

  public static boolean testAll(Request[] requests) throws MPIException {
    return testAllStatus(requests) != null;
  }

  /** Returns null if no request is active. */
  public static Status @Nullable [] waitSomeStatus(Request[] requests) throws MPIException {
    return statuses(requests, MpiRequest::awaitSome);
  }

  /** Returns null if no request is active. */
  public static int @Nullable [] waitSome(Request[] requests) throws MPIException {
    return indexes(waitSomeStatus(requests));
  }

  /** Returns null if no request is active. */
  public static Status @Nullable [] testSomeStatus(Request[] requests) throws MPIException {
    return statuses(requests, MpiRequest::testSome);
  }

  /** Returns null if no request is active. */
  public static int @Nullable [] testSome(Request[] requests) throws MPIException {
    return indexes(testSomeStatus(requests));
  }

  private static Status @Nullable [] statuses(
      Request[] requests, Function<MpiRequest[], MpiStatus @Nullable []> call) throws MPIException {
    MpiStatus[] cores = Request.<MpiStatus @Nullable []>on(requests, call);
    return cores == null ? null : Arrays.stream(cores).map(Status::new).toArray(Status[]::new);
  }

  private static int @Nullable [] indexes(Status @Nullable [] statuses) {
    return statuses == null ? null : Arrays.stream(statuses).mapToInt(Status::getIndex).toArray();
  }

  /** A null entry counts as the null request, and the last other one gives the error handler. */
  private static <T extends @Nullable Object> T on(
      Request[] requests, Function<MpiRequest[], T> call) throws MPIException {
    ErrorHandler handler = ErrorHandler.DEFAULT;
    try {
      Mpi.job();
      MpiRequest[] cores = new MpiRequest[ErrorClass.REQUEST.nonNull(requests, "requests").length];
      for (int i = 0; i < cores.length; i++) {
        cores[i] = requests[i] == null ? MpiRequest.NULL : requests[i].core;
        handler = cores[i].isNull() ? handler : requests[i].handler;
      }
      return call.apply(cores);
    } catch (McaException e) {
      throw Calls.failure(handler, e);
    }
  }
}
