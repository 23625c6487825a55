package io.mca4j.oob.internal.progress;

import io.mca4j.framework.McaException;
import io.mca4j.framework.McaException.Kind;
import io.mca4j.posix.ProcessFence;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Gives one thread at a time the engine.
 *
 * <p>The gate is biased to the application's thread, which passes it with plain loads and stores.
 * Any other thread takes the lock, withdraws the bias, and has the kernel run a memory barrier on
 * the application's behalf. An atomic instruction in each call would instead wait for the previous
 * message's stores to reach the peer's cache. Under {@code mca_thread_multiple} there is no bias.
 */
public final class Gate {
  private static final int OUTSIDE = 0;
  private static final int INSIDE = 1;

  /** In a call, but not holding the engine. */
  private static final int ASIDE = 2;

  private static final int SPINS_BEFORE_PARKING = 200;
  private static final long REVOKE_PAUSE_NS = 20_000;
  private static final VarHandle STATE = stateHandle();

  private final boolean multiple;
  private final Runnable onReturn;
  private final ReentrantLock lock;
  private final Condition signalled;
  private final Set<Thread> interrupted = ConcurrentHashMap.newKeySet();
  private volatile @Nullable Caller bias;
  private volatile int signals; // written under lock
  private volatile int sleepers; // written under lock
  private Caller caller = new Caller(new Thread()); // the latest caller; written under lock
  private boolean kernelBarrier; // written under lock, before any bias

  /** One per thread, so that a thread that lost the bias never writes its successor's state. */
  private static final class Caller {
    final Thread thread;

    @SuppressWarnings("unused") // through STATE
    int state;

    Caller(Thread thread) {
      this.thread = thread;
    }
  }

  /** {@code onReturn} runs when a caller gets the engine back from another thread. */
  Gate(boolean multiple, Runnable onReturn) {
    this.multiple = multiple;
    this.onReturn = onReturn;
    lock = new ReentrantLock(multiple);
    signalled = lock.newCondition();
  }

