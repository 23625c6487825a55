package io.mca4j.job.internal;

import io.mca4j.coll.basic.BasicPlanner;
import io.mca4j.coll.testing.TestColl;
import io.mca4j.framework.testing.TestContext;
import io.mca4j.job.Job;
import io.mca4j.mpool.Pools;
import io.mca4j.mpool.testing.TestPools;
import io.mca4j.oob.PeerState;
import io.mca4j.oob.testing.Cluster;
import io.mca4j.vprotocol.Checkpoints;
import io.mca4j.vprotocol.internal.VprotocolFramework;
import io.mca4j.wireup.Identity;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Jobs of real engines, with a thread for each rank. Even and odd ranks have a host each. */
final class Ranks {
  private Ranks() {}

  /**
   * Runs a program on each rank of a job of real engines, and returns the most messages that one
   * rank sent.
   */
  static long run(int size, Consumer<Job> program) throws Exception {
    return run(size, new VprotocolFramework(), program);
  }

  static long run(int size, Checkpoints checkpoints, Consumer<Job> program) throws Exception {
    return run(size, Cluster.defaults(), checkpoints, program);
  }

  static void runThreadMultiple(int size, Consumer<Job> program) throws Exception {
    TestContext context = Cluster.defaults().with("mca_thread_multiple", true);
    run(size, context, new VprotocolFramework(), program);
  }

  private static long run(
      int size, TestContext context, Checkpoints checkpoints, Consumer<Job> program)
      throws Exception {
    try (Cluster cluster = Cluster.threaded(size, context).start();
        TestPools pools = TestPools.plain()) {
      List<CompletableFuture<Void>> ranks =
          IntStream.range(0, size)
              .mapToObj(
                  rank -> {
                    Job job = job(cluster, rank, size, pools.pools(), checkpoints, context);
                    return CompletableFuture.runAsync(
                        () -> program.accept(job), Thread.ofPlatform().daemon()::start);
                  })
              .toList();
      CompletableFuture<Void> all =
          CompletableFuture.allOf(ranks.toArray(CompletableFuture<?>[]::new));
      for (CompletableFuture<Void> rank : ranks) {
        var _ =
            rank.exceptionally(
                failure -> {
                  all.completeExceptionally(failure);
                  return null;
                });
      }
      all.get();
      return IntStream.range(0, size)
          .mapToLong(rank -> cluster.oob(rank).peers().stream().mapToLong(PeerState::sent).sum())
          .max()
          .orElseThrow();
    }
  }

  private static Job job(
      Cluster cluster,
      int rank,
      int size,
      Pools pools,
      Checkpoints checkpoints,
      TestContext context) {
    Identity identity = new Identity("job", rank, size, 1, 0, "host-" + rank % 2, "secret");
    return new OobJob(
        cluster.oob(rank),
        new TestColl(cluster.oob(rank), identity, pools, context, false)
            .serve(new BasicPlanner())
            .coll(),
        identity,
        pools,
        checkpoints,
        context::threadMultiple);
  }
}
