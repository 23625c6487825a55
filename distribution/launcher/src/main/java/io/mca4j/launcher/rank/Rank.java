package io.mca4j.launcher.rank;

import io.mca4j.framework.McaException;
import io.mca4j.framework.ParameterException;
import io.mca4j.job.Job;
import io.mca4j.job.current.CurrentJob;
import io.mca4j.launcher.container.Container;
import io.mca4j.launcher.control.App;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicBoolean;

/** The life of one rank in this JVM: select, join, run the program, finalize, clean up, exit. */
final class Rank {
  /** How long the bundles get to clean up when the JVM is told to end. */
  private static final Duration HASTY_CLOSE = Duration.ofSeconds(2);

  private static final Duration ORDERLY_CLOSE = Duration.ofSeconds(60);

  /** Whoever started the rank. Any thread may call. */
  interface Reporter {
    /** Takes the warnings about the parameters. */
    void warn(List<String> warnings);

    /** Takes the reason why the rank is about to exit with this status. */
    void fail(int status, String message);

    /** Learns that the program has ended of its own accord, with a status other than 0. */
    void exit(int status);

    /** Returns whether the bundles should clean up now that a signal ends this JVM. */
    default boolean cleanUpOnSignal() {
      return true;
    }

    /**
     * Comes last. HotSpot delays its exit for as long as 300 ms while a thread is blocked in a
     * read.
     */
    void disconnect();
  }

  private final Container container;
  private final Reporter reporter;
  private final AtomicBoolean ending = new AtomicBoolean();
  private volatile boolean started;
  private volatile boolean finished;
  private volatile boolean failed;

  /** Felix cannot stop a bundle that calls {@code System.exit} while it starts. */
  private volatile boolean inBundleStart;

  /** Takes over a container that has not been started. */
  Rank(Container container, Reporter reporter) {
    this.container = container;
    this.reporter = reporter;
  }

  /** Selects the components and joins the job. From then on the rank ends when the JVM does. */
  void start() {
    Runtime.getRuntime().addShutdownHook(new ExitHook(ending::get, this::onExit));
    container.start();
    reporter.warn(container.awaitReady());
    container.service(Job.class);
    CurrentJob.start();
    started = true;
  }

  /** Runs the program and ends the JVM. */
  void runAndExit(App app) {
    try {
      start();
      runProgram(app);
      end(0);
    } catch (Throwable e) {
      fail(e);
    }
    System.exit(0);
  }

  /**
   * The program is over, as in plain Java, when main and its other threads that are not daemons
   * are.
   */
  private void runProgram(App app) throws InterruptedException {
    ThreadGroup group =
        new ThreadGroup("program") {
          @Override
          public void uncaughtException(Thread thread, Throwable e) {
            RuntimeThreads.releaseReserve();
            if (e instanceof McaException && Thread.getDefaultUncaughtExceptionHandler() == null) {
              fail(e);
            } else {
              super.uncaughtException(thread, e);
            }
          }
        };
    Thread running = Thread.ofPlatform().group(group).name("main").start(() -> callMain(app));
    while (running != null) {
      running.join();
      Thread[] threads = new Thread[group.activeCount() * 2 + 16];
      running =
          Arrays.stream(threads, 0, group.enumerate(threads))
              .filter(thread -> !thread.isDaemon())
              .findAny()
              .orElse(null);
    }
  }

  private void callMain(App app) {
    try {
      if (app.bundle()) {
        inBundleStart = true;
        BundleApp.run(container, Path.of(app.target()));
        inBundleStart = false;
      } else {
        Job job = Job.current();
        MainMethod.call(
            MainMethod.load(app.target(), ClassLoader.getSystemClassLoader()),
            app.arguments(job.rank(), job.size()));
      }
    } catch (Throwable e) {
      fail(e);
    }
  }

  /** The program is over. With status 0 the rank serves its peers until all have finished. */
  void end(int status) {
    if (ending.getAndSet(true) || (!started && status == 0)) {
      return;
    }
    if (status == 0) {
      CurrentJob.finish();
      finished = true;
    } else {
      reporter.exit(status);
    }
  }

  private void fail(Throwable e) {
    RuntimeThreads.releaseReserve();
    try {
      System.exit(report(e));
    } catch (OutOfMemoryError _) {
      RuntimeThreads.haltForHeap();
    }
  }

  /** Tells of the first failure, and returns the exit status that it calls for. */
  int report(Throwable e) {
    ending.set(true);
    int status = e instanceof ParameterException ? 2 : 1;
    // After a signal the bundles close under the program, and its errors mean nothing.
    if (!failed) {
      failed = true;
      reporter.fail(status, Traces.describe(e));
    }
    return status;
  }

  private void onExit(OptionalInt status) {
    int failure = 0;
    try {
      status.ifPresent(this::end);
    } catch (RuntimeException e) {
      failure = report(e);
    }
    failed = true;
    if (ending.getAndSet(true) || reporter.cleanUpOnSignal()) {
      container.close(finished && !inBundleStart ? ORDERLY_CLOSE : HASTY_CLOSE);
    }
    reporter.disconnect();
    if (failure != 0) {
      // The JVM is on its way out with status 0.
      Runtime.getRuntime().halt(failure);
    }
  }
}
