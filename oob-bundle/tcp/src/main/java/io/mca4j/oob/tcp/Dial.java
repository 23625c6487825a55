package io.mca4j.oob.tcp;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One call to a peer: races its addresses, each a little after the last, until one proves to be
 * that peer. An address that refuses or answers as someone else is dropped; any other failure is
 * retried.
 */
final class Dial {
  private static final long STAGGER_NS = TimeUnit.MILLISECONDS.toNanos(250);

  /**
   * A new socket retries sooner than the kernel's back-off, and its time-out is never taken for a
   * refusal.
   */
  private static final long CONNECT_NS = TimeUnit.SECONDS.toNanos(2);

  /** A longer gap between ticks means that this process was paused. */
  private static final long OWN_PAUSE_NS = TimeUnit.SECONDS.toNanos(1);

  /** Who dials. Exactly one of the {@code on} methods is called, unless the dial is cancelled. */
  interface Listener {
    Handshake.Request request(Handshake.Purpose purpose);

    /** The peer has answered. The connection is the listener's now. */
    void onReply(
        Handshake.Purpose purpose,
        Handshake.Reply reply,
        Handshake handshake,
        TcpConnection connection,
        InetSocketAddress address);

    /** The peer's module is at none of its addresses. */
    void onGone(Handshake.Purpose purpose, String reasons);

    /** Time is up. */
    void onSilent(String reasons);
  }

  private enum Step {
    WAITING,
    CONNECTING,
    CHALLENGE,
    REPLY,
    REJECTED
  }

  private final TcpContext tcp;
  private final Listener listener;
  private final Handshake.Purpose purpose;
  private final int rank;
  private final Contact peer;
  private final List<Attempt> attempts = new ArrayList<>();
  private final long startNs = System.nanoTime();
  private long lastTickNs = startNs;
  private long patienceNs;
  private boolean over;

  Dial(
      TcpContext tcp,
      Listener listener,
      Handshake.Purpose purpose,
      int rank,
      Contact peer,
      List<InetSocketAddress> addresses,
      long delayNs) {
    this.tcp = tcp;
    this.listener = listener;
    this.purpose = purpose;
    this.rank = rank;
    this.peer = peer;
    patienceNs = tcp.settings.peerTimeoutNs() / 2;
    for (InetSocketAddress address : addresses) {
      attempts.add(new Attempt(address, startNs + delayNs + attempts.size() * STAGGER_NS));
    }
  }

  boolean over() {
    return over;
  }

  void cancel() {
    over = true;
    attempts.forEach(Attempt::hangUp);
  }

  void tick(long nowNs) {
    long gapNs = nowNs - lastTickNs;
    lastTickNs = nowNs;
    boolean connected = false;
    for (int i = 0; i < attempts.size() && !over; i++) {
      Attempt attempt = attempts.get(i);
      attempt.tick(nowNs);
      connected |= attempt.step == Step.CHALLENGE || attempt.step == Step.REPLY;
    }
    // While the peer's kernel holds a connection open, its process may just be paused.
    if (!connected && gapNs < OWN_PAUSE_NS) {
      patienceNs -= gapNs;
    }
    boolean unanswered =
        purpose == Handshake.Purpose.OPEN
            && gapNs < OWN_PAUSE_NS
            && nowNs - startNs > tcp.settings.answerTimeoutNs();
    if (!over && (patienceNs <= 0 || unanswered)) {
      cancel();
      listener.onSilent(reasons());
    }
  }

  private String reasons() {
    return attempts.stream()
        .map(attempt -> Contact.show(attempt.address) + ": " + attempt.problem)
        .collect(Collectors.joining("; "));
  }

  private final class Attempt {
    final InetSocketAddress address;
    Step step = Step.WAITING;
    String problem = "no answer";
    private long dueNs;
    private boolean tried;
    private @Nullable TcpConnection connection;
    private Handshake handshake = new Handshake(tcp.self);
    private ByteBuffer message = ByteBuffer.allocate(0);

    Attempt(InetSocketAddress address, long dueNs) {
      this.address = address;
      this.dueNs = dueNs;
    }

    void tick(long nowNs) {
      if ((step != Step.WAITING && step != Step.CONNECTING) || nowNs - dueNs < 0) {
        return;
      }
      hangUp();
      tried = true;
      step = Step.CONNECTING;
      dueNs = nowNs + CONNECT_NS;
      try {
        connection =
            TcpConnection.of(
                SocketChannel.open(),
                SelectionKey.OP_CONNECT,
                this::advance,
                tcp.reactor,
                tcp.settings);
        connection.channel().connect(address);
        advance();
      } catch (IOException failure) {
        failed(failure);
      } catch (UnsupportedAddressTypeException noIpv6) {
        failed(new ProtocolException("this host has no IPv6"));
      }
    }

    private void advance() {
      tcp.work++;
      TcpConnection open = Objects.requireNonNull(connection);
      try {
        if (step == Step.CONNECTING) {
          if (open.channel().finishConnect()) {
            open.watch().interest(SelectionKey.OP_READ);
            handshake = new Handshake(tcp.self);
            expect(Step.CHALLENGE, Handshake.CHALLENGE_BYTES);
            open.send(handshake.hello());
          }
        } else if (step == Step.CHALLENGE) {
          readChallenge(open);
        } else if (open.receive(message)) {
          win(open, handshake.readReply(message));
        }
      } catch (IOException failure) {
        failed(failure);
      }
    }

    private void readChallenge(TcpConnection open) throws IOException {
      boolean whole = open.receive(message);
      Handshake.checkGreeting(message);
      if (!whole) {
        return;
      }
      handshake.checkChallenge(message, rank, peer);
      if (attempts.stream().anyMatch(other -> other.step == Step.REPLY)) {
        // Two requests at once would leave the ends in doubt about which connection counts.
        throw new IOException("another address answered first");
      }
      expect(Step.REPLY, Handshake.REPLY_BYTES);
      open.send(handshake.request(listener.request(purpose)));
    }

    private void expect(Step next, int bytes) {
      step = next;
      message = ByteBuffer.allocate(bytes);
    }

    private void win(TcpConnection open, Handshake.Reply reply) {
      connection = null;
      cancel();
      for (Attempt other : attempts) {
        if (other != this && other.tried && other.step != Step.REJECTED) {
          other.noteSkipped();
        }
      }
      listener.onReply(purpose, reply, handshake, open, address);
    }

    private void failed(IOException failure) {
      boolean refused = step == Step.CONNECTING && failure instanceof ConnectException;
      boolean rejected = refused || failure instanceof ProtocolException;
      hangUp();
      problem = TcpConnection.reason(failure);
      step = rejected ? Step.REJECTED : Step.WAITING;
      long nowNs = System.nanoTime();
      dueNs = nowNs + STAGGER_NS;
      attempts.stream()
          .filter(next -> !next.tried)
          .findFirst()
          .ifPresent(next -> next.dueNs = nowNs);
      if (rejected) {
        noteSkipped();
      }
      if (!over && attempts.stream().allMatch(attempt -> attempt.step == Step.REJECTED)) {
        cancel();
        listener.onGone(purpose, reasons());
      }
    }

    private void noteSkipped() {
      if (purpose == Handshake.Purpose.OPEN) {
        tcp.counters.addressesSkipped++;
        tcp.events().onNote(rank, "skipped " + Contact.show(address) + ": " + problem);
      }
    }

    void hangUp() {
      if (connection != null) {
        connection.close();
        connection = null;
      }
    }
  }
}
