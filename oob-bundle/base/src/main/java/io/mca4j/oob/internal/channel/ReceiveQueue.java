package io.mca4j.oob.internal.channel;

import io.mca4j.oob.Oob;
import io.mca4j.oob.intercept.Positions;
import io.mca4j.oob.internal.link.Peer;
import io.mca4j.oob.internal.local.Failure;
import io.mca4j.oob.internal.local.LocalRank;
import io.mca4j.oob.internal.match.Arrival;
import io.mca4j.oob.internal.match.Delivery;
import io.mca4j.oob.internal.match.KeyedQueues;
import io.mca4j.oob.internal.match.Matcher;
import io.mca4j.oob.internal.match.Matchers;
import io.mca4j.oob.internal.match.Node;
import io.mca4j.oob.internal.match.Op;
import io.mca4j.oob.internal.match.Requests;
import io.mca4j.oob.internal.wire.Frame;
import io.mca4j.oob.internal.wire.MalformedFrame;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The receiving half of the protocol with one peer: order, credit, and the pieces of a rendezvous.
 */
public final class ReceiveQueue {
  /** Credit goes back in steps of this fraction of the window. */
  private static final int CREDIT_STEPS = 8;

  private final LocalRank local;
  private final Peer peer;
  private final Matchers matchers;
  private final Requests requests;
  private final Delivery delivery;
  private final long creditStep;

  /** Matched receives that wait for their bytes, by sequence. */
  private final KeyedQueues filling = new KeyedQueues();

  /** Envelopes that took a new link and overtook others on the old one. */
  private final Map<Long, Arrival> overtaking = new HashMap<>();

  /** Below {@code checkpointed}, only these were not delivered before this rank's checkpoint. */
  private final Set<Long> stillWanted = new HashSet<>();

  private long checkpointed;

  /** The sequence that is matched next. */
  public long expected;

  /** How many messages the peer sent in all, once it has finished. */
  private long total = -1;

  private long consumed;
  private long announced;

  /** Counts the restarts of the peer that this rank has seen. */
  private int session;

  ReceiveQueue(
      LocalRank local, Peer peer, Matchers matchers, Requests requests, Delivery delivery) {
    this.local = local;
    this.peer = peer;
    this.matchers = matchers;
    this.requests = requests;
    this.delivery = delivery;
    creditStep = local.settings.creditBytes() / CREDIT_STEPS;
  }

  void onEager(long sequence, long label, MemorySegment payload, long offset, int bytes) {
    int tag = Frame.tag(label);
    Op receive =
        sequence == expected && sequence >= checkpointed
            ? matchers.of(Frame.context(label)).findReceive(peer.rank, tag)
            : null;
    if (receive == null) {
      Arrival arrival = matchers.newArrival(peer.rank, Frame.context(label), tag, sequence, bytes);
      arrival.keep(payload, offset);
      onEnvelope(arrival);
      return;
    }
    expected++;
    if (delivery.match(receive, peer.rank, tag, sequence, bytes)) {
      delivery.fill(receive, payload, offset);
    }
    returnCredit(bytes);
    if (!overtaking.isEmpty()) {
      catchUp();
    }
  }

  void onOffer(long sequence, long label, long bytes) {
    if (bytes < 0 || bytes > Oob.MAX_MESSAGE_BYTES) {
      throw new MalformedFrame("it offers a message of " + bytes + " bytes");
    }
    onEnvelope(
        matchers.newArrival(peer.rank, Frame.context(label), Frame.tag(label), sequence, bytes));
  }

  private void onEnvelope(Arrival arrival) {
    if (arrival.sequence < expected || arrival.tag == Oob.ANY_TAG) {
      throw new MalformedFrame(
          "it sends message %s with tag %s when %s is due"
              .formatted(arrival.sequence, arrival.tag, expected));
    }
    arrival.session = session;
    if (arrival.sequence > expected) {
      overtaking.put(arrival.sequence, arrival);
      local.counters.overtaken++;
      return;
    }
    admit(arrival);
    if (!overtaking.isEmpty()) {
      catchUp();
    }
  }

  private void catchUp() {
    for (Arrival next = overtaking.remove(expected);
        next != null;
        next = overtaking.remove(expected)) {
      admit(next);
    }
  }

  private void admit(Arrival arrival) {
    expected++;
    if (arrival.sequence < checkpointed && !stillWanted.remove(arrival.sequence)) {
      local.counters.dropped++;
      discard(arrival, Frame.TAKEN);
    } else if (local.hasFinished()) {
      local.onLeftover(arrival.envelope());
      discard(arrival, Frame.REFUSED);
    } else {
      Matcher matcher = matchers.of(arrival.context);
      Op receive = matcher.findReceive(peer.rank, arrival.tag);
      if (receive != null) {
        deliver(arrival, receive);
      } else if (matcher.isClosed()) {
        local.onLeftover(arrival.envelope());
        discard(arrival, Frame.TAKEN);
      } else {
        matcher.hold(arrival);
        local.counters.unexpected++;
      }
    }
  }

