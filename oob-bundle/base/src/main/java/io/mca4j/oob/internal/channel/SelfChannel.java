package io.mca4j.oob.internal.channel;

import io.mca4j.framework.McaException;
import io.mca4j.framework.McaException.Kind;
import io.mca4j.oob.internal.local.ProtocolHooks;
import io.mca4j.oob.internal.match.Arrival;
import io.mca4j.oob.internal.match.Delivery;
import io.mca4j.oob.internal.match.Matcher;
import io.mca4j.oob.internal.match.Matchers;
import io.mca4j.oob.internal.match.Op;
import io.mca4j.oob.internal.match.Requests;
import io.mca4j.oob.internal.wire.Frame;
import java.lang.foreign.MemorySegment;

/** The messages that a rank sends to itself. */
public final class SelfChannel {
  /** The most bytes that are copied to wait for their receives. */
  private static final long MAX_HELD_BYTES = 1L << 30;

  /** A longer non-blocking send waits for its receive instead of being copied. */
  private static final long EAGER_BYTES = 64 << 10;

  private final int rank;
  private final ProtocolHooks hooks;
  private final Matchers matchers;
  private final Requests requests;
  private final Delivery delivery;
  private long heldBytes;

  /** The sequence of the next message. */
  public long next;

  SelfChannel(
      int rank, ProtocolHooks hooks, Matchers matchers, Requests requests, Delivery delivery) {
    this.rank = rank;
    this.hooks = hooks;
    this.matchers = matchers;
    this.requests = requests;
    this.delivery = delivery;
  }

  public void send(Op send, boolean blocking) {
    Matcher matcher = matchers.of(send.context);
    Op receive = matcher.findReceive(rank, send.tag);
    boolean fits = heldBytes + send.bytes + Frame.ENVELOPE_COST <= MAX_HELD_BYTES;
    if (receive == null && blocking && !fits) {
      throw new McaException(
          Kind.LIMIT,
          "Rank %s cannot buffer more than %s bytes of messages to itself."
                  .formatted(rank, MAX_HELD_BYTES)
              + " Post the receive first, or use a non-blocking send.");
    }
    long sequence = next++;
    hooks.onSend(rank, send.context, send.tag, sequence, send.buffer);
    if (receive != null) {
      if (delivery.match(receive, rank, send.tag, sequence, send.bytes)) {
        delivery.fill(receive, send.buffer, 0);
      }
      requests.complete(send);
    } else if (matcher.isClosed()) {
      requests.complete(send);
    } else if (blocking || (fits && send.bytes <= EAGER_BYTES && !send.synchronous)) {
      hold(send.context, send.tag, sequence, send.buffer);
      requests.complete(send);
    } else {
      Arrival arrival = matchers.newArrival(rank, send.context, send.tag, sequence, send.bytes);
      arrival.localSend = send;
      send.offer = arrival;
      matcher.hold(arrival);
    }
  }

  /** Keeps a copy of a message until its receive is posted. */
  public void hold(int context, int tag, long sequence, MemorySegment payload) {
    Arrival arrival = matchers.newArrival(rank, context, tag, sequence, payload.byteSize());
    arrival.keep(payload, 0);
    heldBytes += arrival.bytes + Frame.ENVELOPE_COST;
    matchers.of(context).hold(arrival);
  }

  void deliver(Arrival arrival, Op receive) {
    Op send = arrival.localSend;
    if (send != null && send.failure != null) { // It failed after a probe had claimed it.
      requests.fail(receive, send.failure);
    } else if (delivery.match(receive, rank, arrival.tag, arrival.sequence, arrival.bytes)) {
      delivery.fill(receive, send == null ? arrival.store : send.buffer, 0);
    }
    discard(arrival);
  }

  /** Lets go of a message that is in no queue. */
  void discard(Arrival arrival) {
    Op send = arrival.localSend;
    if (send == null) {
      heldBytes -= arrival.bytes + Frame.ENVELOPE_COST;
    } else if (!send.done) {
      send.offer = null;
      requests.complete(send);
    }
    matchers.recycle(arrival);
  }
}
