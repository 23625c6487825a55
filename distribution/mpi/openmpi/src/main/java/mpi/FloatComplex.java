package mpi;

import java.nio.ByteBuffer;
import java.nio.FloatBuffer;

/** A view of one complex number in an array or buffer. An index counts complex numbers. */
public final class FloatComplex {
  private final FloatBuffer buffer;
  private final int offset;

  private FloatComplex(FloatBuffer buffer, int index) {
    this.buffer = buffer;
    offset = Math.multiplyExact(index, 2);
  }

  public static FloatComplex get(FloatBuffer buffer) {
    return get(buffer, 0);
  }

  public static FloatComplex get(FloatBuffer buffer, int index) {
    return new FloatComplex(buffer, index);
  }

  public static FloatComplex get(float[] array) {
    return get(array, 0);
  }

  public static FloatComplex get(float[] array, int index) {
    return get(FloatBuffer.wrap(array), index);
  }

  public static FloatComplex get(ByteBuffer buffer) {
    return get(buffer, 0);
  }

  public static FloatComplex get(ByteBuffer buffer, int index) {
    return get(MPI.slice(buffer, 0).asFloatBuffer(), index);
  }

  public float getReal() {
    return buffer.get(offset);
  }

  public float getImag() {
    return buffer.get(offset + 1);
  }

  public void putReal(float real) {
    buffer.put(offset, real);
  }

  public void putImag(float imag) {
    buffer.put(offset + 1, imag);
  }

  /** Returns a buffer that starts at this number. */
  public FloatBuffer getBuffer() {
    return MPI.slice(buffer, offset);
  }
}
