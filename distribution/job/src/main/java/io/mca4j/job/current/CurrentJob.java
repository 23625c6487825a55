package io.mca4j.job.current;

import io.mca4j.framework.McaException;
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

  private record Held(Object job, Runnable start, Runnable finish) {}

  private static volatile @Nullable Held held;

  private CurrentJob() {}

  /** Returns the job. Its type is a parameter, since its package depends on this one. */
  public static <T> T get(Class<T> type) {
    if (held == null) {
      ServiceLoader.load(Starter.class, Starter.class.getClassLoader()).forEach(Starter::start);
    }
    return type.cast(held().job());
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

  public static void set(Object job, Runnable start, Runnable finish) {
    held = new Held(job, start, finish);
  }

  public static void clear() {
    held = null;
  }
}
