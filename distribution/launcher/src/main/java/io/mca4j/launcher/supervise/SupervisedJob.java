package io.mca4j.launcher.supervise;

import io.mca4j.framework.McaException;
import io.mca4j.launcher.control.Message;
import io.mca4j.launcher.control.SaveSignal;
import io.mca4j.launcher.session.Session;
import io.mca4j.launcher.shell.StopRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The ranks of a job that this process starts and answers for. Its monitor is "the job's lock". */
public final class SupervisedJob implements Rendezvous.Ranks {
  /**
   * A survivor can notice a death before the launcher does. So a reported failure waits this long
   * for its cause.
   */
  private static final Duration CAUSE_DELAY = Duration.ofMillis(250);

  /** From SIGTERM to SIGKILL. */
  private static final Duration TERM_GRACE = Duration.ofSeconds(3);

  private static final int SIGKILL = 9;
  private static final int SIGPIPE = 13;

  private enum Protection {
    UNKNOWN,
    ON,
    OFF
  }

  private final JobPlan plan;
  private final Session session;
  private final Rendezvous rendezvous;
  private final Terminal terminal;
  private final Map<Integer, SupervisedRank> ranks = new LinkedHashMap<>();

  /** Opens when there is a failure, or no rank is left. */
  private final CountDownLatch decided = new CountDownLatch(1);

  private final CountDownLatch ended = new CountDownLatch(1);

  // Guarded by this.
  private Protection protection = Protection.UNKNOWN;
  private @Nullable Failure heldDeath;
  private @Nullable Failure cause;
  private final Set<Integer> signalled = new HashSet<>();
  private boolean stopping;
  private boolean released;

  public SupervisedJob(JobPlan plan, Session session, Rendezvous rendezvous) {
    this.plan = plan;
    this.session = session;
    this.rendezvous = rendezvous;
    terminal = Terminal.standard(this::onLostOutput);
  }

  /**
   * Runs the ranks to their end, and returns the exit status. A signal to this JVM ends them and
   * closes the session.
   */
  public int run() throws InterruptedException {
    plan.ranks()
        .forEach(rank -> ranks.put(rank, new SupervisedRank(this, plan, session, terminal, rank)));
    rendezvous.open(this);
    if (SaveSignal.isWanted(plan.settings())) {
      int first = plan.ranks().getFirst();
      SaveSignal.install(
          new StopRequest(
              first, session.shellSocket(first), () -> decided.getCount() > 0, terminal::say));
    }
    Runtime.getRuntime().addShutdownHook(new Thread(this::onShutdown, "mca-shutdown"));
    List<SupervisedRank> started = ranks.values().stream().takeWhile(this::respawn).toList();
    var running = new AtomicInteger(started.size());
    List<Thread> threads =
        started.stream()
            .map(
                rank ->
                    Thread.ofPlatform()
                        .daemon()
                        .name("mca-supervisor")
                        .start(() -> supervise(rank, running)))
            .toList();
    publish();

    decided.await();
    Failure outcome = cause();
    if (outcome != null) {
      if (!outcome.death()) {
        Thread.sleep(CAUSE_DELAY);
      }
      stopRanks();
    }
    for (Thread thread : threads) {
      thread.join();
    }
    outcome = cause();
    if (outcome != null && !outcome.message().isEmpty()) {
      terminal.say(outcome.message());
    }
    ended.countDown();
    return outcome == null ? 0 : outcome.status();
  }

  private void supervise(SupervisedRank rank, AtomicInteger running) {
    try {
      rank.supervise();
    } catch (IOException | InterruptedException | RuntimeException e) {
      abort(1, "lost track of a rank: " + e);
    } finally {
      if (running.decrementAndGet() == 0) {
        decided.countDown();
      }
    }
  }

