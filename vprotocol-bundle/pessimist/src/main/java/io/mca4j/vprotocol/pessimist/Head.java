package io.mca4j.vprotocol.pessimist;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * The file that commits everything else. All is little-endian, and all after the version is {@link
 * CheckedWord}.
 *
 * <pre>
 *  0 magic "mca4jlog"   8 version   16 rank   24 ranks   32 choices made, as of the last miss
 * 40 + 24 t, for track t:  +0 first record kept   +8 records committed   +16 records that the peer's checkpoint has
 * </pre>
 */
final class Head {
  static final String NAME = "head";
  static final int VERSION = 2;

  /** A log keeps its version for life, since the job goes on sending what that version implies. */
  static final int OLDEST_VERSION = 1;

  /** The tracks that follow the one for each destination. */
  static final int OWN_TRACKS = 3;

  private static final long MAGIC = 0x676f6c6a3461636dL;
  private static final int VERSION_AT = 8;
  private static final int RANK_AT = 16;
  private static final int RANKS_AT = 24;
  static final int CHOICES_AT = 32;
  private static final int TRACKS_AT = 40;
  private static final int TRACK_BYTES = 24;

  /** btrfs moves a shorter file into its metadata, and gives up the block that was reserved. */
  private static final int LEAST_BYTES = 4096;

  private Head() {}

  static long startAt(int track) {
    return TRACKS_AT + (long) track * TRACK_BYTES;
  }

  static long endAt(int track) {
    return startAt(track) + 8;
  }

  static long acknowledgedAt(int track) {
    return startAt(track) + 16;
  }

  static MemorySegment create(Storage storage, int rank, int ranks) throws IOException {
    storage.delete(NAME);
    MemorySegment head = storage.create(NAME, Math.max(LEAST_BYTES, startAt(ranks + OWN_TRACKS)));
    head.set(CheckedWord.LONG, VERSION_AT, VERSION);
    CheckedWord.write(head, RANK_AT, rank);
    CheckedWord.write(head, RANKS_AT, ranks);
    for (long at = CHOICES_AT; at < head.byteSize(); at += Long.BYTES) {
      CheckedWord.write(head, at, 0);
    }
    head.set(CheckedWord.LONG, 0, MAGIC);
    return head;
  }

  /** Makes a head with the bytes of a saved one. As in {@link #create}, the magic comes last. */
  static void restore(Storage storage, byte[] saved) throws IOException {
    MemorySegment head = storage.create(NAME, saved.length);
    MemorySegment.copy(
        MemorySegment.ofArray(saved), VERSION_AT, head, VERSION_AT, saved.length - VERSION_AT);
    VarHandle.storeStoreFence();
    head.set(CheckedWord.LONG, 0, MAGIC);
  }

  /** Returns whether this is what a kill during {@link #create} leaves. */
  static boolean isUnfinished(MemorySegment head) {
    return head.byteSize() < Long.BYTES || head.get(CheckedWord.LONG, 0) == 0;
  }

  static long version(MemorySegment head) {
    return head.get(CheckedWord.LONG, VERSION_AT);
  }

  static void check(MemorySegment head, Storage storage, int rank, int ranks) {
    if (head.byteSize() < TRACKS_AT || head.get(CheckedWord.LONG, 0) != MAGIC) {
      throw LogFault.damaged(storage, NAME + " is not the head of a log");
    }
    long version = version(head);
    if (version < OLDEST_VERSION || version > VERSION) {
      throw new LogFault(
          "the log in "
              + storage
              + " has format version "
              + version
              + ", and this pessimist reads version "
              + OLDEST_VERSION
              + " to "
              + VERSION
              + ". Use the mca4j that wrote it, or start the job over.");
    }
    for (long at = RANK_AT; at + Long.BYTES <= head.byteSize(); at += Long.BYTES) {
      if (CheckedWord.read(head, at) == CheckedWord.DAMAGED) {
        throw LogFault.damaged(storage, NAME + " fails its check at byte " + at);
      }
    }
    if (CheckedWord.read(head, RANK_AT) != rank || CheckedWord.read(head, RANKS_AT) != ranks) {
      throw LogFault.damaged(
          storage,
          "it belongs to rank "
              + CheckedWord.read(head, RANK_AT)
              + " of "
              + CheckedWord.read(head, RANKS_AT));
    }
    long used = startAt(ranks + OWN_TRACKS);
    if (head.byteSize() != used && head.byteSize() != Math.max(LEAST_BYTES, used)) {
      throw LogFault.damaged(storage, NAME + " has the wrong length");
    }
  }
}
