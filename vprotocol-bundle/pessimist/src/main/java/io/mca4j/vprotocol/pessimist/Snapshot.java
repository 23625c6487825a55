package io.mca4j.vprotocol.pessimist;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.List;

/**
 * A log as it stood at one moment. It refers to the log's own chunks, and another thread reads them
 * while the rank goes on. So what was read counts only if {@link #isValid} holds afterwards.
 */
final class Snapshot {
  /** The records of one chunk. Until it is trimmed, a chunk is known by its track and first. */
  record Part(int track, long first, MemorySegment records) {}

  private final byte[] head;
  private final List<Part> parts;
  private volatile boolean valid = true;

  Snapshot(byte[] head, List<Chunk> chunks) {
    this.head = head;
    parts =
        chunks.stream()
            .map(chunk -> new Part(chunk.track(), chunk.first(), chunk.records()))
            .toList();
  }

  byte[] head() {
    return head;
  }

  List<Part> parts() {
    return parts;
  }

  /** Comes before any store that reuses a chunk; the fence keeps it there. */
  void invalidate() {
    valid = false;
    VarHandle.fullFence();
  }

  /** The fence keeps the reads of the chunks ahead of that of the flag. */
  boolean isValid() {
    VarHandle.acquireFence();
    return valid;
  }
}
