package io.mca4j.oob.internal.match;

import io.mca4j.oob.Oob;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Pairs messages with receives in constant time. A message fits four patterns: source or any, tag
 * or any. A receive waits in the queue of its own pattern and the oldest that fits wins; an early
 * message waits in the queues of all four.
 */
public final class Matcher {
  private static final int MAX_SPARE_ARRIVALS = 128 << 10;
  private static final long MAX_SPARE_BYTES = 8 << 20;

  private final KeyedQueues posted = new KeyedQueues();
  private final KeyedQueues early = new KeyedQueues();
  private final ArrayDeque<Arrival> spare = new ArrayDeque<>();
  private long spareBytes;
  private int wildcards;
  private int arrivals;

  private static long pattern(int source, int tag) {
    return (long) source << 32 | (tag & 0xFFFF_FFFFL);
  }

  private static boolean isWildcard(Op receive) {
    return receive.rank == Oob.ANY_SOURCE || receive.tag == Oob.ANY_TAG;
  }

  public void post(Op receive) {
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

  public List<Op> receives() {
    return posted.members().stream().map(Op.class::cast).toList();
  }

  public Arrival newArrival(int source, int tag, long sequence, long bytes) {
    Arrival arrival = spare.isEmpty() ? new Arrival() : spare.removeLast();
    spareBytes -= arrival.store.byteSize();
    arrival.source = source;
    arrival.tag = tag;
    arrival.sequence = sequence;
    arrival.bytes = bytes;
    arrival.eager = false;
    return arrival;
  }

  public void recycle(Arrival arrival) {
    arrival.localSend = null;
    if (spare.size() < MAX_SPARE_ARRIVALS
        && spareBytes + arrival.store.byteSize() <= MAX_SPARE_BYTES) {
      spareBytes += arrival.store.byteSize();
      spare.add(arrival);
    }
  }

  public void hold(Arrival arrival) {
    early.add(pattern(arrival.source, arrival.tag), arrival.entries[0]);
    early.add(pattern(Oob.ANY_SOURCE, arrival.tag), arrival.entries[1]);
    if (arrival.tag >= 0) {
      early.add(pattern(arrival.source, Oob.ANY_TAG), arrival.entries[2]);
      early.add(pattern(Oob.ANY_SOURCE, Oob.ANY_TAG), arrival.entries[3]);
    }
    arrivals++;
  }

  /** Returns the message that a receive would match. */
  public @Nullable Arrival findArrival(int source, int tag) {
    return arrivals > 0 && early.first(pattern(source, tag)) instanceof Arrival.Entry entry
        ? entry.arrival
        : null;
  }

  public void release(Arrival arrival) {
    for (Arrival.Entry entry : arrival.entries) {
      entry.unlink();
    }
    arrivals--;
  }

  public List<Arrival> arrivals() {
    return early.members().stream().map(node -> ((Arrival.Entry) node).arrival).distinct().toList();
  }
}
