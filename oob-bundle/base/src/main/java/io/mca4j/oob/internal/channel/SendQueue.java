package io.mca4j.oob.internal.channel;

import io.mca4j.framework.McaException;
import io.mca4j.framework.McaException.Kind;
import io.mca4j.oob.intercept.Journal;
import io.mca4j.oob.internal.link.Connection;
import io.mca4j.oob.internal.link.Peer;
import io.mca4j.oob.internal.link.Peers;
import io.mca4j.oob.internal.local.Failure;
import io.mca4j.oob.internal.local.LocalRank;
import io.mca4j.oob.internal.local.ProtocolHooks;
import io.mca4j.oob.internal.match.Delivery;
import io.mca4j.oob.internal.match.KeyedQueues;
import io.mca4j.oob.internal.match.Node;
import io.mca4j.oob.internal.match.Op;
import io.mca4j.oob.internal.match.Requests;
import io.mca4j.oob.internal.wire.Frame;
import io.mca4j.oob.internal.wire.MalformedFrame;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;

/**
 * The sending half of the protocol with one peer.
 *
 * <p>A send waits in {@code queued} until its envelope has left. A rendezvous then waits in {@code
 * offered} for its receive, and in {@code streaming} while its pieces leave. It then stays in
 * {@code lent} until the route has no more need of it, or has copied what it needs. Sequences from
 * {@code cursor} up to the first queued send are resent from the journal.
 *
 * <p>A journal may hold far more messages than were ever under way at once, and each offer takes
 * memory at the peer. So a resend that cannot go eagerly is withheld until there is credit or the
 * peer, which waits for it, makes a demand.
 */
public final class SendQueue {
  /** Pieces for each turn, so that a long message does not keep the engine from a swap. */
  private static final int PIECE_BUDGET = 8;

  /** About what can be copied in the time of a turn. */
  private static final int BYTES_PER_GRACE_TURN = 16 * 1024;

  private static final int MAX_GRACE_TURNS = 128;

  /** For an application that polls only now and then. */
  private static final long MAX_GRACE_NS = 200_000;

  private static final int OFFERS_PER_DEMAND = 1024;

  private final LocalRank local;
  private final Peer peer;
  private final Peers peers;
  private final ProtocolHooks hooks;
  private final Requests requests;
  private final Node queued = new Node();
  private final KeyedQueues offered = new KeyedQueues();
  private final Node streaming = new Node();
  private final Node lent = new Node();

  private final MemorySegment length = MemorySegment.ofArray(new byte[Long.BYTES]);

  /** The sequence of the application's next message. */
  public long next;

  /** The sequence whose envelope leaves next. */
  private long cursor;

  /** False while a logged job waits to hear where the peer wants it to go on. */
  private boolean resumed;

  /** Resends below this sequence may go as offers. */
  private long demanded;

  /** The next resend waits for credit or a demand. */
  private boolean withholding;

  /** The peer has been told of a withheld resend, and has made no demand since. */
  private boolean awaitsDemand;

  private long window;
  private long spent;
  private long returned;
  private long lastSendPoll = -1;

  /** Turns left to hear that the last pieces have arrived, before a copy is the quicker way. */
  private long graceTurns;

  private long graceStartNs;

  SendQueue(LocalRank local, Peer peer, Peers peers, ProtocolHooks hooks, Requests requests) {
    this.local = local;
    this.peer = peer;
    this.peers = peers;
    this.hooks = hooks;
    this.requests = requests;
  }

  /** Gives the application's message its sequence, and shows it to the protocol. */
  public void number(MemorySegment payload, int context, int tag) {
    if (peer.failure != null) {
      throw peer.failure.exception();
    }
    hooks.onSend(peer.rank, context, tag, next, payload);
    next++;
  }

  /** Sends the newest message at once, if nothing is ahead of it and it can go eagerly. */
  public boolean trySendNow(MemorySegment payload, int context, int tag, boolean nonBlocking) {
    Connection route = peer.route;
    long bytes = payload.byteSize();
    if (route == null
        || !resumed
        || cursor != next - 1
        || bytes > route.eagerBytes
        || !hasCredit(bytes, 0)) {
      return false;
    }
    // The first of a run leaves at once; the rest may share a system call.
    boolean more = nonBlocking && lastSendPoll == peers.polls;
    if (!route.send(Frame.word(Frame.EAGER, cursor), Frame.label(context, tag), payload, more)) {
      return false;
    }
    lastSendPoll = peers.polls;
    spent += bytes + Frame.ENVELOPE_COST;
    cursor++;
    return true;
  }

