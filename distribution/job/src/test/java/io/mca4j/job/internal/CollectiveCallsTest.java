package io.mca4j.job.internal;

import static io.mca4j.job.Job.IN_PLACE;
import static io.mca4j.job.internal.Ranks.run;
import static java.lang.foreign.MemorySegment.NULL;
import static java.lang.foreign.MemorySegment.ofArray;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.mca4j.coll.ElementType;
import io.mca4j.coll.Operation;
import io.mca4j.coll.Operator;
import io.mca4j.job.CollectiveCalls;
import io.mca4j.job.Communicator;
import io.mca4j.job.Parts;
import io.mca4j.job.Reduction;
import io.mca4j.job.Segments;
import io.mca4j.oob.Request;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** That each call reaches coll with its arguments. The algorithms have their tests in coll. */
final class CollectiveCallsTest {
  private static final Operation SUM = Operation.of(Operator.SUM, ElementType.INT32);

  /** Appends decimal digits, which is associative and not commutative. */
  private static final Operation APPEND =
      new Operation.Custom(
          Integer.BYTES,
          false,
          (in, inOut) ->
              inOut.set(
                  JAVA_INT,
                  0,
                  Integer.parseInt(in.get(JAVA_INT, 0) + "" + inOut.get(JAVA_INT, 0))));

  private static MemorySegment ints(int... values) {
    return ofArray(values);
  }

  private static void assertHolds(MemorySegment buffer, int... values) {
    assertThat(buffer.toArray(JAVA_INT)).containsExactly(values);
  }

