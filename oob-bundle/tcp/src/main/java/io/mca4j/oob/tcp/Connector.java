package io.mca4j.oob.tcp;

import io.mca4j.oob.tcp.Handshake.Purpose;
import io.mca4j.oob.tcp.Handshake.Reply;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one link supplied with a connection, and finds out when none can be had.
 *
 * <p>After a break the end that opened the link dials again. The other end dials too, but only to
 * say so and to learn whether its peer is still there.
 *
 * <p>Keepalives find a silent host, but the kernel sends none while it has bytes in flight. So a
 * link that has written and then hears nothing makes a probing connection, which the peer's kernel
 * accepts and keeps alive even while the peer's process is paused.
 */
final class Connector implements Dial.Listener {
  /** Long enough for the opener to notice a break by itself, as it nearly always does. */
  private static final long FIRST_REPORT_NS = TimeUnit.MILLISECONDS.toNanos(50);

  private static final long NEXT_REPORT_NS = TimeUnit.SECONDS.toNanos(1);

  final long id;
  final int rank;
  final boolean opener;

  private final TcpContext tcp;
  private final TcpLink link;
  private final Contact peer;
  private List<InetSocketAddress> addresses;
  private @Nullable Dial dial;
  private long epoch;
  private String cause = "";
  private boolean remote;
  private long heardBytes;
  private long heardNs;
  private long probedWrites;

  Connector(TcpContext tcp, TcpLink link, long id, int rank, Contact peer, boolean opener) {
    this.tcp = tcp;
    this.link = link;
    this.id = id;
    this.rank = rank;
    this.peer = peer;
    this.opener = opener;
    addresses = peer.addresses();
  }

  void open() {
    dial(Purpose.OPEN, 0);
  }

  /** The link has lost its connection. */
  void restore(String why) {
    cause = why;
    dial(opener ? Purpose.RESUME : Purpose.REPORT_BREAK, opener ? 0 : FIRST_REPORT_NS);
  }

  void onBreakReported(long brokenEpoch) {
    if (brokenEpoch == epoch && link.connected()) {
      link.broke("the peer lost the connection");
    }
  }

  void cancel() {
    if (dial != null) {
      dial.cancel();
      dial = null;
    }
  }

  private void dial(Purpose purpose, long delayNs) {
    cancel();
    dial = new Dial(tcp, this, purpose, rank, peer, addresses, delayNs);
    tcp.dials.add(dial);
    tcp.wakeIfArmed();
  }

  /** Takes a connection that the opener has made. */
  void accept(Handshake.Request request, Handshake handshake, TcpConnection connection)
      throws IOException {
    if (request.epoch() <= epoch && link.opened()) {
      throw new ProtocolException("a later connection has overtaken this one");
    }
    InetSocketAddress source;
    try {
      source = connection.remote();
      connection.send(
          handshake.reply(new Reply(true, link.received(), tcp.settings.ackEveryBytes())));
    } catch (IOException failure) {
      if (!link.opened()) {
        link.release();
      }
      throw failure;
    }
    epoch = request.epoch();
    List<InetSocketAddress> same =
        peer.addresses().stream()
            .filter(each -> each.getAddress().equals(source.getAddress()))
            .toList();
    attach(
        connection,
        handshake,
        same.isEmpty() ? peer.addresses() : same,
        request.received(),
        request.ackEveryBytes());
  }

  private void attach(
      TcpConnection connection,
      Handshake handshake,
      List<InetSocketAddress> working,
      long peerReceived,
      int peerAckEvery) {
    cancel();
    addresses = working;
    remote = !working.getFirst().getAddress().isLoopbackAddress();
    heardNs = System.nanoTime();
    // The handshake's last message may be in flight too.
    probedWrites = -1;
    ByteStream stream =
        tcp.settings.tls()
            ? TlsStream.over(connection.channel(), handshake, opener)
            : new ByteStream(connection.channel());
    link.attach(connection, stream, peerReceived, peerAckEvery);
  }

  /** Returns whether {@link #tick} has something to watch. */
  boolean needsTick() {
    return remote && link.connected() && link.writes() != probedWrites;
  }

  void tick(long nowNs) {
    if (!link.connected()) {
      return;
    }
    if (link.received() != heardBytes) {
      heardBytes = link.received();
      heardNs = nowNs;
      cancel();
    } else if (needsTick() && dial == null && nowNs - heardNs >= tcp.settings.peerTimeoutNs() / 4) {
      tcp.counters.probes++;
      cause = "";
      dial(Purpose.PROBE, 0);
    }
  }

  @Override
  public Handshake.Request request(Purpose purpose) {
    if (purpose == Purpose.OPEN || purpose == Purpose.RESUME) {
      epoch++;
    }
    return new Handshake.Request(
        purpose,
        tcp.self.rank(),
        id,
        epoch,
        link.received(),
        tcp.settings.ackEveryBytes(),
        tcp.contact());
  }

  @Override
  public void onReply(
      Purpose purpose,
      Reply reply,
      Handshake handshake,
      TcpConnection connection,
      InetSocketAddress address) {
    dial = null;
    if (reply.known() && (purpose == Purpose.OPEN || purpose == Purpose.RESUME)) {
      attach(connection, handshake, List.of(address), reply.received(), reply.ackEveryBytes());
      return;
    }
    connection.close();
    if (purpose == Purpose.PROBE) {
      probedWrites = link.writes();
      heardNs = System.nanoTime();
    } else if (reply.known()) {
      dial(Purpose.REPORT_BREAK, NEXT_REPORT_NS);
    } else {
      link.fail("closed the link");
    }
  }

  @Override
  public void onGone(Purpose purpose, String reasons) {
    dial = null;
    switch (purpose) {
      case OPEN -> link.fail("cannot be reached (" + reasons + ")");
      case PROBE -> link.broke("its listener is gone");
      case RESUME, REPORT_BREAK -> link.fail("is gone (" + cause + "; then " + reasons + ")");
    }
  }

  @Override
  public void onSilent(String reasons) {
    dial = null;
    String what = link.opened() ? "has gone silent" : "does not answer";
    String why = cause.isEmpty() ? reasons : cause + "; then " + reasons;
    long seconds = TimeUnit.NANOSECONDS.toSeconds(tcp.settings.peerTimeoutNs());
    link.fail(
        "%s (%s). Check the network and %s, or raise %s, which is %s s"
            .formatted(what, why, TcpSettings.IF_INCLUDE, TcpSettings.PEER_TIMEOUT, seconds));
  }

  @Override
  public String toString() {
    return "rank " + rank + " on " + peer.host();
  }
}
