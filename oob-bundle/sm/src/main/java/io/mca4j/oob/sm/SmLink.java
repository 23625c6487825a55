package io.mca4j.oob.sm;

import io.mca4j.oob.transport.FrameSink;
import io.mca4j.oob.transport.Link;
import io.mca4j.oob.transport.LinkEvents;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Two rings and the peer's doorbell. */
final class SmLink implements Link {
  /** Frames for each poll, so that one busy peer does not starve the others. */
  private static final int FRAME_BUDGET = 32;

  /** Several pieces are in the ring at once, so that both ranks copy at the same time. */
  private static final int PIECES_PER_RING = 8;

  /** Longer pieces gain little, and keep the reader waiting for the first. */
  private static final int MAX_PIECE_BYTES = 32 << 10;

  private final SmTransport transport;
  private final Arena arena;
  private final Path path;
  private final LinkFile file;
  private final Doorbell peer;
  private final int rank;
  private final RingWriter writer;
  private final Loans loans;
  private final RingReader reader;
  private @Nullable FrameSink sink;
  private boolean closed;
  private boolean streaming;

  /** The id of this end's request to the peer until it is answered, or 0. */
  private long requestId;

  private long requestSlot;

  SmLink(SmTransport transport, Arena arena, Path path, LinkFile file, Doorbell peer, int rank) {
    this.transport = transport;
    this.arena = arena;
    this.path = path;
    this.file = file;
    this.peer = peer;
    this.rank = rank;
    writer = new RingWriter(file.outgoing());
    loans = new Loans(file.outgoing(), writer, arena);
    reader =
        new RingReader(
            file.incoming(),
            new LoanReader(file.incoming(), transport.singleCopy, transport::scratch, arena));
  }

  void request(long id) throws IOException {
    requestSlot = peer.requestLink(id);
    requestId = id;
  }

  /** A peer that refuses cannot ring, so a sleeping rank finds out when its sleep runs out. */
  private int checkRequest(LinkEvents events) {
    long answer = peer.slot(requestSlot);
    if (answer == -requestId) {
      String why = peer.refusal();
      close();
      events.onFailure(this, "rank " + rank + " could not accept the link (" + why + ")");
      return 1;
    }
    if (answer != requestId) {
      requestId = 0;
    }
    return 0;
  }

  @Override
  public int maxPayloadBytes() {
    return Math.clamp(file.ringBytes() / PIECES_PER_RING, MIN_PAYLOAD_BYTES, MAX_PIECE_BYTES);
  }

  @Override
  public boolean trySend(
      long word0, long word1, MemorySegment payload, long offset, int length, boolean more) {
    if (closed || !writer.tryWrite(word0, word1, payload, offset, length)) {
      return false;
    }
    peer.ring();
    return true;
  }

  @Override
  public int maxLentBytes(MemorySegment payload) {
    return !closed && loans.areWanted(payload) ? Loans.MAX_PIECE_BYTES : maxPayloadBytes();
  }

  @Override
  public boolean tryLend(long word0, long word1, MemorySegment payload, long offset, int length) {
    if (length <= maxPayloadBytes()) {
      return trySend(word0, word1, payload, offset, length, false);
    }
    if (closed || !loans.tryLend(word0, word1, payload, offset, length)) {
      return false;
    }
    peer.ring();
    return true;
  }

  @Override
  public boolean isLent(long word0) {
    return loans.contains(word0);
  }

  @Override
  public boolean wakesAtEndOfLoan() {
    return true;
  }

  @Override
  public void reclaim() {
    loans.reclaim();
  }

  /** Asks the peer to ring when it takes a frame, if that matters. Returns whether that is new. */
  boolean askForRoom() {
    return writer.askForRoom(!loans.isEmpty());
  }

  boolean hasWork() {
    return reader.hasFrame() || writer.gainedRoom() || loans.collect();
  }

  int poll(LinkEvents events) {
    if (requestId != 0 && checkRequest(events) > 0) {
      return 1;
    }
    FrameSink frames = sink;
    // A lone frame is probably being waited for, and a look for the next would cost a cache miss
    // first.
    int budget = streaming ? FRAME_BUDGET : 1;
    int work = 0;
    while (frames != null && work < budget && !closed && reader.hasFrame()) {
      try {
        reader.deliver(frames);
      } catch (IOException e) {
        events.onFailure(this, String.valueOf(e.getMessage()));
        return 1;
      }
      work++;
    }
    streaming = work > 0;
    if (work > 0 && reader.takeRoomRequest()) {
      peer.wake();
    }
    return work;
  }

  /** Reports the death of the peer, after the frames that it left. */
  void checkPeer(Doorbell own, LinkEvents events) {
    if (!closed && peer.isAbandoned(own)) {
      report(events);
      while (!closed && poll(events) > 0) {
        Thread.onSpinWait();
      }
      if (!closed) {
        events.onFailure(this, "its process has ended");
      }
    }
  }

  /** Reports that the link has opened, or that the peer has closed it. */
  void report(LinkEvents events) {
    if (sink == null && !closed) {
      sink = events.onOpen(this, rank);
    }
    if (!closed && file.isClosedByPeer()) {
      while (poll(events) > 0 && !closed) {
        Thread.onSpinWait();
      }
      if (!closed) {
        events.onFailure(this, "the other end has closed");
      }
    }
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      loans.revoke();
      if (requestId != 0) {
        peer.withdraw(requestSlot, requestId);
        requestId = 0;
      }
      file.markClosed();
      peer.signal();
      SharedFiles.remove(path);
      transport.lookAgain();
    }
  }

  /**
   * Unmaps a closed link. This waits for the next poll, since close may come from inside a
   * delivery.
   */
  boolean unmapIfClosed() {
    if (closed) {
      arena.close();
    }
    return closed;
  }
}
