package io.mca4j.oob.tcp;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** The stretches of a stream that were written from the sender's memory and are kept only there. */
final class LentRanges {
  /** The first {@code count} are in use, oldest first. The others wait to be used again. */
  private final List<Range> ranges = new ArrayList<>();

  private int count;

  /** {@code length} bytes at {@code offset} of {@code source} belong at {@code position}. */
  static final class Range {
    long word0;
    long position;
    MemorySegment source = MemorySegment.NULL;
    long offset;
    int length;
  }

  void add(long word0, long position, MemorySegment source, long offset, int length) {
    if (count == ranges.size()) {
      ranges.add(new Range());
    }
    Range range = ranges.get(count++);
    range.word0 = word0;
    range.position = position;
    range.source = source;
    range.offset = offset;
    range.length = length;
  }

  boolean isEmpty() {
    return count == 0;
  }

  Range oldest() {
    return ranges.getFirst();
  }

  void removeOldest() {
    Range range = ranges.removeFirst();
    range.source = MemorySegment.NULL;
    ranges.add(range);
    count--;
  }

  void removeBefore(long position) {
    while (count > 0 && oldest().position + oldest().length <= position) {
      removeOldest();
    }
  }

  boolean has(long word0) {
    for (int i = 0; i < count; i++) {
      if (ranges.get(i).word0 == word0) {
        return true;
      }
    }
    return false;
  }
}