  /** Returns calls that start the collective of the same name, and wait for it. */
  private static CollectiveCalls started(Communicator communicator) {
    return (CollectiveCalls)
        Proxy.newProxyInstance(
            CollectiveCalls.class.getClassLoader(),
            new Class<?>[] {CollectiveCalls.class},
            (_, method, arguments) -> {
              String name = method.getName();
              String start = "start" + Character.toUpperCase(name.charAt(0)) + name.substring(1);
              communicator.await(
                  (Request)
                      CollectiveCalls.class
                          .getMethod(start, method.getParameterTypes())
                          .invoke(communicator, arguments));
              return null;
            });
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void everyCallGivesItsResult(boolean blocking) throws Exception {
    run(
        3,
        job -> {
          Communicator reversed = job.split(0, -job.rank());
          CollectiveCalls calls = blocking ? reversed : started(reversed);
          calls.barrier();
          moveEqualParts(calls, reversed.rank());
          moveVaryingParts(calls, reversed.rank());
          combine(calls, reversed.rank());
        });
  }

  private static void moveEqualParts(CollectiveCalls calls, int rank) {
    MemorySegment one = ints(rank);
    calls.broadcast(one, 2);
    assertHolds(one, 2);
    MemorySegment three = ints(0, 11, 0);
    calls.gather(rank == 1 ? IN_PLACE : ints(10 + rank), three, 1);
    calls.scatter(three, one, 1);
    assertHolds(one, 10 + rank);
    calls.allGather(one, three);
    assertHolds(three, 10, 11, 12);
    calls.allToAll(ints(rank, 10 + rank, 20 + rank), three);
    assertHolds(three, 10 * rank, 10 * rank + 1, 10 * rank + 2);
    calls.allToAll(IN_PLACE, three);
    assertHolds(three, rank, 10 + rank, 20 + rank);
  }

  /** Rank r has r elements, and the parts lie in reverse with a gap. */
  private static void moveVaryingParts(CollectiveCalls calls, int rank) {
    Parts parts = Parts.of(JAVA_INT, new int[] {0, 1, 2}, new int[] {4, 3, 0});
    Parts atRoot = rank == 0 ? parts : new Parts(0);
    int[] own = new int[rank];
    Arrays.fill(own, rank);
    MemorySegment whole = ints(9, 9, 9, 9);
    calls.gather(ofArray(own), rank == 0 ? whole : NULL, atRoot, 0);
    MemorySegment back = ofArray(new int[rank]);
    calls.scatter(whole, atRoot, back, 0);
    assertHolds(back, own);
    calls.allGather(back, whole, parts);
    assertHolds(whole, 2, 2, 9, 1);
    MemorySegment fromAll = ofArray(new int[3 * rank]);
    calls.allToAll(whole, parts, fromAll, Parts.of(JAVA_INT, rank, rank, rank));
    assertThat(Arrays.stream(fromAll.toArray(JAVA_INT))).allMatch(value -> value == rank);
  }

  private static void combine(CollectiveCalls calls, int rank) {
    MemorySegment one = ints(rank + 1);
    calls.reduce(IN_PLACE, one, APPEND, 1);
    assertHolds(one, rank == 1 ? 123 : rank + 1);
    calls.allReduce(ints(rank + 1), one, APPEND);
    assertHolds(one, 123);
    calls.allReduce(one, one, SUM);
    assertHolds(one, 369);
    calls.scan(ints(rank + 1), one, APPEND);
    assertHolds(one, new int[] {1, 12, 123}[rank]);
    calls.exclusiveScan(ints(rank + 4), one, APPEND);
    assertHolds(one, new int[] {1, 4, 45}[rank]);
    calls.reduceScatter(ints(rank, 10, 20), one, SUM);
    assertHolds(one, new int[] {3, 30, 60}[rank]);
    MemorySegment share = ofArray(new int[rank]);
    calls.reduceScatter(ints(1, 2, rank), Parts.of(JAVA_INT, 0, 1, 2), share, SUM);
    assertHolds(share, new int[][] {{}, {3}, {6, 3}}[rank]);
  }

  @Test
  void numbersAreReduced() throws Exception {
    run(
        3,
        job -> {
          assertThat(job.allReduce(job.rank() - 1, Reduction.MIN)).isEqualTo(-1);
          assertThat(job.allReduce(1L << 40, Reduction.SUM)).isEqualTo(3L << 40);
          assertThat(job.allReduce(0.5, Reduction.PRODUCT)).isEqualTo(0.125);
        });
  }

  @Test
  void theRootsPartMayBeASliceOfItsWhole() throws Exception {
    run(
        2,
        job -> {
          int[] whole = {job.rank() + 5, 0};
          job.gather(Segments.of(whole, 0, 1), ofArray(whole), 1);
          assertThat(whole).containsExactly(5, job.rank() == 1 ? 6 : 0);
          job.scatter(ofArray(whole), Segments.of(whole, 0, 1), 1);
          assertThat(whole[0]).isEqualTo(job.rank() + 5);
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void partsThatOverlapAreSentAsTheyWere(boolean blocking) throws Exception {
    run(
        3,
        job -> {
          CollectiveCalls calls = blocking ? job : started(job);
          int rank = job.rank();
          Parts ones = Parts.of(JAVA_INT, 1, 1, 1);
          MemorySegment both = ints(rank, 10 + rank, 20 + rank);
          calls.allToAll(both, ones, both, ones);
          assertHolds(both, 10 * rank, 10 * rank + 1, 10 * rank + 2);

          both = ints(5 + rank, 0, 0);
          calls.allGather(both.asSlice(0, Integer.BYTES), both, ones);
          assertHolds(both, 5, 6, 7);

          both = ints(5 + rank, 0, 0);
          calls.gather(both.asSlice(0, Integer.BYTES), both, ones, 2);
          assertHolds(both, rank == 2 ? new int[] {5, 6, 7} : new int[] {5 + rank, 0, 0});

          both = rank == 1 ? ints(5, 6, 7) : ints(0, 0, 0);
          MemorySegment last = both.asSlice(2 * Integer.BYTES);
          calls.scatter(both, ones, last, 1);
          assertHolds(last, 5 + rank);
        });
  }

  @Test
  void badArgumentsAreNamedBeforeAnythingIsSent() throws Exception {
    long sent =
        run(
            2,
            job -> {
              assertThatThrownBy(() -> job.allGather(NULL, NULL, new Parts(3)))
                  .hasMessageContaining("parts has 3 entries");
              assertThatThrownBy(() -> Parts.of(JAVA_INT, 1, -1))
                  .hasMessageContaining("counts for rank 1 is -1");
              assertThatThrownBy(() -> job.allGather(ints(1), ints(1), Parts.of(JAVA_INT, 1, 1)))
                  .hasMessageContaining("allGather");
              assertThatThrownBy(() -> job.startReduce(ints(1), ints(1), SUM, 2))
                  .hasMessageContaining("bad root 2");
            });
    assertThat(sent).isZero();
  }
}
