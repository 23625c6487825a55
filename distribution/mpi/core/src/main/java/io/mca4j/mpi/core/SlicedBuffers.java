package io.mca4j.mpi.core;

import java.lang.foreign.MemorySegment;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.nio.Buffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Remembers, weakly, the direct buffers that slices were made of. A datatype may reach back from
 * the start of a slice, and Java does not say what lies there. Any thread may call it.
 */
public final class SlicedBuffers {
  private record Range(long address, long bytes) {}

  private static final class Parent extends WeakReference<Buffer> {
    final Range range;

    Parent(Buffer buffer, Range range) {
      super(buffer, COLLECTED);
      this.range = range;
    }
  }

  private static final ReferenceQueue<Buffer> COLLECTED = new ReferenceQueue<>();
  private static final Map<Range, Parent> PARENTS = new ConcurrentHashMap<>();

  private SlicedBuffers() {}

  /** Notes a buffer that is about to be sliced, and returns a cleared duplicate of it. */
  public static Buffer note(Buffer buffer) {
    Buffer whole = buffer.duplicate().clear();
    if (buffer.isDirect()) {
      MemorySegment memory = MemorySegment.ofBuffer(whole);
      Range range = new Range(memory.address(), memory.byteSize());
      Parent known = PARENTS.get(range);
      if (known == null || known.refersTo(null)) {
        while (COLLECTED.poll() instanceof Parent gone) {
          PARENTS.remove(gone.range, gone);
        }
        PARENTS.put(range, new Parent(buffer, range));
      }
    }
    return whole;
  }

  /** Returns the longest known memory that holds this slice, which may be the slice itself. */
  static MemorySegment around(MemorySegment slice) {
    MemorySegment longest = slice;
    for (Parent parent : PARENTS.values()) {
      Buffer buffer = parent.get();
      if (buffer != null
          && parent.range.address < longest.address()
          && parent.range.address + parent.range.bytes >= slice.address() + slice.byteSize()) {
        longest = MemorySegment.ofBuffer(buffer.duplicate().clear());
      }
    }
    return slice.isReadOnly() ? longest.asReadOnly() : longest;
  }
}
