package io.mca4j.oob.internal.progress;

import io.mca4j.oob.internal.link.ActiveTransport;
import io.mca4j.oob.internal.link.Poller;
import io.mca4j.oob.internal.local.LocalRank;
import io.mca4j.oob.internal.match.Requests;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides who polls, and how to wait. A waiting call spins, then yields, then sleeps until a
 * watcher wakes it. While the application computes, a background thread polls in its place.
 */
public final class Progress implements ActiveTransport.Listener {
  /** What {@link #step} takes after work, and first. */
  public static final long FRESH = 0;

  private static final long ASLEEP = Long.MAX_VALUE;

  /**
   * A time, since a poll takes 300 times as long before it is compiled. It must outlast a peer's
   * waking, or two ranks keep each other asleep.
   */
  private static final long SPIN_NS = 60_000;

  private static final int SPINS_PER_CLOCK = 64;

  /** A pause outlasts a poll, and pausing this early added a sixth to the latency of sm. */
  private static final int TIGHT_SPINS = 200;

  private static final long YIELD_NS = 2_000_000;

  /** With more ranks than cores, the rank that is waited for probably needs this core. */
  private static final int CROWDED_SPINS = 2;

  private static final long CROWDED_YIELD_NS = 200_000;

  /**
   * With more ranks to a core than this, a slow yield is only the other ranks taking their turns.
   */
  private static final int MILD_CROWDING = 2;

  private static final long TURNS_YIELD_NS = 20_000_000;

  private static final long SLOW_YIELD_NS = 1_000_000;
  private static final int YIELD_PENALTY = 20;

  /**
   * So early in a job, the thread that takes the core is the compiler, and has better use for it.
   */
  private static final long COLD_NS = 2_000_000_000L;

  private static final long MAX_PENALTY_NS = 1_000_000_000;

  public final Gate gate;
  private final LocalRank local;
  private final Poller poller;
  private final @Nullable Runnable whileWaiting;
  private final int crowding;
  private final long yieldNs;

  private final BackgroundPolling background;
  private final long originNs = System.nanoTime() - 1;

  private long spinStartNs;
  private long noYieldUntilNs;
  private boolean held;
  private long heldUntilNs;

  /** {@code crowding} is how many ranks share a CPU, rounded up. */
  public Progress(
      LocalRank local,
      Poller poller,
      Requests requests,
      int crowding,
      @Nullable Runnable whileWaiting) {
    this.local = local;
    this.poller = poller;
    background = new BackgroundPolling(local, poller, requests, crowding);
    gate = background.gate;
    this.whileWaiting = whileWaiting;
    this.crowding = crowding;
    yieldNs =
        crowding > MILD_CROWDING ? TURNS_YIELD_NS : crowding > 1 ? CROWDED_YIELD_NS : YIELD_NS;
  }

  /** Runs the runtime's own work, from any thread. */
  public <T> T exclusively(Supplier<T> action) {
    gate.lock();
    try {
      return action.get();
    } finally {
      gate.unlock();
    }
  }

  /** Changes something from outside a messaging call, and sees that a poll follows. */
  public void update(Runnable action) {
    gate.lock();
    try {
      action.run();
    } finally {
      gate.unlock();
      background.wake();
    }
  }

  /**
   * Outside a call: polls until {@code obstacle}, which runs under the gate, is empty. Returns what
   * it said last.
   */
  public <T> Optional<T> pollUntilGone(
      Supplier<Optional<T>> obstacle, Duration timeout, long pauseNs) {
    long start = System.nanoTime();
    while (true) {
      Optional<T> found =
          exclusively(
              () -> {
                if (local.hasJoined()) {
                  poller.poll();
                }
                return obstacle.get();
              });
      onCallerActive();
      if (found.isEmpty()
          || timeout.minusNanos(System.nanoTime() - start).isNegative()
          || !hasThreads()) {
        return found;
      }
      LockSupport.parkNanos(pauseNs);
    }
  }

  /** See {@link Poller#poll}. */
  public void poll() {
    poller.poll();
  }

  /** See {@link Poller#flush}. */
  public void flush() {
    poller.flush();
  }

  public boolean hasThreads() {
    return whileWaiting == null;
  }

  public void start() {
    if (hasThreads() && local.size > 1) {
      background.start();
    }
  }

  public void stop() {
    background.stop();
  }

  public void beginWait() {
    background.waiters++;
  }

