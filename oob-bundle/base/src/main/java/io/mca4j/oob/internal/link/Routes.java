package io.mca4j.oob.internal.link;

import io.mca4j.framework.McaException;
import io.mca4j.framework.McaException.Kind;
import io.mca4j.oob.PeerState;
import io.mca4j.oob.internal.local.Failure;
import io.mca4j.oob.internal.local.LocalRank;
import io.mca4j.oob.internal.wire.Contacts;
import io.mca4j.oob.internal.wire.Frame;
import io.mca4j.wireup.Identity;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each peer's route in step with both ranks' contacts and with what befalls their links. Each
 * rank sends by its own best transport, so the two directions may differ.
 */
public final class Routes {
  /** A killed rank is mostly back by then, so that its old contacts are not tried in vain. */
  private static final long LOST_PEER_PROBE_NS = 1_000_000_000;

  private final LocalRank local;
  private final Peers peers;
  private List<ActiveTransport> serving = List.of();
  private Contacts contacts;

  public Routes(Peers peers, Identity identity) {
    this.peers = peers;
    local = peers.local;
    contacts = new Contacts(identity.incarnation(), 0, false, identity.host(), "", List.of());
  }

  /** Returns this rank's own contacts. */
  public Contacts contacts() {
    return contacts;
  }

  public List<ActiveTransport> serving() {
    return serving;
  }

  /** Completes this rank's contacts just before they are first published. */
  public Contacts introduce(boolean logged, String absent) {
    contacts =
        new Contacts(contacts.incarnation(), 0, logged, contacts.host(), absent, contacts.uris());
    return contacts;
  }

  /** Gives new work to these transports, best first. Returns whether the contacts changed. */
  public boolean serve(List<ActiveTransport> transports) {
    serving.forEach(transport -> transport.serving = false);
    transports.forEach(transport -> transport.serving = true);
    serving = transports;
    List<URI> uris = transports.stream().map(transport -> transport.contact).toList();
    Contacts old = contacts;
    boolean changed = !Set.copyOf(uris).equals(Set.copyOf(old.uris()));
    if (changed) {
      contacts =
          new Contacts(old.incarnation(), old.edition() + 1, old.logged(), old.host(), "", uris);
    }
    for (Peer peer : peers.known()) {
      peer.rejected.clear();
      if (changed && peer.isMet()) {
        peer.control(Frame.CONTACTS, 0, 0, Frame.of(contacts.text()));
      }
      peer.review();
    }
    return changed;
  }

  /**
   * Brings a peer's links in line with both sides' contacts: make first, then break. Returns
   * whether a link is under way.
   */
  boolean settle(Peer peer, long now) {
    if (peer.route == null && now - peer.retryAtNs > 0) {
      peer.rejected.clear();
    }
    boolean lost = peer.session == Peer.Session.LOST;
    boolean due =
        peer.wanted
            && peer.failure == null
            && (!lost || now - peer.routelessSinceNs > LOST_PEER_PROBE_NS);
    boolean coming = due && LinkChooser.connect(peer, serving) && !lost;
    Connection best = LinkChooser.best(peer, serving);
    Connection route = best;
    for (Connection link : peer.connections) {
      if (link.isUsable()) {
        if (link.isCurrent() ? LinkChooser.hasBetterTwin(link) : best != null || !coming) {
          link.retire();
        } else if (route == null) {
          route = link;
        }
      }
    }
    peer.setRoute(route);
    return coming;
  }

  /** Takes a peer's card from the launcher. */
  public void onCard(int rank, String card) {
    try {
      onContacts(peers.get(rank), peers.parse(rank, card), null);
    } catch (McaException e) {
      local.breakDown(e);
    }
  }

  void onContacts(Peer peer, Contacts news, @Nullable Connection via) {
    if (!news.isNewerThan(peer.contacts) || peer.failure != null) {
      return;
    }
    boolean restarted = news.incarnation() > peer.contacts.incarnation();
    peer.contacts = news;
    peer.rejected.clear();
    peer.review();
    if (restarted && !contacts.logged()) {
      fail(peer, peer + " was restarted, but this rank does not log its messages.");
    } else if (restarted) {
      // An incoming link that has not greeted yet may be the new incarnation's.
      peer.closeLinks(link -> link != via && (link.isGreeted() || link.outgoing));
      peer.onRestart();
    }
  }

  void onGreeting(Peer peer, long creditBytes) {
    peer.want();
    peer.review();
    if (peer.isMet()) {
      return;
    }
    peer.session = Peer.Session.MET;
    if (peer.contacts.logged() != contacts.logged()) {
      String fix = " logs its messages. Select the same vprotocol on every rank.";
      fail(peer, "Only one of rank " + local.rank + " and " + peer + fix);
      return;
    }
    if (contacts.edition() > 0) { // They may have changed since the greeting left.
      peer.control(Frame.CONTACTS, 0, 0, Frame.of(contacts.text()));
    }
    peer.listener.onGreeting(creditBytes);
  }

  void onBroken(Connection link, String reason) {
    Peer peer = link.peer;
    boolean lossy = link.mayHoldFrames();
    if (!link.isGreeted() && link.contact != null) {
      LinkChooser.reject(peer, new Peer.Address(link.transport, link.contact), reason);
    }
    link.close();
    if (!lossy) {
      return;
    }
    String name = link.transport.name;
    peer.note(name + ": " + reason);
    peer.loss = "Rank %s lost its %s link to %s: %s.".formatted(local.rank, name, peer, reason);
    if (contacts.logged()) {
      peer.session = Peer.Session.LOST;
      peer.closeLinks(other -> other.isGreeted() || other.outgoing);
    } else {
      fail(peer, peer.loss);
    }
  }

  /** A peer that was taken for killed has answered, so no restart will make good what was lost. */
  void onLostPeerAlive(Peer peer) {
    local.breakDown(
        new McaException(
            Kind.PEER_FAILED,
            peer.loss
                + " It broke while both were running, so frames may be lost and no restart"
                + " will resend them."));
  }

  /** Gives a peer up for good. */
  public static void fail(Peer peer, String reason) {
    if (peer.failure == null) {
      Failure failure = new Failure(Kind.PEER_FAILED, reason);
      peer.failure = failure;
      peer.closeLinks(_ -> true);
      peer.listener.onUnreachable(failure);
      peer.review();
    }
  }

  /** Describes a peer, given what its traffic has come to. */
  public PeerState describe(Peer peer, boolean finished, long sent, long received) {
    ActiveTransport by =
        peer.route != null ? peer.route.transport : LinkChooser.reaching(peer, serving);
    List<String> notes = new ArrayList<>(peer.notes);
    String state = peer.route != null ? "connected" : peer.wanted ? "connecting" : "idle";
    if (peer.failure != null) {
      notes.add(peer.failure.message());
      state = "failed";
    } else if (finished) {
      state = "finished";
    }
    String host = peer.contacts.host();
    String name = by == null ? "" : by.name;
    int restarts = peer.contacts.incarnation();
    return new PeerState(
        peer.rank, host, restarts, state, name, sent, received, List.copyOf(notes));
  }
}
