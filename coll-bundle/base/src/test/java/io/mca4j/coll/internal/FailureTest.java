package io.mca4j.coll.internal;

import static io.mca4j.coll.Collectives.IN_PLACE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.mca4j.coll.Collectives;
import io.mca4j.coll.ElementType;
import io.mca4j.coll.Operation;
import io.mca4j.coll.Operator;
import io.mca4j.coll.testing.TestGroup;
import io.mca4j.framework.McaException;
import io.mca4j.framework.McaException.Kind;
import io.mca4j.oob.Status;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Bad arguments, ranks that disagree, and what a failed call leaves behind. */
final class FailureTest {
  private static final Operation SUM = Operation.of(Operator.SUM, ElementType.INT64);

  /** Long enough for a send to wait for its receive. */
  private static final int LONG = 1 << 20;

  private static MemorySegment bytes(int length) {
    return MemorySegment.ofArray(new byte[length]);
  }

  private static void assertFails(Kind kind, String words, Runnable call) {
    McaException failure = catchThrowableOfType(McaException.class, call::run);
    assertThat(failure).hasMessageContaining(words);
    assertThat(failure.kind()).as(failure.getMessage()).isEqualTo(kind);
  }

  /** Oob describes its positions, as for a checkpoint, only while no request is pending. */
  private static void assertNothingPending(TestGroup job, int rank) {
    assertThat(job.coll(rank).active()).isFalse();
    assertThat(job.cluster().rank(rank).interception().positions()).isNotNull();
  }

