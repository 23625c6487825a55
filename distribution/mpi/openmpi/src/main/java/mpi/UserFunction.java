package mpi;

import io.mca4j.mpi.core.Element;
import io.mca4j.mpi.core.MpiBuffer;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;

/** The function of an {@link Op}. Override either method: it sets inOut[i] to in[i] op inOut[i]. */
public abstract class UserFunction {
  public UserFunction() {}

  /** Gets arrays of the datatype's elements, or of bytes if those are of several types. */
  public void call(Object inVec, Object inOutVec, int count, Datatype datatype)
      throws MPIException {
    throw new MPIException(getClass().getName() + " must override one of the methods named call.");
  }

  /** Gets buffers in native byte order. Unless overridden, it passes their data on in arrays. */
  public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype datatype)
      throws MPIException {
    Element element = datatype.element();
    Object left = Array.newInstance(element.type(), in.capacity() / element.bytes());
    Object right = Array.newInstance(element.type(), inOut.capacity() / element.bytes());
    copy(in, left, count, datatype);
    copy(inOut, right, count, datatype);
    call(left, right, count, datatype);
    copy(right, inOut, count, datatype);
  }

  private static void copy(Object from, Object to, int count, Datatype type) throws MPIException {
    Calls.run(
        () -> {
          MpiBuffer source = Datatype.buffer(from, count, type, "in");
          Datatype.buffer(to, count, type, "inOut").unpack(source.packed());
        });
  }
}
