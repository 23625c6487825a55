package io.mca4j.oob.internal.link;

import io.mca4j.oob.internal.local.LocalRank;
import io.mca4j.oob.transport.Transport;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Polls every transport that serves or drains, and then the peers that have work. */
public final class Poller {
  /** Idle polls after which a transport goes to its watcher, if another one is being polled too. */
  private static final int POLLS_BEFORE_COOLING = 1000;

  private static final int POLLS_PER_DEADLINE_CHECK = 4096;

  private final LocalRank local;
  private final Peers peers;
  private final Routes routes;
  private final Deadlines deadlines;
  private final boolean mayWatch;
  private ActiveTransport[] transports = {};

  /** Without {@code mayWatch} no thread is started. */
  public Poller(Peers peers, Routes routes, boolean mayWatch) {
    this.peers = peers;
    this.routes = routes;
    this.mayWatch = mayWatch;
    local = peers.local;
    deadlines = new Deadlines(local, routes);
  }

  public List<ActiveTransport> transports() {
    return List.of(transports);
  }

  public Optional<ActiveTransport> find(Transport module) {
    return Stream.of(transports).filter(transport -> transport.module == module).findFirst();
  }

  public ActiveTransport add(String name, Transport module, ActiveTransport.Listener listener) {
    transports = Arrays.copyOf(transports, transports.length + 1);
    transports[transports.length - 1] = new ActiveTransport(name, module, peers, routes, listener);
    return transports[transports.length - 1];
  }

  /** Breaks a transport's links and polls it no more. */
  public ActiveTransport remove(ActiveTransport transport) {
    for (Connection link : transport.connections()) {
      routes.onBroken(link, "the transport was stopped before the link had drained");
    }
    transports = Stream.of(transports).filter(t -> t != transport).toArray(ActiveTransport[]::new);
    peers.known().forEach(peer -> peer.rejected.clear());
    return transport;
  }

  public long polls() {
    return peers.polls;
  }

  /** Moves everything on as far as it goes without waiting, and returns how much was done. */
  public int poll() {
    if (local.failure != null) {
      return 0;
    }
    try {
      if (++peers.polls % POLLS_PER_DEADLINE_CHECK == 0) {
        deadlines.check();
      }
      peers.heldBack = false;
      int work = 0;
      for (ActiveTransport transport : transports) {
        if (transport.isHot()) {
          work += poll(transport);
        }
      }
      return peers.busy.isEmpty() ? work : work + serveBusyPeers();
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      local.breakDown(e);
      return 1;
    }
  }

  private int poll(ActiveTransport transport) {
    int work = transport.module.poll(transport);
    if (work > 0) {
      transport.idlePolls = 0;
    } else if (++transport.idlePolls == POLLS_BEFORE_COOLING) {
      transport.idlePolls = 0;
      if (mayWatch && hotTransports() > 1) {
        transport.cool();
      }
    }
    return work;
  }

  /** Sends the frames that a transport may be holding back. */
  public void flush() {
    if (peers.heldBack) {
      poll();
    }
  }

  private int hotTransports() {
    int hot = 0;
    for (ActiveTransport transport : transports) {
      hot += transport.isHot() ? 1 : 0;
    }
    return hot;
  }

  private int serveBusyPeers() {
    int work = 0;
    for (int i = peers.busy.size(); i > 0; i--) {
      Peer peer = peers.busy.remove();
      if (peer.changed) {
        peer.changed = false;
        deadlines.settle(peer);
        work += peer.changed ? 1 : 0;
      }
      boolean owes = false;
      for (int c = peer.connections.size() - 1; c >= 0; c--) {
        Connection link = peer.connections.get(c);
        work += link.flush();
        owes |= link.owesFrames();
      }
      Connection route = peer.route;
      if (route != null) {
        work += peer.pump(route);
        owes |= peer.queuedControls() > 0 || peer.listener.hasBacklog();
      }
      peer.busy = peer.changed || owes;
      if (peer.busy) {
        peers.busy.add(peer);
      }
    }
    return work;
  }

  public void checkDeadlines() {
    deadlines.check();
  }

  public boolean hasDeadlines() {
    return deadlines.anyRunning();
  }

  /** Hands every transport to its watcher. Returns false if there is work to do first. */
  public boolean coolAll() {
    if (local.failure != null) {
      return true;
    }
    for (Peer peer : peers.busy) {
      if (peer.changed) {
        return false;
      }
    }
    for (ActiveTransport transport : transports) {
      if (transport.isHot()) {
        transport.cool();
      }
    }
    return hotTransports() == 0;
  }
}
