package mpi;

import io.mca4j.mpi.core.Channel;
import io.mca4j.mpi.core.ErrorClass;
import io.mca4j.mpi.core.ErrorHandler;
import io.mca4j.mpi.core.Mpi;
import io.mca4j.mpi.core.MpiRequest;
import java.nio.Buffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Holds a message from its matched probe to its receive. */
public final class Message {
  private Channel.@Nullable Claim claim;
  private ErrorHandler handler = ErrorHandler.DEFAULT;

  public Message() {}

  public boolean isNull() {
    return claim == null;
  }

  public boolean isNoProc() {
    return claim != null && claim.status().source() == Mpi.PROC_NULL;
  }

  public Status mProbe(int source, int tag, Comm comm) throws MPIException {
    return Objects.requireNonNull(probe(source, tag, comm, true));
  }

  /** Returns null if no message matches. */
  public @Nullable Status imProbe(int source, int tag, Comm comm) throws MPIException {
    return probe(source, tag, comm, false);
  }

  private @Nullable Status probe(int source, int tag, Comm comm, boolean waits)
      throws MPIException {
    handler = Calls.call(() -> Comm.core(comm).errorHandler());
    Calls.run(handler, () -> claim = comm.core().channel().claim(source, tag, waits));
    return claim == null ? null : new Status(claim.status());
  }

  public Status mRecv(Object buf, int count, Datatype type) throws MPIException {
    return start(buf, count, type).waitStatus();
  }

  public Request imRecv(Buffer buf, int count, Datatype type) throws MPIException {
    return start(buf, count, type);
  }

  private Request start(Object buf, int count, Datatype type) throws MPIException {
    MpiRequest request =
        Calls.call(
            handler,
            () ->
                ErrorClass.REQUEST
                    .nonNull(claim, "message")
                    .startReceive(Datatype.message(buf, count, type, "buf")));
    claim = null;
    return new Request(request, handler);
  }
}
