package io.mca4j.oob.tcp;

import static io.mca4j.oob.tcp.Peer.pollUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.mca4j.framework.ParameterException;
import io.mca4j.wireup.Identity;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class AdmissionTest {
  private final List<AutoCloseable> open = new ArrayList<>();

  private <T extends AutoCloseable> T keep(T closeable) {
    open.add(closeable);
    return closeable;
  }

  @AfterEach
  void close() throws Exception {
    for (AutoCloseable each : open) {
      each.close();
    }
  }

  private Peer peer(int rank) throws IOException {
    return keep(new Peer(Defaults.identity(rank), Defaults.context()));
  }

  private InetSocketAddress silent() throws IOException {
    return (InetSocketAddress)
        keep(ServerSocketChannel.open())
            .bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
            .getLocalAddress();
  }

  private SocketChannel stray(Peer to, byte[] bytes) throws IOException {
    SocketChannel channel = keep(SocketChannel.open(to.address()));
    channel.write(ByteBuffer.wrap(bytes));
    channel.configureBlocking(false);
    return channel;
  }

  private static boolean closedByPeer(SocketChannel channel) {
    try {
      return channel.read(ByteBuffer.allocate(1000)) < 0;
    } catch (IOException reset) {
      return true;
    }
  }

  @Test
  void theRealAddressIsFoundBehindASilentOneAndAnotherJob() throws IOException {
    Peer dialer = peer(0);
    Peer real = peer(1);
    Peer other =
        keep(
            new Peer(
                new Identity("job", 1, 4, 4, 0, "node1", "another secret"), Defaults.context()));
    InetSocketAddress silent = silent();
    dialer.transport.connect(1, real.at(silent, other.address(), real.address()));
    pollUntil(() -> !dialer.notes.isEmpty(), dialer, other);
    pollUntil(() -> !dialer.links.isEmpty(), dialer, other, real);
    assertThat(dialer.notes)
        .containsExactly(
            "skipped " + Contact.show(other.address()) + ": it belongs to another job",
            "skipped " + Contact.show(silent) + ": no answer");
    assertThat(other.links).isEmpty();
    assertThat(real.links).hasSize(1);
  }

  @Test
  void severalAddressesOfOnePeerMakeOneLink() throws IOException {
    Peer dialer = peer(0);
    Peer real = peer(1);
    dialer.transport.connect(1, real.at(real.address(), real.address(), real.address()));
    long allTried = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(600);
    pollUntil(() -> System.nanoTime() - allTried > 0, dialer);
    pollUntil(() -> !dialer.links.isEmpty(), dialer, real);
    dialer.trySend(10, false);
    pollUntil(() -> real.received == 1, dialer, real);
    assertThat(real.links).hasSize(1);
  }

  @Test
  void anotherRankOrModuleAtTheAddressIsNamed() throws IOException {
    Peer dialer = peer(0);
    Peer real = peer(1);
    Peer newer = peer(1);
    Peer neighbour = peer(2);
    dialer.transport.connect(1, real.at(neighbour.address(), newer.address()));
    pollUntil(() -> !dialer.failures.isEmpty(), dialer, newer, neighbour);
    assertThat(dialer.failures.getFirst())
        .contains(
            "rank 1 on node1 cannot be reached", "rank 2 answers there", "another tcp module");
  }

  @Test
  void anAddressThatNeverAnswersIsGivenUp() throws IOException {
    Peer dialer =
        keep(
            new Peer(
                Defaults.identity(0),
                Defaults.context().with(TcpSettings.ANSWER_TIMEOUT, Duration.ofMillis(200))));
    dialer.transport.connect(1, peer(1).at(silent()));
    pollUntil(() -> !dialer.failures.isEmpty(), dialer);
    assertThat(dialer.failures.getFirst()).contains("rank 1 on node1 does not answer");
  }

  @Test
  void straysAreClosedAndRealPeersStillConnect() throws IOException {
    Peer listener =
        keep(
            new Peer(
                Defaults.identity(1),
                Defaults.context().with(TcpSettings.HANDSHAKE_TIMEOUT, Duration.ofMillis(700))));
    stray(listener, new byte[0]).close();
    SocketChannel silent = stray(listener, new byte[0]);
    SocketChannel http = stray(listener, "GET / HTTP/1.1\r\n".getBytes(StandardCharsets.US_ASCII));
    SocketChannel unproven =
        stray(listener, Arrays.copyOf(new Handshake(Defaults.identity(0)).hello().array(), 2000));
    Peer dialer = peer(0);
    dialer.transport.connect(1, listener.transport.contact());
    pollUntil(
        () ->
            !dialer.links.isEmpty()
                && closedByPeer(silent)
                && closedByPeer(http)
                && closedByPeer(unproven),
        dialer,
        listener);
    assertThat(listener.links).hasSize(1);
    assertThat(listener.failures).isEmpty();
    assertThat(listener.counter("strangers_refused")).isGreaterThanOrEqualTo(4);
  }

  @Test
  void theOldestUnprovenConnectionMakesRoom() throws IOException {
    Peer listener =
        keep(
            new Peer(
                Defaults.identity(1),
                Defaults.context().with(TcpSettings.HANDSHAKE_TIMEOUT, Duration.ofMinutes(10))));
    SocketChannel oldest = stray(listener, new byte[0]);
    for (int i = 0; i < Listeners.MAX_UNPROVEN; i++) {
      stray(listener, new byte[0]);
      if (!listener.transport.arm()) {
        listener.transport.poll(listener);
      }
    }
    pollUntil(() -> closedByPeer(oldest), listener);
    assertThat(listener.counter("strangers_refused")).isEqualTo(1);
  }

  @Test
  void contactsOfAnotherVersionOrProtectionAreUnreachable() throws IOException {
    Peer plain = peer(0);
    Peer secure =
        keep(new Peer(Defaults.identity(1), Defaults.context().with(TcpSettings.TLS, true)));
    assertThat(plain.transport.whyUnreachable(secure.transport.contact()).orElseThrow())
        .contains("oob_tcp_tls is false here and true there");
    assertThat(
            plain.transport.whyUnreachable(URI.create("tcp://127.0.0.1:1?v=2&id=1")).orElseThrow())
        .contains("wire version 2");
    assertThat(plain.transport.whyUnreachable(URI.create("tcp://name:1?v=1&id=1")).orElseThrow())
        .contains("malformed");
  }

  @Test
  void listenersStayInsideTheRangeUntilItIsFull() throws IOException {
    int port;
    try (Peer finder = peer(0)) {
      port = finder.address().getPort();
    }
    Identity alone = new Identity("job", 3, 4, 1, 0, "node3", "the secret");
    var context =
        Defaults.context()
            .with(TcpSettings.PORT_RANGE, port + "-" + port)
            .with(TcpSettings.IF_INCLUDE, List.of("127.0.0.0/8"));
    assertThat(keep(new Peer(alone, context)).address().getPort()).isEqualTo(port);
    assertThatThrownBy(() -> new Peer(alone, context))
        .isInstanceOf(ParameterException.class)
        .hasMessageContainingAll("no free port", "live upgrade");
  }
}
