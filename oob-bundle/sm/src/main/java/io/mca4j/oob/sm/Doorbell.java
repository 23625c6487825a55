package io.mca4j.oob.sm;

import io.mca4j.posix.Syscall;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A module's own shared page, on which it sleeps and where peers ask it for links.
 *
 * <pre>
 *    0  magic and wire version
 *    8  closed: 1 once the module has finished
 *   16  refusal: why the latest link could not be accepted, as text
 *  128  asleep: the ticket of the owner's request to be woken, or 0; a futex word
 *  256  signals: raised when a slot is filled or a link closes
 *  384  slots: each 0, the id of a link file to attach, or minus an id that was refused
 * </pre>
 */
final class Doorbell {
  static final int BYTES = 8192;

  private static final long MAGIC = 0x6D63_6134_6A73_6D00L | SmTransport.WIRE_VERSION;
  private static final long CLOSED = 8;
  private static final long REFUSAL = 16;
  private static final int REFUSAL_CHARS = 111;
  private static final long ASLEEP = 128;
  private static final long SIGNALS = 256;
  private static final long SLOTS = 384;
  private static final int FUTEX_WAIT = 0;
  private static final int FUTEX_WAKE = 1;
  private static final int ETIMEDOUT = 110;

  private final MemorySegment page;
  private final Path file;
  private final long address;
  private int tickets;

  private Doorbell(Path file, MemorySegment page) {
    this.file = file;
    this.page = page;
    address = page.address();
  }

  static Doorbell create(Path file, Arena arena) throws IOException {
    MemorySegment page = SharedFiles.create(file, BYTES, arena);
    RawMemory.LONG.setRelease(page, 0L, MAGIC);
    return new Doorbell(file, page);
  }

  static Doorbell attach(Path file, Arena arena) throws IOException {
    MemorySegment page = SharedFiles.attach(file, arena);
    if (page.byteSize() != BYTES || (long) RawMemory.LONG.getAcquire(page, 0L) != MAGIC) {
      throw new IOException(file + " is not of sm's wire version " + SmTransport.WIRE_VERSION);
    }
    return new Doorbell(file, page);
  }

  /**
   * Wakes the owner if it sleeps. There is no fence before the look; see {@link SmTransport#arm}.
   */
  void ring() {
    if ((int) RawMemory.INT.getOpaque(RawMemory.ANYWHERE, address + ASLEEP) != 0) {
      wake();
    }
  }

  void wake() {
    if ((int) RawMemory.INT.getAndSet(page, ASLEEP, 0) != 0) {
      Syscall.FUTEX.call(address + ASLEEP, FUTEX_WAKE, 1);
    }
  }

  /** Asks to be woken. Returns false if that was asked already. */
  boolean arm() {
    tickets += 2;
    return (boolean) RawMemory.INT.compareAndSet(page, ASLEEP, 0, tickets | 1); // Odd, so never 0.
  }

  /** Returns the ticket of the standing request to be woken, or 0 if none does. */
  int ticket() {
    return (int) RawMemory.INT.getVolatile(page, ASLEEP);
  }

  /** Sleeps while that very ticket stands. Returns whether the time ran out. */
  boolean sleep(int ticket, MemorySegment timeout) {
    return ticket != 0
        && Syscall.FUTEX.call(address + ASLEEP, FUTEX_WAIT, ticket, timeout.address(), 0, 0)
            == -ETIMEDOUT;
  }

  void signal() {
    int _ = (int) RawMemory.INT.getAndAdd(page, SIGNALS, 1);
    wake();
  }

  int signals() {
    return (int) RawMemory.INT.getAcquire(page, SIGNALS);
  }

  /** Asks the owner to attach a link file, and returns the slot that will hold its answer. */
  long requestLink(long id) throws IOException {
    for (long slot = SLOTS; slot < BYTES; slot += Long.BYTES) {
      if ((boolean) RawMemory.LONG.compareAndSet(page, slot, 0L, id)) {
        // Pairs with close: either the owner's last look finds the slot, or this finds the flag.
        if ((long) RawMemory.LONG.getVolatile(page, CLOSED) != 0) {
          throw new IOException("that transport has closed");
        }
        signal();
        return slot;
      }
    }
    throw new IOException("too many links are waiting to be accepted");
  }

  /** Attaches the link file of an id. */
  interface Acceptor {
    void accept(long id) throws IOException;
  }

  /**
   * Answers each request. A refusal goes on this page, since the owner may be unable to map
   * another.
   */
  void answerRequests(Acceptor acceptor) {
    for (long slot = SLOTS; slot < BYTES; slot += Long.BYTES) {
      long id = slot(slot);
      if (id > 0) {
        long answer = 0;
        try {
          acceptor.accept(id);
        } catch (IOException failure) {
          String why = String.valueOf(failure.getMessage());
          // The cause comes last, after a path.
          why = why.substring(Math.max(0, why.length() - REFUSAL_CHARS));
          page.setString(REFUSAL, why, StandardCharsets.US_ASCII);
          answer = -id;
        }
        boolean _ = (boolean) RawMemory.LONG.compareAndSet(page, slot, id, answer);
      }
    }
  }

  long slot(long slot) {
    return (long) RawMemory.LONG.getVolatile(page, slot);
  }

  String refusal() {
    return page.getString(REFUSAL, StandardCharsets.US_ASCII);
  }

  /** Frees a slot that still holds this request, or its refusal. */
  void withdraw(long slot, long id) {
    boolean _ =
        (boolean) RawMemory.LONG.compareAndSet(page, slot, id, 0L)
            || (boolean) RawMemory.LONG.compareAndSet(page, slot, -id, 0L);
  }

  /**
   * Returns whether the owner has died. One that finishes says so first. A missing file says
   * nothing if this rank's {@code own} is gone too: systemd empties /dev/shm of a user's files at a
   * logout.
   */
  boolean isAbandoned(Doorbell own) {
    return SharedFiles.isAbandoned(file)
        && (long) RawMemory.LONG.getVolatile(page, CLOSED) == 0
        && Files.exists(own.file);
  }

  void close() {
    RawMemory.LONG.setVolatile(page, CLOSED, 1L);
  }
}
