package io.mca4j.wireup.pmix;

import io.mca4j.framework.McaException;
import io.mca4j.wireup.Identity;
import io.mca4j.wireup.Wireup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A job's start, as puts, fences and gets. Rank 0 makes the job's id and secret. */
final class PmixWireup implements Wireup {
  private static final String JOB_KEY = "mca4j1.job";
  private static final String CARD_KEY = "mca4j1.card";
  private static final int ID_BYTES = 6;
  private static final int SECRET_BYTES = 32;

  private final Libpmix pmix;
  private final Duration timeout;
  private final Map<Integer, String> cards = new ConcurrentHashMap<>();
  private volatile @Nullable Identity identity;

  /** Whether to say goodbye. A launcher ends the job when a rank exits without. */
  private volatile boolean clean = true;

  PmixWireup(Libpmix pmix, Duration timeout) {
    this.pmix = pmix;
    this.timeout = timeout;
  }

  @Override
  public void init() throws IOException {
    int rank = pmix.init();
    int size = Integer.parseInt(required(Libpmix.RANK_WILDCARD, "pmix.job.size"));
    int localSize =
        pmix.get(Libpmix.RANK_WILDCARD, "pmix.local.size").map(Integer::parseInt).orElse(1);
    if (rank == 0) {
      byte[] random = new byte[ID_BYTES + SECRET_BYTES];
      new SecureRandom().nextBytes(random);
      pmix.put(JOB_KEY, HexFormat.of().formatHex(random));
    }
    exchange();
    String job = required(0, JOB_KEY);
    String host = Files.readAllLines(Path.of("/proc/sys/kernel/hostname")).getFirst();
    String id = job.substring(0, 2 * ID_BYTES);
    int local = Math.clamp(localSize, 1, size);
    identity = new Identity(id, rank, size, local, 0, host, job.substring(id.length()));
  }

  @Override
  public Identity identity() {
    return Objects.requireNonNull(identity, "init has not run");
  }

  @Override
  public void join(String card, Listener listener) {
    clean = false;
    pmix.put(CARD_KEY, card);
    exchange();
  }

  @Override
  public String card(int rank) {
    return cards.computeIfAbsent(rank, _ -> required(rank, CARD_KEY));
  }

  /**
   * No fence can end a job. Under Slurm one that collects nothing may wait for no other node, and
   * any may time out while a rank still computes.
   */
  @Override
  public boolean leaveWaitsForAll() {
    return false;
  }

  @Override
  public void leave() {
    clean = true;
  }

  @Override
  public void abort(int status, String message) {
    clean = false;
    // Launchers do not show PMIx_Abort's message, but they forward standard error.
    System.err.println(message);
    pmix.abort(status, message);
  }

  @Override
  public void finish() {
    if (clean) {
      pmix.finish();
    }
  }

  /** A fence with a deadline. It is kept here, since a server need not honour PMIX_TIMEOUT. */
  private void exchange() {
    try {
      CompletableFuture.runAsync(
              pmix::fence, Thread.ofPlatform().name("mca4j-pmix-fence").daemon()::start)
          .orTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS)
          .join();
    } catch (CompletionException failure) {
      throw new McaException(
          failure.getCause() instanceof TimeoutException
              ? ("not every rank has started within %s s. Check that every task runs mca rank, or"
                      + " raise %s.")
                  .formatted(timeout.toSeconds(), PmixComponent.TIMEOUT)
              : String.valueOf(Objects.requireNonNull(failure.getCause()).getMessage()),
          failure);
    }
  }

  private String required(int rank, String key) {
    String missing = "the launcher has no " + key + (rank < 0 ? "" : " of rank " + rank);
    return pmix.get(rank, key)
        .orElseThrow(() -> new McaException(missing + "; every task must run the same mca4j"));
  }
}
