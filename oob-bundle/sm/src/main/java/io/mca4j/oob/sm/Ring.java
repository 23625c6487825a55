package io.mca4j.oob.sm;

/**
 * One direction of a link: one writer, one reader, no atomic instruction.
 *
 * <pre>
 *    0  cells read, and at 8 data bytes read: written by the reader
 *  64  1 while the reader wants loans
 *  128  1 while the writer sleeps for want of room
 *  192  the writer's pid, its token, and the token's address in its own memory
 *  256  CELLS cells of one cache line: stamp and length, word 0, word 1, up to INLINE_BYTES of payload
 *       then the data area, for longer payloads, each aligned to a line and never split by the wrap
 * </pre>
 *
 * A frame is published by the release of its stamp, the low half of its position plus one. Payload
 * never lies where a stamp does, so nothing needs zeroing and a short message moves exactly one
 * cache line. A loan is a frame with LOAN in its length, and its payload's address inline. A frame
 * that may be a piece of a long message has inline the nanoseconds that it took to write.
 */
final class Ring {
  static final int CELLS = 256;
  static final int LINE = 64;
  static final long CELLS_READ = 0;
  static final long DATA_READ = 8;
  static final long WANTS_LOANS = 64;
  static final long WANTS_ROOM = 128;
  static final long PID = 192;
  static final long TOKEN = 200;
  static final long TOKEN_ADDRESS = 208;
  static final int LOAN = 1 << 31;
  static final long WORD0 = 8;
  static final long WORD1 = 16;
  static final int INLINE = 24;
  static final int INLINE_BYTES = LINE - INLINE;
  static final long DATA = 256 + CELLS * LINE;

  private Ring() {}

  static long bytes(int dataBytes) {
    return DATA + dataBytes;
  }

  static long cell(long position) {
    return 256 + (position & (CELLS - 1)) * LINE;
  }

  static int stamp(long position) {
    return (int) position + 1;
  }

  static long span(int length) {
    return (length + LINE - 1L) & -LINE;
  }

  /**
   * Returns where a payload starts: at {@code position}, or after the wrap if it would be split.
   */
  static long place(long position, int length, long dataBytes) {
    long left = dataBytes - (position & (dataBytes - 1));
    return span(length) <= left ? position : position + left;
  }
}
