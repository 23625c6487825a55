package io.mca4j.oob.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.mca4j.oob.Notices;
import io.mca4j.oob.PeerState;
import io.mca4j.oob.Request;
import io.mca4j.oob.Status;
import io.mca4j.oob.testing.Cluster;
import io.mca4j.oob.testing.Patterns;
import io.mca4j.oob.testing.Traffic;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What needs real threads: background progress, and changes of transport that wait. */
final class ThreadsTest {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final ExecutorService threads = Executors.newCachedThreadPool();

  @AfterEach
  void stopThreads() {
    threads.shutdownNow();
  }

  private static MemorySegment cell() {
    return MemorySegment.ofArray(new long[1]);
  }

  @Test
  void aRankThatComputesStillTakesInALongMessageEvenIntoAConfinedBuffer() {
    try (Cluster cluster = Cluster.threaded(2, Cluster.defaults()).start();
        Arena arena = Arena.ofConfined()) {
      MemorySegment into = arena.allocate(500_000);
      Request receive = cluster.oob(1).startReceive(into, 0, 0);
      cluster.oob(0).send(arena.allocate(500_000).copyFrom(Patterns.segment(1, 500_000)), 1, 0);
      assertThat(cluster.oob(0).ping(1, PATIENCE)).isPositive();
      cluster.oob(1).await(receive, new Status());
      assertThat(into.mismatch(Patterns.segment(1, 500_000))).isEqualTo(-1);
    }
  }

  @Test
  void aSecondThreadIsRefusedByNameOfTheParameterAndAnInterruptIsKept() throws Exception {
    try (Cluster cluster = Cluster.threaded(2, Cluster.defaults()).start()) {
      Future<Boolean> waiter =
          threads.submit(
              () -> {
                Thread.currentThread().interrupt();
                cluster.oob(0).receive(cell(), 1, 0, new Status());
                return Thread.interrupted();
              });
      await().atMost(PATIENCE).until(() -> cluster.rank(0).counters().get("sleeps") > 0);
      assertThatThrownBy(() -> cluster.oob(0).send(cell(), 1, 0))
          .hasMessageContaining("mca_thread_multiple");
      cluster.oob(1).send(cell(), 0, 0);
      assertThat(waiter.get()).isTrue();
      cluster.oob(0).send(cell(), 1, 0); // Taking turns is fine.
    }
  }

  @Test
  void manyThreadsMayCallWhenAskedFor() throws Exception {
    try (Cluster cluster =
        Cluster.threaded(2, Cluster.defaults().with("mca_thread_multiple", true)).start()) {
      List<Future<Long>> counts =
          IntStream.range(0, 8)
              .mapToObj(
                  i ->
                      threads.submit(
                          () -> {
                            int me = i % 2;
                            long[] count = {0};
                            for (int hop = 0; hop < 300; hop++) {
                              if (hop % 2 == me) {
                                count[0]++;
                                cluster.oob(me).send(MemorySegment.ofArray(count), 1 - me, i / 2);
                              } else {
                                cluster
                                    .oob(me)
                                    .receive(
                                        MemorySegment.ofArray(count), 1 - me, i / 2, new Status());
                              }
                            }
                            return count[0];
                          }))
              .toList();
      for (Future<Long> count : counts) {
        assertThat(count.get()).isEqualTo(300);
      }
    }
  }

  @Test
  void aChangeThatWouldStrandAPeerIsRefusedUnlessAllMakeIt() throws Exception {
    try (Cluster cluster =
            Cluster.threaded(
                    3, Cluster.defaults().with("oob_base_swap_timeout", Duration.ofSeconds(3)))
                .start();
        Traffic traffic = new Traffic(cluster, 3, 50_000)) {
      traffic.awaitProgress();
      assertThatThrownBy(() -> cluster.rank(0).serve(false, cluster.newMemoryTransport(0, "other")))
          .hasMessageContainingAll("would strand rank 1", "it has mem", "would have other");
      assertThat(cluster.rank(0).drain(PATIENCE)).isEmpty();
      traffic.awaitProgress();

      List<Future<Optional<String>>> changes =
          IntStream.range(0, 3)
              .mapToObj(
                  rank ->
                      threads.submit(
                          () -> {
                            cluster
                                .rank(rank)
                                .serve(false, cluster.newMemoryTransport(rank, "other"));
                            return cluster.rank(rank).drain(PATIENCE);
                          }))
              .toList();
      for (Future<Optional<String>> change : changes) {
        assertThat(change.get()).isEmpty();
      }
      traffic.awaitProgress();
      assertThat(cluster.oob(1).peers())
          .extracting(PeerState::transport)
          .containsExactly("other", "other");
    }
  }