  public void endWait() {
    background.waiters--;
    gate.restoreInterrupt();
  }

  /**
   * Returns whether the next {@link #step} would sleep, so that it is time to ask if the wait can
   * end.
   */
  public static boolean willSleep(long idle) {
    return idle == ASLEEP;
  }

  /**
   * Polls once inside a waiting call, and idles if there was nothing to do.
   *
   * @param idle what the last step returned: a count of spins, minus the time at which yielding
   *     began, or ASLEEP
   */
  public long step(long idle, long maxSleepNs) {
    long next = stepOnce(idle, maxSleepNs);
    if (!held) {
      return next;
    }
    awaitRelease();
    return FRESH;
  }

  /**
   * Under the gate: keeps the application from seeing anything new, until a release or the limit.
   */
  public void hold(Duration limit) {
    held = true;
    heldUntilNs = local.nowNs() + limit.toNanos();
  }

  /** Under the gate: ends a hold, and returns false if a call has already left it at its limit. */
  public boolean release() {
    boolean lasted = held;
    held = false;
    return lasted;
  }

  public boolean isHeld() {
    return held;
  }

  /** Inside a call: makes progress until no hold is left. */
  public void awaitRelease() {
    beginWait();
    try {
      for (long idle = FRESH; held; ) {
        long leftNs = heldUntilNs - local.nowNs();
        if (leftNs > 0) {
          idle = stepOnce(idle, leftNs);
        } else {
          held = false;
        }
      }
    } finally {
      endWait();
    }
  }

  private long stepOnce(long idle, long maxSleepNs) {
    if (poller.poll() > 0) {
      if (local.settings.threadMultiple()) {
        gate.signal();
      }
      gate.offer();
      return FRESH;
    }
    if (gate.offer()) {
      return idle;
    }
    if (idle >= 0 && idle != ASLEEP && whileWaiting == null && !hasSpunEnough(idle)) {
      if (idle > TIGHT_SPINS) {
        Thread.onSpinWait();
      }
      return idle + 1;
    }
    return rest(idle, maxSleepNs);
  }

  private boolean hasSpunEnough(long spun) {
    if (crowding > 1) {
      return spun >= CROWDED_SPINS;
    }
    if (spun == 0 || spun % SPINS_PER_CLOCK != 0) {
      return false;
    }
    long now = System.nanoTime();
    if (spun == SPINS_PER_CLOCK) {
      spinStartNs = now;
    }
    return now - spinStartNs > SPIN_NS;
  }

  /**
   * A yield to a thread that computes costs a whole time slice, while a sleeper is woken ahead of
   * it. So after one such yield, waits go straight to sleep for a while.
   */
  @SuppressWarnings("ThreadPriorityCheck") // only speed depends on the yield
  private long yieldOnce(long idle) {
    long now = System.nanoTime() - originNs;
    if (now < noYieldUntilNs || (idle < 0 && now + idle > yieldNs)) {
      return ASLEEP;
    }
    Thread.yield();
    long tookNs = System.nanoTime() - originNs - now;
    if (tookNs > SLOW_YIELD_NS && crowding <= MILD_CROWDING && (crowding > 1 || now > COLD_NS)) {
      noYieldUntilNs = now + Math.min(tookNs * YIELD_PENALTY, MAX_PENALTY_NS);
    }
    return idle < 0 ? idle : -now;
  }

  private long rest(long idle, long maxSleepNs) {
    if (whileWaiting != null) {
      poller.checkDeadlines();
      gate.standAside(whileWaiting);
      return ASLEEP;
    }
    if (idle != ASLEEP) {
      return yieldOnce(idle);
    }
    int ticket = gate.ticket();
    poller.checkDeadlines();
    if (poller.coolAll()) {
      local.counters.sleeps++;
      gate.sleep(ticket, Math.min(maxSleepNs, background.sleepNs()));
    }
    return ASLEEP;
  }

  @Override
  public void onFault(Throwable cause) {
    exclusively(() -> local.breakDown(cause));
  }

  @Override
  public void onWork() {
    if (!gate.signal()) {
      background.wake();
    }
  }

  public void onCallerActive() {
    background.onCallerActive();
  }

  /** Sees that a request gets its polls, should the application go off to compute. */
  public void onRequest() {
    background.onRequest();
  }

  /** Returns the time that calls have waited so far. It needs no gate. */
  public long waitedNs() {
    return background.waitedNs();
  }
}
