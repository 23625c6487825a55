package io.mca4j.oob.tcp;

import io.mca4j.framework.McaException;
import io.mca4j.framework.ParameterException;
import java.io.IOException;
import java.net.BindException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The listening sockets, and the connections that have yet to prove that they belong to the job.
 */
final class Listeners {
  /** Past this many unproven connections the oldest is closed. A real peer then dials again. */
  static final int MAX_UNPROVEN = 512;

  /** The kernel queues connections for a paused process; it caps this at net.core.somaxconn. */
  private static final int BACKLOG = 65_535;

  private static final int ACCEPTS_PER_POLL = 32;
  private static final long PAUSE_NS = TimeUnit.MILLISECONDS.toNanos(250);

  private final TcpContext tcp;
  private final Consumer<String> warn;
  private final List<Reactor.Key> watches = new ArrayList<>();
  private final SequencedSet<Unproven> unproven = new LinkedHashSet<>();
  private boolean paused;
  private long pausedUntilNs;

  /** Accepting has failed, and has not worked since. */
  private boolean failing;

  Listeners(TcpContext tcp, Consumer<String> warn) {
    this.warn = warn;
    this.tcp = tcp;
  }

  /**
   * Listens on each chosen address that can be bound; IPv6 ones cannot while they are tentative.
   */
  List<InetSocketAddress> bind() throws IOException {
    List<InetSocketAddress> bound = new ArrayList<>();
    String problem = "there is none";
    for (InetAddress address : tcp.settings.addresses()) {
      try {
        ServerSocketChannel listener = bind(address);
        watches.add(tcp.reactor.watch(listener, SelectionKey.OP_ACCEPT, () -> accept(listener)));
        bound.add((InetSocketAddress) listener.getLocalAddress());
      } catch (BindException failure) {
        problem = Contact.literal(address) + ": " + failure.getMessage();
      }
    }
    PortRange ports = tcp.settings.ports();
    if (bound.isEmpty() && ports.first() != 0) {
      throw new ParameterException(
          ("%s=%s-%s has no free port for %s (%s). Widen it: each rank needs one port, and a"
                  + " second during a live upgrade.")
              .formatted(TcpSettings.PORT_RANGE, ports.first(), ports.last(), tcp.self, problem));
    }
    if (bound.isEmpty()) {
      throw new McaException("cannot listen on any address (" + problem + ")");
    }
    return bound;
  }

  private ServerSocketChannel bind(InetAddress address) throws IOException {
    PortRange ports = tcp.settings.ports();
    for (int tried = 1; ; tried++) {
      ServerSocketChannel listener =
          ServerSocketChannel.open(
              address instanceof Inet4Address
                  ? StandardProtocolFamily.INET
                  : StandardProtocolFamily.INET6);
      try {
        // Ranks start at different ports, so that they seldom compete.
        return listener.bind(
            new InetSocketAddress(
                address, ports.first() + (tcp.self.rank() + tried - 1) % ports.count()),
            BACKLOG);
      } catch (IOException failure) {
        listener.close();
        if (tried == ports.count() || !(failure instanceof BindException)) {
          throw failure;
        }
      }
    }
  }

  private void accept(ServerSocketChannel listener) {
    tcp.work++;
    try {
      for (int i = 0; i < ACCEPTS_PER_POLL; i++) {
        SocketChannel channel = listener.accept();
        if (channel == null) {
          return;
        }
        if (unproven.size() == MAX_UNPROVEN) {
          unproven.getFirst().refuse();
        }
        unproven.add(new Unproven(channel));
        failing = false;
      }
    } catch (IOException failure) {
      // Out of descriptors, most likely. The listener stays ready, so without a pause it would
      // spin.
      paused = true;
      pausedUntilNs = System.nanoTime() + PAUSE_NS;
      watches.forEach(watch -> watch.interest(0));
      tcp.counters.acceptsFailed++;
      if (!failing) {
        failing = true;
        warn.accept(
            ("rank %s cannot accept a connection (%s), and its peer waits until it can. Close"
                    + " files, or raise ulimit -n.")
                .formatted(tcp.self.rank(), TcpConnection.reason(failure)));
      }
    }
  }

  boolean busy() {
    return paused || !unproven.isEmpty();
  }

  void tick(long nowNs) {
    while (!unproven.isEmpty() && nowNs - unproven.getFirst().deadlineNs >= 0) {
      unproven.getFirst().refuse();
    }
    if (paused && nowNs - pausedUntilNs >= 0) {
      paused = false;
      watches.forEach(watch -> watch.interest(SelectionKey.OP_ACCEPT));
    }
  }

  /** The listener's side of one handshake. It reads a hello and a request, and nothing more. */
  private final class Unproven {
    final long deadlineNs = System.nanoTime() + tcp.settings.handshakeTimeoutNs();
    private final TcpConnection connection;
    private ByteBuffer message = ByteBuffer.allocate(Handshake.HELLO_BYTES);
    private @Nullable Handshake handshake;

    Unproven(SocketChannel channel) throws IOException {
      connection =
          TcpConnection.of(channel, SelectionKey.OP_READ, this::read, tcp.reactor, tcp.settings);
    }

    private void read() {
      tcp.work++;
      try {
        boolean whole = connection.receive(message);
        if (handshake == null) {
          Handshake.checkGreeting(message);
          if (whole) {
            handshake = new Handshake(tcp.self);
            connection.send(handshake.challenge(message, tcp.contact()));
            message = ByteBuffer.allocate(Handshake.REQUEST_BYTES);
          }
        } else if (whole) {
          tcp.admit(handshake.readRequest(message), handshake, connection);
          unproven.remove(this);
        }
      } catch (IOException failure) {
        refuse();
      }
    }

    void refuse() {
      tcp.counters.strangersRefused++;
      unproven.remove(this);
      connection.close();
    }
  }
}
