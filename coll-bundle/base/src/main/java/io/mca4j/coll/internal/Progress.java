package io.mca4j.coll.internal;

import io.mca4j.oob.Oob;
import io.mca4j.oob.Request;
import io.mca4j.oob.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Advances the started calls of all groups, from inside the program's waits and tests.
 *
 * <p>It learns of a completion only from oob's {@code test} and {@code awaitAny}, which are logged,
 * and visits groups in the order that they became active. So a replay sends in the same order.
 *
 * <p>Threads: groups advance under this object's monitor. A thread that goes to wait in oob first
 * claims the groups that no other has, since oob reports a completion to one waiter only.
 */
final class Progress {
  /** With several threads: how soon a waiting one notices groups that it has not claimed. */
  private static final long RECHECK_NS = 2_000_000;

  private static final long FOR_EVER = Long.MAX_VALUE;

  private final Oob oob;
  private final boolean threadMultiple;
  private final List<Group> groups = new ArrayList<>();
  private volatile boolean active;
  private int sleepers;

  Progress(Oob oob, boolean threadMultiple) {
    this.oob = oob;
    this.threadMultiple = threadMultiple;
  }

  boolean active() {
    return active;
  }

  synchronized Started start(Group group, Arguments arguments) {
    Started call = new Started(arguments);
    group.queue.add(call);
    if (group.queue.size() == 1) {
      groups.add(group);
      active = true;
      poll(group);
    }
    return call;
  }

  synchronized byte[] stateOf(Group group) {
    return group.save();
  }

  synchronized void close(Group group) {
    group.closing = true;
    if (group.queue.isEmpty()) {
      group.close();
    }
  }

  void poll() {
    if (active) {
      synchronized (this) {
        for (int i = groups.size() - 1; i >= 0; i--) {
          if (isFree(groups.get(i))) {
            poll(groups.get(i));
          }
        }
      }
    }
  }

  private void poll(Group group) {
    do {
      advance(group);
    } while (isFree(group) && group.execution.tryComplete());
  }

  /** Only its own thread may touch a confined buffer. */
  private boolean isFree(Group group) {
    Started first = group.queue.peek();
    return !group.claimed && first != null && (!threadMultiple || first.arguments.isAccessible());
  }

  private void advance(Group group) {
    while (isFree(group) && group.advance()) {
      wakeSleepers();
    }
    if (group.queue.isEmpty()) {
      groups.remove(group);
      active = !groups.isEmpty();
      if (group.closing) {
        group.close();
      }
    }
  }

  private void wakeSleepers() {
    if (sleepers > 0) {
      notifyAll();
    }
  }

  boolean test(Request request) {
    poll();
    return request instanceof Started call ? call.isDone() : oob.test(request);
  }

  /** A status is needed only for a request of oob. */
  void await(Request request, @Nullable Status status) {
    if (request instanceof Started call) {
      awaitAny(new Request[] {call});
      call.throwIfFailed();
      return;
    }
    if (active && !oob.test(request)) {
      awaitAny(new Request[] {request});
    }
    oob.await(request, Objects.requireNonNull(status));
  }

  int awaitAny(Request[] requests) {
    boolean interrupted = false;
    try {
      while (true) {
        try {
          return awaitAny(requests, FOR_EVER, false);
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  int awaitAny(Request[] requests, Duration timeout) throws InterruptedException {
    return awaitAny(requests, TimeUnit.NANOSECONDS.convert(timeout), true);
  }

  private int awaitAny(Request[] requests, long timeoutNs, boolean timed)
      throws InterruptedException {
    long startNs = timed ? System.nanoTime() : 0;
    List<Request> watched = new ArrayList<>();
    List<Group> owners = new ArrayList<>();
    boolean idle = false;
    while (true) {
      long leftNs = timed ? Math.max(0, timeoutNs - (System.nanoTime() - startNs)) : FOR_EVER;
      boolean anyStarted = false;
      boolean shared;
      watched.clear();
      owners.clear();
      synchronized (this) {
        for (int i = groups.size() - 1; threadMultiple && i >= 0; i--) {
          advance(groups.get(i)); // Another thread stops at a call with confined buffers.
        }
        for (int i = 0; i < requests.length; i++) {
          if (!(requests[i] instanceof Started call)) {
            watched.add(requests[i]);
          } else if (call.isDone()) {
            return i;
          } else {
            anyStarted = true;
          }
        }
        if (requests.length == 0) {
          return -1;
        }
        // An idle thread leaves all groups to another: only a wait without a timeout finds out
        // that it can never end.
        if (!idle || !watched.isEmpty() || !isAnyClaimed()) {
          claim(watched, owners);
        }
        shared = threadMultiple && !owners.containsAll(groups);
      }
      int own = watched.size() - owners.size();
      // Unless it is this short, a wait ends only as oob says, which a replay repeats.
      boolean brief = shared && leftNs > RECHECK_NS;
      long waitNs = brief ? RECHECK_NS : leftNs;
      int index = -1;
      try {
        Request[] all = watched.toArray(new Request[0]);
        index = timed || brief ? oob.awaitAny(all, Duration.ofNanos(waitNs)) : oob.awaitAny(all);
      } finally {
        release(owners, index - own, index < own ? null : watched.get(index));
      }
      if (index >= 0 && index < own) {
        return List.of(requests).indexOf(watched.get(index));
      }
      if (index == -1 && !anyStarted) {
        return -1;
      }
      if (index == -1) {
        sleep(requests, Math.min(waitNs, RECHECK_NS));
      }
      idle = index < 0;
      if (idle && timed && !brief) {
        return Oob.TIMED_OUT;
      }
    }
  }

  /**
   * Adds each free group's requests to {@code watched}, and the group to {@code owners} for each.
   */
  private void claim(List<Request> watched, List<Group> owners) {
    int own = watched.size();
    for (Group group : groups) {
      if (isFree(group)) {
        group.claimed = true;
        group.execution.addRequests(watched);
        while (own + owners.size() < watched.size()) {
          owners.add(group);
        }
      }
    }
  }

  private boolean isAnyClaimed() {
    for (Group group : groups) {
      if (group.claimed) {
        return true;
      }
    }
    return false;
  }

  private synchronized void release(List<Group> owners, int index, @Nullable Request completed) {
    for (Group group : owners) {
      group.claimed = false;
    }
    if (completed != null) {
      Group group = owners.get(index);
      group.execution.complete(completed);
      advance(group);
    }
    wakeSleepers();
  }

  /** Waits for another thread, which has claimed the groups of these calls. */
  @SuppressWarnings("WaitNotInLoop") // the caller loops
  private synchronized void sleep(Request[] requests, long timeoutNs) throws InterruptedException {
    for (Request request : requests) {
      if (request instanceof Started call && call.isDone()) {
        return;
      }
    }
    for (Group group : groups) {
      if (isFree(group) && !isAnyClaimed()) {
        return;
      }
    }
    sleepers++;
    try {
      TimeUnit.NANOSECONDS.timedWait(this, timeoutNs);
    } finally {
      sleepers--;
    }
  }
}
