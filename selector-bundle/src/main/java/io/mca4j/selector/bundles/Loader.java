package io.mca4j.selector.bundles;

import io.mca4j.framework.McaComponent;
import io.mca4j.framework.McaException;
import io.mca4j.selector.choice.Availability.Cause;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.wiring.FrameworkWiring;

/**
 * Loads and unloads component bundles. It starts and stops them only transiently.
 *
 * <p>Threads: the holder of the life-cycle lock, but any may call {@link #isLoaded}, {@link
 * #awaitUnloaded}, {@link #onStopping}, {@link #undoIdleStarts} and {@link #onShutdown}.
 */
public final class Loader {
  /** A component lacks a package or a service, is disabled, or its bundle changed as it loaded. */
  public static final class Unresolved extends McaException {
    public final Cause cause;

    Unresolved(Cause cause, String message) {
      super(message);
      this.cause = cause;
    }

    Unresolved(String message) {
      this(Cause.UNRESOLVED, message);
    }

    Unresolved() {
      this(Cause.CHANGED, "its bundle was stopped or updated meanwhile");
    }
  }

  /** A loaded component, until {@link #release}. */
  public record Lease(
      ComponentBundle source, ServiceReference<?> reference, McaComponent<?> component) {}

  private static final long REGISTRATION_NS = 2_000_000_000L;

  private final BundleContext context;
  private final FrameworkWiring wiring;
  private final Supplier<Duration> limit;
  private final Starts starts;
  private final Set<Bundle> loaded = ConcurrentHashMap.newKeySet();
  // Only these can have loaded a class, so only these are worth a refresh.
  private final Set<Bundle> touched = new HashSet<>();
  // What an unload has yet to stop, by itself or through its refresh.
  private final Set<Bundle> unloading = ConcurrentHashMap.newKeySet();
  // A bundle is here once for each start or stop of it that has not returned.
  private final Collection<Bundle> busy = new ConcurrentLinkedQueue<>();
  private final Set<Bundle> postponed = new HashSet<>();

  // These stay started, or scr:enable would not find their component.
  private final Set<Bundle> disabled = new HashSet<>();

  // Which of Felix's threads each was started on, to take over from a bundle that it was stopping.
  private final Map<Bundle, Thread> startedInsideFelix = new ConcurrentHashMap<>();
  private final AtomicInteger waitingStops = new AtomicInteger();
  private volatile boolean closing;
  private volatile CountDownLatch refreshed = new CountDownLatch(0);

  public Loader(BundleContext context, Supplier<Duration> limit, Starts starts) {
    this.starts = starts;
    this.context = context;
    this.limit = limit;
    wiring = context.getBundle(Constants.SYSTEM_BUNDLE_LOCATION).adapt(FrameworkWiring.class);
  }

  /** Returns whether the selector holds this bundle's component. */
  public boolean isLoaded(Bundle bundle) {
    return loaded.contains(bundle);
  }

  /**
   * Starts a bundle and activates its component.
   *
   * @param insideFelix whether this thread is inside a Felix operation. It may then hold Felix's
   *     global lock, for which a start on another thread would wait.
   * @throws McaException with the cause, if it cannot
   */
  public Lease load(ComponentBundle source, boolean insideFelix) {
    Bundle bundle = source.bundle();
    // A refresh that is still queued would stop the bundle again. Inside Felix this thread may be
    // the very one that runs refreshes.
    long start = System.nanoTime();
    do {
      awaitUnloaded(Duration.ofSeconds(1));
      if (!insideFelix && refreshed.getCount() > 0 && waitingStops.get() > 0) {
        throw new Unresolved();
      }
    } while (!insideFelix
        && !closing
        && refreshed.getCount() > 0
        && System.nanoTime() - start < limit.get().toNanos());
    boolean startedElsewhere = (bundle.getState() & (Bundle.STARTING | Bundle.ACTIVE)) != 0;
    if (bundle.getState() != Bundle.ACTIVE) {
      if (insideFelix) {
        startHere(bundle, Bundle.START_TRANSIENT);
        startedInsideFelix.put(bundle, Thread.currentThread());
      } else {
        start(bundle, Bundle.START_TRANSIENT);
      }
    }
    startedElsewhere |= starts.isUnderWay(bundle); // Our start may have queued behind a user's.
    // Felix sets STOPPING before it calls the hook that reads this set, so either the hook sees
    // the bundle here or awaitService sees the stop.
    loaded.add(bundle);
    try {
      if (!source.isCurrent()) {
        throw new Unresolved();
      }
      return activate(
          source, awaitService(bundle, startedElsewhere ? REGISTRATION_NS : REGISTRATION_NS / 10));
    } catch (RuntimeException e) {
      loaded.remove(bundle);
      throw e instanceof IllegalStateException ? new Unresolved() : e;
    }
  }

