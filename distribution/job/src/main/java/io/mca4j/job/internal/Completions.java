package io.mca4j.job.internal;

import static io.mca4j.framework.McaException.Kind.BAD_ARGUMENT;
import static io.mca4j.job.PointToPoint.ANY_SOURCE;
import static io.mca4j.job.PointToPoint.ANY_TAG;
import static io.mca4j.job.PointToPoint.NO_RANK;
import static io.mca4j.job.PointToPoint.TIMED_OUT;

import io.mca4j.coll.Coll;
import io.mca4j.framework.McaException;
import io.mca4j.oob.Oob;
import io.mca4j.oob.Request;
import io.mca4j.oob.Status;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Every wait and test of the program's, for all communicators. While a started collective is under
 * way they go through coll, which advances it; otherwise oob's own requests go straight to oob.
 */
final class Completions {
  private static final int NONE_LEFT = -1;
  private static final int POLLS_BEFORE_PARKING = 1000;
  private static final long PARK_NS = 50_000;

  private final Oob oob;
  private final Coll coll;

  Completions(Oob oob, Coll coll) {
    this.oob = oob;
    this.coll = coll;
  }

  /** Returns whether a call may block in oob, since no collective needs this rank meanwhile. */
  boolean mayBlock() {
    return !coll.active();
  }

  void advance() {
    if (coll.active()) {
      coll.poll();
    }
  }

  /** Repeats an attempt until it succeeds, or returns false once the call {@link #mayBlock}. */
  boolean pollUntil(BooleanSupplier attempt) {
    for (long polls = 0; coll.active(); polls++) {
      if (attempt.getAsBoolean()) {
        return true;
      }
      coll.poll();
      if (polls > POLLS_BEFORE_PARKING) {
        LockSupport.parkNanos(PARK_NS);
      }
    }
    return false;
  }

  void await(Request request, Status status) {
    if (request instanceof TrackedRequest tracked) {
      awaitTracked(tracked, status);
    } else if (mayBlock()) {
      oob.await(notNull(request), status);
    } else {
      coll.await(notNull(request), status);
    }
  }

  private void awaitTracked(TrackedRequest request, Status status) {
    request.reported = true;
    Request inner = request.inner;
    if (inner == null) {
      status.set(NO_RANK, ANY_TAG, 0);
      return;
    }
    coll.await(inner, status);
    if (inner instanceof Coll.Pending) {
      status.set(ANY_SOURCE, ANY_TAG, 0);
    }
  }

  void awaitAll(Request[] requests) {
    if (isPlain(requests)) {
      oob.awaitAll(requests);
      return;
    }
    Status status = new Status();
    RuntimeException failure = null;
    for (Request request : requests) {
      try {
        await(request, status);
      } catch (RuntimeException e) {
        failure = failure == null ? e : failure;
      }
    }
    if (failure != null) {
      throw failure;
    }
  }

  boolean test(Request request) {
    if (request instanceof TrackedRequest tracked) {
      Request inner = tracked.inner;
      tracked.reported = tracked.reported || inner == null || coll.test(inner);
      return tracked.reported;
    }
    return mayBlock() ? oob.test(notNull(request)) : coll.test(notNull(request));
  }

  boolean cancel(Request request) {
    if (!(request instanceof TrackedRequest tracked)) {
      return oob.cancel(notNull(request));
    }
    Request inner = tracked.inner;
    if (inner instanceof Coll.Pending) {
      throw new McaException(
          BAD_ARGUMENT, "Only a receive can be cancelled, and this request is a collective.");
    }
    boolean cancelled = inner != null && oob.cancel(inner);
    tracked.reported |= cancelled;
    return cancelled;
  }

  int awaitAny(Request[] requests) {
    try {
      return isPlain(requests) ? oob.awaitAny(requests) : awaitMixed(requests, null);
    } catch (InterruptedException e) {
      throw new IllegalStateException("a wait with no timeout was interrupted", e);
    }
  }

  int awaitAny(Request[] requests, Duration timeout) throws InterruptedException {
    if (timeout.isNegative()) {
      throw new McaException(BAD_ARGUMENT, "The timeout " + timeout + " is negative.");
    }
    return isPlain(requests) ? oob.awaitAny(requests, timeout) : awaitMixed(requests, timeout);
  }

  int testAny(Request[] requests) {
    return poll(requests, isPlain(requests));
  }

  /** Returns {@code first}, unless it is no index, with all other requests that are complete. */
  int[] withOthers(int first, Request[] requests) {
    return IntStream.iterate(first, index -> index >= 0, _ -> testAny(requests)).sorted().toArray();
  }

  /** A wait of no time, which an interrupt does not end. */
  private int poll(Request[] requests, boolean plain) {
    boolean interrupted = Thread.interrupted();
    try {
      while (true) {
        try {
          return plain
              ? oob.awaitAny(requests, Duration.ZERO)
              : awaitMixed(requests, Duration.ZERO);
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

  private int awaitMixed(Request[] requests, @Nullable Duration timeout)
      throws InterruptedException {
    Request[] open = new Request[requests.length];
    int[] indexes = new int[requests.length];
    int count = 0;
    for (int i = 0; i < requests.length; i++) {
      if (!(requests[i] instanceof TrackedRequest)) {
        open[count] = requests[i];
        indexes[count++] = i;
      }
    }
    // Only oob knows whether any of its own requests is still unreported.
    int found = count == 0 ? NONE_LEFT : poll(Arrays.copyOf(open, count), true);
    if (found >= 0) {
      return indexes[found];
    }
    count = found == NONE_LEFT ? 0 : count;
    for (int i = 0; i < requests.length; i++) {
      if (requests[i] instanceof TrackedRequest tracked && !tracked.reported) {
        Request inner = tracked.inner;
        if (inner == null) {
          tracked.reported = true;
          return i;
        }
        open[count] = inner;
        indexes[count++] = i;
      }
    }
    if (count == 0) {
      return NONE_LEFT;
    }
    open = Arrays.copyOf(open, count);
    found = timeout == null ? coll.awaitAny(open) : coll.awaitAny(open, timeout);
    if (found == TIMED_OUT || found == NONE_LEFT) {
      return found;
    }
    if (requests[indexes[found]] instanceof TrackedRequest tracked) {
      tracked.reported = true;
    }
    return indexes[found];
  }

  /** Returns whether oob can serve this wait by itself. */
  private boolean isPlain(Request[] requests) {
    boolean plain = mayBlock();
    for (Request request : requests) {
      plain &= !(notNull(request) instanceof TrackedRequest);
    }
    return plain;
  }

  private static Request notNull(@Nullable Request request) {
    if (request == null) {
      throw new McaException(BAD_ARGUMENT, "A request is null. Pass only started requests.");
    }
    return request;
  }
}