  /** Gives a message that is in no queue to its receive. */
  void deliver(Arrival arrival, Op receive) {
    if (delivery.match(receive, peer.rank, arrival.tag, arrival.sequence, arrival.bytes)) {
      if (arrival.eager || arrival.bytes == 0) {
        delivery.fill(receive, arrival.store, 0);
      } else if (peer.failure != null) {
        requests.fail(receive, peer.failure);
      } else {
        filling.add(arrival.sequence, receive);
        peer.control(Frame.ACCEPT, arrival.sequence, 0);
        matchers.recycle(arrival);
        return;
      }
    }
    discard(arrival, Frame.TAKEN);
  }

  /** Lets go of a message that is in no queue, and gives an offer this answer. */
  void discard(Arrival arrival, int answer) {
    if (!arrival.eager) {
      peer.control(answer, arrival.sequence, 0);
    } else if (arrival.session == session) {
      returnCredit(arrival.bytes);
    }
    matchers.recycle(arrival);
  }

  private void returnCredit(long bytes) {
    consumed += bytes + Frame.ENVELOPE_COST;
    if (consumed - announced >= creditStep) {
      announced = consumed;
      peer.control(Frame.CREDIT, 0, consumed);
    }
  }

  void onData(long sequence, long position, MemorySegment payload, long offset, int length) {
    Op receive = awaiting(sequence, position, length);
    Delivery.copy(receive, position, payload, offset, length);
    advance(receive, length);
  }

  /** Returns null for a piece that nobody asked for, so that {@link #onData} meets the fault. */
  @Nullable MemorySegment target(long sequence, long position, int length) {
    Op receive = find(sequence, position, length);
    return receive != null && receive.buffer.scope().isAlive() ? receive.buffer : null;
  }

  void onFilled(long sequence, long position, int length) {
    advance(awaiting(sequence, position, length), length);
  }

  private @Nullable Op find(long sequence, long position, int length) {
    return filling.first(sequence) instanceof Op receive
            && position >= 0
            && position <= receive.bytes - length
            && length <= receive.bytes - receive.moved
        ? receive
        : null;
  }

  private Op awaiting(long sequence, long position, int length) {
    Op receive = find(sequence, position, length);
    if (receive == null) {
      throw new MalformedFrame(
          "nobody asked for %s bytes at %s of message %s".formatted(length, position, sequence));
    }
    return receive;
  }

  private void advance(Op receive, int length) {
    receive.moved += length;
    if (receive.moved == receive.bytes) {
      requests.complete(receive);
    }
  }

  /** An offer that still waits is answered when its receive comes. */
  void onQuery(long sequence) {
    if (matchers.arrivals().stream()
        .noneMatch(held -> held.source == peer.rank && held.sequence == sequence && !held.eager)) {
      peer.control(Frame.TAKEN, sequence, 0);
    }
  }

  void onBye(long messages) {
    total = messages;
  }

  /** Returns whether the peer has finished and all its envelopes are here. */
  public boolean hasEnded() {
    return total >= 0 && expected >= total;
  }

  /** The peer has restarted: what it had begun to send, it sends again. */
  void reset() {
    session++;
    overtaking.clear();
    total = -1;
    consumed = 0;
    announced = 0;
    for (Node node : filling.members()) {
      Op receive = (Op) node;
      receive.moved = 0;
      peer.control(Frame.ACCEPT, receive.number, 0);
    }
  }

  public boolean hasRendezvous() {
    return !filling.members().isEmpty();
  }

  void failAll(Failure reason) {
    filling.members().forEach(node -> requests.fail((Op) node, reason));
    for (Op receive : matchers.receives()) {
      if (receive.rank == peer.rank) {
        requests.fail(receive, reason);
      }
    }
  }

  public void restore(Positions.Channel channel) {
    expected = channel.oldestUndelivered();
    checkpointed = channel.arrived();
    stillWanted.addAll(channel.undelivered());
  }

  /** Returns how many messages have arrived, in this incarnation or before its checkpoint. */
  long seen() {
    return Math.max(expected, checkpointed);
  }

  public Positions.Channel position(long sent, List<Long> unmatched) {
    return new Positions.Channel(
        peer.rank,
        sent,
        seen(),
        Stream.concat(unmatched.stream(), stillWanted.stream()).sorted().toList());
  }
}