  @Test
  void badArgumentsAreNamedBeforeAnythingIsSent() {
    try (TestGroup job = TestGroup.threaded(2, new StarPlanner())) {
      Collectives group = job.world(0);
      MemorySegment both = bytes(24);
      long[] eights = {8, 8};
      long[] offsets = {0, 8};
      MemorySegment gone;
      try (Arena arena = Arena.ofConfined()) {
        gone = arena.allocate(8);
      }
      Map<String, Runnable> calls =
          Map.ofEntries(
              Map.entry("bad root 2", () -> group.broadcast(bytes(1), 2)),
              Map.entry("the whole has 3 bytes", () -> group.gather(bytes(2), bytes(3), 0)),
              Map.entry("the whole has 5 bytes", () -> group.allToAll(IN_PLACE, bytes(5))),
              Map.entry("send cannot be IN_PLACE", () -> group.reduce(IN_PLACE, both, SUM, 1)),
              Map.entry("read-only", () -> group.broadcast(both.asReadOnly(), 1)),
              Map.entry("arena of send is closed", () -> group.scan(gone, bytes(8), SUM)),
              Map.entry("no whole number", () -> group.allReduce(bytes(9), bytes(9), SUM)),
              Map.entry("same length", () -> group.allReduce(bytes(8), bytes(16), SUM)),
              Map.entry("overlap", () -> group.scan(both.asSlice(8), both.asSlice(0, 16), SUM)),
              Map.entry(
                  "1 counts for 2", () -> group.allGather(bytes(8), both, new long[1], offsets)),
              Map.entry(
                  "rank 1 is -1",
                  () -> group.gather(bytes(8), both, new long[] {8, -1}, offsets, 0)),
              Map.entry(
                  "offset 17", () -> group.scatter(both, eights, new long[] {0, 17}, bytes(8), 0)),
              Map.entry("count is 8", () -> group.allGather(bytes(7), both, eights, offsets)),
              Map.entry("add up to less", () -> group.reduceScatter(both, bytes(8), eights, SUM)),
              Map.entry(
                  "sends itself 8",
                  () -> group.allToAll(both, eights, offsets, bytes(16), new long[2], offsets)));
      calls.forEach((words, call) -> assertFails(Kind.BAD_ARGUMENT, words, call));
      assertThat(job.sent()).isZero();
      job.onEachRank(rank -> job.world(rank).barrier().run());
      group.close();
      group.close();
      assertFails(Kind.BAD_STATE, "barrier on rank 0: the communicator is closed", group::barrier);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {8, LONG})
  void aWrongLengthFailsTheCallAndNoLaterOne(int length) {
    try (TestGroup job = TestGroup.threaded(4, new StarPlanner())) {
      job.onEachRank(
          rank -> {
            Collectives group = job.world(rank);
            for (int odd = 0; odd < 4; odd++) {
              MemorySegment values = bytes(length + (rank == odd ? 8 : 0));
              assertFails(
                  Kind.MISMATCH, "same length", group.allReduce(IN_PLACE, values, SUM)::run);
              assertNothingPending(job, rank);
              long[] one = {1};
              group.allReduce(IN_PLACE, MemorySegment.ofArray(one), SUM).run();
              assertThat(one).containsExactly(4);
            }
            int whole = 4 * length * (1 + rank % 2);
            assertFails(Kind.MISMATCH, "but got", group.allToAll(bytes(whole), bytes(whole))::run);
            assertNothingPending(job, rank);
            group.barrier().run();
          });
      assertThat(job.pools().pools().usage().inUseBytes()).isZero();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aWrongCallEndsTheSendsAndReceivesOfAllRanks(boolean started) {
    try (TestGroup job = TestGroup.threaded(4, new StarPlanner())) {
      job.onEachRank(
          rank -> {
            Collectives group = job.world(rank);
            group.barrier().run();
            Collectives.Invocation call =
                rank == 1
                    ? group.allToAll(bytes(4 * LONG), bytes(4 * LONG))
                    : group.allReduce(IN_PLACE, bytes(LONG), SUM);
            assertFails(
                Kind.MISMATCH,
                rank == 0 ? "rank 1 called allToAll instead" : "same calls",
                started ? () -> job.coll(rank).await(call.start(), new Status()) : call::run);
            assertNothingPending(job, rank);
            assertFails(Kind.MISMATCH, "no more collective calls", () -> group.barrier().run());
            assertFails(Kind.BAD_STATE, "has failed", group::state);
            job.open(rank, 2).barrier().run();
          });
    }
  }

  @Test
  void twoRootsFindOutInTheFirstCall() {
    try (TestGroup job = TestGroup.threaded(2, new StarPlanner())) {
      job.onEachRank(
          rank ->
              assertFails(
                  Kind.MISMATCH, "same root", job.world(rank).broadcast(bytes(8), rank)::run));
    }
  }

  @Test
  void aMessageOfAnEarlierCallIsNeverTakenForAResult() {
    try (TestGroup job = TestGroup.threaded(2, new StarPlanner())) {
      job.onEachRank(
          rank -> {
            job.world(rank).barrier().run();
            job.world(rank).broadcast(bytes(8), rank).run();
          });
      job.world(0).broadcast(bytes(8), 0).run();
      assertFails(Kind.MISMATCH, "same root", job.world(1).broadcast(bytes(8), 0)::run);
    }
  }

  @Test
  void differentOperationsAreAMismatch() {
    try (TestGroup job = TestGroup.threaded(2, new StarPlanner())) {
      job.onEachRank(
          rank -> {
            Operation own =
                Operation.of(rank == 0 ? Operator.MIN : Operator.MAX, ElementType.INT64);
            assertFails(
                Kind.MISMATCH,
                "same root",
                job.world(rank).allReduce(IN_PLACE, bytes(8), own)::run);
          });
    }
  }

  @Test
  void aCombinerThatThrowsFailsTheCallEverywhere() {
    Operation failing =
        new Operation.Custom(
            1,
            true,
            (_, _) -> {
              throw new ArithmeticException("mine");
            });
    try (TestGroup job = TestGroup.threaded(3, new StarPlanner())) {
      job.onEachRank(
          rank -> {
            assertThatThrownBy(job.world(rank).allReduce(IN_PLACE, bytes(1), failing)::run)
                .hasMessageContaining(rank == 0 ? "mine" : "failed on rank 0");
            job.world(rank).barrier().run();
          });
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRankThatFinishesInsteadFailsTheCall(boolean started) {
    try (TestGroup job = TestGroup.threaded(3, new StarPlanner())) {
      job.onEachRank(
          rank -> {
            Collectives group = job.world(rank);
            group.barrier().run();
            if (rank == 2) {
              job.cluster().oob(2).finish();
              return;
            }
            assertThatThrownBy(
                    started
                        ? () -> job.coll(rank).await(group.barrier().start(), new Status())
                        : group.barrier()::run)
                .hasMessageContaining(rank == 0 ? "has finished" : "failed on rank 0");
            assertNothingPending(job, rank);
            job.cluster().oob(rank).finish();
          });
    }
  }
}
