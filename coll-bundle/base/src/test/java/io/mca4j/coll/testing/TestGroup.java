package io.mca4j.coll.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.coll.Coll;
import io.mca4j.coll.Collectives;
import io.mca4j.coll.spi.Planner;
import io.mca4j.framework.testing.TestContext;
import io.mca4j.mpool.testing.TestPools;
import io.mca4j.oob.Context;
import io.mca4j.oob.Status;
import io.mca4j.oob.testing.Cluster;
import io.mca4j.wireup.Identity;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** A job of real oob engines and coll bases in one JVM, with a group of all its ranks. */
public final class TestGroup implements AutoCloseable {
  /** Sweeps without a new message, after which a stepped job counts as stuck. */
  private static final int MAX_IDLE_SWEEPS = 20_000;

  private final int size;
  private final Cluster cluster;
  private final TestPools pools = TestPools.plain();
  private final List<TestColl> ranks = new ArrayList<>();
  private final List<Collectives> world = new ArrayList<>();

  /** Builds the ranks over a cluster, which it closes in the end. */
  public TestGroup(
      int size,
      Cluster cluster,
      TestContext context,
      IntUnaryOperator hostOf,
      Planner... planners) {
    this.size = size;
    this.cluster = cluster.start();
    for (int rank = 0; rank < size; rank++) {
      Identity identity =
          new Identity("test", rank, size, 1, 0, "host" + hostOf.applyAsInt(rank), "secret");
      ranks.add(
          new TestColl(cluster.oob(rank), identity, pools.pools(), context, false).serve(planners));
      world.add(open(rank, 1));
    }
  }

  /** A job on one host, for {@link #onEachRank}. */
  public static TestGroup threaded(int size, Planner... planners) {
    TestContext context = Cluster.defaults();
    return new TestGroup(size, Cluster.threaded(size, context), context, _ -> 0, planners);
  }

  /** A job without threads, for {@link #startAndFinish}. */
  public static TestGroup stepped(
      int size, TestContext context, long seed, IntUnaryOperator hostOf, Planner... planners) {
    Cluster[] self = new Cluster[1];
    self[0] = Cluster.stepped(size, context, seed, () -> self[0].step());
    return new TestGroup(size, self[0], context, hostOf, planners);
  }

  /** Returns a rank's view of all ranks, in the context of this number. */
  public Context context(int rank, int id) {
    int[] ids = new int[size];
    Arrays.fill(ids, id);
    return cluster.oob(rank).context(id, IntStream.range(0, size).toArray(), ids);
  }

  /** Opens one more group of all ranks. The first has the id 1. */
  public Collectives open(int rank, int id) {
    return coll(rank).open(context(rank, id), rank, size);
  }

  public int size() {
    return size;
  }

  public Cluster cluster() {
    return cluster;
  }

  public TestPools pools() {
    return pools;
  }

  public TestColl rank(int rank) {
    return ranks.get(rank);
  }

  public Coll coll(int rank) {
    return ranks.get(rank).coll();
  }

  public Collectives world(int rank) {
    return world.get(rank);
  }

  /** Runs a program on a thread for each rank, and throws the first failure. */
  public void onEachRank(IntConsumer program) {
    List<CompletableFuture<Void>> threads = new ArrayList<>();
    for (int i = 0; i < size; i++) {
      int rank = i;
      threads.add(
          CompletableFuture.runAsync(
              () -> program.accept(rank), Thread.ofPlatform().daemon()::start));
    }
    CompletableFuture<Void> all =
        CompletableFuture.allOf(threads.toArray(CompletableFuture<?>[]::new));
    for (CompletableFuture<Void> thread : threads) {
      var _ =
          thread.exceptionally(
              failure -> {
                all.completeExceptionally(failure);
                return null;
              });
    }
    all.join();
  }

  /** Starts a call on each rank, and advances them all until they are complete. */
  public List<Coll.Pending> startAndAdvance(IntFunction<Collectives.Invocation> call) {
    return advance(IntStream.range(0, size).mapToObj(i -> call.apply(i).start()).toList());
  }

  /** Advances each rank until its call is complete. */
  public List<Coll.Pending> advance(List<Coll.Pending> calls) {
    long sentBefore = -1;
    for (int sweep = 1; ; sweep++) {
      boolean done = true;
      for (int rank = 0; rank < size; rank++) {
        done &= coll(rank).test(calls.get(rank));
      }
      if (done) {
        return calls;
      }
      cluster.step();
      if (sweep % MAX_IDLE_SWEEPS == 0) {
        assertThat(sent())
            .as("messages sent: the ranks wait for each other")
            .isNotEqualTo(sentBefore);
        sentBefore = sent();
      }
    }
  }

  /** Like {@link #startAndAdvance}, and throws the first failure. */
  public void startAndFinish(IntFunction<Collectives.Invocation> call) {
    List<Coll.Pending> calls = startAndAdvance(call);
    for (int rank = 0; rank < size; rank++) {
      coll(rank).await(calls.get(rank), new Status());
    }
  }

  /** Returns how many messages all ranks have sent. */
  public long sent() {
    return IntStream.range(0, size)
        .mapToLong(rank -> cluster.oob(rank).peers().stream().mapToLong(peer -> peer.sent()).sum())
        .sum();
  }

  @Override
  public void close() {
    cluster.close();
    pools.close();
  }
}
