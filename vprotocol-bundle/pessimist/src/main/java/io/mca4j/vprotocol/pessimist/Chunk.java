package io.mca4j.vprotocol.pessimist;

import io.mca4j.oob.intercept.Journal;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * One file of consecutive records of one track. It is reused without being cleared: only the head
 * says how many records there are.
 *
 * <pre>
 * chunk:   0 track + 1, or 0 when free   8 index of the first record (both {@link CheckedWord})   16 records
 * record:  0 checksum   4 tag   8 length   16 payload, padded to 8
 * </pre>
 *
 * The checksum is the CRC32C from the tag to the payload's end, XOR a salt made of track and index,
 * so a stale or misplaced record fails it.
 */
final class Chunk {
  static final int HEADER_BYTES = 16;
  static final int FREE = -1;
  static final int DAMAGED = -2;

  private static final int FIRST_AT = 8;
  private static final int TAG_AT = 4;
  private static final int LENGTH_AT = 8;
  private static final int PAYLOAD_AT = 16;

  /** In a length: the payload begins with a context, as a long. Context 0 takes no room. */
  private static final long HAS_CONTEXT = 1L << 62;

  /** A piece is summed right after it is copied, while it is still in the core's own cache. */
  private static final int PIECE_BYTES = 32 << 10;

  private static final int PAGE_BYTES = 4096;
  private static final int LINE_BYTES = 64;

  private static final long[] NO_OFFSETS = {};

  private final String name;
  private final MemorySegment region;
  private final MemorySegment bytes;
  private final ByteBuffer front;
  private final CRC32C crc = new CRC32C();

  private int track;
  private long first;

  /**
   * Where the next record goes. A chunk found on disk takes no more: what follows its last record
   * may be torn.
   */
  private long tail;

  /** Where the records begin, as far as reading has had to find out. */
  private long[] offsets = NO_OFFSETS;

  private int located;

  /** A resend asks for the same record again for each piece of it. */
  private Journal.@Nullable Entry lastRead;

  private long lastReadIndex;

  /** Only keeps the compiler from dropping the loads of {@link #fetch}. */
  @SuppressWarnings("UnusedVariable")
  private int fetched;

  Chunk(String name, MemorySegment region) {
    this.name = name;
    this.region = region;
    bytes = CheckedWord.unscoped(region);
    front = bytes.asSlice(0, Math.min(bytes.byteSize(), 1 << 30)).asByteBuffer();
    tail = bytes.byteSize();
    long owner = bytes.get(CheckedWord.LONG, 0) == 0 ? 0 : CheckedWord.read(bytes, 0);
    first = CheckedWord.read(bytes, FIRST_AT);
    track =
        owner == 0
            ? FREE
            : owner == CheckedWord.DAMAGED || first == CheckedWord.DAMAGED
                ? DAMAGED
                : (int) owner - 1;
  }

  static long recordBytes(long length) {
    return PAYLOAD_AT + ((length + 7) & -8);
  }

  static long contextBytes(int context) {
    return context == 0 ? 0 : Long.BYTES;
  }

  String name() {
    return name;
  }

  long capacity() {
    return bytes.byteSize();
  }

  int track() {
    return track;
  }

  long first() {
    return first;
  }

  /** Returns the bytes that may hold records. They stay as they are until the chunk is reused. */
  MemorySegment records() {
    return region.asSlice(HEADER_BYTES, tail - HEADER_BYTES);
  }

  boolean fits(long length) {
    return recordBytes(length) <= bytes.byteSize() - tail;
  }

  void assign(int newTrack, long newFirst) {
    track = newTrack;
    first = newFirst;
    tail = HEADER_BYTES;
    CheckedWord.write(bytes, FIRST_AT, first);
    CheckedWord.write(bytes, 0, track + 1L);
  }

  void free() {
    track = FREE;
    offsets = NO_OFFSETS;
    located = 0;
    lastRead = null;
    CheckedWord.write(bytes, 0, 0);
  }

  void append(long index, int context, int tag, MemorySegment payload) {
    long length = payload.byteSize();
    if (length >= PIECE_BYTES) {
      append(index, context, tag, List.of(payload), length);
      return;
    }
    long at = begin(context, tag, length);
    MemorySegment.copy(payload, 0, bytes, at, length);
    sum(tail + TAG_AT, at + length - tail - TAG_AT);
    end(index, at + length);
  }

