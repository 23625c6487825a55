package io.mca4j.selector;

import io.mca4j.framework.McaException;
import io.mca4j.framework.ParameterException;
import io.mca4j.framework.admin.Change;
import io.mca4j.selector.bundles.Loader;
import io.mca4j.selector.bundles.Requirements;
import io.mca4j.selector.bundles.TimedCall;
import io.mca4j.selector.deploy.DeployFolder;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;

/**
 * Serialises all life-cycle work under one lock.
 *
 * <p>Commands and events run on the selector's thread. A stop by Felix cannot wait for that thread,
 * which may need a lock that Felix holds, so {@link #evict} works on the stopping thread. For the
 * same reason nobody waits for a refresh while holding the lock, if it can be helped: refreshes are
 * queued, and a user's may be ahead of ours and waiting in {@link #evict}.
 */
final class Lifecycle {
  private static final long TICK_MS = 250;

  /** For what gives no sign: a jar that is overwritten in place, and a bundle's start level. */
  private static final int TICKS_PER_SURVEY = 8;

  /** Lets a burst of events, such as the stop, update and start of one bundle, pass as one. */
  private static final long SETTLE_MS = 50;

  private static final long LOCK_POLL_MS = 10;

  /** Each call in a pass has a deadline of its own; this is only the backstop. */
  static final Duration FIRST_SELECTION = Duration.ofHours(1);

  private final Host host;
  private final Reconciler reconciler;
  private final Loader loader;
  private final Readiness readiness;
  private final @Nullable DeployFolder folder;
  private final ReentrantLock lock = new ReentrantLock(true);
  private final ScheduledThreadPoolExecutor thread =
      new ScheduledThreadPoolExecutor(
          1, Thread.ofPlatform().name("mca4j-selector").daemon().factory());
  private final AtomicBoolean pending = new AtomicBoolean();
  private final Set<Long> startedByUser = ConcurrentHashMap.newKeySet();
  private volatile boolean begun;
  private volatile boolean closed;
  private int ticks;

  Lifecycle(
      Host host,
      Reconciler reconciler,
      Loader loader,
      Readiness readiness,
      @Nullable DeployFolder folder) {
    this.host = host;
    this.reconciler = reconciler;
    this.loader = loader;
    this.readiness = readiness;
    this.folder = folder;
    thread.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
  }

  /** Makes the first selection, after {@code configure} has had its say on the parameters. */
  void begin(Runnable configure) {
    later(
        0,
        () -> {
          if (begun) {
            return;
          }
          begun = true;
          reconciler.survey(new Pass());
          if (folder != null && folder.scan(readiness::warn)) {
            reconciler.survey(new Pass());
          }
          later(TICK_MS, this::tick);
          try {
            configure.run();
          } catch (ParameterException e) {
            reconciler.badConfiguration(e);
          }
          reconciler.reconcile(new Pass());
          reconciler.unload();
        });
  }

  /** Notes that someone else changed a bundle or a service. */
  void changed(@Nullable Bundle started) {
    if (!begun) {
      return;
    }
    if (started != null) {
      startedByUser.add(started.getBundleId());
    }
    if (!pending.getAndSet(true)) {
      later(
          SETTLE_MS,
          () -> {
            pending.set(false);
            reconcileChangedBundles();
          });
    }
  }

  /**
   * Changes the settings of a job that has not started, and tries again without a caller waiting.
   */
  void retryFirstSelection(Runnable change) {
    later(
        0,
        () -> {
          try {
            change.run();
            reconciler.badConfiguration(null);
          } catch (ParameterException e) {
            reconciler.badConfiguration(e);
          }
          reconciler.frameworks().inOrder().forEach(Selection::forgetAnswers);
          reconcileChangedBundles();
        });
  }

  private void reconcileChangedBundles() {
    Set<Long> started = Set.copyOf(startedByUser);
    startedByUser.removeAll(started);
    reconciler.frameworks().inOrder().forEach(selection -> selection.bundlesChanged(started));
    reconciler.reconcile(new Pass());
    reconciler.unload();
  }

