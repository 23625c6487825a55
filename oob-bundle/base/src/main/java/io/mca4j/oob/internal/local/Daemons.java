package io.mca4j.oob.internal.local;

import java.util.concurrent.locks.LockSupport;

/** Starts and ends the base's own threads. */
public final class Daemons {
  private static final long EXIT_MS = 5000;

  private Daemons() {}

  public static Thread start(String name, Runnable task) {
    Thread thread = new Thread(null, task, name, 0, false);
    thread.setDaemon(true);
    thread.setContextClassLoader(null); // An inherited one could keep a component loaded.
    thread.start();
    return thread;
  }

  /** Wakes a thread that has been told to stop, and waits a little for it. */
  public static void awaitEnd(Thread thread) {
    LockSupport.unpark(thread);
    try {
      thread.join(EXIT_MS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
