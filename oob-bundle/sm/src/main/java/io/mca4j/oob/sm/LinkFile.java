package io.mca4j.oob.sm;

import io.mca4j.oob.transport.Link;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;

/**
 * The shared file of one link. Its maker is side 0. The other side removes its name on attaching.
 *
 * <pre>
 *    0  the maker's rank       8  the id of the maker's doorbell
 *   16  side 0 has closed     24  side 1 has closed
 *  128  the ring that side 0 writes, then the ring that side 1 writes
 * </pre>
 */
record LinkFile(MemorySegment memory, int side) {
  private static final long RANK = 0;
  private static final long DOORBELL = 8;
  private static final long CLOSED = 16;
  private static final long RINGS = 128;

  static long bytes(int ringBytes) {
    return RINGS + 2 * Ring.bytes(ringBytes);
  }

  static LinkFile create(Path file, int ringBytes, int rank, long doorbellId, Arena arena)
      throws IOException {
    MemorySegment memory = SharedFiles.create(file, bytes(ringBytes), arena);
    memory.set(ValueLayout.JAVA_LONG, RANK, rank);
    memory.set(ValueLayout.JAVA_LONG, DOORBELL, doorbellId);
    return new LinkFile(memory, 0);
  }

  static LinkFile attach(Path file, Arena arena) throws IOException {
    LinkFile link = new LinkFile(SharedFiles.attach(file, arena), 1);
    SharedFiles.remove(file);
    if (link.ringBytes() < 2 * Link.MIN_PAYLOAD_BYTES || Integer.bitCount(link.ringBytes()) != 1) {
      throw new IOException(file + " has an impossible size");
    }
    return link;
  }

  int ringBytes() {
    return (int) ((memory.byteSize() - RINGS) / 2 - Ring.DATA);
  }

  int makerRank() {
    return (int) memory.get(ValueLayout.JAVA_LONG, RANK);
  }

  long makerDoorbell() {
    return memory.get(ValueLayout.JAVA_LONG, DOORBELL);
  }

  MemorySegment outgoing() {
    return ring(side);
  }

  MemorySegment incoming() {
    return ring(1 - side);
  }

  private MemorySegment ring(int writer) {
    long bytes = Ring.bytes(ringBytes());
    return memory.asSlice(RINGS + writer * bytes, bytes);
  }

  void markClosed() {
    RawMemory.LONG.setVolatile(memory, CLOSED + (long) side * Long.BYTES, 1L);
  }

  boolean isClosedByPeer() {
    return (long) RawMemory.LONG.getAcquire(memory, CLOSED + (1L - side) * Long.BYTES) != 0;
  }
}
