package io.mca4j.oob.internal.match;

import io.mca4j.oob.Request;
import io.mca4j.oob.Status;
import io.mca4j.oob.inspect.Inspection;
import io.mca4j.oob.internal.local.Failure;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A send or a receive. It waits in one list at a time, and in none once it is done. */
public final class Op extends Node implements Request {
  public boolean isSend;

  /** A send's destination. A receive's source: as posted, then as matched. */
  public int rank;

  /** The id under which a send's destination receives. */
  public int context;

  public int tag;

  @SuppressWarnings("NullAway.Init") // set as it begins
  public Group group;

  public MemorySegment buffer = MemorySegment.NULL;

  /** The message's number; for a receive that is not matched yet, its ordinal. */
  public long number;

  /** The message's length. */
  public long bytes;

  /** How much of a rendezvous has been sent or has arrived. */
  public long moved;

  /** Where a receive waits for its message. */
  @Nullable Matcher postedIn;

  /** A send that must not complete before its receive is posted. */
  public boolean synchronous;

  /** Stands for a send to oneself while that waits for its receive. */
  public @Nullable Arrival offer;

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

  public Op beginSend(Group group, MemorySegment payload, int member, int tag) {
    context = group.context(member);
    return begin(true, group, payload, member, tag);
  }

  public Op beginReceive(Group group, MemorySegment buffer, int member, int tag) {
    return begin(false, group, buffer, member, tag);
  }

  private Op begin(boolean isSend, Group group, MemorySegment buffer, int member, int tag) {
    this.isSend = isSend;
    if (this.group != group) {
      this.group = group; // A store of a reference costs a card mark.
    }
    this.buffer = buffer;
    rank = group.rank(member);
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

  /** Keeps it from being matched. */
  public void withdraw() {
    if (postedIn != null) {
      postedIn.withdraw(this);
    } else if (offer != null) {
      offer.withdraw();
    }
  }

  public void throwIfFailed() {
    if (failure != null) {
      throw failure.exception();
    }
  }

  /** Describes its message, even one that did not fit, and then throws its failure. */
  public void describe(int ownRank, Status status) {
    status.set(group.member(isSend ? ownRank : rank), tag, bytes);
    throwIfFailed();
  }

  public Inspection.Envelope envelope() {
    Inspection.Role role = isSend ? Inspection.Role.SEND : Inspection.Role.RECEIVE;
    return new Inspection.Envelope(role, rank, group.matcher.context, tag, bytes);
  }
}
