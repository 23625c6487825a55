package io.mca4j.job.internal;

import io.mca4j.framework.McaException;
import io.mca4j.job.Job;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/**
 * Holds the job of this container, for the program and for the launcher. It names no OSGi type, so
 * it can explain itself on a plain class path.
 */
public final class CurrentJob {
  /** Starts a container in a JVM that has none. The launcher's jar provides it. */
  public interface Starter {
    /** Returns once the job is there, or at once if this JVM's container is someone else's. */
    void start();
  }

  private record Held(Job job, Runnable start, Runnable finish) {}

  private static volatile @Nullable Held held;

  private CurrentJob() {}

  /** See {@link Job#current}. */
  public static Job get() {
    if (held == null) {
      ServiceLoader.load(Starter.class, Starter.class.getClassLoader()).forEach(Starter::start);
    }
    return held().job();
  }

  /** Waits until every rank has joined. */
  public static void start() {
    held().start().run();
  }

  /** Serves the other ranks until all have finished. */
  public static void finish() {
    held().finish().run();
  }

  private static Held held() {
    Held current = held;
    if (current == null) {
      throw new McaException(
          McaException.Kind.BAD_STATE,
          "This process is not a rank of a job. Start the program with `mca run`, or add `mca"
              + " classpath` to its class path; in a bundle, take Job as a service reference.");
    }
    return current;
  }

  static void set(Job job, Runnable start, Runnable finish) {
    held = new Held(job, start, finish);
  }

  static void clear() {
    held = null;
  }
}
