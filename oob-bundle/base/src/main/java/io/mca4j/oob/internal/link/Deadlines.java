package io.mca4j.oob.internal.link;

import io.mca4j.framework.McaException.Kind;
import io.mca4j.oob.internal.local.Failure;
import io.mca4j.oob.internal.local.LocalRank;
import io.mca4j.oob.internal.wire.Contacts;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Limits how long a link may take to greet, and how long a peer may be without a route. */
final class Deadlines {
  /** How long ranks that never had a transport in common wait for news that they now do. */
  private static final Duration MISMATCH_TIMEOUT = Duration.ofSeconds(2);

  /**
   * A link that is under way may lead to a rank that is only paused. Its transport tells if not.
   */
  private static final Duration GREETING_TIMEOUT = Duration.ofMinutes(15);

  private static final long CHECK_NS = 20_000_000;

  private final LocalRank local;
  private final Routes routes;

  /** Peers with a deadline running. */
  private final Set<Peer> unsettled = new LinkedHashSet<>();

  private long nextCheckNs;

  Deadlines(LocalRank local, Routes routes) {
    this.local = local;
    this.routes = routes;
    nextCheckNs = local.nowNs();
  }

  boolean anyRunning() {
    return !unsettled.isEmpty();
  }

  /** Now and then, has the next poll look at each peer with a deadline running. */
  void check() {
    if (anyRunning() && local.nowNs() - nextCheckNs > 0) {
      nextCheckNs = local.nowNs() + CHECK_NS;
      unsettled.forEach(Peer::review);
    }
  }

  /** Settles a peer's links, and starts, ends or enforces its deadlines. */
  void settle(Peer peer) {
    long now = local.nowNs();
    for (Connection link : List.copyOf(peer.connections)) {
      if (!link.isGreeted() && now - link.startedNs > GREETING_TIMEOUT.toNanos()) {
        routes.onBroken(link, "no greeting within " + GREETING_TIMEOUT.toMinutes() + " minutes");
      }
    }
    boolean coming = routes.settle(peer, now);
    if (needsRoute(peer)) {
      giveUpIfOverdue(peer, now - peer.routelessSinceNs, coming);
    }
    if (needsRoute(peer) || !peer.connections.stream().allMatch(Connection::isGreeted)) {
      unsettled.add(peer);
    } else {
      unsettled.remove(peer);
    }
  }

  private static boolean needsRoute(Peer peer) {
    return peer.wanted && peer.route == null && peer.failure == null;
  }

  private void giveUpIfOverdue(Peer peer, long waitedNs, boolean coming) {
    Contacts own = routes.contacts();
    boolean logged = own.logged();
    boolean mismatch = !coming && sharesNoTransport(peer, own);
    Duration limit = logged ? local.settings.restartTimeout() : local.settings.routeTimeout();
    if (waitedNs < (mismatch ? MISMATCH_TIMEOUT : limit).toNanos()
        || (coming && waitedNs < GREETING_TIMEOUT.toNanos())) {
      return;
    }
    String key = logged ? "oob_base_restart_timeout" : "oob_base_route_timeout";
    String reason =
        "Rank %1$s cannot reach %2$s: rank %1$s has %3$s and rank %4$s has %5$s.%6$s "
                .formatted(
                    local.rank, peer, own.offer(), peer.rank, peer.contacts.offer(), peer.tried())
            + (mismatch
                ? "Select a transport that both can use, with --mca oob."
                : "Waited " + limit.toMillis() + " ms (" + key + ").");
    if (logged || peer.listener.hasRendezvous()) {
      Routes.fail(peer, reason);
    } else {
      // Nothing is half sent, so a transport that is deployed later can take up the traffic.
      peer.wanted = false;
      peer.lastGiveUp = new Failure(Kind.PEER_FAILED, reason);
      peer.listener.onUnreachable(peer.lastGiveUp);
      peer.review();
    }
  }

  private boolean sharesNoTransport(Peer peer, Contacts own) {
    return peer.session == Peer.Session.UNMET
        && own.edition() + peer.contacts.edition() == 0
        && (own.logged()
            ? LinkChooser.addresses(peer, routes.serving()).isEmpty()
            : LinkChooser.reaching(peer, routes.serving()) == null);
  }
}
