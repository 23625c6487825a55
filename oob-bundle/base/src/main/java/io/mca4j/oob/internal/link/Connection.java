package io.mca4j.oob.internal.link;

import io.mca4j.oob.internal.local.LocalRank;
import io.mca4j.oob.internal.wire.Contacts;
import io.mca4j.oob.internal.wire.Frame;
import io.mca4j.oob.internal.wire.MalformedFrame;
import io.mca4j.oob.transport.FrameSink;
import io.mca4j.oob.transport.Link;
import java.lang.foreign.MemorySegment;
import java.net.URI;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One link and its life: both ends greet, frames flow, both say LAST, both acknowledge that, and
 * only then is it closed. So closing a link loses nothing. Each direction passes through its states
 * in order, or jumps to CLOSED.
 */
public final class Connection implements FrameSink {
  private enum Sending {
    CONNECTING,
    OWES_HELLO,
    OPEN,
    OWES_LAST,
    LAST_SENT,
    ACKNOWLEDGED,
    CLOSED
  }

  private enum Receiving {
    AWAITS_HELLO,
    OPEN,
    LAST_RECEIVED,
    ACKNOWLEDGED,
    CLOSED
  }

  public final Link link;
  public int eagerBytes;
  public int pieceBytes;
  final Peer peer;
  final ActiveTransport transport;
  final boolean outgoing;
  final long startedNs;

  /** The far end's contact; for an incoming link, unknown until its greeting. */
  @Nullable URI contact;

  private final Routes routes;
  private final LocalRank local;
  private Sending sending = Sending.CONNECTING;
  private Receiving receiving = Receiving.AWAITS_HELLO;

  Connection(
      Routes routes, Peer peer, ActiveTransport transport, Link link, @Nullable URI contact) {
    this.routes = routes;
    this.peer = peer;
    this.transport = transport;
    this.link = link;
    this.contact = contact;
    local = peer.peers.local;
    outgoing = contact != null;
    startedNs = local.nowNs();
  }

  void onOpen() {
    sending = Sending.OWES_HELLO;
    pieceBytes = link.maxPayloadBytes();
    eagerBytes = Math.min(pieceBytes, link.eagerBytes());
    local.counters.linksOpened++;
    peer.markBusy();
  }

  /** See {@link Link#trySend}. */
  public boolean send(long word0, long word1, MemorySegment payload, boolean more) {
    transport.heat();
    peer.peers.heldBack |= more;
    return link.trySend(word0, word1, payload, 0, (int) payload.byteSize(), more);
  }

  /** Sends the piece of a long message at this offset, and lends it to the link if allowed. */
  public boolean sendPiece(long word0, MemorySegment whole, long offset, int length, boolean lend) {
    transport.heat();
    return lend
        ? link.tryLend(word0, offset, whole, offset, length)
        : link.trySend(word0, offset, whole, offset, length, false);
  }

  boolean isGreeted() {
    return receiving != Receiving.AWAITS_HELLO;
  }

  /** Returns whether messages may take it. */
  boolean isUsable() {
    return sending == Sending.OPEN && isGreeted();
  }

  /** Returns whether both ends mean to keep it. */
  boolean isCurrent() {
    return transport.serving
        && sending.compareTo(Sending.OPEN) <= 0
        && !hasLastFrame()
        && contact != null
        && peer.contacts.uris().contains(contact);
  }

  private boolean hasLastFrame() {
    return receiving.compareTo(Receiving.LAST_RECEIVED) >= 0;
  }

  /** Returns whether a break now could have swallowed frames. */
  boolean mayHoldFrames() {
    return isGreeted() && !(sending.compareTo(Sending.LAST_SENT) >= 0 && hasLastFrame());
  }

  /** Sends no more messages on a link that {@link #isUsable}. */
  void retire() {
    sending = Sending.OWES_LAST;
  }

  boolean owesFrames() {
    return sending == Sending.OWES_HELLO
        || sending == Sending.OWES_LAST
        || (sending == Sending.LAST_SENT && hasLastFrame());
  }

  /** Sends the frames that concern the link itself, and returns how many. */
  int flush() {
    int work = 0;
    if (sending == Sending.OWES_HELLO && sendHello()) {
      sending = Sending.OPEN;
      peer.review();
      work++;
    }
    if (sending == Sending.OWES_LAST && sendText(Frame.LAST, routes.contacts().text())) {
      sending = Sending.LAST_SENT;
      work++;
    }
    if (sending == Sending.LAST_SENT && hasLastFrame() && sendText(Frame.LAST_ACK, "")) {
      sending = Sending.ACKNOWLEDGED;
      work++;
    }
    if (sending == Sending.ACKNOWLEDGED && receiving == Receiving.ACKNOWLEDGED) {
      close();
    }
    return work;
  }