  private Lease activate(ComponentBundle source, ServiceReference<?> reference) {
    Bundle bundle = source.bundle();

    touched.add(bundle);
    return TimedCall.call(
        "its activation",
        limit.get(),
        () -> {
          if (context.getService(reference) instanceof McaComponent<?> component) {
            return new Lease(source, reference, component);
          }
          throw new McaException(Activation.whyMissing(context, bundle));
        },
        late -> context.ungetService(late.reference()));
  }

  /** Felix marks a bundle active before it tells SCR, which may be at work on a user's thread. */
  private ServiceReference<?> awaitService(Bundle bundle, long patienceNs) {
    long start = System.nanoTime();
    disabled.remove(bundle);
    while (true) {
      if (bundle.getState() != Bundle.ACTIVE) {
        throw new Unresolved();
      }
      for (ServiceReference<?> reference :
          Objects.requireNonNullElse(bundle.getRegisteredServices(), new ServiceReference<?>[0])) {
        if (reference.getProperty("mca.framework") != null
            && Arrays.asList((String[]) reference.getProperty(Constants.OBJECTCLASS))
                .contains(McaComponent.class.getName())) {
          return reference;
        }
      }
      if (Activation.isDisabled(context, bundle)) {
        disabled.add(bundle);
        throw new Unresolved(Cause.DISABLED, "it is disabled, until scr:enable");
      }
      if (System.nanoTime() - start > patienceNs) {
        throw new Unresolved(Activation.whyMissing(context, bundle));
      }
      LockSupport.parkNanos(1_000_000);
    }
  }

  /** Deactivates a component. Its bundle stays until {@link #unload}. */
  public void release(Lease lease) {
    loaded.remove(lease.source().bundle());
    TimedCall.run("its deactivation", limit.get(), () -> context.ungetService(lease.reference()));
  }

  /**
   * Stops what this thread started inside Felix and the selector no longer holds. A refresh stops
   * its bundles one by one, so one that took over may have had its turn. Left active, it would miss
   * the refresh and keep its old imports.
   */
  public void undoIdleStarts() {
    for (Bundle bundle : List.copyOf(startedInsideFelix.keySet())) {
      if (!isLoaded(bundle)
          && startedInsideFelix.remove(bundle, Thread.currentThread())
          && bundle.getState() == Bundle.ACTIVE) {
        try {
          stop(bundle, false);
        } catch (BundleException _) {
          // The next unload tries again, and reports it.
        }
      }
    }
  }

  /** Starts a bundle, or throws {@link McaException} with the cause. */
  public void start(Bundle bundle, int options) {
    run("its bundle's start", bundle, () -> startHere(bundle, options));
  }

  private void run(String what, Bundle bundle, TimedCall.Action action) {
    busy.add(bundle);
    TimedCall.call(
        what,
        limit.get(),
        () -> {
          try {
            action.run();
            return true;
          } finally {
            busy.remove(bundle);
          }
        },
        null,
        () -> waitingStops.get() > 0 ? new Unresolved() : null);
  }

  /**
   * Runs {@code wait} for a thread that is stopping a bundle. In a refresh it holds the container's
   * locks, for which a start or stop of ours may be waiting in turn, so those give way.
   */
  public boolean whileStopWaits(BooleanSupplier wait) {
    waitingStops.incrementAndGet();
    try {
      return wait.getAsBoolean();
    } finally {
      waitingStops.decrementAndGet();
    }
  }