  private boolean hasCredit(long bytes, long reserve) {
    return spent + bytes + Frame.ENVELOPE_COST + reserve <= window + returned;
  }

  public void enqueue(Op send) {
    send.number = next - 1;
    queued.add(send);
    if (peer.route == null) {
      peer.want();
    } else if (send.bytes <= peer.route.eagerBytes && !send.synchronous) {
      local.counters.linkFull++;
    }
    peer.markBusy();
  }

  /** Returns whether {@link #pump} has something to send. */
  boolean hasBacklog() {
    return !streaming.isEmpty()
        || !lent.isEmpty()
        || (resumed && !withholding && (cursor < next || !queued.isEmpty()));
  }

  /** Sends what the route takes, and returns how much that was. */
  int pump(Connection route) {
    int work = 0;

    while (resumed && !withholding && announceNext(route)) {
      work++;
    }
    for (int i = 0;
        i < PIECE_BUDGET && streaming.first() instanceof Op send && streamPiece(route, send);
        i++) {
      work++;
    }
    while (lent.first() instanceof Op send
        && !route.link.isLent(Frame.word(Frame.DATA, send.number))) {
      if (!send.fromJournal) {
        alive(send.buffer); // The far end may have read it without that check.
      }
      requests.complete(send);
      work++;
    }
    if (streaming.isEmpty() && !lent.isEmpty() && !route.link.wakesAtEndOfLoan()) {
      if (graceTurns-- == 0 || local.nowNs() - graceStartNs > MAX_GRACE_NS) {
        reclaim();
      }
      work++; // Even without a reclaim: nothing would wake a wait that slept now.
    }
    return work;
  }

  /** Takes every buffer back from the route. */
  void reclaim() {
    if (peer.route != null) {
      peer.route.link.reclaim();
    }
    while (lent.first() instanceof Op send) {
      requests.complete(send);
    }
  }

  private boolean announceNext(Connection route) {
    Op send = (Op) queued.first();
    if (send != null && send.number < cursor) {
      // A replay repeats it, and the peer has its envelope already.
      if (send.synchronous) {
        send.unlink();
        offered.add(send.number, send);
        peer.control(Frame.QUERY, send.number, 0);
      } else {
        requests.complete(send);
      }
      return true;
    }
    if (cursor < (send == null ? next : send.number)) {
      return resendNext(route);
    }
    if (send == null) {
      return false;
    }
    boolean eager = !send.synchronous && isEager(route, send.bytes, 0);
    if (!announce(route, send.buffer, Frame.label(send.context, send.tag), eager)) {
      return false;
    }
    if (eager) {
      requests.complete(send);
    } else {
      send.unlink();
      offered.add(send.number, send);
      local.counters.rendezvous++;
      if (send.bytes <= route.eagerBytes && !send.synchronous) {
        local.counters.noCredit++;
      }
    }
    return true;
  }

  private boolean resendNext(Connection route) {
    Journal.Entry entry = hooks.logged(peer.rank, cursor);
    // Half of the credit is left for live sends, which block without it.
    boolean eager =
        offered.first(cursor) == null && isEager(route, entry.payload().byteSize(), window / 2);
    if (!eager && cursor >= demanded) {
      withholding = true;
      if (!awaitsDemand) {
        awaitsDemand = true;
        peer.control(Frame.WITHHELD, 0, 0);
      }
      return false;
    }
    boolean left =
        announce(route, entry.payload(), Frame.label(entry.context(), entry.tag()), eager);
    local.counters.resent += left ? 1 : 0;
    return left;
  }

  private boolean isEager(Connection route, long bytes, long reserve) {
    return bytes <= route.eagerBytes && hasCredit(bytes, reserve);
  }

  private boolean announce(Connection route, MemorySegment payload, long label, boolean eager) {
    long bytes = payload.byteSize();
    boolean more = cursor + 1 < next;
    if (eager) {
      if (!route.send(Frame.word(Frame.EAGER, cursor), label, alive(payload), more)) {
        return false;
      }
      spent += bytes + Frame.ENVELOPE_COST;
    } else {
      length.set(Frame.LENGTH, 0, bytes);
      if (!route.send(Frame.word(Frame.OFFER, cursor), label, length, more)) {
        return false;
      }
    }
    cursor++;
    return true;
  }

