package io.mca4j.coll.testing;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.mca4j.coll.Coll;
import io.mca4j.coll.Collectives;
import io.mca4j.coll.ElementType;
import io.mca4j.coll.Operation;
import io.mca4j.coll.Operator;
import io.mca4j.coll.spi.Collective;
import io.mca4j.coll.spi.Planner;
import io.mca4j.framework.McaException;
import io.mca4j.framework.testing.TestContext;
import io.mca4j.oob.Status;
import io.mca4j.oob.testing.Cluster;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What every coll component must do. Its planner runs in the real base, over real oob engines.
 * {@code -Dcoll.seed=N} tries other calls.
 */
public abstract class PlannerContract {
  protected static final long SEED = Long.getLong("coll.seed", 1);
  private static final Operation SUM = Operation.of(Operator.SUM, ElementType.DOUBLE);

  /** Returns a planner with default parameters. */
  protected abstract Planner planner();

  /** Returns the collectives that the planner does not decline. */
  protected List<Collective> collectives() {
    return List.of(Collective.values());
  }

  /** Returns the lengths, of a buffer or of a part, at which it changes algorithms for a group. */
  protected List<Long> thresholds(Collective collective, int size) {
    return List.of();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9})
  void everyCallGivesWhatASequentialProgramDoes(int size) {
    checkShortCalls(planner(), collectives(), size);
  }

  /**
   * Checks random calls of up to a kilobyte, on one host and on several. In the latter, sends have
   * no credit and so wait for their receives.
   */
  protected static void checkShortCalls(Planner planner, List<Collective> collectives, int size) {
    Random random = new Random(SEED * 100 + size);
    for (boolean spread : new boolean[] {false, true}) {
      int[] hosts = random.ints(size, 0, spread ? 3 : 1).toArray();
      TestContext context =
          spread ? Cluster.defaults().with("oob_base_credit", 0L) : Cluster.defaults();
      try (TestGroup job = TestGroup.stepped(size, context, SEED, i -> hosts[i], planner)) {
        for (Collective collective : collectives) {
          for (int bytes : new int[] {0, 1, 8, 24, 24, 100, 100, random.nextInt(1000)}) {
            check(job, new RandomCall(random, collective, size, bytes));
          }
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9})
  void callsAreRightOnBothSidesOfEveryThreshold(int size) {
    Random random = new Random(SEED * 100 + size);
    try (TestGroup job = stepped(size, _ -> 0)) {
      for (Collective collective : collectives()) {
        check(job, new RandomCall(random, collective, size, 40_000));
        for (long threshold : thresholds(collective, size)) {
          for (long step = -1; step <= 1; step++) {
            check(job, new RandomCall(random, collective, size, threshold + step * Long.BYTES));
          }
        }
      }
    }
  }

  protected static void check(TestGroup job, RandomCall call) {
    assertThat(catchThrowable(() -> job.startAndFinish(rank -> call.on(job.world(rank), rank))))
        .as("%s, seed %d", call, SEED)
        .isNull();
    IntStream.range(0, job.size()).forEach(call::check);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 5})
  void blockingCallsMatchEachOtherAndStartedOnes(int size) {
    Random random = new Random(SEED);
    List<RandomCall> calls = new ArrayList<>();
    for (Collective collective : collectives()) {
      for (int bytes : new int[] {0, 24, 70_000}) {
        calls.add(new RandomCall(random, collective, size, bytes));
      }
    }
    try (TestGroup job = TestGroup.threaded(size, planner())) {
      job.onEachRank(
          rank -> {
            Random own = new Random(SEED + rank);
            for (RandomCall call : calls) {
              if (own.nextInt(4) == 0) {
                job.coll(rank).await(call.on(job.world(rank), rank).start(), new Status());
              } else {
                call.on(job.world(rank), rank).run();
              }
              call.check(rank);
            }
          });
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 8, 9})
  void noRankLeavesABarrierBeforeTheLastHasCome(int size) {
    if (collectives().contains(Collective.BARRIER)) {
      checkBarrier(planner(), size);
    }
  }

  protected static void checkBarrier(Planner planner, int size) {
    try (TestGroup job = TestGroup.stepped(size, Cluster.defaults(), SEED, i -> i % 2, planner)) {
      job.startAndFinish(rank -> job.world(rank).barrier());
      for (int i = 0; i < size; i++) {
        int late = i;
        List<Coll.Pending> early = new ArrayList<>();
        int[] others = IntStream.range(0, size).filter(rank -> rank != late).toArray();
        for (int rank : others) {
          early.add(job.world(rank).barrier().start());
        }
        for (int sweep = 0; sweep < 300; sweep++) {
          int at = sweep % others.length;
          assertThat(job.coll(others[at]).test(early.get(at))).isFalse();
        }
        early.add(late, job.world(late).barrier().start());
        job.advance(early);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 4, 7, 8})
  void allRanksGetTheSameBitsWhateverTheTiming(int size) {
    for (int count :
        collectives().contains(Collective.ALL_REDUCE) ? List.of(5, 9000) : List.<Integer>of()) {
      List<byte[]> results = new ArrayList<>();
      for (long timing = 0; timing < 2; timing++) {
        Random random = new Random(SEED);
        List<MemorySegment> values = new ArrayList<>();
        for (int rank = 0; rank < size; rank++) {
          double[] own = random.doubles(count).map(x -> Math.exp(30 * x)).toArray();
          own[0] = Double.longBitsToDouble(0x7FF8_0000_0000_0001L + rank);
          values.add(MemorySegment.ofArray(own));
        }
        try (TestGroup job =
            TestGroup.stepped(size, Cluster.defaults(), timing, _ -> 0, planner())) {
          job.startAndFinish(
              rank -> job.world(rank).allReduce(Collectives.IN_PLACE, values.get(rank), SUM));
        }
        values.forEach(result -> results.add(result.toArray(JAVA_BYTE)));
      }
      assertThat(results).allSatisfy(result -> assertThat(result).isEqualTo(results.getFirst()));
    }
  }

  /** Whatever algorithms the two lengths lead to, nobody hangs and nobody gets a result. */
  @Test
  void aLengthThatDiffersFailsAnAllReduceOnEveryRank() {
    int[] counts = {0, 1, 2, 4096, 8192, 8193, 16384};
    Random random = new Random(SEED);
    for (int i = 0; i < 40 && collectives().contains(Collective.ALL_REDUCE); i++) {
      int size = 2 + random.nextInt(5);
      int usual = random.nextInt(counts.length);
      int other = (usual + 1 + random.nextInt(counts.length - 1)) % counts.length;
      int odd = 1 + random.nextInt((1 << size) - 2);
      try (TestGroup job = stepped(size, _ -> 0)) {
        List<Coll.Pending> calls =
            job.startAndAdvance(
                rank -> {
                  double[] values = new double[counts[(odd >> rank & 1) == 1 ? other : usual]];
                  return job.world(rank)
                      .allReduce(Collectives.IN_PLACE, MemorySegment.ofArray(values), SUM);
                });
        for (int rank = 0; rank < size; rank++) {
          Coll coll = job.coll(rank);
          Coll.Pending call = calls.get(rank);
          assertThat(catchThrowable(() -> coll.await(call, new Status())))
              .as(
                  "%d and %d doubles, by the mask %d of %d",
                  counts[usual], counts[other], odd, size)
              .isInstanceOfSatisfying(
                  McaException.class,
                  e -> assertThat(e.kind()).isEqualTo(McaException.Kind.MISMATCH))
              .hasMessageContaining("same length");
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 4, 8})
  void ranksWithShortAndLongCallsNeverWaitForEachOther(int size) {
    Random random = new Random(SEED);
    for (Collective collective : collectives()) {
      for (int i = 0; i < 3 && collective != Collective.BARRIER; i++) {
        long same = random.nextLong();
        boolean pipelined = collective == Collective.BROADCAST || collective == Collective.REDUCE;
        RandomCall brief = new RandomCall(new Random(same), collective, size, 24);
        RandomCall lengthy =
            new RandomCall(new Random(same), collective, size, pipelined ? 200_000 : 9000);
        int mask = 1 + random.nextInt((1 << size) - 2);
        try (TestGroup job = stepped(size, _ -> 0)) {
          List<Coll.Pending> calls =
              job.startAndAdvance(
                  rank -> ((mask >> rank & 1) == 1 ? lengthy : brief).on(job.world(rank), rank));
          List<McaException> failures =
              IntStream.range(0, size)
                  .mapToObj(
                      rank ->
                          catchThrowableOfType(
                              McaException.class,
                              () -> job.coll(rank).await(calls.get(rank), new Status())))
                  .filter(Objects::nonNull)
                  .toList();
          assertThat(failures).allMatch(failure -> failure.kind() == McaException.Kind.MISMATCH);
          // With varying counts, the ranks that differ may have nothing for each other.
          assertThat(failures.isEmpty() && !collective.name().endsWith("_V"))
              .as("nobody noticed the mask %d in %s", mask, lengthy)
              .isFalse();
        }
      }
    }
  }

  @Test
  void aPlannerStillPlansAfterItHasFinished() throws Exception {
    Planner planner = planner();
    planner.init();
    planner.finish();
    checkShortCalls(planner, collectives(), 3);
  }

  private TestGroup stepped(int size, IntUnaryOperator hostOf) {
    return TestGroup.stepped(size, Cluster.defaults(), SEED, hostOf, planner());
  }
}
