package io.mca4j.monitor.record;

import io.mca4j.framework.admin.SwapListener;
import io.mca4j.monitor.record.RecordFile.Kind;
import io.mca4j.monitor.stack.CallSite;
import io.mca4j.oob.inspect.Inspection;
import io.mca4j.wireup.Identity;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Times a rank's calls and counts its messages. Threads: any. Oob calls it under its gate, so it
 * never calls oob while it holds its own lock.
 */
public final class Recorder implements Inspection.MessageObserver, SwapListener {
  /** A stack takes some 10 µs to read, so one is read for each such time spent in calls. */
  private static final long FIRST_QUANTUM_NS = 2_000_000;

  /** The quantum then doubles, so that a file grows with the logarithm of the job's length. */
  private static final int SAMPLES_PER_QUANTUM = 4096;

  private static final long OPEN_CALL_NS = 100_000_000;

  /** The call that one thread is in. */
  static final class Call {
    final Thread thread = Thread.currentThread();
    @Nullable String name;
    long startNs;
    int peer;
    boolean recordedOpen;
  }

  private final RecordFile file;
  private final Identity identity;
  private final ThreadLocal<Call> calls = ThreadLocal.withInitial(Call::new);
  private final long[] messages;
  private final long[] bytes;
  private final long[] sizes = new long[Long.SIZE];
  private @Nullable Call latest;
  private long eventsLeft;
  private long dropped;
  private boolean closed;
  private int openCalls;
  private long inCallsSinceNs;
  private long inCallsNs;
  private long periodStartNs;
  private long unsampledNs;
  private int samples;

  /** Records the first {@code events} calls, sends and matches one by one, or with -1 none. */
  public Recorder(Path folder, Identity identity, long events) throws IOException {
    this.identity = identity;
    file = new RecordFile(RecordFile.path(folder, identity.rank(), identity.incarnation()));
    eventsLeft = events;
    messages = new long[identity.size()];
    bytes = new long[identity.size()];
  }

  /** Starts the clock, unless it runs. */
  synchronized void onProgramStart() {
    if (periodStartNs == 0) {
      long epochNs = ChronoUnit.NANOS.between(Instant.EPOCH, Instant.now());
      periodStartNs = System.nanoTime();
      file.add(
          Kind.BEGIN, file.text(identity.host()), periodStartNs, epochNs - periodStartNs, 0, 0);
    }
  }

  /** Returns null inside another call, as when a reduction's operation makes one. */
  synchronized @Nullable Call begin(String name) {
    Call call = calls.get();
    if (call.name != null) {
      return null;
    }
    call.name = name;
    call.peer = -1;
    call.startNs = System.nanoTime();
    if (openCalls++ == 0) {
      inCallsSinceNs = call.startNs;
    }
    latest = call;
    return call;
  }

  synchronized void end(Call call) {
    long now = System.nanoTime();
    String name = Objects.requireNonNull(call.name);
    call.name = null;
    if (--openCalls == 0) {
      inCallsNs += now - inCallsSinceNs;
    }
    if (call.recordedOpen) {
      call.recordedOpen = false;
      file.add(Kind.CLOSED, 0, 0, 0, 0, 0);
    }
    if (traces()) {
      file.add(Kind.CALL, file.text(name), call.startNs, now, call.thread.threadId(), 0);
    }
    unsampledNs += now - call.startNs;
    if (unsampledNs >= FIRST_QUANTUM_NS << (samples / SAMPLES_PER_QUANTUM)) {
      file.add(Kind.WAIT, site(call, name), call.startNs, now, call.peer, unsampledNs);
      unsampledNs = 0;
      samples++;
    }
  }

  private int site(Call call, String name) {
    return file.text(
        CallSite.of(call.thread).map(at -> at.call() + " at " + at.site()).orElse(name));
  }

  private boolean traces() {
    if (eventsLeft > 0) {
      eventsLeft--;
      return true;
    }
    dropped += eventsLeft == 0 ? 1 : 0;
    return false;
  }

  @Override
  public synchronized void onSend(int destination, long sequence, long length) {
    messages[destination]++;
    bytes[destination] += length;
    sizes[Long.SIZE - Long.numberOfLeadingZeros(length)]++;
    Call call = calls.get();
    call.peer = call.peer < 0 ? destination : call.peer; // A match says more than a send.
    if (traces()) {
      file.add(Kind.SEND, destination, System.nanoTime(), sequence, length, call.thread.threadId());
    }
  }

  @Override
  public synchronized void onMatch(int source, long sequence) {
    Call own = calls.get();
    Call call = own.name != null || latest == null ? own : latest;
    call.peer = source;
    if (traces()) {
      file.add(
          Kind.MATCH,
          source,
          System.nanoTime(),
          sequence,
          call.name != null ? 1 : 0,
          call.thread.threadId());
    }
  }

  @Override
  public synchronized void onSwap(String step) {
    file.add(Kind.SWAP, file.text(step), System.nanoTime(), 0, 0, 0);
    file.flush();
  }

  synchronized void onClock(long offsetNs, long roundTripNs) {
    file.add(Kind.CLOCK, 0, 0, offsetNs, roundTripNs, 0);
  }

  /** Writes out all that has happened since the last call of this. */
  public synchronized void endPeriod() {
    if (periodStartNs == 0 || closed) {
      return;
    }
    long now = System.nanoTime();
    file.add(
        Kind.PERIOD,
        0,
        periodStartNs,
        now,
        inCallsNs + (openCalls > 0 ? now - inCallsSinceNs : 0),
        dropped);
    periodStartNs = now;
    inCallsSinceNs = now;
    inCallsNs = 0;
    dropped = 0;
    drain(Kind.TRAFFIC, messages, bytes);
    drain(Kind.SIZES, sizes, sizes);
    Call call = latest;
    if (call != null
        && call.name != null
        && !call.recordedOpen
        && now - call.startNs > OPEN_CALL_NS) {
      call.recordedOpen = true; // It may never end, and is then what matters most.
      file.add(
          Kind.OPEN,
          file.text(call.name),
          call.startNs,
          call.thread.threadId(),
          site(call, call.name),
          0);
    }
    file.flush();
  }

  private void drain(Kind kind, long[] counts, long[] sums) {
    for (int i = 0; i < counts.length; i++) {
      if (counts[i] > 0) {
        file.add(kind, i, 0, counts[i], sums[i], 0);
        counts[i] = 0;
        sums[i] = 0;
      }
    }
  }

  /** Ends the file. What is recorded later is lost. */
  public synchronized void close() throws IOException {
    if (!closed) {
      endPeriod();
      closed = true;
      file.close();
    }
  }
}
