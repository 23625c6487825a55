package io.mca4j.mpi.core;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Room for packed data that one call borrows, so that the next finds it warm and zeroes nothing.
 */
final class Staging {
  private static final int MAX_KEPT_BYTES = 16 << 20;
  private static final AtomicReference<@Nullable Staging> SPARE = new AtomicReference<>();

  final byte[] array;
  MemorySegment segment;

  private Staging(int bytes) {
    array = new byte[bytes];
    segment = MemorySegment.ofArray(array);
  }

  static Staging take(long length) {
    int bytes = MpiBuffer.packable(length);
    Staging spare = SPARE.getAndSet(null);
    if (spare == null || spare.array.length < bytes) {
      return new Staging(bytes);
    }
    if (spare.segment.byteSize() != bytes) {
      spare.segment = MemorySegment.ofArray(spare.array).asSlice(0, bytes);
    }
    return spare;
  }

  void release() {
    if (array.length <= MAX_KEPT_BYTES) {
      SPARE.setRelease(this);
    }
  }
}
