package io.mca4j.coll.tuned;

import io.mca4j.coll.spi.Range;

/** Cuts ranges into so many runs of whole elements, as equal as can be. */
record Pieces(int count, long elementBytes) {
  /** Beyond it pieces grow instead, which bounds the length of a schedule. */
  private static final int MAX_COUNT = 1024;

  static Pieces of(long bytes, long longest, long elementBytes) {
    long count = Math.ceilDiv(bytes, Math.max(longest, elementBytes));
    return new Pieces(Math.clamp(count, 1, MAX_COUNT), elementBytes);
  }

  Range get(Range whole, int index) {
    long elements = whole.bytes() / elementBytes;
    long from = elements * index / count;
    long to = elements * (index + 1) / count;
    return whole.slice(from * elementBytes, (to - from) * elementBytes);
  }

  long longest(long bytes) {
    return Math.ceilDiv(bytes / elementBytes, count) * elementBytes;
  }

  String describe(Algorithm algorithm) {
    return count == 1 ? algorithm.text() : algorithm.text() + " in " + count + " pieces";
  }
}
