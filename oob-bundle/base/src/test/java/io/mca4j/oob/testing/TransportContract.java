package io.mca4j.oob.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.oob.internal.TestRank;
import io.mca4j.oob.transport.Link;
import io.mca4j.oob.transport.Transport;
import io.mca4j.wireup.Identity;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every transport must do. A component's test extends it and writes {@link #open}. */
public abstract class TransportContract {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final String jobId = UUID.randomUUID().toString();
  private final List<Probe> probes = new ArrayList<>();

  /**
   * Returns an initialised module for this rank. Several may be open for one rank, as in an
   * upgrade.
   */
  protected abstract Transport open(Identity identity) throws Exception;

  private Transport opened(Identity identity) {
    try {
      return open(identity);
    } catch (Exception e) {
      throw new AssertionError("The transport did not open", e);
    }
  }

  private Probe probe(String job, int rank) {
    Probe probe = new Probe(opened(new Identity(job, rank, 3, 3, 0, "test", "secret of " + job)));
    probes.add(probe);
    return probe;
  }

  @AfterEach
  final void finishTransports() {
    probes.forEach(probe -> probe.transport.finish());
  }

  @SuppressWarnings("ThreadPriorityCheck") // only speed depends on the yield
  private void pollUntil(BooleanSupplier condition) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!condition.getAsBoolean()) {
      assertThat(System.nanoTime() - deadline).as("time past the deadline").isNegative();
      if (probes.stream().mapToInt(Probe::poll).sum() == 0) {
        Thread.yield();
      }
    }
  }

  private record Pair(Probe a, Link aToB, Probe b, Link bToA) {}

  private Pair pair() throws IOException {
    Probe a = probe(jobId, 0);
    Probe b = probe(jobId, 2);
    assertThat(a.transport.whyUnreachable(b.transport.contact())).isEmpty();
    Link link = a.transport.connect(2, b.transport.contact());
    pollUntil(() -> !a.opened.isEmpty() && !b.opened.isEmpty());
    return new Pair(a, link, b, b.opened.keySet().iterator().next());
  }

  private void send(Link link, long id, MemorySegment payload, boolean more) {
    pollUntil(() -> link.trySend(id, ~id, payload, 0, (int) payload.byteSize(), more));
  }

  private void assertReceived(Probe probe, List<Integer> lengths) {
    pollUntil(() -> probe.frames.size() >= lengths.size());
    assertThat(probe.frames).hasSameSizeAs(lengths);
    for (int id = 0; id < lengths.size(); id++) {
      Probe.Received frame = probe.frames.get(id);
      assertThat(List.of(frame.word0(), frame.word1())).containsExactly((long) id, ~(long) id);
      assertThat(Arrays.mismatch(frame.payload(), Patterns.bytes(id, lengths.get(id))))
          .as("first wrong byte of frame %d", id)
          .isEqualTo(-1);
    }
  }

  @Test
  public final void bothEndsLearnTheOthersRank() throws IOException {
    Pair pair = pair();
    assertThat(pair.a.opened).containsExactly(Map.entry(pair.aToB, 2));
    assertThat(pair.b.opened).containsExactly(Map.entry(pair.bToA, 0));
    assertThat(pair.aToB.maxPayloadBytes()).isGreaterThanOrEqualTo(Link.MIN_PAYLOAD_BYTES);
    assertThat(probe(jobId, 0).transport.contact()).isNotEqualTo(pair.a.transport.contact());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  public final void framesOfEverySizeArriveOnceInOrderBothWays(boolean direct) throws IOException {
    Pair pair = pair();
    pair.a.direct = direct;
    pair.b.direct = direct;
    int max = pair.aToB.maxPayloadBytes();
    List<Integer> lengths = new ArrayList<>(List.of(max - 1, max));
    IntStream.rangeClosed(0, 130).forEach(lengths::add);
    for (int power = 256; power < max; power *= 2) {
      lengths.addAll(List.of(power - 1, power, power + 1));
    }
    new SplittableRandom(7).ints(600, 0, Math.min(max, 20_000)).forEach(lengths::add);
    try (Arena arena = Arena.ofShared()) {
      for (int id = 0; id < lengths.size(); id++) {
        MemorySegment bytes = Patterns.segment(id, lengths.get(id));
        send(
            pair.aToB,
            id,
            id % 2 == 0 ? bytes : arena.allocate(bytes.byteSize()).copyFrom(bytes),
            id % 3 == 0);
        send(
            pair.bToA,
            id,
            MemorySegment.ofArray(new double[lengths.get(id) / 8 + 1])
                .asSlice(0, bytes.byteSize())
                .copyFrom(bytes),
            true);
      }
    }
    assertReceived(pair.a, lengths);
    assertReceived(pair.b, lengths);
  }

  @Test
  public final void aPayloadThatIsNoLongerLentMayBeOverwritten() throws IOException {
    Pair pair = pair();
    Link link = pair.aToB;
    int length = link.maxPayloadBytes();
    try (Arena arena = Arena.ofShared()) {
      MemorySegment payload = arena.allocate(length);
      for (int i = 0; i < 6; i++) {
        long id = i;
        payload.copyFrom(Patterns.segment(id, length));
        pollUntil(() -> link.tryLend(id, ~id, payload, 0, length));
        if (id % 2 == 0) {
          pollUntil(() -> !link.isLent(id) || pair.b.frames.size() > id);
        }
        if (link.isLent(id)) {
          link.reclaim();
        }
        assertThat(link.isLent(id)).isFalse();
      }
    }
    assertReceived(pair.b, Collections.nCopies(6, length));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  public final void theLongestLoansArriveWholeWhetherOrNotTheyAreReclaimed(boolean direct)
      throws IOException {
    Pair pair = pair();
    pair.b.direct = direct;
    Link link = pair.aToB;
    List<Integer> lengths = new ArrayList<>();
    for (int i = 0; i < 12; i++) {
      long id = i;
      try (Arena arena = Arena.ofShared()) {
        int length = link.maxLentBytes(arena.allocate(1));
        MemorySegment payload = arena.allocate(length).copyFrom(Patterns.segment(id, length));
        lengths.add(length);
        pollUntil(() -> link.tryLend(id, ~id, payload, 0, length));
        if (id % 3 != 2) {
          pollUntil(() -> !link.isLent(id) || pair.b.frames.size() > id);
        }
        link.reclaim();
        payload.fill((byte) 0);
      }
    }
    assertReceived(pair.b, lengths);
  }

  private static List<Integer> fill(Link link) {
    List<Integer> lengths = new ArrayList<>();
    int length = Link.MIN_PAYLOAD_BYTES;
    while (link.trySend(
        lengths.size(),
        ~(long) lengths.size(),
        Patterns.segment(lengths.size(), length),
        0,
        length,
        false)) {
      lengths.add(length);
      assertThat(lengths.size()).as("frames taken while nobody reads").isLessThan(20_000);
    }
    return lengths;
  }

  @Test
  public final void aFullLinkRefusesAndLosesNothing() throws IOException {
    Pair pair = pair();
    assertReceived(pair.b, fill(pair.aToB));
  }

  @Test
  public final void aSleeperIsWokenByAFrame() throws Exception {
    Pair pair = pair();
    for (int id = 0; id < 200; id++) {
      pollUntil(pair.b.transport::arm);
      CompletableFuture<Void> sleeper = CompletableFuture.runAsync(pair.b.transport::await);
      assertThat(pair.aToB.trySend(id, 0, MemorySegment.NULL, 0, 0, false)).isTrue();
      sleeper.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
      int count = id + 1;
      pollUntil(() -> pair.b.frames.size() == count);
    }
  }

  @Test
  public final void anIdleTransportSleepsUntilWakeup() throws Exception {
    Pair pair = pair();
    // A few early returns are allowed, but some sleep must outlast the look.
    for (int attempt = 0; attempt < 50; attempt++) {
      pollUntil(pair.b.transport::arm);
      Thread sleeper = Thread.ofPlatform().start(pair.b.transport::await);
      if (!sleeper.join(Duration.ofMillis(100))) {
        pair.b.transport.wakeup();
        assertThat(sleeper.join(PATIENCE)).isTrue();
        return;
      }
    }
    throw new AssertionError("await never slept");
  }

  @Test
  public final void closingDeliversWhatWasSentAndThenFailsTheOtherEnd() throws IOException {
    Pair pair = pair();
    send(pair.aToB, 0, Patterns.segment(0, 100), true);
    pair.aToB.close();
    pair.aToB.close();
    pollUntil(() -> pair.b.failed.containsKey(pair.bToA));
    assertReceived(pair.b, List.of(100));
    assertThat(pair.a.failed).isEmpty();
    assertThat(pair.aToB.trySend(1, 0, MemorySegment.NULL, 0, 0, false)).isFalse();
  }

  @Test
  public final void noFrameFollowsACloseFromInsideADelivery() throws IOException {
    Pair pair = pair();
    pair.b.afterFrame = pair.bToA::close;
    fill(pair.aToB);
    pollUntil(() -> pair.a.failed.containsKey(pair.aToB));
    assertThat(pair.b.frames).hasSize(1);
  }

  private void assertNoLink(Probe from, URI contact) {
    try {
      Link link = from.transport.connect(1, contact);
      pollUntil(() -> from.failed.containsKey(link));
    } catch (IOException refused) {
      assertThat(refused).message().isNotBlank();
    }
  }

  @Test
  public final void aLinkToAFinishedModuleFails() {
    Probe gone = probe(jobId, 1);
    URI contact = gone.transport.contact();
    probes.remove(gone);
    gone.transport.finish();
    assertNoLink(probe(jobId, 0), contact);
  }

  @Test
  public final void anotherJobGetsNoLink() {
    Probe ours = probe(jobId, 1);
    assertNoLink(probe(UUID.randomUUID().toString(), 0), ours.transport.contact());
    assertThat(ours.opened).isEmpty();
  }

  @Test
  public final void carriesAJobThroughUpgradesOfItself() throws Exception {
    try (Cluster cluster = Cluster.threaded(2, Cluster.defaults(), this::opened).start();
        Traffic traffic = new Traffic(cluster, 2, 300_000)) {
      for (int swap = 0; swap < 10; swap++) {
        traffic.awaitProgress();
        TestRank rank = cluster.rank(swap % 2);
        rank.serve(false, cluster.newTransport(swap % 2));
        assertThat(rank.drain(PATIENCE)).isEmpty();
      }
      traffic.awaitProgress();
    }
  }
}
