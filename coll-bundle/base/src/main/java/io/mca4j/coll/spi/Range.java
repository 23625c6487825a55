package io.mca4j.coll.spi;

import java.util.Objects;

/** Bytes in one of a call's buffers. */
public record Range(Buffer buffer, long offset, long bytes) {
  /** No bytes at all. */
  public static final Range EMPTY = new Range(Buffer.SCRATCH, 0, 0);

  /** The buffers of a call. */
  public enum Buffer {
    /** The program's input, which is never written. */
    SEND,
    /** The program's output. */
    RECEIVE,
    /** Memory that the base lends to the call. */
    SCRATCH
  }

  /** Returns a part of this range. */
  public Range slice(long from, long length) {
    Objects.checkFromIndexSize(from, length, bytes);
    return new Range(buffer, offset + from, length);
  }

  /** Returns whether both begin at the same byte. */
  public boolean startsAt(Range other) {
    return buffer == other.buffer && offset == other.offset;
  }
}
