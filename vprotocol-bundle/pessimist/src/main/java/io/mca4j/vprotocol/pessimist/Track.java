package io.mca4j.vprotocol.pessimist;

import io.mca4j.oob.intercept.Journal;
import java.lang.foreign.MemorySegment;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A sequence of records that grows at its end and is trimmed at its start. It holds the indices
 * from {@code start} up to {@code end}.
 */
final class Track {
  private final int number;
  private final MemorySegment head;
  private final Space space;
  private final Storage storage;
  private final TreeMap<Long, Chunk> chunks = new TreeMap<>();
  private @Nullable Chunk last;
  private long start;
  private long end;
  private long heldBytes;

  Track(int number, MemorySegment head, Space space, Storage storage) {
    this.number = number;
    this.head = head;
    this.space = space;
    this.storage = storage;
    start = CheckedWord.read(head, Head.startAt(number));
    end = CheckedWord.read(head, Head.endAt(number));
  }

  /**
   * Takes a chunk found on disk, unless a kill left it half trimmed or with nothing but a torn
   * record.
   */
  void adopt(Chunk chunk) {
    if (chunk.first() < start || chunk.first() >= end) {
      space.release(chunk);
    } else if (chunks.put(chunk.first(), chunk) != null) {
      throw LogFault.damaged(storage, chunk.name() + " repeats another chunk");
    } else {
      heldBytes += chunk.capacity();
    }
  }

  long start() {
    return start;
  }

  long end() {
    return end;
  }

  /** Returns the chunks that hold committed records. */
  Collection<Chunk> chunks() {
    return chunks.headMap(end).values();
  }

  void append(int tag, MemorySegment payload) {
    append(0, tag, payload);
  }

  void append(int context, int tag, MemorySegment payload) {
    room(Chunk.contextBytes(context) + payload.byteSize()).append(end, context, tag, payload);
    CheckedWord.write(head, Head.endAt(number), ++end);
  }

  void append(int tag, List<MemorySegment> parts) {
    long length = 0;
    for (MemorySegment part : parts) {
      length += part.byteSize();
    }
    room(length).append(end, 0, tag, parts, length);
    CheckedWord.write(head, Head.endAt(number), ++end);
  }

  private Chunk room(long length) {
    Chunk chunk = last;
    return chunk != null && chunk.fits(length) ? chunk : grow(length);
  }

  private Chunk grow(long length) {
    Chunk chunk = space.take(length, heldBytes);
    chunk.assign(number, end);
    heldBytes += chunk.capacity();
    // An append that threw, on a closed segment say, may have left a chunk with no record.
    Chunk empty = chunks.put(end, chunk);
    if (empty != null) {
      drop(empty);
    }
    last = chunk;
    return chunk;
  }

  /** Returns a record whose checksum holds. It is valid until the next append to any track. */
  Journal.Entry read(long index) {
    Map.Entry<Long, Chunk> holder = index < end ? chunks.floorEntry(index) : null;
    if (holder == null) {
      throw LogFault.damaged(storage, describe(index) + " is missing");
    }
    Journal.Entry entry = holder.getValue().read(index);
    if (entry == null) {
      throw LogFault.damaged(
          storage,
          describe(index)
              + " in "
              + holder.getValue().name()
              + " is missing or fails its checksum");
    }
    return entry;
  }

  /** Frees the chunks that hold only records below {@code index}. */
  void trim(long index) {
    while (!chunks.isEmpty()) {
      long next = Objects.requireNonNullElse(chunks.higherKey(chunks.firstKey()), end);
      if (next > index) {
        return;
      }
      start = next;
      CheckedWord.write(head, Head.startAt(number), start);
      drop(chunks.pollFirstEntry().getValue());
    }
    last = null;
  }

  private void drop(Chunk chunk) {
    heldBytes -= chunk.capacity();
    space.release(chunk);
  }

  private String describe(long index) {
    return "record " + index + " of track " + number;
  }
}
