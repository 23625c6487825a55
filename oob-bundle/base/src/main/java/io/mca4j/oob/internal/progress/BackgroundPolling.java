package io.mca4j.oob.internal.progress;

import io.mca4j.oob.internal.link.Poller;
import io.mca4j.oob.internal.local.Daemons;
import io.mca4j.oob.internal.local.LocalRank;
import io.mca4j.oob.internal.match.Requests;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The thread that polls while the application computes. At each tick it looks, without the gate,
 * whether anyone else has polled.
 */
final class BackgroundPolling {
  private static final long TICK_NS = 1_000_000;

  /** Each tick takes a rank's core for some 10 µs, and blocking calls poll for themselves. */
  private static final long LONG_TICK_NS = 8_000_000;

  private static final int TICKS_BEFORE_LONG_TICKS = 8;
  private static final int TICKS_BEFORE_PAUSING = 3;
  private static final long DEADLINE_SLEEP_NS = 25_000_000;
  private static final long LONG_SLEEP_NS = 1_000_000_000;

  final Gate gate;

  /** Calls that are waiting. It is written under the gate. */
  int waiters;

  private final LocalRank local;
  private final Poller poller;
  private final Requests requests;
  private final long tickNs;
  private final long originNs = System.nanoTime() - 1;
  private volatile @Nullable Thread thread;

  /** The thread is in a long sleep, and must be woken to resume its ticks. */
  private volatile boolean paused;

  /** A new request must end a long tick. To miss one only delays it. */
  private volatile boolean inLongTick;

  private volatile boolean stopped;

  /** The time waited, less the start of a wait that goes on. It is negative during that. */
  private volatile long waitedNs;

  @SuppressWarnings("NullAway") // the gate keeps the reference, and uses it only later
  BackgroundPolling(LocalRank local, Poller poller, Requests requests, int crowding) {
    this.local = local;
    this.poller = poller;
    this.requests = requests;
    tickNs = Math.min(TICK_NS * crowding, LONG_TICK_NS);
    gate = new Gate(local.settings.threadMultiple(), this::onCallerActive);
  }

  void start() {
    thread = Daemons.start("mca-progress", this::run);
  }

  void stop() {
    stopped = true;
    Thread started = thread;
    if (started != null) {
      Daemons.awaitEnd(started);
    }
  }

  void onCallerActive() {
    if (paused) {
      wake();
    }
  }

  void onRequest() {
    if (inLongTick) {
      inLongTick = false;
      LockSupport.unpark(thread);
    }
  }

  void wake() {
    paused = false;
    LockSupport.unpark(thread);
  }

  /** Returns how long any thread may sleep with nothing to do. */
  long sleepNs() {
    return poller.hasDeadlines() ? DEADLINE_SLEEP_NS : LONG_SLEEP_NS;
  }

  long waitedNs() {
    long sampled = waitedNs;
    return sampled >= 0 ? sampled : sampled + System.nanoTime() - originNs;
  }

  private void sampleWaiting() {
    long sampled = waitedNs;
    if ((waiters > 0) == (sampled >= 0)) {
      long now = System.nanoTime() - originNs;
      waitedNs = sampled >= 0 ? sampled - now : sampled + now;
    }
  }

  private void run() {
    gate.registerKernelBarrier();
    long pauseNs = tickNs;
    int ticksAsleep = 0;
    long ticksBlocking = 0;
    while (!stopped) {
      long polls = poller.polls();
      sampleWaiting();
      LockSupport.parkNanos(this, paused ? pauseNs : tickNs);
      paused = false;
      if (gate.hasSleepers()) {
        ticksBlocking = 0;
        if (++ticksAsleep >= TICKS_BEFORE_PAUSING) {
          pauseNs = LONG_SLEEP_NS;
          paused = true;
          if (!gate.hasSleepers()) {
            paused = false; // The caller may have left before it could see the flag.
          }
        }
      } else {
        ticksAsleep = 0;
        if (waiters == 0 && poller.polls() == polls) {
          ticksBlocking = 0;
          pauseNs = takeTurn();
        } else if (requests.unreported > 0
            || (++ticksBlocking > TICKS_BEFORE_LONG_TICKS && !takeLongTick())) {
          ticksBlocking = 0;
        }
      }
    }
  }

  /** Returns false if a request ended it. */
  private boolean takeLongTick() {
    sampleWaiting();
    inLongTick = true;
    LockSupport.parkNanos(this, LONG_TICK_NS);
    boolean lasted = inLongTick;
    inLongTick = false;
    return lasted;
  }

  /** Polls until nothing is left to do or a caller wants the gate. Returns how long to pause. */
  private long takeTurn() {
    gate.lock();
    try {
      local.counters.backgroundTurns++;
      poller.checkDeadlines();
      do {
        if (poller.poll() == 0) {
          paused = true;
          if (poller.coolAll()) {
            return sleepNs();
          }
          paused = false;
        }
      } while (!gate.isWanted() && !stopped);
      return tickNs;
    } finally {
      gate.unlock();
    }
  }
}
