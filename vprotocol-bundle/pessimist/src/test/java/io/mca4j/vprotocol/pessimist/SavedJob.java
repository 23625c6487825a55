package io.mca4j.vprotocol.pessimist;

import io.mca4j.framework.Selected;
import io.mca4j.framework.testing.TestContext;
import io.mca4j.oob.intercept.Interception;
import io.mca4j.oob.testing.Cluster;
import io.mca4j.vprotocol.Checkpoints;
import io.mca4j.vprotocol.internal.VprotocolFramework;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/** Two ranks with real engines, threads and files, whose calls a test makes by hand. */
final class SavedJob implements AutoCloseable {
  final TestContext context;
  final Cluster cluster;

  private final Path saves;
  private final Path logs;
  private final String program;
  private final SaveFolder.Sync sync;
  private final VprotocolFramework[] frameworks;
  private final Pessimist[] modules;

  static TestContext defaults() {
    return Cluster.defaults()
        .with(PessimistComponent.LIMIT, 1L << 30)
        .with(Saving.DIR, "saves")
        .with(Saving.INTERVAL, Duration.ZERO)
        .with(Saving.TIMEOUT, Duration.ofMinutes(1))
        .with(Saving.LEASE, Duration.ofMillis(100));
  }

  SavedJob(Path saves) throws Exception {
    this(saves, defaults(), "program", 2, SaveFolder.FSYNC);
  }

  /** Starts the job, or throws what rank 0 does. */
  SavedJob(Path saves, TestContext context, String program, int size, SaveFolder.Sync sync)
      throws Exception {
    this.saves = saves;
    this.context = context;
    this.program = program;
    this.sync = sync;
    logs = Files.createTempDirectory(saves.getParent(), "logs");
    cluster = Cluster.threaded(size, context);
    frameworks = new VprotocolFramework[size];
    modules = new Pessimist[size];
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      for (Future<?> start :
          IntStream.range(0, size).mapToObj(rank -> threads.submit(() -> open(rank))).toList()) {
        start.get();
      }
      cluster.start();
    } catch (ExecutionException e) {
      threads.shutdownNow();
      threads.close();
      close();
      throw (Exception) e.getCause();
    } finally {
      threads.close();
    }
  }

  private void open(int rank) {
    frameworks[rank] = new VprotocolFramework();
    frameworks[rank].attach(cluster.rank(rank).interception());
    frameworks[rank].open(context);
    upgrade(rank);
  }

  void upgrade(int rank) {
    Pessimist old = modules[rank];
    Interception gate = cluster.rank(rank).interception();
    var around =
        new Saving.Surroundings(cluster.wiring(rank), cluster.rank(rank).notices(), gate, context);
    var folder = new SaveFolder(saves, cluster.identity(rank), program, sync);
    modules[rank] =
        new Pessimist(
            around.wiring(),
            around.notices(),
            context,
            () -> FileStorage.in(logs.resolve("rank-" + rank)),
            Log.MIN_CHUNK_BYTES,
            new Saving(around, folder, () -> new SaveThreads(gate)));
    frameworks[rank].serve(List.of(new Selected<>("pessimist", 0, modules[rank])), false);
    if (old != null) {
      old.finish();
    }
  }

  /** Returns the rank's checkpoint, or nothing. */
  byte[] restore(int rank) {
    byte[][] state = {{}};
    frameworks[rank].restore(saved -> state[0] = saved.toArray(ValueLayout.JAVA_BYTE));
    return state[0];
  }

  void checkpoint(int rank, byte[] state) {
    frameworks[rank].save(List.of(MemorySegment.ofArray(state)));
  }

  /** Asks through the last rank. */
  String save() throws InterruptedException {
    return frameworks[frameworks.length - 1].saveJob(false);
  }

  Checkpoints checkpoints(int rank) {
    return frameworks[rank];
  }

  long counter(int rank, String name) {
    return modules[rank].counters().get(name);
  }

  /** Leaves the save folder as it is, like a lost host. */
  @Override
  public void close() {
    for (int rank = 0; rank < modules.length; rank++) {
      if (modules[rank] != null) {
        frameworks[rank].close();
        modules[rank].finish();
      }
    }
    cluster.close();
  }
}
