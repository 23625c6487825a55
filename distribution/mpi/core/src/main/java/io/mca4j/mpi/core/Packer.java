package io.mca4j.mpi.core;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** One pass that copies between a buffer's elements and their packed form, in either direction. */
final class Packer {
  private static final VarHandle INTS = view(int[].class);
  private static final VarHandle LONGS = view(long[].class);
  private static final VarHandle FLOATS = view(float[].class);
  private static final VarHandle DOUBLES = view(double[].class);

  private final MemorySegment memory;
  private final @Nullable Object array;
  private final byte[] packed;
  private final int limit;
  private final boolean packs;
  private int position;

  /**
   * Prepares a pass over {@code packed}, which ends early if {@code limit} is reached.
   *
   * @param array what {@code memory} is a view of, from its start, if it is on the heap
   */
  Packer(
      MemorySegment memory,
      @Nullable Object array,
      byte[] packed,
      int position,
      int limit,
      boolean packs) {
    this.memory = memory;
    this.array = array;
    this.packed = packed;
    this.position = position;
    this.limit = limit;
    this.packs = packs;
  }

  private static VarHandle view(Class<?> arrayType) {
    return MethodHandles.byteArrayViewVarHandle(arrayType, ByteOrder.nativeOrder());
  }

  void copy(TypeMap map, long at) {
    if (map.dense()) {
      copyRun(at + map.first(), map.size());
    } else if (map instanceof TypeMap.Repeat repeat) {
      TypeMap item = repeat.item();
      long done = item.dense() ? copyStrided(repeat, at + item.first()) : 0;
      for (long i = done; i < repeat.count() && position < limit; i++) {
        copy(item, at + i * repeat.stride());
      }
    } else if (map instanceof TypeMap.Sequence sequence) {
      for (int i = 0; i < sequence.items.length && position < limit; i++) {
        copy(sequence.items[i], at + sequence.displacements[i]);
      }
    }
  }

  private void copyRun(long at, long size) {
    int bytes = (int) Math.min(size, limit - position);
    if (array instanceof boolean[] flags) {
      for (int i = 0; i < bytes; i++) {
        if (packs) {
          packed[position + i] = (byte) (flags[(int) at + i] ? 1 : 0);
        } else {
          flags[(int) at + i] = packed[position + i] != 0;
        }
      }
    } else if (packs) {
      MemorySegment.copy(memory, JAVA_BYTE, at, packed, position, bytes);
    } else {
      MemorySegment.copy(packed, position, memory, JAVA_BYTE, at, bytes);
    }
    position += bytes;
  }

  /**
   * Copies a column with a loop made for its array, since a bulk copy for each element costs
   * several times as much. Returns how many items it took, which is 0 for any other shape.
   */
  private int copyStrided(TypeMap.Repeat repeat, long at) {
    long size = repeat.item().size();
    if ((size != Integer.BYTES && size != Long.BYTES) || array instanceof boolean[]) {
      return 0;
    }
    int count = (int) Math.min(repeat.count(), (limit - position) / size);
    long stride = repeat.stride();
    boolean aligned = ((at | stride) & (size - 1)) == 0;
    int first = (int) (at / size);
    int step = (int) (stride / size);
    if (aligned && size == Double.BYTES && array instanceof double[] values) {
      column(values, first, step, count, packed, position);
    } else if (aligned && size == Long.BYTES && array instanceof long[] values) {
      column(values, first, step, count, packed, position);
    } else if (aligned && size == Float.BYTES && array instanceof float[] values) {
      column(values, first, step, count, packed, position);
    } else if (aligned && size == Integer.BYTES && array instanceof int[] values) {
      column(values, first, step, count, packed, position);
    } else if (size == Long.BYTES) {
      longColumn(at, stride, count, packed, position);
    } else {
      intColumn(at, stride, count, packed, position);
    }
    position += (int) (count * size);
    return count;
  }

  private void column(double[] values, int first, int step, int count, byte[] bytes, int start) {
    if (packs) {
      for (int i = 0; i < count; i++) {
        DOUBLES.set(bytes, start + i * Double.BYTES, values[first + i * step]);
      }
    } else {
      for (int i = 0; i < count; i++) {
        values[first + i * step] = (double) DOUBLES.get(bytes, start + i * Double.BYTES);
      }
    }
  }

  private void column(long[] values, int first, int step, int count, byte[] bytes, int start) {
    if (packs) {
      for (int i = 0; i < count; i++) {
        LONGS.set(bytes, start + i * Long.BYTES, values[first + i * step]);
      }
    } else {
      for (int i = 0; i < count; i++) {
        values[first + i * step] = (long) LONGS.get(bytes, start + i * Long.BYTES);
      }
    }
  }

  private void column(float[] values, int first, int step, int count, byte[] bytes, int start) {
    if (packs) {
      for (int i = 0; i < count; i++) {
        FLOATS.set(bytes, start + i * Float.BYTES, values[first + i * step]);
      }
    } else {
      for (int i = 0; i < count; i++) {
        values[first + i * step] = (float) FLOATS.get(bytes, start + i * Float.BYTES);
      }
    }
  }

  private void column(int[] values, int first, int step, int count, byte[] bytes, int start) {
    if (packs) {
      for (int i = 0; i < count; i++) {
        INTS.set(bytes, start + i * Integer.BYTES, values[first + i * step]);
      }
    } else {
      for (int i = 0; i < count; i++) {
        values[first + i * step] = (int) INTS.get(bytes, start + i * Integer.BYTES);
      }
    }
  }

  private void longColumn(long at, long stride, int count, byte[] bytes, int start) {
    if (packs) {
      for (int i = 0; i < count; i++) {
        LONGS.set(bytes, start + i * Long.BYTES, memory.get(JAVA_LONG_UNALIGNED, at + i * stride));
      }
    } else {
      for (int i = 0; i < count; i++) {
        memory.set(
            JAVA_LONG_UNALIGNED, at + i * stride, (long) LONGS.get(bytes, start + i * Long.BYTES));
      }
    }
  }

  private void intColumn(long at, long stride, int count, byte[] bytes, int start) {
    if (packs) {
      for (int i = 0; i < count; i++) {
        INTS.set(bytes, start + i * Integer.BYTES, memory.get(JAVA_INT_UNALIGNED, at + i * stride));
      }
    } else {
      for (int i = 0; i < count; i++) {
        memory.set(
            JAVA_INT_UNALIGNED, at + i * stride, (int) INTS.get(bytes, start + i * Integer.BYTES));
      }
    }
  }
}
