package io.mca4j.coll.internal;

import static io.mca4j.coll.Collectives.IN_PLACE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.mca4j.coll.Coll;
import io.mca4j.coll.Collectives;
import io.mca4j.coll.ElementType;
import io.mca4j.coll.Operation;
import io.mca4j.coll.Operator;
import io.mca4j.coll.internal.StarPlanner.OtherPlanner;
import io.mca4j.coll.spi.Call;
import io.mca4j.coll.spi.Collective;
import io.mca4j.coll.spi.Planner;
import io.mca4j.coll.spi.Schedule;
import io.mca4j.coll.testing.TestColl;
import io.mca4j.coll.testing.TestGroup;
import io.mca4j.framework.testing.TestContext;
import io.mca4j.oob.Status;
import io.mca4j.oob.testing.Cluster;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Ranks change components at the same call, whenever and wherever they are told to. */
final class AgreementTest {
  private static final Operation SUM = Operation.of(Operator.SUM, ElementType.INT64);

  /** More calls than can pass between two agreements. */
  private static final int ENOUGH = 1100;

  private final StarPlanner star = new StarPlanner();
  private final StarPlanner other = new OtherPlanner();

  private TestGroup job(int size) {
    return TestGroup.stepped(size, Cluster.defaults(), 1, _ -> 0, star, other);
  }

  private static void sum(TestGroup job, IntFunction<Collectives> group, int times) {
    for (int i = 0; i < times; i++) {
      long[][] values = new long[job.size()][];
      Arrays.setAll(values, rank -> new long[] {1L << rank});
      job.startAndFinish(
          rank -> group.apply(rank).allReduce(IN_PLACE, MemorySegment.ofArray(values[rank]), SUM));
      assertThat(Arrays.stream(values).mapToLong(own -> own[0]))
          .containsOnly((1L << job.size()) - 1);
    }
  }

  private static List<Long> using(TestGroup job, String name) {
    return IntStream.range(0, job.size())
        .mapToObj(
            rank -> job.rank(rank).framework().counters().getOrDefault(name + "_communicators", 0L))
        .toList();
  }

  @Test
  void swapsThatReachRanksAtRandomTimesChangeThemAllAtOnce() {
    Random random = new Random(1);
    try (TestGroup job = job(4)) {
      for (int i = 0; i < 3 * ENOUGH; i++) {
        Planner[][] lists = {{star, other}, {other, star}, {star}, {other}, {}};
        job.rank(random.nextInt(4)).serve(lists[i < 1 ? 0 : random.nextInt(lists.length)]);
        star.hub = random.nextInt(4);
        sum(job, job::world, 1);
        assertThat(using(job, "star").stream().distinct()).hasSize(1);
      }
      IntStream.range(0, 4).forEach(rank -> job.rank(rank).serve(other, star));
      sum(job, job::world, ENOUGH);
      assertThat(using(job, "other")).containsOnly(1L);
      assertThat(using(job, "star")).containsOnly(0L);
    }
  }

  @Test
  void rankZeroRanksTheComponentsThatAllHave() {
    try (TestGroup job = job(5)) {
      job.rank(3).serve(other, star);
      sum(job, job::world, 1);
      assertThat(using(job, "star")).containsOnly(1L);
      job.rank(4).serve(other);
      sum(job, job::world, ENOUGH);
      assertThat(using(job, "other")).containsOnly(1L);
    }
  }

  @Test
  void aProgramThatOnlyBroadcastsSwapsToo() {
    try (TestGroup job = job(2)) {
      for (int i = 0; i < 100; i++) {
        job.startAndFinish(rank -> job.world(rank).broadcast(MemorySegment.NULL, 0));
        job.rank(0).serve(other, star);
      }
      assertThat(using(job, "other")).containsOnly(1L);
    }
  }

  @Test
  void ranksWithNoRevisionInCommonAllFail() {
    try (TestGroup job = job(3)) {
      StarPlanner newer = new StarPlanner();
      newer.revision = 2;
      job.rank(1).serve(newer);
      List<Coll.Pending> calls = job.startAndAdvance(rank -> job.world(rank).barrier());
      for (int i = 0; i < 3; i++) {
        int rank = i;
        assertThatThrownBy(() -> job.coll(rank).await(calls.get(rank), new Status()))
            .hasMessageContaining("no coll component that all ranks have");
      }
    }
  }

