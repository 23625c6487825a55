package io.mca4j.oob.tcp;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/** Native memory that is given back at once: a warm rank may never collect garbage. */
final class NativeBuffer {
  /** What a link starts with in each direction, and returns to when idle. */
  static final int SMALL_BYTES = 16 * 1024;

  private static final int CACHE_LINE_BYTES = 64;

  final int capacity;
  final MemorySegment segment;
  final ByteBuffer view;
  private final Arena arena = Arena.ofShared();
  private final TcpCounters counters;

  NativeBuffer(int capacity, TcpCounters counters) {
    this.capacity = capacity;
    this.counters = counters;
    segment = arena.allocate(capacity, CACHE_LINE_BYTES);
    view = segment.asByteBuffer();
    counters.bufferBytes += capacity;
  }

  void free() {
    counters.bufferBytes -= capacity;
    arena.close();
  }
}
