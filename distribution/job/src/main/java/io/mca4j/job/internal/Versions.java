package io.mca4j.job.internal;

import io.mca4j.job.Application;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The versions of the application that this rank has, and which of them are in use. Threads: any.
 */
final class Versions {
  /** The id of no version. */
  static final long NONE = 0;

  /**
   * One bundle's application.
   *
   * @param id positive, and the same on every rank for the same code
   * @param order greater for one that was installed later
   */
  record Version(long id, long order, String label, Application application) {}

  private final List<Version> installed = new ArrayList<>();
  private final List<Version> held = new ArrayList<>();

  synchronized void add(Version version) {
    installed.add(version);
    notifyAll();
  }

  /**
   * Takes a version away, and waits a while for its use to end, since its bundle is about to stop.
   */
  synchronized void remove(Application application, Duration patience) throws InterruptedException {
    installed.removeIf(version -> version.application() == application);
    notifyAll();
    await(() -> held.stream().noneMatch(version -> version.application() == application), patience);
  }

  synchronized boolean isInstalled(Version version) {
    return installed.contains(version);
  }

  /** Lets go of all that was held but {@code running}, and holds and returns the newest version. */
  synchronized @Nullable Version holdNewest(@Nullable Version running) {
    held.removeIf(version -> version != running);
    notifyAll();
    return hold(installed.stream().max(Comparator.comparingLong(Version::order)).orElse(null));
  }

  /** Holds and returns the version with this id, if it is there or comes in time. */
  synchronized @Nullable Version hold(long id, Duration patience) throws InterruptedException {
    await(() -> find(id) != null, patience);
    return hold(find(id));
  }

  private @Nullable Version find(long id) {
    for (List<Version> versions : List.of(installed, held)) {
      for (Version version : versions) {
        if (version.id() == id) {
          return version;
        }
      }
    }
    return null;
  }

  private @Nullable Version hold(@Nullable Version version) {
    if (version != null && !held.contains(version)) {
      held.add(version);
    }
    return version;
  }

  synchronized void releaseAll() {
    held.clear();
    notifyAll();
  }

  private void await(BooleanSupplier done, Duration patience) throws InterruptedException {
    long end = System.nanoTime() + patience.toNanos();
    while (!done.getAsBoolean() && end - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime());
    }
  }
}
