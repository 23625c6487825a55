package mpi;

import io.mca4j.mpi.core.ErrorClass;
import io.mca4j.mpi.core.Mpi;
import io.mca4j.mpi.core.MpiStatus;
import org.jspecify.annotations.Nullable;

/** Describes a message, or the outcome of a request. */
public final class Status {
  private MpiStatus core;

  Status(MpiStatus core) {
    this.core = core;
  }

  static @Nullable Status of(@Nullable MpiStatus core) {
    return core == null ? null : new Status(core);
  }

  public int getCount(Datatype datatype) throws MPIException {
    return Calls.call(() -> Datatype.core(datatype).count(core.bytes()));
  }

  public boolean isCancelled() throws MPIException {
    return core.cancelled();
  }

  public int getElements(Datatype datatype) throws MPIException {
    long elements = getElementsX(datatype).getCount();
    return elements > Integer.MAX_VALUE ? Mpi.UNDEFINED : (int) elements;
  }

  public Count getElementsX(Datatype datatype) throws MPIException {
    return Calls.call(() -> new Count(Datatype.core(datatype).elements(core.bytes())));
  }

  public void setElements(Datatype datatype, int count) throws MPIException {
    setElementsX(datatype, new Count(count));
  }

  public void setElementsX(Datatype datatype, Count count) throws MPIException {
    Calls.run(
        () -> {
          long elements = ErrorClass.COUNT.nonNull(count, "count").getCount();
          if (elements < 0) {
            throw ErrorClass.COUNT.error("count is " + elements + ". It must be 0 or more.");
          }
          set(Datatype.core(datatype).bytesOfElements(elements), core.cancelled());
        });
  }

  public void setCancelled(boolean flag) throws MPIException {
    set(core.bytes(), flag);
  }

  private void set(long bytes, boolean cancelled) {
    core = new MpiStatus(core.source(), core.tag(), bytes, cancelled, core.index(), core.type());
  }

  public int getSource() {
    return core.source();
  }

  public int getTag() {
    return core.tag();
  }

  /** A call that fails throws, so this is always {@link MPI#SUCCESS}. */
  public int getError() {
    return MPI.SUCCESS;
  }

  public int getIndex() {
    return core.index();
  }
}