  @Test
  void aCallThatTheBestDeclinesGoesToTheNext() {
    class BarrierPlanner extends StarPlanner {
      @Override
      public Optional<Schedule> plan(Call call, int settings) {
        return call.collective() == Collective.BARRIER ? super.plan(call, 0) : Optional.empty();
      }
    }
    try (TestGroup job =
        TestGroup.stepped(2, Cluster.defaults(), 1, _ -> 0, new BarrierPlanner(), star)) {
      job.startAndFinish(rank -> job.world(rank).barrier());
      sum(job, job::world, 1);
      assertThat(job.rank(0).framework().details())
          .containsExactly(
              Map.entry("latest barrier", "star 0, by barrier, for 0 bytes and 2 ranks"),
              Map.entry("latest allReduce", "star 0, by star, for 8 bytes and 2 ranks"));
    }
  }

  @Test
  void anIdleGroupHoldsUpNoDrainAndStillWorks() {
    try (TestGroup job = job(3)) {
      job.startAndFinish(rank -> job.world(rank).barrier());
      assertThat(job.rank(1).serve(other).framework().drain(star, Duration.ZERO)).isEmpty();
      sum(job, job::world, 1);
      assertThat(using(job, "star")).containsOnly(1L);
    }
  }

  @Test
  void anUpgradeOfTheSameRevisionServesAtOnce() {
    try (TestGroup job = job(2)) {
      job.startAndFinish(rank -> job.world(rank).barrier());
      StarPlanner upgrade = new StarPlanner();
      job.rank(1).serve(upgrade, other);
      sum(job, job::world, 1);
      assertThat(upgrade.plans).hasValue(1);
    }
  }

  @Test
  void aLoggedJobKeepsEveryComponentThatAReplayMayNeed() {
    TestContext context = new TestContext();
    CollFramework framework = new CollFramework(() -> true, () -> {}, () -> {});
    framework.open(context);
    framework.serve(TestColl.selected(star, other), false);
    framework.serve(TestColl.selected(other, new StarPlanner()), false);
    assertThatThrownBy(() -> framework.serve(TestColl.selected(other), false))
        .hasMessageContainingAll("logged", "coll/star", "mca:swap");
    framework.serve(TestColl.selected(other), true);
    assertThat(context.warnings()).singleElement().asString().contains("coll/star");
  }

  @Test
  void aRestoredGroupGoesOnWithWhatItHadAgreed() {
    try (TestGroup job = job(3)) {
      star.hub = 2;
      sum(job, job::world, 5);
      star.hub = 0;
      job.rank(1).serve(other, star);
      byte[] state = job.world(1).state();
      Collectives restored = job.coll(1).restore(job.context(1, 2), 1, 3, state);
      assertThat(restored.state()).isEqualTo(state);
      List<Collectives> group =
          List.of(
              job.coll(0).restore(job.context(0, 2), 0, 3, job.world(0).state()),
              restored,
              job.coll(2).restore(job.context(2, 2), 2, 3, job.world(2).state()));
      sum(job, group::get, 1);
      assertThat(job.rank(1).framework().details().get("latest allReduce")).startsWith("star 2");
      sum(job, group::get, 50);
    }
  }

  @Test
  void aStateOfVersion1Opens() {
    byte[] stored =
        HexFormat.of()
            .parseHex(
                "0100000006000000100000000b0321e8eb000000012d97d9d100000001" + "00".repeat(40));
    try (TestGroup job = job(2)) {
      star.hub = 1;
      sum(job, job::world, 5);
      assertThat(HexFormat.of().formatHex(job.world(0).state()))
          .isEqualTo(HexFormat.of().formatHex(stored));
      star.hub = 0;
      List<Collectives> group =
          IntStream.range(0, 2)
              .mapToObj(rank -> job.coll(rank).restore(job.context(rank, 2), rank, 2, stored))
              .toList();
      sum(job, group::get, 1);
      assertThat(job.rank(0).framework().details().get("latest allReduce")).startsWith("star 1");
      stored[0] = 2;
      assertThatThrownBy(() -> job.coll(0).restore(job.context(0, 3), 0, 2, stored))
          .hasMessageContaining("version 1");
    }
  }
}