  void append(long index, int context, int tag, List<MemorySegment> parts, long length) {
    long at = begin(context, tag, length);
    sum(tail + TAG_AT, at - tail - TAG_AT);
    for (MemorySegment part : parts) {
      for (long done = 0; done < part.byteSize(); done += PIECE_BYTES) {
        long piece = Math.min(PIECE_BYTES, part.byteSize() - done);
        if (piece == PIECE_BYTES) {
          fetch(at);
        }
        MemorySegment.copy(part, done, bytes, at, piece);
        sum(at, piece);
        at += piece;
      }
    }
    end(index, at);
  }

  /**
   * Brings a piece's place into the cache. A copy waits for cold memory one page at a time, since
   * the processor's prefetch stops at a page's end; these loads keep all the pages under way.
   */
  private void fetch(long at) {
    int seen = 0;
    for (int line = 0; line < PAGE_BYTES; line += LINE_BYTES) {
      for (int page = 0; page < PIECE_BYTES; page += PAGE_BYTES) {
        seen += bytes.get(ValueLayout.JAVA_BYTE, at + page + line);
      }
    }
    fetched = seen;
  }

  /** Returns where the message goes. */
  private long begin(int context, int tag, long length) {
    bytes.set(CheckedWord.INT, tail + TAG_AT, tag);
    if (context == 0) {
      bytes.set(CheckedWord.LONG, tail + LENGTH_AT, length);
    } else {
      bytes.set(CheckedWord.LONG, tail + LENGTH_AT, HAS_CONTEXT | (Long.BYTES + length));
      bytes.set(CheckedWord.LONG, tail + PAYLOAD_AT, context);
    }
    crc.reset();
    return tail + PAYLOAD_AT + contextBytes(context);
  }

  private void end(long index, long payloadEnd) {
    bytes.set(CheckedWord.INT, tail, checksum(index));
    tail += recordBytes(payloadEnd - tail - PAYLOAD_AT);
  }

  /** Returns a committed record, or null if it is damaged. */
  Journal.@Nullable Entry read(long index) {
    if (lastRead == null || lastReadIndex != index) {
      lastRead = readAndCheck(index);
      lastReadIndex = index;
    }
    return lastRead;
  }

  private Journal.@Nullable Entry readAndCheck(long index) {
    long at = locate(index - first);
    long length = lengthAt(at);
    if (length < 0) {
      return null;
    }
    crc.reset();
    long end = at + PAYLOAD_AT + length;
    for (long from = at + TAG_AT; from < end; from += PIECE_BYTES) {
      sum(from, Math.min(PIECE_BYTES, end - from));
    }
    if (bytes.get(CheckedWord.INT, at) != checksum(index)) {
      return null;
    }
    boolean hasContext = (bytes.get(CheckedWord.LONG, at + LENGTH_AT) & HAS_CONTEXT) != 0;
    int context = hasContext ? bytes.get(CheckedWord.INT, at + PAYLOAD_AT) : 0;
    long start = at + PAYLOAD_AT + contextBytes(context);
    return new Journal.Entry(
        context, bytes.get(CheckedWord.INT, at + TAG_AT), region.asSlice(start, end - start));
  }

  private long locate(long position) {
    while (located <= position) {
      long at =
          located == 0
              ? HEADER_BYTES
              : offsets[located - 1] + recordBytes(lengthAt(offsets[located - 1]));
      if (lengthAt(at) < 0) {
        return at;
      }
      if (located == offsets.length) {
        offsets = Arrays.copyOf(offsets, 2 * located + 8);
      }
      offsets[located++] = at;
    }
    return offsets[(int) position];
  }

  /** Returns a negative number unless a record can lie here. */
  private long lengthAt(long at) {
    long room = bytes.byteSize() - at - PAYLOAD_AT;
    if (room < 0) {
      return -1;
    }
    long length = bytes.get(CheckedWord.LONG, at + LENGTH_AT) & ~HAS_CONTEXT;
    return length <= room ? length : -1;
  }

  private void sum(long from, long count) {
    if (from + count <= front.capacity()) {
      crc.update(front.limit((int) (from + count)).position((int) from));
    } else {
      crc.update(bytes.asSlice(from, count).asByteBuffer());
    }
  }

  private int checksum(long index) {
    return (int) crc.getValue() ^ ((int) index + track * 0x9E3779B9);
  }
}
