package io.mca4j.vprotocol.pessimist;

import io.mca4j.framework.Parameters;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.stream.Stream;

/**
 * One rank's log: a track of payloads for each destination, then the tracks of matches, choices and
 * checkpoints.
 */
final class Log {
  /** A track's first chunk, and the unit of all chunk sizes. */
  static final long MIN_CHUNK_BYTES = 16 << 10;

  private final MemorySegment head;
  private final Space space;
  private final Track[] tracks;
  private final int ranks;

  /**
   * Opens the log in {@code storage}, or begins one. Records are checked when they are read, so
   * that a long log opens at once.
   */
  Log(Storage storage, int rank, int ranks, Parameters parameters, long minChunkBytes)
      throws IOException {
    List<String> names = storage.names();
    List<String> chunkNames = names.stream().filter(Space::isChunk).toList();
    MemorySegment found = names.contains(Head.NAME) ? storage.open(Head.NAME) : MemorySegment.NULL;
    if (chunkNames.isEmpty() && Head.isUnfinished(found)) {
      found = Head.create(storage, rank, ranks);
    }
    Head.check(found, storage, rank, ranks);

    this.ranks = ranks;
    head = CheckedWord.unscoped(found);
    space = new Space(storage, parameters, minChunkBytes);
    tracks = new Track[ranks + Head.OWN_TRACKS];
    for (int number = 0; number < tracks.length; number++) {
      tracks[number] = new Track(number, head, space, storage);
    }
    for (Chunk chunk : space.load(chunkNames)) {
      if (chunk.track() < 0 || chunk.track() >= tracks.length) {
        throw LogFault.damaged(storage, chunk.name() + " has a bad header");
      }
      tracks[chunk.track()].adopt(chunk);
    }
  }

  /**
   * Deletes a log's files, and no others. The head goes last, so that what a kill leaves is refused
   * and not taken for a new log.
   */
  static void erase(Storage storage) throws IOException {
    for (String name : storage.names()) {
      if (Space.isChunk(name)) {
        storage.delete(name);
      }
    }
    storage.delete(Head.NAME);
  }

  int version() {
    return (int) Head.version(head);
  }

  Track sends(int destination) {
    return tracks[destination];
  }

  Track matches() {
    return tracks[ranks];
  }

  Track choices() {
    return tracks[ranks + 1];
  }

  Track checkpoints() {
    return tracks[ranks + 2];
  }

  /** Notes what the log holds now, and keeps those chunks from reuse until {@link Space#unpin}. */
  Snapshot snapshot() {
    List<Chunk> chunks = Stream.of(tracks).flatMap(track -> track.chunks().stream()).toList();
    Snapshot snapshot = new Snapshot(head.toArray(ValueLayout.JAVA_BYTE), chunks);
    space.pin(snapshot, chunks);
    return snapshot;
  }

  Space space() {
    return space;
  }

  /** Returns how many choices had been made after the last that missed. */
  long choicesMade() {
    return CheckedWord.read(head, Head.CHOICES_AT);
  }

  void setChoicesMade(long count) {
    CheckedWord.write(head, Head.CHOICES_AT, count);
  }

  /** Returns the sequence below which the destination's checkpoint has every message. */
  long acknowledged(int destination) {
    return CheckedWord.read(head, Head.acknowledgedAt(destination));
  }

  void acknowledge(int destination, long sequence) {
    CheckedWord.write(
        head, Head.acknowledgedAt(destination), Math.max(sequence, acknowledged(destination)));
  }
}
