package io.mca4j.mpi.core;

import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The memory behind an array or a {@link Buffer}. A buffer's position, limit and byte order are
 * ignored.
 *
 * @param array the array that holds the data, if there is one
 * @param memory a view of all of it; empty for booleans and objects, which have none
 * @param start where element 0 is. A slice of an array may reach back before it.
 * @param end the first byte that is out of bounds
 */
record Storage(
    @Nullable Object array, MemorySegment memory, Element element, long start, long end) {
  static final Storage NONE = of(new byte[0], "");

  static Storage of(Object buffer, String name) {
    return switch (buffer) {
      case byte[] a -> over(a, MemorySegment.ofArray(a), Element.BYTE);
      case char[] a -> over(a, MemorySegment.ofArray(a), Element.CHAR);
      case short[] a -> over(a, MemorySegment.ofArray(a), Element.SHORT);
      case int[] a -> over(a, MemorySegment.ofArray(a), Element.INT);
      case long[] a -> over(a, MemorySegment.ofArray(a), Element.LONG);
      case float[] a -> over(a, MemorySegment.ofArray(a), Element.FLOAT);
      case double[] a -> over(a, MemorySegment.ofArray(a), Element.DOUBLE);
      case boolean[] a -> withoutView(a, a.length, Element.BOOLEAN);
      case Object[] a -> withoutView(a, a.length, Element.OBJECT);
      case MemorySegment segment -> over(null, segment, Element.BYTE);
      case Buffer b when b.hasArray() -> of(b.array(), name).slice(b.arrayOffset(), b.capacity());
      case Buffer b -> over(null, view(b, name), element(b));
      default ->
          throw ErrorClass.BUFFER.error(
              name + " is a " + buffer.getClass().getName() + ". Pass an array or a Buffer.");
    };
  }

  private static Storage over(@Nullable Object array, MemorySegment memory, Element element) {
    return new Storage(array, memory, element, 0, memory.byteSize());
  }

  private static Storage withoutView(Object array, long length, Element element) {
    return new Storage(array, MemorySegment.NULL, element, 0, length * element.bytes());
  }

  private Storage slice(long offset, long length) {
    long bytes = element.bytes();
    return new Storage(array, memory, element, offset * bytes, (offset + length) * bytes);
  }

  private static MemorySegment view(Buffer buffer, String name) {
    try {
      return MemorySegment.ofBuffer(buffer.duplicate().clear());
    } catch (IllegalArgumentException | UnsupportedOperationException e) {
      throw new MpiError(ErrorClass.BUFFER, name + " has no array or memory behind it.", e);
    }
  }

  private static Element element(Buffer buffer) {
    return switch (buffer) {
      case ByteBuffer _ -> Element.BYTE;
      case CharBuffer _ -> Element.CHAR;
      case ShortBuffer _ -> Element.SHORT;
      case IntBuffer _ -> Element.INT;
      case LongBuffer _ -> Element.LONG;
      case FloatBuffer _ -> Element.FLOAT;
      case DoubleBuffer _ -> Element.DOUBLE;
    };
  }

  /** Returns this with the memory before its start, if it is a slice of a direct buffer. */
  Storage widened() {
    if (!memory.isNative() || !hasView()) {
      return this;
    }
    MemorySegment around = SlicedBuffers.around(memory);
    long before = memory.address() - around.address();
    return new Storage(null, around, element, before, before + end);
  }

  /** Bytes hold any primitive, and memory outside an array may also be taken as bytes. */
  boolean holds(MpiType type) {
    Element wanted = type.element();
    if (element == Element.BYTE) {
      return wanted != Element.OBJECT;
    }
    return wanted == element || (array == null && (wanted == null || wanted == Element.BYTE));
  }

  boolean hasView() {
    return element != Element.BOOLEAN && element != Element.OBJECT;
  }
}
