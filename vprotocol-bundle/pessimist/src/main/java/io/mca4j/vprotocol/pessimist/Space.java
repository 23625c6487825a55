package io.mca4j.vprotocol.pessimist;

import io.mca4j.framework.Parameters;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The chunk files of one log: it hands them out, takes them back, and keeps their total under the
 * limit.
 */
final class Space {
  static final String PREFIX = "chunk-";

  /** Bounds what an idle track holds on to. Only a single larger record gets a larger chunk. */
  private static final long MAX_CHUNK_BYTES = 16 << 20;

  /** So that a small limit is not used up by chunks that are mostly empty. */
  private static final int MIN_CHUNKS = 64;

  private final Storage storage;
  private final Parameters parameters;
  private final long minChunkBytes;

  /** The most recently freed first: its pages are the likeliest to be in a cache. */
  private final ArrayDeque<Chunk> free = new ArrayDeque<>();

  /** Trimmed, but still being read for {@link #snapshot}. They count as used. */
  private final List<Chunk> retired = new ArrayList<>();

  private Set<Chunk> pinned = Set.of();
  private @Nullable Snapshot snapshot;
  private long nextNumber;
  private long reservedBytes;
  private long freeBytes;

  Space(Storage storage, Parameters parameters, long minChunkBytes) {
    this.storage = storage;
    this.parameters = parameters;
    this.minChunkBytes = minChunkBytes;
  }

  static boolean isChunk(String name) {
    return name.matches(PREFIX + "[0-9]{1,18}");
  }

  /** Maps the chunks that exist, and returns those that are not free. */
  List<Chunk> load(List<String> names) throws IOException {
    List<Chunk> used = new ArrayList<>();
    for (String name : names) {
      nextNumber = Math.max(nextNumber, Long.parseLong(name.substring(PREFIX.length())) + 1);
      MemorySegment region = storage.open(name);
      if (region.byteSize() < Chunk.HEADER_BYTES) {
        storage.delete(name);
        continue;
      }
      Chunk chunk = new Chunk(name, region);
      reservedBytes += chunk.capacity();
      if (chunk.track() == Chunk.FREE) {
        release(chunk);
      } else {
        used.add(chunk);
      }
    }
    return used;
  }

  /**
   * Returns a free chunk with room for a record. A track that holds much already gets a large one.
   */
  Chunk take(long length, long heldBytes) {
    long needed =
        Math.ceilDiv(Chunk.HEADER_BYTES + Chunk.recordBytes(length), minChunkBytes) * minChunkBytes;
    long limit = parameters.size(PessimistComponent.LIMIT);
    long usual = Math.min(MAX_CHUNK_BYTES, limit / MIN_CHUNKS);
    // A track that logs little must not pin a large chunk: there is one track for every peer.
    long largest = Math.max(4 * needed, Math.min(4 * heldBytes, usual));
    for (Iterator<Chunk> candidates = free.iterator(); candidates.hasNext(); ) {
      Chunk chunk = candidates.next();
      if (chunk.capacity() >= needed && chunk.capacity() <= largest) {
        candidates.remove();
        freeBytes -= chunk.capacity();
        return chunk;
      }
    }
    if (needed > limit - usedBytes() && !retired.isEmpty()) {
      unpin(); // A slow save must not stop the job.
      return take(length, heldBytes);
    }
    if (needed > limit - usedBytes()) {
      throw new LogFault(
          "the log is full: it holds "
              + usedBytes()
              + " bytes and needs "
              + needed
              + " more, past "
              + parameters.describe(PessimistComponent.LIMIT)
              + ". Raise that, or checkpoint more often: a message is kept until its sender and its"
              + " receiver have both made a checkpoint.");
    }
    long wanted = Math.min(Math.min(heldBytes, usual), limit - usedBytes());
    return create(Math.max(needed, wanted / needed * needed), limit);
  }

  private Chunk create(long bytes, long limit) {
    try {
      while (reservedBytes + bytes > limit) {
        Chunk unsuitable = free.removeLast();
        freeBytes -= unsuitable.capacity();
        reservedBytes -= unsuitable.capacity();
        storage.delete(unsuitable.name());
      }
      String name = PREFIX + nextNumber++;
      Chunk chunk = new Chunk(name, storage.create(name, bytes));
      reservedBytes += bytes;
      return chunk;
    } catch (IOException e) {
      throw LogFault.unwritable(storage, e);
    }
  }

  void release(Chunk chunk) {
    chunk.free();
    if (pinned.contains(chunk)) {
      retired.add(chunk);
    } else {
      free.addFirst(chunk);
      freeBytes += chunk.capacity();
    }
  }

  /** Keeps these chunks from reuse, in place of any earlier snapshot's. */
  void pin(Snapshot reader, List<Chunk> chunks) {
    unpin();
    snapshot = reader;
    pinned = Set.copyOf(chunks);
  }

  /** Invalidates the snapshot, if there is one, and frees what only it has kept. */
  void unpin() {
    if (snapshot != null) {
      snapshot.invalidate();
    }
    snapshot = null;
    pinned = Set.of();
    retired.forEach(this::release);
    retired.clear();
  }

  long reservedBytes() {
    return reservedBytes;
  }

  long usedBytes() {
    return reservedBytes - freeBytes;
  }
}
