package io.mca4j.oob.internal.match;

import io.mca4j.oob.Request;
import io.mca4j.oob.internal.local.Failure;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A send or a receive. It waits in one list at a time, and in none once it is done. */
public final class Op extends Node implements Request {
  public boolean isSend;

  /** A send's destination. A receive's source: as posted, then as matched. */
  public int rank;

  public int tag;
  public MemorySegment buffer = MemorySegment.NULL;

  /** The message's number; for a receive that is not matched yet, its ordinal. */
  public long number;

  /** The message's length. */
  public long bytes;

  /** How much of a rendezvous has been sent or has arrived. */
  public long moved;

  /** Where a receive waits for its message. */
  @Nullable Matcher postedIn;

  /** A send whose bytes are in the journal instead of {@link #buffer}. */
  public boolean fromJournal;

  /** Counted among the application's incomplete requests. */
  boolean counted;

  public boolean done;

  /** The application has seen that it is done. */
  public boolean reported;

  public @Nullable Failure failure;
  RequestBuffers.@Nullable Hold hold;

  /** The application's buffer, if only its own thread may touch it. */
  @Nullable MemorySegment confined;

  public Op begin(boolean isSend, MemorySegment buffer, int rank, int tag) {
    this.isSend = isSend;
    this.buffer = buffer;
    this.rank = rank;
    this.tag = tag;
    bytes = isSend ? buffer.byteSize() : 0;
    moved = 0;
    done = false;
    failure = null;
    return this;
  }

  public boolean isUnmatched() {
    return postedIn != null;
  }

  /** Keeps a receive from matching any message. */
  public void withdraw() {
    if (postedIn != null) {
      postedIn.withdraw(this);
    }
  }
}
