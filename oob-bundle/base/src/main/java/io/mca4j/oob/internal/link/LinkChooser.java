package io.mca4j.oob.internal.link;

import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Makes a link to a peer's best address, and chooses among the links that there are. */
final class LinkChooser {
  private static final long RETRY_NS = 250_000_000;

  private LinkChooser() {}

  /** Returns the link that messages should take, if one that will stay is ready. */
  static @Nullable Connection best(Peer peer, List<ActiveTransport> serving) {
    for (ActiveTransport transport : serving) {
      for (Connection link : peer.connections) {
        if (link.transport == transport
            && link.isUsable()
            && link.isCurrent()
            && !hasBetterTwin(link)) {
          return link;
        }
      }
    }
    return null;
  }

  /** When both ranks connect at once, the higher one gives up its link. */
  static boolean hasBetterTwin(Connection link) {
    if (link.outgoing && link.peer.peers.local.rank > link.peer.rank) {
      for (Connection twin : current(link.peer, link.transport, link.contact)) {
        if (!twin.outgoing && twin.isUsable()) {
          return true;
        }
      }
    }
    return false;
  }

  private static List<Connection> current(Peer peer, ActiveTransport by, @Nullable URI contact) {
    return peer.connections.stream()
        .filter(c -> c.transport == by && Objects.equals(contact, c.contact) && c.isCurrent())
        .toList();
  }

  /** Makes sure that the best address has a link. Returns whether that link is still to come. */
  static boolean connect(Peer peer, List<ActiveTransport> serving) {
    for (Peer.Address address : addresses(peer, serving)) {
      List<Connection> existing = current(peer, address.transport(), address.contact());
      if (!existing.isEmpty()) {
        return existing.stream().noneMatch(Connection::isUsable);
      }
      if (!peer.rejected.contains(address) && isReachable(peer, address)) {
        try {
          address.transport().connect(peer, address.contact());
          return true;
        } catch (IOException e) {
          reject(peer, address, String.valueOf(e.getMessage()));
        }
      }
    }
    return false;
  }

  static List<Peer.Address> addresses(Peer peer, List<ActiveTransport> transports) {
    List<Peer.Address> addresses = new ArrayList<>();
    for (ActiveTransport transport : transports) {
      for (URI contact : peer.contacts.uris()) {
        if (transport.contact.getScheme().equals(contact.getScheme())) {
          addresses.add(new Peer.Address(transport, contact));
        }
      }
    }
    return addresses;
  }

  /** Returns the best of these transports that could reach the peer. */
  static @Nullable ActiveTransport reaching(Peer peer, List<ActiveTransport> transports) {
    for (Peer.Address address : addresses(peer, transports)) {
      if (isReachable(peer, address)) {
        return address.transport();
      }
    }
    return null;
  }

  private static boolean isReachable(Peer peer, Peer.Address address) {
    Optional<String> obstacle = address.transport().module.whyUnreachable(address.contact());
    obstacle.ifPresent(reason -> reject(peer, address, reason));
    return obstacle.isEmpty();
  }

  static void reject(Peer peer, Peer.Address address, String reason) {
    if (peer.rejected.add(address)) {
      peer.retryAtNs = peer.peers.local.nowNs() + RETRY_NS;
    }
    peer.note(address.transport().name + ": " + reason);
  }
}