  /** SIGTERM lets the bundles clean up; SIGKILL takes what is left, and the ranks' children. */
  private void stopRanks() throws InterruptedException {
    synchronized (this) {
      stopping = true;
      Failure reason = Objects.requireNonNull(cause);
      deliver(new Message.Stop(reason.rank(), reason.message()));
    }
    List<ProcessHandle> processes =
        ranks.values().stream()
            .flatMap(rank -> rank.process().stream())
            .filter(ProcessHandle::isAlive)
            .toList();
    List<ProcessHandle> children = processes.stream().flatMap(ProcessHandle::descendants).toList();
    processes.forEach(ProcessHandle::destroy);
    children.forEach(ProcessHandle::destroy);
    try {
      CompletableFuture.allOf(
              processes.stream().map(ProcessHandle::onExit).toArray(CompletableFuture<?>[]::new))
          .get(TERM_GRACE.toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException | ExecutionException _) {
      processes.forEach(ProcessHandle::destroyForcibly);
    }
    children.forEach(ProcessHandle::destroyForcibly);
  }

  private void onShutdown() {
    synchronized (this) {
      // The JVM exits with the status of the signal, whatever this one is.
      cause = new Failure(-1, 1, "", true);
      stopping = true;
      decided.countDown();
    }
    try {
      ended.await(TERM_GRACE.plusSeconds(2).toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
    session.close();
  }

  private void onLostOutput(IOException e) {
    // A reader that has seen enough, such as head, is owed no message.
    boolean pipe = String.valueOf(e.getMessage()).contains("Broken pipe");
    abort(
        pipe ? Failure.SIGNALLED + SIGPIPE : 1,
        pipe ? "" : "cannot write the job's output: " + e.getMessage());
  }

  /** Ctrl-C and a hang-up reach the launcher too, but perhaps a moment after a rank. */
  void awaitGroupSignal(int status) throws InterruptedException {
    if (status != Failure.SIGNALLED + SIGKILL) {
      decided.await(CAUSE_DELAY.toMillis(), TimeUnit.MILLISECONDS);
    }
  }

  /**
   * Returns whether a killed rank starts again. Until some rank says whether the job is protected
   * it does, on trial: no program runs before that is known.
   *
   * @param obstacle why it could not even in a protected job, or empty
   */
  synchronized boolean onDeath(Failure death, String obstacle) {
    if (released) {
      return false;
    }
    if (protection == Protection.OFF || !obstacle.isEmpty()) {
      fail(protection == Protection.ON ? death.and(obstacle) : death);
    }
    if (cause != null) {
      return false;
    }
    if (heldDeath == null) {
      heldDeath = death;
    }
    rendezvous.accept(new Message.Restart(death.rank()));
    return true;
  }

  synchronized boolean respawn(SupervisedRank rank) {
    if (cause != null) {
      return false;
    }
    try {
      rank.spawn();
      return true;
    } catch (IOException e) {
      abort(1, "cannot start a rank: " + e.getMessage());
      return false;
    }
  }

  synchronized void fail(Failure failure) {
    boolean unprovoked = failure.death() && (!stopping || signalled.contains(failure.rank()));
    if (cause == null || (unprovoked && !cause.death())) {
      cause = failure;
    }
    decided.countDown();
  }

  /** Peers notice this rank's clean-up, and may fail over it long before it has died. */
  synchronized void onSignalled(int rank) {
    if (!stopping) {
      signalled.add(rank);
    }
  }

  synchronized void protect() {
    protection = Protection.ON;
  }

  synchronized boolean isProtected() {
    return protection == Protection.ON;
  }

  synchronized boolean isReleased() {
    return released;
  }

  private synchronized @Nullable Failure cause() {
    return cause;
  }

  /** Passes a rank's message to the rendezvous. */
  synchronized void request(Message request) {
    boolean joins = request instanceof Message.Join;
    if (joins && protection == Protection.UNKNOWN) {
      protection = Protection.OFF;
      if (heldDeath != null) {
        fail(heldDeath);
      }
    }
    if (!joins || cause == null) {
      rendezvous.accept(request);
    }
  }

  /** Brings what {@code mca ps} shows up to date. */
  synchronized void publish() {
    try {
      session.publish(
          plan.jobId(),
          plan.size(),
          ranks.values().stream().flatMap(rank -> rank.status().stream()).toList());
    } catch (McaException e) {
      abort(1, String.valueOf(e.getMessage()));
    }
  }

  @Override
  public synchronized void deliver(Message answer) {
    released |= answer == Message.Event.RELEASED;
    if (answer instanceof Message.Cards cards) {
      Objects.requireNonNull(ranks.get(cards.rank())).send(answer);
      return;
    }
    ranks.forEach(
        (rank, supervised) -> {
          if (!(answer instanceof Message.NewCard news && news.rank() == rank)) {
            supervised.send(answer);
          }
        });
  }

  @Override
  public void abort(int status, String message) {
    fail(Failure.ofJob(status, message));
  }
}