  private static VarHandle stateHandle() {
    try {
      return MethodHandles.lookup().findVarHandle(Caller.class, "state", int.class);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  /** Lets callers skip their own fence, if the kernel allows. It can take milliseconds. */
  void registerKernelBarrier() {
    if (!multiple && ProcessFence.register()) {
      lock();
      kernelBarrier = true;
      unlock();
    }
  }

  /** Enters for an application call. */
  @SuppressWarnings("ReferenceEquality") // a subclass of Thread could override equals
  public void enter() {
    Caller mine = bias;
    if (mine != null && mine.thread == Thread.currentThread()) {
      // HotSpot keeps an opaque store ahead of the next load; the barrier in revoke orders the CPU.
      STATE.setOpaque(mine, INSIDE);
      if (!kernelBarrier) {
        VarHandle.fullFence();
      }
      if (bias == mine) {
        return;
      }
      STATE.setRelease(mine, OUTSIDE);
    }
    enterSlowly();
  }

  @SuppressWarnings("LockNotBeforeTry") // with several callers the lock is held until exit
  private void enterSlowly() {
    lock.lock();
    if (multiple) {
      if (caller.thread != Thread.currentThread()) {
        caller = new Caller(Thread.currentThread());
      }
      onReturn.run();
      return;
    }
    try {
      if (!caller.thread.equals(Thread.currentThread())) {
        refuseIfInCall();
        revoke();
        refuseIfInCall();
        caller = new Caller(Thread.currentThread());
      }
      takeBias();
      onReturn.run();
    } finally {
      lock.unlock();
    }
  }

  private void refuseIfInCall() {
    if ((int) STATE.getAcquire(caller) != OUTSIDE) {
      throw new McaException(
          Kind.BAD_STATE,
          "Threads \"%s\" and \"%s\" make messaging calls at the same time."
                  .formatted(caller.thread.getName(), Thread.currentThread().getName())
              + " Let them take turns, or run with --mca mca_thread_multiple true.");
    }
  }

  private void takeBias() {
    STATE.setOpaque(caller, INSIDE);
    bias = caller;
  }

  /** Ends an application call. */
  public void exit() {
    if (multiple) {
      unlock();
    } else {
      STATE.setRelease(caller, OUTSIDE);
    }
  }

  /**
   * Takes the engine for the runtime's own work. It is reentrant, also inside an application call.
   */
  @SuppressWarnings("LockNotBeforeTry") // held until unlock
  void lock() {
    if (!insideCall()) {
      lock.lock();
      revoke();
    }
  }

  /** Undoes {@link #lock}, and has sleeping callers look at what changed. */
  void unlock() {
    if (!insideCall()) {
      signalLocked();
      lock.unlock();
    }
  }

  private boolean insideCall() {
    Caller latest = caller;
    return latest.thread.equals(Thread.currentThread()) && (int) STATE.getOpaque(latest) == INSIDE;
  }

  private void revoke() {
    Caller holder = bias;
    if (holder == null) {
      return;
    }
    bias = null;
    if (kernelBarrier && !holder.thread.equals(Thread.currentThread())) {
      ProcessFence.run();
    }
    for (int spins = 0; (int) STATE.getAcquire(holder) == INSIDE; spins++) {
      if (spins < SPINS_BEFORE_PARKING) {
        Thread.onSpinWait();
      } else {
        LockSupport.parkNanos(REVOKE_PAUSE_NS);
      }
    }
  }

  /** Needs no lock, and so may be a moment old. */
  public @Nullable Thread latestCaller() {
    Thread thread = caller.thread;
    return thread.isAlive() ? thread : null;
  }

  /** Returns whether a thread is waiting for the engine. */
  boolean isWanted() {
    return lock.hasQueuedThreads();
  }

  /** Inside a call: lets a thread that wants the engine have it. Returns whether one did. */
  boolean offer() {
    if (multiple ? !isWanted() : bias != null) {
      return false;
    }
    standAside(() -> {});
    return true;
  }

  /** Inside a call: runs {@code action} without holding the engine. */
  @SuppressWarnings("LockNotBeforeTry") // restores the state that it found
  void standAside(Runnable action) {
    if (multiple) {
      lock.unlock();
    } else {
      STATE.setRelease(caller, ASIDE);
    }
    try {
      action.run();
    } finally {
      lock.lock();
      if (!multiple) {
        takeBias();
        lock.unlock();
      }
      onReturn.run();
    }
  }

  /** Returns a ticket for {@link #sleep}, to be taken before the last look for work. */
  int ticket() {
    return signals;
  }

  /** Inside a call: sleeps without holding the engine. */
  @SuppressWarnings({
    "WaitNotInLoop",
    "NonAtomicVolatileUpdate",
    "LockNotBeforeTry"
  }) // the caller loops; the lock is held
  void sleep(int ticket, long timeoutNs) {
    if (!multiple) {
      STATE.setRelease(caller, ASIDE);
      lock.lock();
      bias = null;
    }
    sleepers++;
    try {
      if (signals == ticket) {
        long _ = signalled.awaitNanos(timeoutNs);
      }
    } catch (InterruptedException e) {
      interrupted.add(Thread.currentThread());
    } finally {
      sleepers--;
      if (!multiple) {
        takeBias();
        lock.unlock();
      }
      onReturn.run();
    }
  }

  /** Gives the thread back an interrupt that {@link #sleep} took. */
  void restoreInterrupt() {
    if (!interrupted.isEmpty() && interrupted.remove(Thread.currentThread())) {
      Thread.currentThread().interrupt();
    }
  }

  /** Returns whether the thread was interrupted, also in a sleep, and clears that. */
  public boolean takeInterrupt() {
    restoreInterrupt();
    return Thread.interrupted();
  }

  boolean hasSleepers() {
    return sleepers > 0;
  }

  /** Wakes the sleeping callers, from any thread. Returns whether there were any. */
  boolean signal() {
    lock.lock();
    try {
      signalLocked();
      return sleepers > 0;
    } finally {
      lock.unlock();
    }
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // the lock is held
  private void signalLocked() {
    signals++;
    signalled.signalAll();
  }
}
