package io.mca4j.job;

import static io.mca4j.framework.McaException.Kind.BAD_ARGUMENT;

import io.mca4j.framework.McaException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.Buffer;

/**
 * Views part of an array or buffer as the segment that messaging calls take. Offsets and counts are
 * in elements. For a whole array there is {@link MemorySegment#ofArray(int[])}.
 *
 * @since 1.1
 */
public final class Segments {
  private Segments() {}

  /** Returns a view of {@code count} elements from {@code offset}. */
  public static MemorySegment of(byte[] array, int offset, int count) {
    return slice(MemorySegment.ofArray(array), Byte.BYTES, offset, count);
  }

  /** Returns a view of {@code count} elements from {@code offset}. */
  public static MemorySegment of(char[] array, int offset, int count) {
    return slice(MemorySegment.ofArray(array), Character.BYTES, offset, count);
  }

  /** Returns a view of {@code count} elements from {@code offset}. */
  public static MemorySegment of(short[] array, int offset, int count) {
    return slice(MemorySegment.ofArray(array), Short.BYTES, offset, count);
  }

  /** Returns a view of {@code count} elements from {@code offset}. */
  public static MemorySegment of(int[] array, int offset, int count) {
    return slice(MemorySegment.ofArray(array), Integer.BYTES, offset, count);
  }

  /** Returns a view of {@code count} elements from {@code offset}. */
  public static MemorySegment of(long[] array, int offset, int count) {
    return slice(MemorySegment.ofArray(array), Long.BYTES, offset, count);
  }

  /** Returns a view of {@code count} elements from {@code offset}. */
  public static MemorySegment of(float[] array, int offset, int count) {
    return slice(MemorySegment.ofArray(array), Float.BYTES, offset, count);
  }

  /** Returns a view of {@code count} elements from {@code offset}. */
  public static MemorySegment of(double[] array, int offset, int count) {
    return slice(MemorySegment.ofArray(array), Double.BYTES, offset, count);
  }

  /** Returns a view of a heap or direct buffer from its position to its limit. Neither moves. */
  public static MemorySegment of(Buffer buffer) {
    return MemorySegment.ofBuffer(buffer);
  }

  /** Returns a view of {@code count} elements from index {@code offset}, whatever the position. */
  public static MemorySegment of(Buffer buffer, int offset, int count) {
    checkRange(buffer.limit(), offset, count);
    return MemorySegment.ofBuffer(buffer.slice(offset, count));
  }

  /** Returns a copy with one byte, 0 or 1, for each element: Java has no view of booleans. */
  public static MemorySegment copyOf(boolean[] array, int offset, int count) {
    checkRange(array.length, offset, count);
    byte[] bytes = new byte[count];
    for (int i = 0; i < count; i++) {
      bytes[i] = (byte) (array[offset + i] ? 1 : 0);
    }
    return MemorySegment.ofArray(bytes);
  }

  /** The reverse of {@link #copyOf}: stores one element for each byte, from {@code offset} on. */
  public static void copy(MemorySegment bytes, boolean[] array, int offset) {
    checkRange(array.length, offset, bytes.byteSize());
    for (int i = 0; i < bytes.byteSize(); i++) {
      array[offset + i] = bytes.get(ValueLayout.JAVA_BYTE, i) != 0;
    }
  }

  private static MemorySegment slice(MemorySegment whole, long unit, int offset, int count) {
    checkRange(whole.byteSize() / unit, offset, count);
    return whole.asSlice(offset * unit, count * unit);
  }

  private static void checkRange(long length, int offset, long count) {
    if (offset < 0 || count < 0 || count > length - offset) {
      throw new McaException(
          BAD_ARGUMENT,
          "offset "
              + offset
              + " and count "
              + count
              + " do not lie within "
              + length
              + " elements.");
    }
  }
}