  private boolean streamPiece(Connection route, Op send) {
    MemorySegment payload =
        send.fromJournal ? hooks.logged(peer.rank, send.number).payload() : alive(send.buffer);
    int longest = send.fromJournal ? route.pieceBytes : route.link.maxLentBytes(payload);
    int piece = (int) Math.min(longest, payload.byteSize() - send.moved);
    if (!route.sendPiece(
        Frame.word(Frame.DATA, send.number), payload, send.moved, piece, !send.fromJournal)) {
      return false;
    }
    send.moved += piece;
    if (send.moved == payload.byteSize()) {
      send.unlink();
      lent.add(send);
      graceTurns = Math.min(MAX_GRACE_TURNS, Math.ceilDiv(send.moved, BYTES_PER_GRACE_TURN));
      graceStartNs = local.nowNs();
    }
    return true;
  }

  private MemorySegment alive(MemorySegment payload) {
    if (!payload.scope().isAlive()) {
      throw Delivery.closedEarly("the send to " + peer).exception();
    }
    return payload;
  }

  void onAccept(long sequence) {
    Op send = (Op) offered.first(sequence);
    if (send == null) {
      if (!hooks.isLogged()) {
        throw new MalformedFrame("it accepts message " + sequence + ", which is not on offer");
      }
      send = new Op();
      send.number = sequence;
      send.fromJournal = true;
    }
    send.unlink();
    streaming.add(send);
    peer.markBusy();
  }

  void onDeclined(long sequence, boolean refused) {
    if (offered.first(sequence) instanceof Op send) {
      if (refused) {
        if (local.hasFinished()) {
          local.onLeftover(send.envelope());
        }
        String text = "it finished without receiving the message with tag " + send.tag + ".";
        requests.fail(send, new Failure(Kind.DEADLOCK, "Cannot send to " + peer + ": " + text));
      } else {
        requests.complete(send);
      }
    }
  }

  void onCredit(long total) {
    returned = Math.max(returned, total);
    if (withholding) {
      withholding = false;
      peer.markBusy();
    }
  }

  void onDemand() {
    demanded = cursor + OFFERS_PER_DEMAND;
    awaitsDemand = false;
    withholding = false;
    peer.markBusy();
  }

  void onGreeting(long grantedBytes) {
    window = grantedBytes;
    resumed |= !hooks.isLogged();
  }

  /** The peer has had {@code seen} messages, and wants those from {@code sequence} on. */
  void onResume(long sequence, long seen) {
    if (resumed) {
      throw new MalformedFrame("it asks to resume a channel that is running");
    }
    long logged = Objects.requireNonNull(hooks.journal).end(peer.rank);
    if (seen > logged) {
      throw local.breakDown(
          new McaException(
              "The log of rank %s is out of date: it has %s messages to %s, which has had %s."
                      .formatted(local.rank, logged, peer, seen)
                  + " Resume from the folder that the job last wrote, which all hosts must share,"
                  + " or delete it to start over."));
    }
    cursor = sequence;
    resumed = true;
    for (Node send : offered.members()) {
      if (((Op) send).number < cursor) {
        peer.control(Frame.QUERY, ((Op) send).number, 0);
      }
    }
    peer.markBusy();
  }

  /**
   * The peer has restarted. The journal stands in for every send whose envelope had left, but a
   * synchronous one goes on waiting for its receive.
   */
  void reset() {
    reclaim();
    for (Op send : underWay()) {
      if (!send.synchronous || offered.first(send.number) != send) {
        requests.complete(send);
      }
    }
    demanded = 0;
    withholding = false;
    awaitsDemand = false;

    resumed = false;
    spent = 0;
    returned = 0;
  }

  public boolean isStreaming() {
    return !streaming.isEmpty() || !lent.isEmpty();
  }

  boolean hasRendezvous() {
    return !underWay().isEmpty();
  }

  private List<Op> underWay() {
    List<Node> sends = offered.members();
    streaming.copyTo(sends);
    return sends.stream().map(Op.class::cast).toList();
  }

  /**
   * Fails every send. Those that never left give their numbers back, so that later ones can follow.
   */
  void failAll(Failure reason) {
    reclaim();
    underWay().forEach(send -> requests.fail(send, reason));
    while (queued.first() instanceof Op send) {
      requests.fail(send, reason);
    }
    next = cursor;
  }
}
