package io.mca4j.oob.tcp;

import io.mca4j.oob.transport.LinkEvents;
import io.mca4j.wireup.Identity;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the parts of one module share. Only the thread that drives progress uses it. */
final class TcpContext {
  final Identity self;
  final TcpSettings settings;
  final TcpCounters counters;
  final Reactor reactor;

  /** Every link that holds a socket or may get one. Links are removed only between polls. */
  final List<TcpLink> links = new ArrayList<>();

  /** The links that the next poll must serve even if their sockets say nothing. */
  final ArrayDeque<TcpLink> pending = new ArrayDeque<>();

  final List<Dial> dials = new ArrayList<>();

  /** What the current poll has done. */
  int work;

  /** A link has been released, and is still listed. */
  boolean hasReleasedLinks;

  /** The base has stopped polling, so new work must wake it. */
  boolean armed;

  @Nullable LinkEvents events;
  @Nullable Contact contact;

  private final Map<Long, TcpLink> opened = new HashMap<>();
  private final Map<Long, TcpLink> accepted = new HashMap<>();

  TcpContext(Identity self, TcpSettings settings, TcpCounters counters, Reactor reactor) {
    this.self = self;
    this.settings = settings;
    this.counters = counters;
    this.reactor = reactor;
  }

  LinkEvents events() {
    return Objects.requireNonNull(events);
  }

  Contact contact() {
    return Objects.requireNonNull(contact);
  }

  TcpLink open(int rank, Contact peer) {
    TcpLink link = add(new TcpLink(this, Handshake.newLinkId(), rank, peer, true));
    link.connector.open();
    return link;
  }

  private TcpLink add(TcpLink link) {
    (link.connector.opener ? opened : accepted).put(link.connector.id, link);
    links.add(link);
    counters.links++;
    return link;
  }

  /** From now on the peer is told that the link is unknown. */
  void forget(TcpLink link) {
    if ((link.connector.opener ? opened : accepted).remove(link.connector.id, link)) {
      counters.links--;
    }
  }

  void wakeIfArmed() {
    if (armed) {
      armed = false;
      reactor.wakeup();
    }
  }

  /** Answers a proven request, and takes over its connection unless it throws. */
  void admit(Handshake.Request request, Handshake handshake, TcpConnection connection)
      throws IOException {
    Handshake.Purpose purpose = request.purpose();
    if (request.contact().tls() != settings.tls()) {
      throw new ProtocolException("the ends disagree about TLS");
    }
    TcpLink link =
        (purpose == Handshake.Purpose.REPORT_BREAK ? opened : accepted).get(request.link());
    if (link != null && link.connector.rank != request.rank()) {
      throw new ProtocolException("the link is another rank's");
    }
    if (link == null && purpose == Handshake.Purpose.OPEN) {
      link = add(new TcpLink(this, request.link(), request.rank(), request.contact(), false));
    }
    if (link != null
        && (purpose == Handshake.Purpose.OPEN || purpose == Handshake.Purpose.RESUME)) {
      link.connector.accept(request, handshake, connection);
      return;
    }
    connection.send(
        handshake.reply(link == null ? Handshake.Reply.UNKNOWN : new Handshake.Reply(true, 0, 0)));
    connection.close();
    if (link != null && purpose == Handshake.Purpose.REPORT_BREAK) {
      link.connector.onBreakReported(request.epoch());
    }
  }
}