  private boolean sendHello() {
    long word0 = Frame.word(Frame.HELLO, Frame.VERSION);
    String text = transport.contact.toASCIIString() + " " + routes.contacts().text();
    return send(word0, local.settings.creditBytes(), Frame.of(text), false);
  }

  private boolean sendText(int kind, String text) {
    return send(Frame.word(kind, 0), 0, Frame.of(text), false);
  }

  void close() {
    if (sending != Sending.CLOSED) {
      sending = Sending.CLOSED;
      receiving = Receiving.CLOSED;
      link.close();
      transport.forget(link);
      peer.connections.remove(this);
      if (peer.route == this) {
        peer.setRoute(null);
      }
      peer.review();
    }
  }

  private boolean isReading() {
    return isGreeted() && receiving != Receiving.CLOSED && local.failure == null;
  }

  @Override
  public void onFrame(long word0, long word1, MemorySegment payload, long offset, int length) {
    try {
      if (Frame.kind(word0) < Frame.CONTACTS && isReading()) {
        peer.listener.onFrame(word0, word1, payload, offset, length);
      } else if (receiving != Receiving.CLOSED && local.failure == null) {
        onLinkFrame(word0, word1, Frame.text(payload, offset, length));
      }
    } catch (RuntimeException e) {
      onTrouble(e);
    }
  }

  private void onLinkFrame(long word0, long word1, String text) {
    int kind = Frame.kind(word0);
    if (isGreeted() == (kind == Frame.HELLO)) {
      throw new MalformedFrame("a link must begin with its only greeting");
    }
    switch (kind) {
      case Frame.HELLO -> onHello(Frame.number(word0), word1, text);
      case Frame.CONTACTS -> routes.onContacts(peer, parse(Contacts::parse, text), this);
      case Frame.LAST -> {
        advance(Receiving.OPEN, Receiving.LAST_RECEIVED);
        routes.onContacts(peer, parse(Contacts::parse, text), this);
      }
      case Frame.LAST_ACK -> advance(Receiving.LAST_RECEIVED, Receiving.ACKNOWLEDGED);
      default -> throw new MalformedFrame("a frame is of unknown kind " + kind);
    }
  }

  private static <T> T parse(Function<String, T> parser, String text) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException e) {
      throw new MalformedFrame(String.valueOf(e.getMessage()));
    }
  }

  private void advance(Receiving from, Receiving to) {
    if (receiving != from) {
      throw new MalformedFrame("a link's last frames are out of order");
    }
    receiving = to;
    peer.review();
  }

  private void onHello(long version, long credit, String text) {
    if (version != Frame.VERSION) {
      throw new MalformedFrame(
          "it speaks wire version " + version + " and this rank " + Frame.VERSION);
    }
    int blank = Math.max(0, text.indexOf(' '));
    URI far = parse(URI::create, text.substring(0, blank));
    Contacts news = parse(Contacts::parse, text.substring(Math.min(blank + 1, text.length())));
    routes.onContacts(peer, news, this);
    boolean lost = peer.session == Peer.Session.LOST;
    if (news.incarnation() < peer.contacts.incarnation() || lost || peer.failure != null) {
      if (lost && outgoing) { // Only a link made since the loss shows that the peer lives.
        routes.onLostPeerAlive(peer);
      } else if (sending == Sending.OWES_HELLO) {
        sendHello(); // The peer may be asking the same of this rank.
      }
      close();
      return;
    }
    contact = far;
    receiving = Receiving.OPEN;
    routes.onGreeting(peer, credit);
  }

  @Override
  public @Nullable MemorySegment target(long word0, long word1, int length) {
    return isReading() ? peer.listener.target(word0, word1, length) : null;
  }

  @Override
  public long targetOffset(long word0, long word1) {
    return word1;
  }

  @Override
  public void onFilled(long word0, long word1, int length) {
    try {
      if (isReading()) {
        peer.listener.onFilled(word0, word1, length);
      }
    } catch (RuntimeException e) {
      onTrouble(e);
    }
  }

  private void onTrouble(RuntimeException cause) {
    if (!(cause instanceof MalformedFrame)) {
      local.breakDown(cause); // This rank's own fault.
    } else if (local.failure == null) {
      routes.onBroken(this, "malformed frame: " + cause.getMessage());
    }
  }
}
