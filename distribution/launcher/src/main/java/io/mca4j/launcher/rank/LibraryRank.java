package io.mca4j.launcher.rank;

import io.mca4j.framework.McaException;
import io.mca4j.job.current.CurrentJob;
import io.mca4j.launcher.container.ClassPathBundles;
import io.mca4j.launcher.container.Container;
import io.mca4j.launcher.container.Installation;
import io.mca4j.launcher.session.Session;
import io.mca4j.launcher.session.Sessions;
import io.mca4j.selector.params.LaunchSettings;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Makes a rank of a JVM that a plain {@code java} started, at its first {@code Job.current()}. */
public final class LibraryRank implements CurrentJob.Starter {
  private static final Object LOCK = new Object();
  private static @Nullable CompletableFuture<?> started;

  @Override
  public void start() {
    CompletableFuture<?> outcome;
    synchronized (LOCK) {
      if (started == null) {
        if (ClassPathBundles.hasContainer()) {
          return;
        }
        // The container's threads inherit being daemons, so that the JVM ends when main does.
        started =
            CompletableFuture.runAsync(LibraryRank::boot, RuntimeThreads.builder().daemon()::start);
      }
      outcome = started;
    }
    try {
      outcome.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof McaException failure ? failure : e;
    }
  }

  private static void boot() {
    var task = new TaskEnvironment();
    Rank rank = null;
    try {
      rank = create(task);
      rank.start();
    } catch (McaException e) {
      // Alone, the exception says it all. Otherwise the other ranks must not wait for this one.
      if (task.signOfOthers().isPresent()) {
        if (rank == null) {
          task.giveUp(1, "mca: " + e.getMessage());
        } else {
          rank.report(e);
        }
      }
      throw e;
    }
    watchMain(rank);
  }

  private static Rank create(TaskEnvironment task) {
    Optional<Installation> unpacked = Installation.ofClassPath();
    Map<String, String> given = new HashMap<>();
    task.settings()
        .forEach((key, value) -> given.put("mca4j.flag." + given.size(), key + "=" + value));
    unpacked.ifPresent(found -> given.put(Installation.PROPERTY, found.home().toString()));
    LaunchSettings settings =
        LaunchSettings.read(
            key -> given.getOrDefault(key, System.getProperty(key)), System.getenv());
    Map<String, String> properties = new HashMap<>(settings.frameworkProperties());
    properties.put(ForeignJob.RANK, Integer.toString(task.rank(settings)));
    properties.put(Container.PROGRAM, System.getProperty("sun.java.command", "java"));
    Session session = new Sessions(settings.sessionRoot()).create(null, settings.jobLabel(), false);
    try {
      Installation installation =
          unpacked.isPresent()
              ? unpacked.get()
              : Installation.unpack(session.folder().resolve("mca4j"));
      return new ForeignRank(installation, session, task, properties).newRank();
    } catch (McaException e) {
      session.close();
      throw e;
    } catch (IOException e) {
      session.close();
      throw new McaException("Cannot unpack mca4j into " + session.folder() + ": " + e, e);
    }
  }

  /** An exception out of main ends the JVM just as a return does, but is a failure. */
  private static void watchMain(Rank rank) {
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (thread.getName().equals("main")) {
        Thread.UncaughtExceptionHandler shows = thread.getUncaughtExceptionHandler();
        thread.setUncaughtExceptionHandler(
            (main, e) -> {
              RuntimeThreads.releaseReserve();
              try {
                shows.uncaughtException(main, e);
              } finally {
                rank.end(1);
              }
            });
      }
    }
  }
}
