package io.mca4j.coll.tuned;

import static io.mca4j.coll.tuned.TunedPlanner.LOCAL_PIECE_BYTES;
import static io.mca4j.coll.tuned.TunedPlanner.SHORT_BYTES;
import static io.mca4j.coll.tuned.TunedPlanner.TINY_BYTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.mca4j.coll.spi.Call;
import io.mca4j.coll.spi.Collective;
import io.mca4j.coll.spi.Planner;
import io.mca4j.coll.spi.Range;
import io.mca4j.coll.spi.Schedule;
import io.mca4j.coll.spi.Step;
import io.mca4j.coll.testing.PlannerContract;
import io.mca4j.coll.testing.RandomCall;
import io.mca4j.coll.testing.TestGroup;
import io.mca4j.framework.testing.TestContext;
import io.mca4j.oob.testing.Cluster;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

final class TunedPlannerTest extends PlannerContract {
  private static TestContext defaults() {
    TestContext context = new TestContext().with(Setting.PIECE_SIZE, 0);
    for (Setting setting : Setting.values()) {
      context.with(setting.key(), "auto");
    }
    return context;
  }

  @Override
  protected Planner planner() {
    return new TunedPlanner(defaults());
  }

  @Override
  protected List<Long> thresholds(Collective collective, int size) {
    long piece = LOCAL_PIECE_BYTES;
    return switch (collective) {
      case BROADCAST, REDUCE -> List.of(piece, 2 * piece, (2L * size - 1) * piece);
      case ALL_REDUCE -> List.of(SHORT_BYTES, SHORT_BYTES * size, 2 * piece, size * piece);
      case GATHER, SCATTER, ALL_GATHER, ALL_GATHER_V -> List.of(SHORT_BYTES);
      case ALL_TO_ALL -> List.of(TINY_BYTES);
      case REDUCE_SCATTER -> List.of(SHORT_BYTES / size);
      default -> List.of();
    };
  }

  static Stream<Arguments> forced() {
    return Arrays.stream(Setting.values())
        .flatMap(setting -> setting.choices.stream().map(each -> Arguments.of(setting, each)));
  }

  /** With tiny pieces, so that short calls fill the pipelines. */
  @ParameterizedTest
  @MethodSource("forced")
  void everyAlgorithmIsRightAndCanBeForced(Setting setting, Algorithm algorithm) {
    TestContext context = defaults().with(Setting.PIECE_SIZE, 32);
    Planner planner = new TunedPlanner(context);
    context.with(setting.key(), algorithm.text());
    List<Collective> collectives =
        Arrays.stream(Collective.values())
            .filter(each -> each.name().replaceAll("_V$|_", "").equals(setting.name()))
            .toList();
    for (int size = 1; size <= 9; size++) {
      checkShortCalls(planner, collectives, size);
      if (setting == Setting.BARRIER && size > 1) {
        checkBarrier(planner, size);
      }
    }
    if (algorithm != Algorithm.AUTO) {
      try (TestGroup job = TestGroup.stepped(3, Cluster.defaults(), SEED, _ -> 0, planner)) {
        Random random = new Random(SEED);
        String latest = "latest " + collectives.getFirst().method();
        assertThat(
                Stream.of(1, 2, 3, 4, 5, 6)
                    .map(
                        i -> {
                          check(job, new RandomCall(random, collectives.getFirst(), 3, 24L * i));
                          return job.rank(1).framework().details().get(latest);
                        }))
            .anySatisfy(text -> assertThat(text).startsWith(algorithm.text()));
      }
    }
  }

  @Test
  void longerCallsGetAlgorithmsThatMoveFewerBytes() {
    assertThat(algorithm(Collective.ALL_REDUCE, 4, 8)).isEqualTo("recursive_doubling");
    assertThat(algorithm(Collective.ALL_REDUCE, 4, 64 << 10)).isEqualTo("reduce_scatter_allgather");
    assertThat(algorithm(Collective.ALL_REDUCE, 2, 8 << 20))
        .isEqualTo("reduce_scatter_allgather in 128 pieces");
    assertThat(algorithm(Collective.ALL_REDUCE, 6, 64 << 10)).isEqualTo("ring");
    assertThat(algorithm(Collective.BROADCAST, 8, 8)).isEqualTo("binomial");
    assertThat(algorithm(Collective.BROADCAST, 8, 128 << 10)).isEqualTo("binary in 4 pieces");
    assertThat(algorithm(Collective.BROADCAST, 8, 1L << 40)).isEqualTo("chain in 1024 pieces");
  }

  @Test
  void aBroadcastEntersEachHostOnce() {
    List<Integer> hosts = List.of(0, 1, 2, 0, 1, 2, 0, 1, 2);
    long crossings = 0;
    for (int rank = 0; rank < hosts.size(); rank++) {
      for (Step step : schedule(Collective.BROADCAST, rank, hosts, 8).steps()) {
        int to = ((Step.Transfer) step).destination();
        crossings += to >= 0 && !hosts.get(to).equals(hosts.get(rank)) ? 1 : 0;
      }
    }
    assertThat(crossings).isEqualTo(2);
  }

  @Test
  void theBaseFindsOutWhichRanksShareAHost() {
    try (TestGroup job = TestGroup.stepped(4, Cluster.defaults(), SEED, i -> i % 2, planner())) {
      job.startAndFinish(rank -> job.world(rank).barrier());
      assertThat(job.rank(3).framework().details().get("latest barrier")).startsWith("binomial");
    }
  }

  @Test
  void aPieceSizeMustBeAPowerOfTwo() {
    assertThatThrownBy(() -> new TunedPlanner(defaults().with(Setting.PIECE_SIZE, 5000)))
        .hasMessageContainingAll("coll_tuned_piece_size=5000", "Use 4096");
  }

  private String algorithm(Collective collective, int size, long bytes) {
    return schedule(collective, 0, Collections.nCopies(size, 0), bytes).algorithm();
  }

  private Schedule schedule(Collective collective, int rank, List<Integer> hosts, long bytes) {
    Range buffer = new Range(Range.Buffer.RECEIVE, 0, bytes);
    Call call = new Call(collective, rank, hosts, 1, 8, true, buffer, buffer, List.of(), List.of());
    return planner().plan(call, 0).orElseThrow();
  }
}
