package io.mca4j.selector.bundles;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleEvent;

/**
 * The starts of bundles that others than the selector have under way. Felix announces a start after
 * it has unlocked the bundle, so a stop can overtake that event. SCR may then take the stopped
 * bundle for a started one, and ignore its next start.
 *
 * <p>Threads: any.
 */
public final class Starts {
  private static final class Start {
    final Thread thread = Thread.currentThread();
    final CountDownLatch over = new CountDownLatch(1);
    volatile @Nullable BundleEvent announcement;
  }

  private final Map<Bundle, Start> underWay = new ConcurrentHashMap<>();

  /** Takes an event on the thread that caused it, before any listener does. */
  public void onFiring(BundleEvent event) {
    if (TimedCall.isWorker()) {
      return;
    }
    Bundle bundle = event.getBundle();
    Start start = underWay.get(bundle);
    if (event.getType() == BundleEvent.STARTING) {
      underWay.put(bundle, new Start());
    } else if (start != null && start.thread.equals(Thread.currentThread())) {
      if (event.getType() == BundleEvent.STARTED) {
        start.announcement = event;
      } else if (event.getType() == BundleEvent.STOPPING) {
        end(bundle, start);
      }
    }
  }

  /** Takes an event as an asynchronous listener, which is after every synchronous one has it. */
  public void onFired(BundleEvent event) {
    Start start = underWay.get(event.getBundle());
    if (start != null && event.equals(start.announcement)) {
      end(event.getBundle(), start);
    }
  }

  private void end(Bundle bundle, Start start) {
    underWay.remove(bundle, start);
    start.over.countDown();
  }

  boolean isUnderWay(Bundle bundle) {
    return underWay.containsKey(bundle);
  }

  /** Waits until SCR has heard of this bundle's last start, or the timeout has passed. */
  void await(Bundle bundle, Duration timeout) {
    Start start = underWay.get(bundle);
    try {
      if (start != null && !start.over.await(timeout.toNanos(), TimeUnit.NANOSECONDS)) {
        end(bundle, start);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