  private void tick() {
    boolean survey = ++ticks % TICKS_PER_SURVEY == 0;
    try {
      if (folder != null && (survey || folder.hasNews()) && folder.scan(host::warn)) {
        reconcileChangedBundles();
      } else if (!pending.get()
          && (reconciler.hasWorkDue() || (survey && reconciler.hasNewStartLevels()))) {
        reconciler.reconcile(new Pass());
        reconciler.unload();
      }
    } finally {
      later(TICK_MS, this::tick);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The task reports its own failure.
  private void later(long delayMs, Runnable work) {
    try {
      thread.schedule(
          () -> {
            lock.lock();
            try {
              if (!closed) {
                work.run();
              }
            } catch (Throwable e) {
              if (closed) {
                return; // The container stopped under this pass, and says why itself.
              }
              McaException failure =
                  e instanceof McaException plain
                      ? plain
                      : new McaException(
                          host.from("mca4j", "the selection failed: " + TimedCall.describe(e)), e);
              readiness.warn(String.valueOf(failure.getMessage()));
              readiness.fail(failure);
            } finally {
              lock.unlock();
            }
          },
          delayMs,
          TimeUnit.MILLISECONDS);
    } catch (RejectedExecutionException closing) {
      // Nothing is left to reconcile.

    }
  }

  /** Runs a command on the selector's thread, and returns once what it left is unloaded. */
  Change command(Consumer<Pass> work) {
    if (lock.isHeldByCurrentThread() || TimedCall.isWorker()) {
      throw new McaException("The selection cannot be changed from inside a life-cycle call.");
    }
    readiness.awaitAttempt(FIRST_SELECTION);
    long start = System.nanoTime();
    Pass pass = new Pass();
    try {
      // Uninterruptibly, so that the caller always learns what happened.
      CompletableFuture.runAsync(() -> runCommand(work, pass), thread).join();
    } catch (RejectedExecutionException e) {
      throw new McaException("The job is ending.", e);
    } catch (CompletionException e) {
      throw TimedCall.plain(Objects.requireNonNull(e.getCause()));
    } finally {
      loader.awaitUnloaded(host.startTimeout());
    }
    return new Change(pass.steps(), Duration.ofNanos(System.nanoTime() - start));
  }

  private void runCommand(Consumer<Pass> work, Pass pass) {
    lock.lock();
    try {
      if (closed) {
        throw new McaException("The job is ending.");
      }
      if (pending.get()) {
        // What the user did just before is not this command's to answer for.
        reconcileChangedBundles();
      }
      try {
        work.accept(pass);
      } finally {
        reconciler.unload();
      }
    } finally {
      lock.unlock();
    }
  }

  /** Takes a bundle out of service before Felix goes on to deactivate it. */
  void evict(Bundle bundle) {
    if (lock.isHeldByCurrentThread()) {
      return;
    }
    Selection<?> suspended = null;
    if (loader.whileStopWaits(() -> acquire(() -> !closed && reconciler.holds(bundle)))) {
      try {
        if (!closed && reconciler.holds(bundle)) {
          reconciler.reconcile(new Pass(bundle));
          suspended = reconciler.holds(bundle) ? reconciler.frameworks().suspended() : null;
        }
      } finally {
        lock.unlock();
      }
      changed(null);
    }
    if (suspended != null) {
      // The stop would wait for calls that wait for a start, which may come only after it.
      host.warn(
          "%s stops while %s waits for a component, so this rank ends. Stop and start the selector to have it rejoin."
              .formatted(Requirements.label(bundle), suspended.info().name()));
      close();
    }
    loader.undoIdleStarts();
  }

  /**
   * Takes the lock while it is still {@code needed}. The holder may have retired the bundle
   * meanwhile, and be waiting to stop it for the very lock that this thread has from Felix.
   */
  private boolean acquire(BooleanSupplier needed) {
    long start = System.nanoTime();
    boolean interrupted = false;
    try {
      while (needed.getAsBoolean()) {
        try {
          if (lock.tryLock(LOCK_POLL_MS, TimeUnit.MILLISECONDS)) {
            return true;
          }
        } catch (InterruptedException e) {
          interrupted = true;
        }
        // The wait begins again after this stop, if there is still a reason to.
        Thread joining = host.joining;
        if (joining != null) {
          joining.interrupt();
        }
        if (System.nanoTime() - start
            > host.startTimeout().plus(host.drainTimeout()).multipliedBy(2).toNanos()) {
          host.warn("A bundle stops undrained, because an earlier change has still not ended.");
          return false;
        }
      }
      return false;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Closes everything in order. A second call is harmless. */
  void close() {
    readiness.close();
    closed = true;
    thread.shutdown();
    loader.onShutdown();
    if (loader.whileStopWaits(() -> acquire(() -> true))) {
      try {
        reconciler.close();
      } finally {
        lock.unlock();
      }
    }
    loader.undoIdleStarts();
  }
}
