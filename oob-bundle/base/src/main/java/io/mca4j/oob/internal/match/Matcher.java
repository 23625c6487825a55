package io.mca4j.oob.internal.match;

import io.mca4j.oob.Oob;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Pairs one context's messages with its receives in constant time. A message fits four patterns:
 * source or any, tag or any. A receive waits in the queue of its own pattern and the oldest that
 * fits wins; an early message waits in the queues of all four.
 */
public final class Matcher extends Node {
  private enum State {
    /** Only messages have come. */
    UNOPENED,
    OPEN,
    /** It leaves its table with the last pending receive. */
    CLOSED,
    /** It stays, and holds no message. */
    DISCARDING
  }

  private final KeyedQueues posted = new KeyedQueues();
  private final KeyedQueues early = new KeyedQueues();

  /** This rank's id of the context. */
  final int context;

  private State state = State.UNOPENED;
  int receives;
  private int wildcards;
  int arrivals;

  Matcher(int context) {
    this.context = context;
  }

  private static long pattern(int source, int tag) {
    return (long) source << 32 | (tag & 0xFFFF_FFFFL);
  }

  private static boolean isWildcard(Op receive) {
    return receive.rank == Oob.ANY_SOURCE || receive.tag == Oob.ANY_TAG;
  }

  /** Returns false if it has been opened before. */
  public boolean open() {
    if (state != State.UNOPENED) {
      return false;
    }
    state = State.OPEN;
    return true;
  }

  /** It must hold no message. */
  public void close(boolean discarding) {
    if (!isClosed()) {
      state = discarding ? State.DISCARDING : State.CLOSED;
      leaveIfDone();
    }
  }

  public boolean isClosed() {
    return state == State.CLOSED || state == State.DISCARDING;
  }

  private void leaveIfDone() {
    if (state == State.CLOSED && receives == 0) {
      unlink();
    }
  }

  public void post(Op receive) {
    receives++;
    posted.add(pattern(receive.rank, receive.tag), receive);
    receive.postedIn = this;
    if (isWildcard(receive)) {
      wildcards++;
    }
  }

  void withdraw(Op receive) {
    if (isWildcard(receive)) {
      wildcards--;
    }
    receive.unlink();
    receive.postedIn = null;
    receives--;
    leaveIfDone();
  }

  /** Returns the receive that a message would match. */
  public @Nullable Op findReceive(int source, int tag) {
    Op best = (Op) posted.first(pattern(source, tag));
    if (wildcards > 0) {
      best = older(best, pattern(Oob.ANY_SOURCE, tag));
      if (tag >= 0) {
        best =
            older(older(best, pattern(source, Oob.ANY_TAG)), pattern(Oob.ANY_SOURCE, Oob.ANY_TAG));
      }
    }
    return best;
  }

  private @Nullable Op older(@Nullable Op best, long pattern) {
    Op other = (Op) posted.first(pattern);
    return best == null || (other != null && other.number < best.number) ? other : best;
  }

  List<Op> receives() {
    return posted.members().stream().map(Op.class::cast).toList();
  }

  public void hold(Arrival arrival) {
    early.add(pattern(arrival.source, arrival.tag), arrival.entries[0]);
    early.add(pattern(Oob.ANY_SOURCE, arrival.tag), arrival.entries[1]);
    if (arrival.tag >= 0) {
      early.add(pattern(arrival.source, Oob.ANY_TAG), arrival.entries[2]);
      early.add(pattern(Oob.ANY_SOURCE, Oob.ANY_TAG), arrival.entries[3]);
    }
    arrival.heldIn = this;
    arrivals++;
  }

  /** Returns the message that a receive would match. */
  public @Nullable Arrival findArrival(int source, int tag) {
    return arrivals > 0 && early.first(pattern(source, tag)) instanceof Arrival.Entry entry
        ? entry.arrival
        : null;
  }

  void release(Arrival arrival) {
    arrival.heldIn = null;
    for (Arrival.Entry entry : arrival.entries) {
      entry.unlink();
    }
    arrivals--;
  }

  public List<Arrival> arrivals() {
    return arrivals == 0
        ? List.of()
        : early.members().stream().map(node -> ((Arrival.Entry) node).arrival).distinct().toList();
  }
}
