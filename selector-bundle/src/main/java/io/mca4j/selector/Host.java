package io.mca4j.selector;

import io.mca4j.framework.McaContext;
import io.mca4j.framework.Parameters;
import io.mca4j.framework.admin.LogEntry;
import io.mca4j.selector.bundles.TimedCall;
import io.mca4j.selector.params.ParameterStore;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** What every part of the selector shares: the parameters, standard error and the watchers. */
final class Host {
  static final String START_TIMEOUT = "mca_start_timeout";
  static final String DRAIN_TIMEOUT = "mca_drain_timeout";

  /** The verbosity at which each step of the life cycle is traced. */
  static final int STEPS = 10;

  private static final int MAX_LOG_ENTRIES = 1000;

  private record Watch(Context owner, String key, Runnable action) {}

  private final ParameterStore store;
  private final String onRank;
  private final Deque<LogEntry> log = new ArrayDeque<>();
  private final List<Watch> watches = new CopyOnWriteArrayList<>();

  /** The thread of a module that is waiting for other processes, which may take minutes. */
  volatile @Nullable Thread joining;

  Host(ParameterStore store, @Nullable String rank) {
    this.store = store;
    onRank = rank == null ? "" : " on rank " + rank;
  }

  ParameterStore store() {
    return store;
  }

  Duration startTimeout() {
    return store.duration(START_TIMEOUT);
  }

  Duration drainTimeout() {
    return store.duration(DRAIN_TIMEOUT);
  }

  boolean threadMultiple() {
    return store.bool("mca_thread_multiple");
  }

  /** Returns a message with who says it, and on which rank, in front. */
  String from(String who, String message) {
    return who + onRank + ": " + message;
  }

  void print(String line) {
    System.err.println(line);
    record(true, line);
  }

  void record(boolean warning, String text) {
    synchronized (log) {
      if (log.size() == MAX_LOG_ENTRIES) {
        log.removeFirst();
      }
      log.add(new LogEntry(System.currentTimeMillis(), warning, text));
    }
  }

  List<LogEntry> log() {
    synchronized (log) {
      return List.copyOf(log);
    }
  }

  void warn(String message) {
    print(from("mca4j", message));
  }

  Context context(String framework, @Nullable String component) {
    return new Context(framework, component == null ? framework : framework + "/" + component);
  }

  /** Tells those who watch this parameter that it has changed. */
  void announce(String key) {
    for (Watch watch : watches) {
      if (watch.key().equals(key)) {
        try {
          watch.action().run();
        } catch (RuntimeException | LinkageError e) {
          watch
              .owner()
              .warn("failed to apply " + store.describe(key) + ": " + TimedCall.describe(e));
        }
      }
    }
  }

  /** The context of a framework or a component. Closing it drops its watchers. */
  final class Context implements McaContext, AutoCloseable {
    private final String verbosityKey;
    private final String who;
    private boolean closed; // Guarded by this.

    private Context(String framework, String who) {
      verbosityKey = framework + "_base_verbose";
      this.who = who;
    }

    @Override
    public Parameters parameters() {
      return store;
    }

    @Override
    public synchronized void watch(String key, Runnable action) {
      if (!closed) {
        watches.add(new Watch(this, key, action));
      }
    }

    @Override
    public boolean threadMultiple() {
      return Host.this.threadMultiple();
    }

    /** Progress is always made in the background too, while the application computes. */
    @Override
    public boolean progressThreads() {
      return true;
    }

    @Override
    public void warn(String message) {
      print(from(who, message));
    }

    @Override
    public void trace(int level, String message) {
      if (traces(level)) {
        warn(message);
      }
    }

    boolean traces(int level) {
      return store.integer(verbosityKey) >= level;
    }

    @Override
    public synchronized void close() {
      closed = true;
      watches.removeIf(watch -> watch.owner().equals(this));
    }
  }
}
