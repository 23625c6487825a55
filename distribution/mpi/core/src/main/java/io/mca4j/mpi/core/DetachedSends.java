package io.mca4j.mpi.core;

import io.mca4j.job.Job;
import io.mca4j.oob.Request;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** Counts the bytes held by sends that outlive their call. Any thread may use it. */
final class DetachedSends {
  private record Send(Request request, long bytes) {}

  private final Deque<Send> sends = new ArrayDeque<>();
  private long held;

  synchronized void add(Request request, long bytes) {
    sends.add(new Send(request, bytes));
    held += bytes;
    while (!sends.isEmpty() && released(sends.getFirst())) {
      sends.removeFirst();
    }
  }

  /** Returns whether the sends still pending hold at most this many bytes. */
  synchronized boolean holdAtMost(long bytes) {
    if (held > bytes) {
      sends.removeIf(this::released);
    }
    return held <= bytes;
  }

  void awaitAll() {
    List<Send> pending;
    synchronized (this) {
      pending = List.copyOf(sends);
      sends.clear();
      held = 0;
    }
    Job job = Mpi.job();
    job.awaitAll(pending.stream().map(Send::request).toArray(Request[]::new));
  }

  private boolean released(Send send) {
    boolean complete = Mpi.job().test(send.request);
    held -= complete ? send.bytes : 0;
    return complete;
  }
}
