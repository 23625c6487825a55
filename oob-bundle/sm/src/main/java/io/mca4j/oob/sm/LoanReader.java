package io.mca4j.oob.sm;

import io.mca4j.oob.transport.FrameSink;
import io.mca4j.posix.Errno;
import io.mca4j.posix.Syscall;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.util.function.Supplier;

/**
 * Copies {@link Loans} out of the process that writes a ring, with {@code process_vm_readv}. Each
 * read ends with the writer's private token. That tells it from whatever has its pid in another
 * namespace or after its death, and shows that the link was still open.
 */
final class LoanReader {
  /** The values of {@code oob_sm_single_copy}. */
  enum Use {
    AUTO,
    ALWAYS,
    NEVER
  }

  // Words of the call's arguments: two iovecs for each side, and the token as it was read.
  private static final int LOCAL = 0;
  private static final int REMOTE = 4;
  private static final int TOKEN = 8;

  private final MemorySegment ring;
  private final MemorySegment arguments;
  private final Use use;
  private final Supplier<MemorySegment> scratch;
  private final CopyChoice choice = new CopyChoice();
  private boolean probed;
  private boolean refused;

  /** {@code scratch} gives room for one piece, on its way to the heap. */
  LoanReader(MemorySegment ring, Use use, Supplier<MemorySegment> scratch, Arena arena) {
    this.ring = ring;
    this.use = use;
    this.scratch = scratch;
    arguments = arena.allocate(ValueLayout.JAVA_LONG, TOKEN + 1);
  }

  /** Notes how long a full piece took, and tells the writer if the other way now seems faster. */
  void record(boolean lent, int bytes, long ns) throws IOException {
    if (use == Use.ALWAYS && !probed) {
      probed = true;
      read(0, 0, 0);
      RawMemory.INT.setOpaque(ring, Ring.WANTS_LOANS, 1);
    } else if (use == Use.AUTO && choice.record(lent, bytes, ns) && isAllowed()) {
      RawMemory.INT.setOpaque(ring, Ring.WANTS_LOANS, choice.wantsSingleCopy() ? 1 : 0);
    }
  }

  private boolean isAllowed() {
    if (!probed) {
      probed = true;
      try {
        read(0, 0, 0);
      } catch (IOException _) {
        refused = true;
      }
    }
    return !refused;
  }

  /** Delivers the piece whose address is the word at {@code addressAt} in the ring. */
  void deliver(long word0, long word1, long addressAt, int length, FrameSink sink)
      throws IOException {
    MemorySegment target = sink.target(word0, word1, length);
    if (target != null && target.isNative()) {
      fill(target.address() + sink.targetOffset(word0, word1), addressAt, length);
      sink.onFilled(word0, word1, length);
    } else {
      MemorySegment piece = scratch.get();
      fill(piece.address(), addressAt, length);
      sink.onFrame(word0, word1, piece, 0, length);
    }
  }

  /** Reads again if the writer has reclaimed its buffer meanwhile, which it does at most once. */
  private void fill(long to, long addressAt, int length) throws IOException {
    long from = (long) RawMemory.LONG.getAcquire(ring, addressAt);
    boolean whole = call(to, from, length) == 0;
    VarHandle.fullFence();
    long latest = (long) RawMemory.LONG.getAcquire(ring, addressAt);
    if (!whole || latest != from) {
      read(to, latest, length);
    }
  }

  private void read(long to, long from, int length) throws IOException {
    long result = call(to, from, length);
    if (result != 0) {
      throw new IOException(
          "its memory cannot be read (%s). If it is still running, set %s to never"
              .formatted(
                  result < 0 ? Errno.describe(result) : "not as it was lent",
                  SmComponent.SINGLE_COPY));
    }
  }

  /** Returns 0 for success, minus an error number, or 1 for a short read or a wrong token. */
  private long call(long to, long from, int length) {
    long pid = (long) RawMemory.LONG.getAcquire(ring, Ring.PID);
    long base = arguments.address();
    setVectors(LOCAL, to, length, base + TOKEN * Long.BYTES);
    setVectors(REMOTE, from, length, ring.get(ValueLayout.JAVA_LONG, Ring.TOKEN_ADDRESS));
    long result = Syscall.PROCESS_VM_READV.call(pid, base, 2, base + REMOTE * Long.BYTES, 2, 0);
    long token = arguments.getAtIndex(ValueLayout.JAVA_LONG, TOKEN);
    return result == (long) length + Long.BYTES
            && token == ring.get(ValueLayout.JAVA_LONG, Ring.TOKEN)
        ? 0
        : result < 0 ? result : 1;
  }

  private void setVectors(int word, long piece, int length, long token) {
    arguments.setAtIndex(ValueLayout.JAVA_LONG, word, piece);
    arguments.setAtIndex(ValueLayout.JAVA_LONG, word + 1, length);
    arguments.setAtIndex(ValueLayout.JAVA_LONG, word + 2, token);
    arguments.setAtIndex(ValueLayout.JAVA_LONG, word + 3, Long.BYTES);
  }
}