  @Test
  void whenTheOnlyTransportIsStoppedCallsWaitForTheNext() {
    try (Cluster cluster = Cluster.threaded(2, Cluster.defaults()).start();
        Traffic traffic = new Traffic(cluster, 2, 50_000)) {
      traffic.awaitProgress();
      cluster.rank(0).serve(true);
      assertThat(cluster.rank(0).drain(PATIENCE)).isEmpty();
      cluster.rank(0).serve(false, cluster.newTransport(0));
      traffic.awaitProgress();
    }
  }

  @Test
  void aRankThatIsPausedAtFirstContactIsWaitedFor() throws Exception {
    Duration routeTimeout = Duration.ofMillis(50);
    try (Cluster cluster =
        Cluster.threaded(2, Cluster.defaults().with("oob_base_route_timeout", routeTimeout))
            .start()) {
      Future<?> send =
          cluster
              .rank(1)
              .interception()
              .exclusively(
                  () -> {
                    Future<?> started = threads.submit(() -> cluster.oob(0).send(cell(), 1, 0));
                    await()
                        .during(routeTimeout.multipliedBy(10))
                        .atMost(PATIENCE)
                        .until(() -> !started.isDone());
                    return started;
                  });
      send.get();
      cluster.oob(1).receive(cell(), 0, 0, new Status());
    }
  }

  @Test
  void noticesReachARankThatMakesNoCall() {
    try (Cluster cluster = Cluster.threaded(2, Cluster.defaults()).start()) {
      List<String> heard = new CopyOnWriteArrayList<>();
      cluster
          .rank(1)
          .notices()
          .listen("topic", (source, bytes) -> heard.add(source + ":" + bytes.length));
      assertThat(cluster.rank(0).notices().trySend(1, "topic", new byte[Notices.MAX_BYTES]))
          .isTrue();
      await()
          .atMost(PATIENCE)
          .untilAsserted(() -> assertThat(heard).containsExactly("0:" + Notices.MAX_BYTES));
    }
  }

  @Test
  void withoutALaunchersBarrierNoRankLeavesBeforeAllHaveFinished() throws Exception {
    int size = 6;
    for (int late : new int[] {0, 3, 5}) {
      try (Cluster cluster = Cluster.withoutLastBarrier(size, Cluster.defaults()).start()) {
        List<Future<?>> early =
            IntStream.range(0, size)
                .filter(rank -> rank != late)
                .<Future<?>>mapToObj(rank -> threads.submit(cluster.oob(rank)::finish))
                .toList();
        await()
            .during(Duration.ofMillis(200))
            .atMost(PATIENCE)
            .until(() -> early.stream().noneMatch(Future::isDone));
        cluster.oob(late).finish();
        for (Future<?> finish : early) {
          finish.get();
        }
      }
    }
  }

  @Test
  void anInterruptEndsASleepingWaitThatHasATimeout() throws Exception {
    try (Cluster cluster = Cluster.threaded(2, Cluster.defaults()).start()) {
      Request[] receive = {cluster.oob(0).startReceive(cell(), 1, 0)};
      Thread waiter = Thread.currentThread();
      Future<?> interrupt =
          threads.submit(
              () -> {
                await().atMost(PATIENCE).until(() -> cluster.rank(0).counters().get("sleeps") > 0);
                waiter.interrupt();
              });
      assertThatThrownBy(() -> cluster.oob(0).awaitAny(receive, PATIENCE))
          .isInstanceOf(InterruptedException.class);
      interrupt.get();
      cluster.oob(1).send(cell(), 0, 0);
      assertThat(cluster.oob(0).awaitAny(receive, PATIENCE)).isZero();
    }
  }
}
