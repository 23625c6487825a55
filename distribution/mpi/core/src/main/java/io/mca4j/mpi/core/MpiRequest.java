package io.mca4j.mpi.core;

import io.mca4j.framework.McaException;
import io.mca4j.job.Job;
import io.mca4j.oob.Request;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A request: some of the job's requests, and a last step to take when they are complete. The wait
 * or test that reports it makes it null, or inactive if it is persistent.
 *
 * <p>Threads: one at a time, except that another may {@link #cancel} it.
 */
public final class MpiRequest {
  /** The null request. */
  public static final MpiRequest NULL = new MpiRequest(null, null);

  /** Freed receives whose last step has yet to put the data in place. */
  private static final Queue<Work> FREED = new ConcurrentLinkedQueue<>();

  private volatile @Nullable Work work;
  private @Nullable Supplier<MpiRequest> starter;

  /** One run of a request. */
  private static final class Work {
    final Request[] parts;
    final Supplier<MpiStatus> finish;
    boolean receive;
    boolean unpacks;
    volatile boolean cancelled;
    int complete;
    @Nullable MpiStatus status;
    @Nullable McaException failure;

    Work(Supplier<MpiStatus> finish, Request[] parts) {
      this.parts = parts;
      this.finish = finish;
    }

    boolean isReady() {
      return cancelled || complete == parts.length;
    }

    boolean test(Job job) {
      while (!isReady() && job.test(parts[complete])) {
        complete++;
      }
      return isReady();
    }

    MpiStatus await() {
      if (status == null && failure == null && !cancelled) {
        try {
          status = finish.get();
        } catch (McaException e) {
          failure = e;
        }
        complete = parts.length;
      }
      if (failure != null && !cancelled) {
        throw failure;
      }
      return status == null || cancelled ? MpiStatus.CANCELLED : status;
    }
  }

  private MpiRequest(@Nullable Work work, @Nullable Supplier<MpiRequest> starter) {
    this.work = work;
    this.starter = starter;
  }

  /**
   * Returns a request that is ready when all {@code parts} are complete.
   *
   * @param finish runs once, in the wait or test that reports the request. It must await the parts
   *     itself, since a plain wait calls it at once.
   */
  public static MpiRequest of(Supplier<MpiStatus> finish, Request... parts) {
    return new MpiRequest(new Work(finish, parts), null);
  }

  /** Returns a request that is complete already. */
  public static MpiRequest completed(MpiStatus status) {
    return of(() -> status);
  }

  /** Returns an inactive request, for which each {@link #start} calls {@code starter}. */
  public static MpiRequest persistent(Supplier<MpiRequest> starter) {
    return new MpiRequest(null, starter);
  }

  /** Returns a request that awaits {@code part} and then runs {@code then}. */
  static MpiRequest after(Request part, Runnable then) {
    return of(
        () -> {
          Mpi.job().await(part);
          then.run();
          return MpiStatus.EMPTY;
        },
        part);
  }

  /** Returns a request that awaits all of these and then runs {@code then}. */
  static MpiRequest after(List<MpiRequest> requests, Runnable then) {
    List<Request> parts = new ArrayList<>();
    for (MpiRequest request : requests) {
      Work run = request.work;
      parts.addAll(run == null ? List.of() : Arrays.asList(run.parts));
    }
    return of(
        () -> {
          awaitAll(requests.toArray(MpiRequest[]::new));
          then.run();
          return MpiStatus.EMPTY;
        },
        parts.toArray(Request[]::new));
  }

  static MpiRequest receive(Request part, boolean unpacks, Supplier<MpiStatus> finish) {
    Work work = new Work(finish, new Request[] {part});
    work.receive = true;
    work.unpacks = unpacks;
    return new MpiRequest(work, null);
  }

  /** Unpacks what has arrived for freed receives. Every call that can tell of an arrival does. */
  static void finishFreed() {
    if (!FREED.isEmpty()) {
      synchronized (FREED) {
        for (Work freed : List.copyOf(FREED)) {
          if (freed.test(Mpi.job()) && FREED.remove(freed)) {
            freed.await();
          }
        }
      }
    }
  }

  public void start() {
    if (starter == null || work != null) {
      throw ErrorClass.REQUEST.error(
          starter == null ? "request is freed, or is not persistent." : "request is still active.");
    }
    work = starter.get().work;
  }

  public boolean isNull() {
    return work == null && starter == null;
  }

  /** Makes this null. What it started goes on. */
  public void free() {
    if (isNull()) {
      throw ErrorClass.REQUEST.error("request is null: it has completed, or was freed.");
    }
    Work run = work;
    if (run != null && run.unpacks) {
      FREED.add(run);
    }
    work = null;
    starter = null;
  }

  /** Withdraws a receive that no message has matched. Anything else completes as it would have. */
  public void cancel() {
    Work run = work;
    if (run != null && run.receive && !run.isReady() && Mpi.job().cancel(run.parts[0])) {
      run.cancelled = true;
    }
  }

  public MpiStatus await() {
    Work run = work;
    if (run == null) {
      return MpiStatus.EMPTY;
    }
    try {
      MpiStatus status = run.await();
      finishFreed();
      return status;
    } finally {
      work = null;
    }
  }

  /** Returns the status, or null if the request is not complete. */
  public @Nullable MpiStatus test() {
    return isComplete() ? await() : null;
  }

  /** Like {@link #test}, but leaves the request active. */
  public @Nullable MpiStatus peek() {
    Work run = work;
    return run == null ? MpiStatus.EMPTY : isComplete() ? run.await() : null;
  }

  private boolean isComplete() {
    Work run = work;
    return run == null || run.test(Mpi.job());
  }

  /** Waits for every request, so that all buffers are free, and then throws the first failure. */
  public static MpiStatus[] awaitAll(MpiRequest[] requests) {
    return report(requests, _ -> true);
  }

  /** Returns null, and reports no request, unless all are complete. */
  public static MpiStatus @Nullable [] testAll(MpiRequest[] requests) {
    for (MpiRequest request : requests) {
      if (!request.isComplete()) {
        return null;
      }
    }
    return awaitAll(requests);
  }

  /** Returns {@link MpiStatus#EMPTY} if no request is active. */
  public static MpiStatus awaitAny(MpiRequest[] requests) {
    int index = ready(requests, true);
    return index < 0 ? MpiStatus.EMPTY : requests[index].await().at(index);
  }

  /** Returns null if none is complete, and {@link MpiStatus#EMPTY} if none is active. */
  public static @Nullable MpiStatus testAny(MpiRequest[] requests) {
    int index = ready(requests, false);
    if (index < 0) {
      return index == Job.TIMED_OUT ? null : MpiStatus.EMPTY;
    }
    return requests[index].await().at(index);
  }

  /** Returns null if no request is active. */
  public static MpiStatus @Nullable [] awaitSome(MpiRequest[] requests) {
    return ready(requests, true) < 0 ? null : testSome(requests);
  }

  /** Returns null if no request is active. */
  public static MpiStatus @Nullable [] testSome(MpiRequest[] requests) {
    return Arrays.stream(requests).allMatch(request -> request.work == null)
        ? null
        : report(requests, request -> request.work != null && request.isComplete());
  }

  private static MpiStatus[] report(MpiRequest[] requests, Predicate<MpiRequest> chosen) {
    List<MpiStatus> statuses = new ArrayList<>(requests.length);
    McaException first = null;
    for (int i = 0; i < requests.length; i++) {
      try {
        if (chosen.test(requests[i])) {
          statuses.add(requests[i].await().at(i));
        }
      } catch (McaException e) {
        first = first == null ? e : first;
      }
    }
    if (first != null) {
      throw first;
    }
    return statuses.toArray(MpiStatus[]::new);
  }

  /** Returns the index of a ready request, -1 if none is active, or {@link Job#TIMED_OUT}. */
  private static int ready(MpiRequest[] requests, boolean waits) {
    Job job = Mpi.job();
    while (true) {
      List<Work> active = new ArrayList<>(requests.length);
      for (int i = 0; i < requests.length; i++) {
        Work run = requests[i].work;
        if (run != null && run.isReady()) {
          return i;
        } else if (run != null) {
          active.add(run);
        }
      }
      if (active.isEmpty()) {
        return -1;
      }
      Request[] parts = new Request[active.size()];
      Arrays.setAll(parts, i -> active.get(i).parts[active.get(i).complete]);
      int index = waits ? job.awaitAny(parts) : job.testAny(parts);
      if (index == Job.TIMED_OUT) {
        return index;
      }
      // -1: another thread has cancelled them all.
      active.get(Math.max(index, 0)).complete++;
    }
  }
}
