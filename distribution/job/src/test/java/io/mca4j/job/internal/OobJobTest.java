package io.mca4j.job.internal;

import static io.mca4j.job.internal.Ranks.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.mca4j.framework.McaException;
import io.mca4j.job.Job;
import io.mca4j.job.Reduction;
import io.mca4j.oob.Request;
import io.mca4j.oob.testing.Patterns;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class OobJobTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 7, 8})
  void rootedCollectivesWorkFromEveryRoot(int size) throws Exception {
    run(
        size,
        job -> {
          for (int root = 0; root < size; root++) {
            for (int bytes : new int[] {0, 3, 70_000}) {
              moveData(job, root, bytes);
            }
            long[] sum = {job.rank(), 1};
            job.reduce(sum, Reduction.SUM, root);
            assertThat(sum)
                .isEqualTo(
                    job.rank() == root
                        ? new long[] {size * (size - 1L) / 2, size}
                        : new long[] {job.rank(), 1});
          }
        });
  }

  private static void moveData(Job job, int root, int bytes) {
    boolean isRoot = job.rank() == root;
    MemorySegment expected = Patterns.segment(root, bytes * job.size());
    MemorySegment copy = isRoot ? expected : MemorySegment.ofArray(new byte[bytes * job.size()]);
    job.broadcast(copy, root);
    assertThat(copy.mismatch(expected)).isEqualTo(-1);

    MemorySegment part = MemorySegment.ofArray(new byte[bytes]);
    job.scatter(isRoot ? expected : MemorySegment.NULL, part, root);
    assertThat(part.mismatch(expected.asSlice((long) job.rank() * bytes, bytes))).isEqualTo(-1);

    MemorySegment whole = MemorySegment.ofArray(new byte[isRoot ? bytes * job.size() : 0]);
    job.gather(part, whole, root);
    if (isRoot) {
      assertThat(whole.mismatch(expected)).isEqualTo(-1);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 6, 8})
  void allReduceGivesEveryRankTheSameBits(int size) throws Exception {
    Set<Double> sums = ConcurrentHashMap.newKeySet();
    run(
        size,
        job -> {
          int[] least = {job.rank() - 5};
          job.allReduce(least, Reduction.MIN);
          long[] product = {2};
          job.allReduce(product, Reduction.PRODUCT);
          double[] most = {job.rank()};
          job.allReduce(most, Reduction.MAX);
          assertThat(List.<Number>of(least[0], product[0], most[0]))
              .containsExactly(-5, 1L << size, size - 1.0);
          for (int again = 0; again < 10; again++) {
            double[] sum = {Math.pow(-7.3, job.rank() * 3) + 0.1};
            job.allReduce(sum, Reduction.SUM);
            sums.add(sum[0]);
          }
        });
    assertThat(sums).hasSize(1);
  }

  @Test
  void nobodyLeavesABarrierBeforeAllHaveEntered() throws Exception {
    AtomicInteger entered = new AtomicInteger();
    run(
        5,
        job -> {
          for (int round = 1; round <= 20; round++) {
            entered.incrementAndGet();
            job.barrier();
            assertThat(entered).hasValueGreaterThanOrEqualTo(5 * round);
          }
        });
  }

  @Test
  void noRankSendsMoreThanLogarithmicallyMany() throws Exception {
    List<Consumer<Job>> collectives =
        List.of(
            Job::barrier,
            job -> job.broadcast(new int[1], 3),
            job -> job.allReduce(new int[1], Reduction.SUM),
            job -> job.scatter(Patterns.segment(0, 16), Patterns.segment(0, 1), 3));
    for (Consumer<Job> collective : collectives) {
      // The first call also agrees on a component.
      assertThat(run(16, collective.andThen(collective)) - run(16, collective)).isEqualTo(4);
    }
  }

  @Test
  void collectivesNeverMatchAWildcard() throws Exception {
    run(
        3,
        job -> {
          Request wildcard = job.startReceive(Patterns.segment(0, 64), Job.ANY_SOURCE, Job.ANY_TAG);
          job.broadcast(new long[2], 1);
          job.barrier();
          assertThat(job.test(wildcard)).isFalse();
          assertThat(job.cancel(wildcard)).isTrue();
        });
  }

  @Test
  void requestsProbesAndGatherLists() throws Exception {
    run(
        1,
        job -> {
          assertThat(job.tryProbe(Job.ANY_SOURCE, Job.ANY_TAG)).isEmpty();
          job.await(
              job.startSend(
                  List.of(
                      MemorySegment.ofArray(new int[] {1}), MemorySegment.ofArray(new int[] {2})),
                  0,
                  6));
          assertThat(job.probe(Job.ANY_SOURCE, Job.ANY_TAG).bytes()).isEqualTo(8);
          int[] both = new int[2];
          Request[] requests = {
            job.startReceive(MemorySegment.NULL, 0, 5),
            job.startReceive(MemorySegment.ofArray(both), 0, Job.ANY_TAG)
          };
          assertThat(job.awaitAny(requests)).isEqualTo(1);
          assertThat(job.await(requests[1]).tag()).isEqualTo(6);
          assertThat(both).containsExactly(1, 2);
        });
  }

  @Test
  void misuseSaysWhatIsWrong() throws Exception {
    run(
        1,
        job -> {
          assertThatThrownBy(() -> job.send(new int[1], 0, -3))
              .isInstanceOf(McaException.class)
              .hasMessageContaining("bad tag -3");
          assertThatThrownBy(() -> job.receive(new int[1], 0, -2))
              .hasMessageContaining("bad tag -2");
          assertThatThrownBy(() -> job.send(new int[1], 4, 0))
              .hasMessageContainingAll("rank 4", "0 to 0");
          assertThatThrownBy(() -> job.broadcast(new int[1], 1)).hasMessageContaining("bad root 1");
          assertThatThrownBy(() -> job.gather(Patterns.segment(0, 2), Patterns.segment(0, 3), 0))
              .hasMessageContaining("the whole has 3 bytes");
          job.send(new long[2], 0, 0);
          job.send(new int[] {9}, 0, 0);
          int[] second = new int[1];
          assertThatThrownBy(
                  () ->
                      job.awaitAll(
                          job.startReceive(Patterns.segment(0, 4), 0, 0),
                          job.startReceive(MemorySegment.ofArray(second), 0, 0)))
              .hasMessageContainingAll("too small", "4 bytes", "16");
          assertThat(second).containsExactly(9);
        });
    assertThatThrownBy(() -> run(2, job -> job.broadcast(new int[1 + job.rank()], 0)))
        .hasMessageContaining("same length");
    assertThatThrownBy(Job::current).hasMessageContaining("mca run");
  }

  @Test
  void withoutLoggingCheckpointsDoNothing() throws Exception {
    run(
        1,
        job -> {
          job.checkpoint(Patterns.segment(0, 4));
          assertThat(job.logged()).isFalse();
          assertThat(job.restore(Patterns.segment(0, 4))).isFalse();
          assertThat(job.restoreBytes()).isEmpty();
        });
  }
}
