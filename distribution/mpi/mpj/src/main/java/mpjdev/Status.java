package mpjdev;

import java.util.UUID;
import mpjbuf.Type;
import org.jspecify.annotations.Nullable;

/** Declares the fields of {@code mpi.Status}. */
public class Status {
  /** The rank that sent the message. */
  public int source;

  /** The message's tag. */
  public int tag;

  /** The request's place in the array, after a call on many requests. */
  public int index;

  /** The number of items of the receive's datatype. */
  public int count;

  /** The message's length. */
  public int countInBytes;

  /** The number of array elements. */
  public int numEls;

  /** The kind of element, or null if it is not known. */
  public @Nullable Type type;

  /** Null in every status that a call returns: ranks have no other name than their number. */
  public @Nullable UUID srcID;

  public Status() {}

  public Status(UUID srcID, int tag, int index) {
    this(0, tag, index);
    this.srcID = srcID;
  }

  public Status(UUID srcID, int tag, int index, Type type, int numEls) {
    this(0, tag, index, type, numEls);
    this.srcID = srcID;
  }

  public Status(int source, int tag, int index, Type type, int numEls) {
    this(source, tag, index);
    this.type = type;
    this.numEls = numEls;
  }

  public Status(int source, int tag, int index) {
    this.source = source;
    this.tag = tag;
    this.index = index;
  }
}