  private void startHere(Bundle bundle, int options) {
    try {
      bundle.start(options);
    } catch (BundleException e) {
      if (e.getType() == BundleException.START_TRANSIENT_ERROR
          || e.getType() == BundleException.STATECHANGE_ERROR) {
        throw new Unresolved(); // The start level is changing, or a refresh is under way.
      }
      if (bundle.getState() == Bundle.INSTALLED) {
        throw new Unresolved(Requirements.whyUnresolved(wiring, bundle));
      }
      throw new McaException(
          "its bundle's start threw "
              + TimedCall.describe(Objects.requireNonNullElse(e.getCause(), e)),
          e);
    } catch (IllegalStateException e) {
      throw new Unresolved("its bundle was uninstalled meanwhile");
    }
  }

  /**
   * Stops those of these components that are not loaded, uninstalls {@code doomed}, and asks for
   * one refresh to free all their class loaders. It does not wait for that.
   */
  public void unload(
      List<ComponentBundle> components, Collection<Bundle> doomed, Consumer<String> warn) {
    disabled.removeIf(bundle -> bundle.getState() != Bundle.ACTIVE);
    List<Bundle> stale = new ArrayList<>(touched);
    stale.removeIf(bundle -> isLoaded(bundle) || disabled.contains(bundle));
    stale.forEach(touched::remove);
    Set<Bundle> idle = new HashSet<>(stale);
    for (ComponentBundle component : components) {
      Bundle bundle = component.bundle();
      if (!isLoaded(bundle)
          && !disabled.contains(bundle)
          && bundle.getState() == Bundle.ACTIVE
          && component.isPersistentlyStarted()) {
        idle.add(bundle);
      }
    }
    idle.addAll(doomed);
    stale.addAll(doomed);
    // A call that hangs keeps its bundle locked, and would cost every unload the whole limit.
    postponed.clear();
    postponed.addAll(busy);
    postponed.retainAll(idle);
    touched.addAll(postponed);
    idle.removeAll(postponed);
    stale.removeAll(postponed);
    unloading.addAll(idle);
    for (Bundle bundle : idle) {
      try {
        // Stopping even a stopped bundle waits for its lock, and so for a user's update, which
        // Felix would abort if our refresh met it half way.
        run("its stop", bundle, () -> stop(bundle, doomed.contains(bundle)));
      } catch (Unresolved gaveWay) {
        stale.removeIf(bundle::equals);
        touched.add(bundle);
      } catch (McaException e) {
        stale.removeIf(bundle::equals);
        warn.accept("Could not unload " + Requirements.label(bundle) + ": " + e.getMessage());
      }
      if (!stale.contains(bundle)) {
        unloading.remove(bundle);
      }
      if (bundle.getState() != Bundle.ACTIVE) {
        startedInsideFelix.remove(bundle);
      }
    }
    if (!stale.isEmpty()) {
      CountDownLatch done = new CountDownLatch(1);
      refreshed = done;
      wiring.refreshBundles(
          stale,
          _ -> {
            stale.forEach(unloading::remove);
            done.countDown();
          });
    }
  }

  /** Returns whether a bundle that the last unload had to skip can be unloaded now. */
  public boolean hasUnloadDue() {
    return !busy.containsAll(postponed);
  }

  private static void stop(Bundle bundle, boolean uninstall) throws BundleException {
    try {
      if (uninstall) {
        bundle.uninstall();
      } else {
        bundle.stop(Bundle.STOP_TRANSIENT);
      }
    } catch (IllegalStateException e) {
      if (bundle.getState() != Bundle.UNINSTALLED) {
        throw e;
      }
    }
  }

  /**
   * Holds a stop of the selector's back from SCR while a user's start is still on its way there.
   */
  public void onStopping(Bundle bundle) {
    if (unloading.contains(bundle)) {
      starts.await(bundle, Duration.ofNanos(REGISTRATION_NS));
    }
  }

  /** Ends all waiting for refreshes, of which a container that is stopping reports none. */
  public void onShutdown() {
    closing = true;
    refreshed.countDown();
  }

  /** Waits for the last refresh, or until the timeout has passed. */
  public void awaitUnloaded(Duration timeout) {
    try {
      if (!closing) {
        var _ = refreshed.await(timeout.toNanos(), TimeUnit.NANOSECONDS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
