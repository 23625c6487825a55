package io.mca4j.mpi.core.window;

import java.util.ArrayDeque;

/**
 * A window's lock, and the ranks that wait for it: at most one entry for each. Threads: one at a
 * time.
 */
final class LockQueue {
  /**
   * How often a shared lock may pass a waiting exclusive one. With none, holders that wait for each
   * other's messages would deadlock; with no limit, ranks that poll would starve a writer.
   */
  static final int MAX_OVERTAKES = 1024;

  private record Waiter(boolean exclusive, Runnable grant) {}

  private final ArrayDeque<Waiter> waiters = new ArrayDeque<>();
  private int holders;
  private boolean heldExclusively;
  private int overtakes;

  /** Runs {@code grant} once the lock is the caller's, which may be at once. */
  void lock(boolean exclusive, Runnable grant) {
    Waiter waiter = new Waiter(exclusive, grant);
    if (fits(waiter) && (waiters.isEmpty() || overtakes++ < MAX_OVERTAKES)) {
      admit(waiter);
    } else {
      waiters.add(waiter);
    }
  }

  void unlock() {
    holders--;
    while (!waiters.isEmpty() && fits(waiters.element())) {
      overtakes = 0;
      admit(waiters.remove());
    }
  }

  private boolean fits(Waiter waiter) {
    return holders == 0 || !(waiter.exclusive || heldExclusively);
  }

  private void admit(Waiter waiter) {
    holders++;
    heldExclusively = waiter.exclusive;
    waiter.grant.run();
  }
}
