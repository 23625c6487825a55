package io.mca4j.oob.internal.match;

import io.mca4j.oob.inspect.Inspection;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A message that came before its receive: its bytes, or the offer of a rendezvous. */
public final class Arrival {
  final Entry[] entries = {new Entry(this), new Entry(this), new Entry(this), new Entry(this)};
  public int source;
  public int context;
  public int tag;
  public long sequence;
  public long bytes;

  /** Whether {@link #store} holds the payload. */
  public boolean eager;

  public MemorySegment store = MemorySegment.NULL;

  /** The connection of incarnations in which it used credit. */
  public int session;

  /** A send to oneself that still has the payload. */
  public @Nullable Op localSend;

  @Nullable Matcher heldIn;

  /** Its place in the queue of one pattern that it matches. */
  static final class Entry extends Node {
    final Arrival arrival;

    Entry(Arrival arrival) {
      this.arrival = arrival;
    }
  }

  public void keep(MemorySegment payload, long offset) {
    if (store.byteSize() < bytes) {
      store = MemorySegment.ofArray(new byte[Math.toIntExact(bytes)]);
    }
    MemorySegment.copy(payload, offset, store, 0, bytes);
    eager = true;
  }

  /** Keeps it from matching any receive. */
  public void withdraw() {
    if (heldIn != null) {
      heldIn.release(this);
    }
  }

  public Inspection.Envelope envelope() {
    return new Inspection.Envelope(Inspection.Role.HELD, source, context, tag, bytes);
  }
}
