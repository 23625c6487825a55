package io.mca4j.oob.tcp;

import static io.mca4j.oob.tcp.Peer.pollUntil;
import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.framework.testing.TestContext;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ResumeTest {
  private final TestContext context = Defaults.context();
  private Peer dialer;
  private Peer listener;
  private Relay relay;

  private void connect() throws IOException {
    dialer = new Peer(Defaults.identity(0), context);
    listener = new Peer(Defaults.identity(1), context);
    relay = new Relay(listener.address());
    dialer.transport.connect(1, listener.at(relay.address()));
    pollUntil(() -> dialer.links.size() + listener.links.size() == 2, dialer, listener);
  }

  @AfterEach
  void close() throws IOException {
    dialer.close();
    listener.close();
    relay.close();
    assertThat(dialer.counter("buffer_bytes") + listener.counter("buffer_bytes")).isZero();
  }

  private void settle() {
    pollUntil(
        () -> dialer.received == listener.sent && listener.received == dialer.sent,
        dialer,
        listener);
  }

  @ParameterizedTest
  @CsvSource({"false, 65536, 40", "false, 3145728, 25", "true, 262144, 6"})
  void framesArriveOnceAndInOrderWhereverTheConnectionIsCut(boolean tls, int window, int resumes)
      throws IOException {
    context.with(TcpSettings.TLS, tls).with(TcpSettings.WINDOW, window);
    connect();
    Random cuts = new Random(7);
    relay.nextCut = () -> cuts.nextInt(10) == 0 ? cuts.nextInt(1000) : cuts.nextInt(3 * window);
    relay.untilCut.set(1);
    Random random = new Random(window);
    pollUntil(
        () -> {
          for (Peer peer : List.of(dialer, listener)) {
            int longest = random.nextBoolean() ? 40 : peer.links.getFirst().maxPayloadBytes();
            if (random.nextBoolean()) {
              peer.trySend(random.nextInt(longest + 1), random.nextBoolean());
            } else {
              peer.tryLend(random.nextInt(longest + 1));
            }
            if (random.nextInt(20) == 0) {
              peer.links.getFirst().reclaim();
            }
          }
          return dialer.counter("resumes") >= resumes || !dialer.failures.isEmpty();
        },
        dialer,
        listener);
    assertThat(dialer.failures).isEmpty();
    settle();
    assertThat(listener.received).isGreaterThan(resumes);
    assertThat(listener.failures).isEmpty();
    assertThat(listener.links).hasSize(1);
  }

  @Test
  void aLongFrameIsLentUntilItHasArrived() throws IOException {
    context.with(TcpSettings.WINDOW, 1 << 20);
    connect();
    assertThat(dialer.tryLend(256 << 10)).isTrue();
    assertThat(dialer.links.getFirst().isLent(0)).isTrue();
    pollUntil(() -> !dialer.links.getFirst().isLent(0), dialer, listener);
    assertThat(listener.received).isEqualTo(1);
  }

  @Test
  void aLongFrameIsAcknowledgedOnlyAtItsEnd() throws IOException {
    connect();
    long writes = listener.counter("writes");
    for (int frame = 1; frame <= 3; frame++) { // One for each kind of target.
      assertThat(dialer.trySend(1 << 20, false)).isTrue();
      settle();
      assertThat(listener.counter("writes")).isEqualTo(writes + frame);
    }
  }

  @Test
  void aBreakThatOnlyTheListenerSeesIsResumed() throws IOException {
    connect();
    relay.cutListenersEnd();
    assertThat(listener.trySend(100, false)).isTrue();
    settle();
    assertThat(dialer.counter("resumes")).isEqualTo(1);
  }

  @Test
  void aPeerThatIsPausedPastTheTimeoutIsWaitedFor() throws IOException {
    context.with(TcpSettings.PEER_TIMEOUT, Duration.ofSeconds(4));
    connect();
    relay.untilCut.set(0);
    assertThat(dialer.trySend(100, false)).isTrue();
    long until = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(2600);
    pollUntil(() -> System.nanoTime() - until > 0, dialer);
    assertThat(dialer.failures).isEmpty();
    settle();
    assertThat(relay.cuts).hasValue(1);
  }

  @Test
  void aRefusedReconnectFailsTheLinkAndNamesThePeer() throws IOException {
    context.with(TcpSettings.PEER_TIMEOUT, Duration.ofHours(1));
    connect();
    relay.close();
    pollUntil(() -> dialer.failures.size() + listener.failures.size() == 2, dialer, listener);
    assertThat(dialer.failures.getFirst()).startsWith("rank 1 on node1 is gone");
    assertThat(listener.failures.getFirst()).isEqualTo("rank 0 on node0 closed the link");
  }

  @Test
  void withoutResumeABreakFailsTheLink() throws IOException {
    context.with(TcpSettings.RESUME, false);
    connect();
    relay.untilCut.set(0);
    dialer.trySend(100, false);
    pollUntil(() -> !dialer.failures.isEmpty(), dialer, listener);
    assertThat(dialer.failures.getFirst()).contains("rank 1 on node1", "oob_tcp_resume is off");
  }

  @Test
  void anIdleLinkGivesItsMemoryBack() throws IOException {
    context.with(TcpSettings.PEER_TIMEOUT, Duration.ofSeconds(4));
    connect();
    pollUntil(() -> dialer.trySend(200_000, false) && dialer.sent == 20, dialer, listener);
    assertThat(dialer.counter("buffer_bytes")).isGreaterThan(200_000);
    settle();
    pollUntil(
        () ->
            dialer.counter("buffer_bytes") + listener.counter("buffer_bytes")
                == 4 * NativeBuffer.SMALL_BYTES,
        dialer,
        listener);
    assertThat(dialer.trySend(200_000, false)).isTrue();
    settle();
  }

  @Test
  void heldBackFramesShareOneWrite() throws IOException {
    connect();
    for (int i = 0; i < 64; i++) {
      dialer.trySend(8, true);
    }
    settle();
    assertThat(listener.received).isEqualTo(64);
    assertThat(dialer.counter("writes")).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void onlyTlsHidesThePayloadAndNeitherSendsTheSecret(boolean tls) throws IOException {
    context.with(TcpSettings.TLS, tls);
    AtomicReference<String> seen = new AtomicReference<>("");
    dialer = new Peer(Defaults.identity(0), context);
    listener = new Peer(Defaults.identity(1), context);
    relay = new Relay(listener.address());
    relay.tap =
        piece ->
            seen.accumulateAndGet(
                StandardCharsets.ISO_8859_1.decode(piece).toString(), String::concat);
    dialer.transport.connect(1, listener.at(relay.address()));
    pollUntil(() -> !dialer.links.isEmpty(), dialer, listener);
    dialer.trySend(16, false);
    settle();
    byte[] payload = new byte[16];
    new Random(1).nextBytes(payload);
    assertThat(seen.get().contains(new String(payload, StandardCharsets.ISO_8859_1)))
        .isEqualTo(!tls);
    assertThat(seen.get()).doesNotContain(Defaults.identity(0).secret());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void damagedBytesFailTheLink(boolean tls) throws IOException {
    context.with(TcpSettings.TLS, tls);
    connect();
    dialer.trySend(16, false);
    settle();
    // In the clear this is a frame's length; under TLS, sealed data.
    relay.tap = piece -> piece.putInt(tls ? piece.limit() - Integer.BYTES : 0, 0x7f7f7f7f);
    dialer.trySend(16, false);
    pollUntil(() -> !listener.failures.isEmpty(), listener);
    assertThat(listener.failures.getFirst()).startsWith("rank 0 on node0 sent something malformed");
    assertThat(listener.received).isEqualTo(1);
  }
}
