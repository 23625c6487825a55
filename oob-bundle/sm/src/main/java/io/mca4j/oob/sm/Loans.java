package io.mca4j.oob.sm;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;

/** The pieces that a ring's reader has yet to copy out of this process: see {@link LoanReader}. */
final class Loans {
  static final int MAX_PIECE_BYTES = 512 << 10;

  /** Bounds what {@link #reclaim} copies while a swap waits. */
  private static final int MAX_BYTES = 2 << 20;

  private static final int MAX_PIECES = 32;

  private final MemorySegment ring;
  private final RingWriter writer;
  private final MemorySegment token;
  private final Loan[] loans = new Loan[MAX_PIECES];
  private long first;
  private long next;
  private int bytes;

  private static final class Loan {
    long position;
    long word0;
    MemorySegment payload = MemorySegment.NULL;
    long offset;
    int length;
    boolean reclaimed;
  }

  Loans(MemorySegment ring, RingWriter writer, Arena arena) {
    this.ring = ring;
    this.writer = writer;
    long value = ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE);
    token = arena.allocateFrom(ValueLayout.JAVA_LONG, value);
    ring.set(ValueLayout.JAVA_LONG, Ring.TOKEN, value);
    ring.set(ValueLayout.JAVA_LONG, Ring.TOKEN_ADDRESS, token.address());
    RawMemory.LONG.setRelease(ring, Ring.PID, ProcessHandle.current().pid());
  }

  /** Returns whether the reader asks for loans. A payload on the heap may move, so it is none. */
  boolean areWanted(MemorySegment payload) {
    return payload.isNative() && (int) RawMemory.INT.getOpaque(ring, Ring.WANTS_LOANS) != 0;
  }

  boolean tryLend(long word0, long word1, MemorySegment payload, long offset, int length) {
    if (!hasRoom(length) && !(collect() && hasRoom(length))) {
      return false;
    }
    long position = writer.position();
    if (!writer.tryWriteAddress(word0, word1, payload.address() + offset, length)) {
      return false;
    }
    if (next == 0) {
      Arrays.setAll(loans, _ -> new Loan());
    }
    Loan loan = at(next++);
    loan.position = position;
    loan.word0 = word0;
    loan.payload = payload;
    loan.offset = offset;
    loan.length = length;
    loan.reclaimed = false;
    bytes += length;
    return true;
  }

  private boolean hasRoom(int length) {
    return next - first < MAX_PIECES && bytes + length <= MAX_BYTES;
  }

  private Loan at(long index) {
    return loans[(int) (index % MAX_PIECES)];
  }

  boolean isEmpty() {
    return first == next;
  }

  /** Forgets the pieces that have been read, and returns whether there were any. */
  boolean collect() {
    long before = first;
    for (long read = isEmpty() ? 0 : writer.positionRead();
        !isEmpty() && at(first).position < read;
        first++) {
      bytes -= at(first).length;
      at(first).payload = MemorySegment.NULL;
    }
    return first != before;
  }

  boolean contains(long word0) {
    collect();
    for (long index = first; index < next; index++) {
      if (at(index).word0 == word0 && !at(index).reclaimed) {
        return true;
      }
    }
    return false;
  }

  /** Points each unread frame at a copy. A reader that is under way notices, and reads again. */
  void reclaim() {
    collect();
    for (long index = first; index < next; index++) {
      Loan loan = at(index);
      if (!loan.reclaimed) {
        MemorySegment piece = loan.payload.asSlice(loan.offset, loan.length);
        loan.payload = Arena.ofAuto().allocate(loan.length).copyFrom(piece);
        loan.reclaimed = true;
        writer.redirect(loan.position, loan.payload.address());
      }
    }
  }

  /** Makes every read that has not ended yet fail. */
  void revoke() {
    RawMemory.LONG.setVolatile(token, 0L, 0L);
    first = next;
  }
}
