package mpi;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;

/** A view of one complex number in an array or buffer. An index counts complex numbers. */
public final class DoubleComplex {
  private final DoubleBuffer buffer;
  private final int offset;

  private DoubleComplex(DoubleBuffer buffer, int index) {
    this.buffer = buffer;
    offset = Math.multiplyExact(index, 2);
  }

  public static DoubleComplex get(DoubleBuffer buffer) {
    return get(buffer, 0);
  }

  public static DoubleComplex get(DoubleBuffer buffer, int index) {
    return new DoubleComplex(buffer, index);
  }

  public static DoubleComplex get(double[] array) {
    return get(array, 0);
  }

  public static DoubleComplex get(double[] array, int index) {
    return get(DoubleBuffer.wrap(array), index);
  }

  public static DoubleComplex get(ByteBuffer buffer) {
    return get(buffer, 0);
  }

  public static DoubleComplex get(ByteBuffer buffer, int index) {
    return get(MPI.slice(buffer, 0).asDoubleBuffer(), index);
  }

  public double getReal() {
    return buffer.get(offset);
  }

  public double getImag() {
    return buffer.get(offset + 1);
  }

  public void putReal(double real) {
    buffer.put(offset, real);
  }

  public void putImag(double imag) {
    buffer.put(offset + 1, imag);
  }

  /** Returns a buffer that starts at this number. */
  public DoubleBuffer getBuffer() {
    return MPI.slice(buffer, offset);
  }
}
