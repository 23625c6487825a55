package mpi;

import io.mca4j.framework.McaException;
import io.mca4j.mpi.core.Element;
import io.mca4j.mpi.core.MpiStatus;
import io.mca4j.mpi.core.MpiType;
import io.mca4j.mpi.mpj.Numbering;
import mpjbuf.Type;

/**
 * The outcome of a receive, a probe or a request. A message does not say what it is made of, so
 * after a probe {@code count} and {@code numEls} are {@link MPI#UNDEFINED} until {@link #Get_count}
 * has been called.
 */
public class Status extends mpjdev.Status implements Freeable {
  private long bytes;
  private boolean cancelled;

  public Status() {}

  public Status(mpjdev.Status status) {
    source = status.source;
    tag = status.tag;
    index = status.index;
    count = status.count;
    countInBytes = status.countInBytes;
    numEls = status.numEls;
    type = status.type;
    srcID = status.srcID;
    bytes = status instanceof Status own ? own.bytes : countInBytes;
    cancelled = status instanceof Status own && own.cancelled;
  }

  static Status of(MpiStatus core) {
    Status status = new Status();
    status.source = Numbering.shown(core.source());
    status.tag = Numbering.shownTag(core.tag());
    status.index = Numbering.shown(core.index());
    status.bytes = core.bytes();
    status.countInBytes = (int) Math.min(core.bytes(), Integer.MAX_VALUE);
    status.cancelled = core.cancelled();
    MpiType type = core.type();
    if (type != null) {
      status.measure(type);
    } else if (core.bytes() > 0) {
      status.count = Numbering.UNDEFINED;
      status.numEls = Numbering.UNDEFINED;
    }
    return status;
  }

  private void measure(MpiType datatype) {
    if (datatype.size() == 0) {
      numEls = Numbering.UNDEFINED; // As in MPJ Express; the count stays that of the receive.
      return;
    }
    count = Numbering.shown(datatype.count(bytes));
    int unit = Datatype.unit(datatype);
    numEls = bytes % unit == 0 ? (int) (bytes / unit) : Numbering.UNDEFINED;
    Element element = datatype.element();
    type =
        switch (element) {
          case null -> null;
          case BYTE -> Type.BYTE;
          case BOOLEAN -> Type.BOOLEAN;
          case CHAR -> Type.CHAR;
          case SHORT -> Type.SHORT;
          case INT -> Type.INT;
          case LONG -> Type.LONG;
          case FLOAT -> Type.FLOAT;
          case DOUBLE -> Type.DOUBLE;
          case OBJECT -> Type.OBJECT;
        };
  }

  public int Get_count(Datatype datatype) throws MPIException {
    try {
      measure(Datatype.core(datatype));
      return count;
    } catch (McaException e) {
      throw Calls.failure(e);
    }
  }

  public int Get_elements(Datatype datatype) throws MPIException {
    Get_count(datatype);
    return numEls;
  }

  public boolean Test_cancelled() throws MPIException {
    return cancelled;
  }

  /** Does nothing. */
  @Override
  public void free() {}
}
