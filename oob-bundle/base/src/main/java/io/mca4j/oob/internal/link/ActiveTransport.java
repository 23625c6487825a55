package io.mca4j.oob.internal.link;

import io.mca4j.oob.internal.local.Daemons;
import io.mca4j.oob.transport.FrameSink;
import io.mca4j.oob.transport.Link;
import io.mca4j.oob.transport.LinkEvents;
import io.mca4j.oob.transport.Transport;
import java.io.IOException;
import java.net.URI;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A transport in use, with its links. It is either hot, and polled, or cold, and watched by a
 * thread that sleeps in the kernel. So an unused transport costs nothing, and one wait covers
 * transports of any kind.
 */
public final class ActiveTransport implements LinkEvents {
  /** Hears from the watching thread, which does not hold the gate. */
  public interface Listener {
    void onWork();

    void onFault(Throwable cause);
  }

  public final String name;
  public final Transport module;
  final URI contact;

  /** It is advertised and gets new work. */
  boolean serving;

  int idlePolls;
  private final Peers peers;
  private final Routes routes;
  private final Listener listener;
  private final Map<Link, Connection> connections = new LinkedHashMap<>();
  private volatile boolean hot = true;
  private volatile boolean armed;
  private volatile boolean stopped;
  private @Nullable Thread watcher;

  ActiveTransport(String name, Transport module, Peers peers, Routes routes, Listener listener) {
    this.name = name;
    this.module = module;
    this.peers = peers;
    this.routes = routes;
    this.listener = listener;
    contact = module.contact();
  }

  boolean isHot() {
    return hot;
  }

  void heat() {
    if (!hot) {
      hot = true;
    }
  }

  /** Hands the transport to its watcher, unless it has work already. */
  void cool() {
    hot = false;
    idlePolls = 0;
    if (!module.arm()) {
      hot = true;
    } else if (!armed) {
      armed = true;
      if (watcher == null) {
        watcher = Daemons.start("mca-watch-" + name, this::watch);
      } else {
        LockSupport.unpark(watcher);
      }
    }
  }

  private void watch() {
    while (!stopped) {
      if (!armed) {
        LockSupport.park(this);
        continue;
      }
      try {
        module.await();
      } catch (RuntimeException | LinkageError e) {
        if (!stopped) {
          listener.onFault(e);
        }
        return;
      }
      armed = false;
      hot = true;
      listener.onWork();
    }
  }

  /** Ends the watcher. The caller must not hold the gate, and nothing may poll this any more. */
  public void stop() {
    stopped = true;
    if (watcher != null) {
      module.wakeup();
      Daemons.awaitEnd(watcher);
    }
  }

  List<Connection> connections() {
    return List.copyOf(connections.values());
  }

  void connect(Peer peer, URI far) throws IOException {
    heat();
    adopt(peer, module.connect(peer.rank, far), far);
  }

  private Connection adopt(Peer peer, Link link, @Nullable URI far) {
    Connection connection = new Connection(routes, peer, this, link, far);
    connections.put(link, connection);
    peer.connections.add(connection);
    peer.review();
    return connection;
  }

  void forget(Link link) {
    connections.remove(link);
  }

  @Override
  public FrameSink onOpen(Link link, int rank) {
    Connection connection = connections.get(link);
    if (connection == null && !peers.local.isPeer(rank)) {
      link.close();
      return TransportWarmUp.NOBODY;
    }
    if (connection == null) {
      connection = adopt(peers.get(rank), link, null);
    }
    connection.onOpen();
    return connection;
  }

  @Override
  public void onFailure(Link link, String reason) {
    Connection connection = connections.get(link);
    if (connection == null) {
      link.close();
    } else {
      routes.onBroken(connection, reason);
    }
  }

  @Override
  public void onNote(int rank, String note) {
    if (peers.local.isPeer(rank)) {
      peers.get(rank).note(name + ": " + note);
    }
  }
}
