package io.mca4j.coll.internal;

import static io.mca4j.coll.Collectives.IN_PLACE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.mca4j.coll.Coll;
import io.mca4j.coll.Collectives;
import io.mca4j.coll.ElementType;
import io.mca4j.coll.Operation;
import io.mca4j.coll.Operator;
import io.mca4j.coll.spi.Call;
import io.mca4j.coll.spi.Schedule;
import io.mca4j.coll.testing.TestGroup;
import io.mca4j.framework.testing.TestContext;
import io.mca4j.oob.Oob;
import io.mca4j.oob.Request;
import io.mca4j.oob.Status;
import io.mca4j.oob.testing.Cluster;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Started calls, threads, and what a call costs. */
final class ProgressTest {
  private static final Operation SUM = Operation.of(Operator.SUM, ElementType.INT64);

  private final StarPlanner star = new StarPlanner();

  /** Rank 1 sends only once the call is complete, which takes rank 0's progress. */
  @Test
  void aStartedCallAdvancesInAnyOtherWait() {
    try (TestGroup job = TestGroup.threaded(2, star)) {
      job.onEachRank(
          rank -> {
            Coll coll = job.coll(rank);
            Oob oob = job.cluster().oob(rank);
            Collectives second = job.open(rank, 2);
            Status status = new Status();
            Coll.Pending first = job.world(rank).barrier().start();
            if (rank == 0) {
              coll.await(oob.startReceive(MemorySegment.NULL, 1, 7), status);
              assertThat(status.tag()).isEqualTo(7);
              Coll.Pending next = job.world(rank).barrier().start();
              second.barrier().run();
              coll.await(next, status);
            } else {
              coll.await(first, status);
              oob.send(MemorySegment.NULL, 0, 7);
              job.world(rank).barrier().run();
              second.barrier().run();
            }
            assertThat(coll.test(first)).isTrue();
            assertThat(coll.active()).isFalse();
          });
    }
  }

  @Test
  void manyStartedCallsCompleteInAnyOrderOfWaitsEvenAfterAClose() {
    try (TestGroup job = TestGroup.threaded(3, star)) {
      job.onEachRank(
          rank -> {
            long[] values = new long[100];
            Arrays.setAll(values, i -> i);
            List<Request> calls = new ArrayList<>();
            for (long i = 0; i < values.length; i++) {
              MemorySegment one = MemorySegment.ofArray(values).asSlice(8 * i, 8);
              calls.add(job.world(rank).allReduce(IN_PLACE, one, SUM).start());
            }
            job.world(rank).close();
            calls.reversed().forEach(call -> job.coll(rank).await(call, new Status()));
            assertThat(values).isEqualTo(IntStream.range(0, 100).mapToLong(i -> 3L * i).toArray());
          });
    }
  }

  @Test
  void aTimeoutOrAnInterruptLeavesTheCallPending() throws InterruptedException {
    try (TestGroup job = TestGroup.threaded(2, star)) {
      Coll coll = job.coll(0);
      Oob oob = job.cluster().oob(0);
      Request reported = oob.startSend(MemorySegment.NULL, 1, 0);
      oob.await(reported, new Status());
      Request[] requests = {reported, job.world(0).barrier().start()};
      assertThat(coll.awaitAny(requests, Duration.ofMillis(5))).isEqualTo(Oob.TIMED_OUT);
      Thread.currentThread().interrupt();
      assertThatThrownBy(() -> coll.awaitAny(requests, Duration.ofHours(1)))
          .isInstanceOf(InterruptedException.class);
      assertThatThrownBy(job.world(0)::state).hasMessageContaining("incomplete");
      job.onEachRank(
          rank -> {
            if (rank == 0) {
              assertThat(coll.awaitAny(requests)).isEqualTo(1);
            } else {
              job.world(1).barrier().run();
            }
          });
    }
  }

  @Test
  void threadsRunGroupsOfTheirOwnAtOnce() {
    TestContext context = Cluster.defaults().with("mca_thread_multiple", true);
    try (TestGroup job = new TestGroup(2, Cluster.threaded(2, context), context, _ -> 0, star)) {
      job.onEachRank(
          rank ->
              IntStream.range(2, 5)
                  .mapToObj(
                      id ->
                          CompletableFuture.runAsync(
                              () -> sumRepeatedly(job, rank, id),
                              Thread.ofPlatform().daemon()::start))
                  .toList()
                  .forEach(CompletableFuture::join));
    }
  }

  private static void sumRepeatedly(TestGroup job, int rank, int id) {
    Collectives group = job.open(rank, id);
    Random random = new Random(10L * rank + id);
    try (Arena arena = id == 2 ? Arena.ofConfined() : Arena.ofShared()) {
      MemorySegment value = arena.allocate(8);
      for (long i = 0; i < 300; i++) {
        value.set(ValueLayout.JAVA_LONG, 0, i * id);
        Collectives.Invocation call = group.allReduce(IN_PLACE, value, SUM);
        if (random.nextBoolean()) {
          call.run();
        } else {
          Coll.Pending started = call.start();
          job.coll(rank).poll();
          job.coll(rank).await(started, new Status());
        }
        assertThat(value.get(ValueLayout.JAVA_LONG, 0)).isEqualTo(2 * i * id);
      }
    }
  }

  @Test
  void plansAreCachedUpToALimit() {
    try (TestGroup job = TestGroup.threaded(1, star)) {
      for (int lengths :
          new int[] {PlanCache.PLANS_PER_COLLECTIVE, PlanCache.PLANS_PER_COLLECTIVE + 1}) {
        for (int i = 0; i < 3 * lengths; i++) {
          job.world(0).broadcast(MemorySegment.ofArray(new byte[i % lengths]), 0).run();
        }
        assertThat(star.plans)
            .hasValue(lengths == PlanCache.PLANS_PER_COLLECTIVE ? lengths : 3 * lengths);
      }
    }
  }

  /** One rank, since the transport in memory allocates. The calls span many agreements. */
  @Test
  void aWarmBlockingCallAllocatesNothing() {
    class LocalPlanner extends StarPlanner {
      @Override
      public Optional<Schedule> plan(Call call, int settings) {
        Schedule.Builder steps = new Schedule.Builder();
        var incoming = steps.scratch(8);
        steps.exchange(call.output().slice(0, 8), 0, incoming, 0);
        steps.combine(incoming, call.output().slice(8, 8), call.output().slice(8, 8));
        return Optional.of(steps.build("to itself"));
      }
    }
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    try (TestGroup job = TestGroup.threaded(1, new LocalPlanner())) {
      MemorySegment values = MemorySegment.ofArray(new long[] {1, 0});
      long least = Long.MAX_VALUE;
      long calls = 0;
      for (int round = 0; round < 100 && least > 0; round++) {
        long before = threads.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < 5000; i++, calls++) {
          job.world(0).allReduce(IN_PLACE, values, SUM).run();
        }
        least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
      }
      assertThat(least).isZero();
      assertThat(values.get(ValueLayout.JAVA_LONG, 8)).isEqualTo(calls);
    }
  }
}
