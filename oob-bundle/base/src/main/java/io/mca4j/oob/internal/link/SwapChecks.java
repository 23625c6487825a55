package io.mca4j.oob.internal.link;

import java.util.List;
import java.util.Optional;

/** Says what stands in the way of a change of transports, if anything. */
public record SwapChecks(Peers peers, Routes routes) {
  /** Names a peer that {@code before} reaches and {@code after} does not. */
  public Optional<String> stranded(List<ActiveTransport> before, List<ActiveTransport> after) {
    for (Peer peer : peers.all()) {
      boolean fine =
          peer.route != null
              ? after.contains(peer.route.transport)
              : peer.failure != null
                  || LinkChooser.reaching(peer, after) != null
                  || LinkChooser.reaching(peer, before) == null;
      if (!fine) {
        String names = String.join(", ", after.stream().map(transport -> transport.name).toList());
        String left = names.isEmpty() ? "no transport" : names;
        return Optional.of(
            "The change would strand %s: it has %s, and rank %s would have %s.%s"
                    .formatted(peer, peer.contacts.offer(), peers.local.rank, left, peer.tried())
                + " Keep a transport that both can use, or make the change on all ranks at once.");
      }
    }
    return Optional.empty();
  }

  /** Names a peer whose links are still changing. */
  public Optional<String> connecting() {
    return peers.known().stream()
        .filter(
            p -> p.changed || p.connections.stream().anyMatch(c -> c.outgoing && !c.isGreeted()))
        .findFirst()
        .map(peer -> "the new link to " + peer + " is not up yet");
  }

  /** Names a peer for which the preferred transport was tried and failed. */
  public Optional<String> passedOver() {
    for (Peer peer : peers.known()) {
      ActiveTransport preferred = LinkChooser.reaching(peer, routes.serving());
      if (peer.route != null
          && preferred != peer.route.transport
          && peer.rejected.stream().anyMatch(address -> address.transport() == preferred)) {
        String name = peer.route.transport.name;
        return Optional.of("messages to " + peer + " stay on " + name + "." + peer.tried());
      }
    }
    return Optional.empty();
  }

  /** Names what keeps a transport that no longer serves from closing. */
  public Optional<String> holder(ActiveTransport transport) {
    return transport.connections().stream()
        .findFirst()
        .map(link -> "a link to " + link.peer + ", which has not acknowledged its last frame")
        .or(this::connecting) // A peer that lacks the new contacts may still call on the old ones.
        .filter(_ -> peers.local.failure == null);
  }
}
