package io.mca4j.oob.tcp;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Shows native memory to a socket. Using the same segment again allocates nothing. */
final class ByteBufferView {
  private static final int MAX_BYTES = 1 << 30;

  private @Nullable MemorySegment viewed;
  private @Nullable ByteBuffer view;

  /** Returns a buffer whose remaining bytes are the range. It is good until the next call. */
  @SuppressWarnings("MemorySegmentReferenceEquality") // equal segments may differ in size and scope
  ByteBuffer of(MemorySegment segment, long offset, int length) {
    if (segment.byteSize() > MAX_BYTES) {
      return segment.asSlice(offset, length).asByteBuffer();
    }
    ByteBuffer whole = view;
    if (whole == null || segment != viewed) {
      whole = segment.asByteBuffer();
      view = whole;
      viewed = segment;
    }
    return whole.limit((int) offset + length).position((int) offset);
  }

  void forget() {
    viewed = null;
    view = null;
  }
}
