package io.mca4j.selector;

import io.mca4j.framework.McaException;
import io.mca4j.framework.ParameterException;
import io.mca4j.framework.admin.FrameworkState;
import io.mca4j.framework.admin.SwapListener;
import io.mca4j.selector.bundles.BundleIndex;
import io.mca4j.selector.bundles.ComponentBundle;
import io.mca4j.selector.bundles.Loader;
import io.mca4j.selector.bundles.Requirements;
import io.mca4j.selector.bundles.TimedCall;
import io.mca4j.selector.deploy.Deployments;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;
import org.osgi.framework.startlevel.FrameworkStartLevel;
import org.osgi.util.tracker.ServiceTracker;

/**
 * Brings every framework into line with the installed bundles and the parameters.
 *
 * <p>Threads: the holder of the life-cycle lock, but any may call {@link #states} and {@link
 * #holds}.
 */
final class Reconciler {
  private final BundleContext context;
  private final Host host;
  private final BundleIndex index;
  private final Loader loader;
  private final Readiness readiness;
  private final Frameworks frameworks;
  private final Deployments deployments;
  private final Declarer declarer;
  private final FrameworkStartLevel container;
  private List<ComponentBundle> started = List.of();
  private Set<String> knownDefects = Set.of();
  private @Nullable ParameterException badConfiguration;
  private volatile List<Report> reports = List.of();

  Reconciler(
      BundleContext context, Host host, BundleIndex index, Loader loader, Readiness readiness) {
    this.context = context;
    this.host = host;
    this.index = index;
    this.loader = loader;
    this.readiness = readiness;
    frameworks = new Frameworks(context, host, loader, readiness);
    deployments = new Deployments(context, index, frameworks::isBase);
    declarer = new Declarer(host.store());
    container =
        context.getBundle(Constants.SYSTEM_BUNDLE_LOCATION).adapt(FrameworkStartLevel.class);
  }

  Frameworks frameworks() {
    return frameworks;
  }

  Deployments deployments() {
    return deployments;
  }

  /** Holds the first selection back while Configuration Admin has settings that cannot be used. */
  void badConfiguration(@Nullable ParameterException cause) {
    badConfiguration = cause;
  }

  List<FrameworkState> states() {
    return reports.stream().map(Report::state).toList();
  }

  /** Returns whether stopping this bundle would take something away from under the selector. */
  boolean holds(Bundle bundle) {
    return loader.isLoaded(bundle) || frameworks.isBase(bundle);
  }

  /**
   * Returns whether there is work of which no event tells: a drain, a stop of an idle bundle, or
   * the end of a call that hung.
   */
  boolean hasWorkDue() {
    return frameworks.inOrder().stream().anyMatch(Selection::isDraining) || loader.hasUnloadDue();
  }

  boolean hasNewStartLevels() {
    return !runnable(index.components()).equals(started);
  }

  /** Returns the components that the user has started, and that the start level lets run. */
  private List<ComponentBundle> runnable(List<ComponentBundle> components) {
    int level = container.getStartLevel();
    return components.stream()
        .filter(each -> each.startLevel().orElse(Integer.MAX_VALUE) <= level)
        .toList();
  }

  private boolean isGoing(Bundle base, Pass pass) {
    return pass.isLeaving(base) || deployments.isWithdrawn(base);
  }

  /** Finds the frameworks and declares the parameters. Returns what is wrong with the settings. */
  @Nullable ParameterException survey(Pass pass) {
    frameworks.refresh(base -> isGoing(base, pass));
    List<BundleIndex.Entry> entries = new ArrayList<>();
    Set<String> defects = new HashSet<>();
    for (BundleIndex.Entry entry : index.scan()) {
      if (entry.defect() != null) {
        defects.add("Ignoring " + Requirements.label(entry.bundle()) + ": " + entry.defect() + ".");
      } else if (!deployments.isWithdrawn(entry.bundle()) || loader.isLoaded(entry.bundle())) {
        entries.add(entry);
      }
    }
    ParameterException invalid = badConfiguration;
    try {
      declarer.declare(entries, frameworks.inOrder());
    } catch (ParameterException e) {
      String defect = e.getMessage() + " Its default is in force.";
      // A running job cannot stop for it, and a later command is not to blame for it.
      if (readiness.isReady() && (!pass.isCommand() || knownDefects.contains(defect))) {
        defects.add(defect);
      } else {
        invalid = e;
      }
    }
    for (String defect : defects) {
      if (!knownDefects.contains(defect)) {
        readiness.warn(host.from("mca4j", defect));
      }
    }
    knownDefects = defects;
    return invalid;
  }

  /** Runs one pass. It throws only what fails a command's demand. */
  void reconcile(Pass pass) {
    ParameterException invalid = survey(pass);
    if (invalid != null && pass.isCommand()) {
      throw invalid;
    }
    List<ComponentBundle> components = index.components();
    started = runnable(components);
    McaException failure = invalid;
    List<Selection<?>> order = new ArrayList<>(frameworks.inOrder());
    // No other can change until a suspended one has its successor.
    order.sort(Comparator.comparing(selection -> !selection.isSuspended()));
    for (Selection<?> selection : order) {
      // Nothing starts on settings that are not the user's, or on a thread that is stopping
      // bundles.
      if (selection.isSelected() || (invalid == null && !pass.insideFelix())) {
        boolean running = selection.isSelected();
        McaException shortfall = reconcile(selection, components, pass);
        for (String swap : pass.takeSwaps()) {
          if (running) {
            announce(swap);
          }
        }
        failure = failure == null ? shortfall : failure;
      }
    }
    // Opening one framework can satisfy the base of another, which then belongs to this selection.
    if (!frameworks.newcomers(base -> isGoing(base, pass)).isEmpty()) {
      reconcile(pass);
      return;
    }
    reports = frameworks.inOrder().stream().map(Selection::report).toList();
    if (!pass.insideFelix() || readiness.isReady()) {
      readiness.update(frameworks.inOrder(), failure);
    }
  }

  private void announce(String swap) {
    var listeners =
        new ServiceTracker<SwapListener, SwapListener>(context, SwapListener.class, null);
    listeners.open();
    try {
      listeners.getTracked().values().forEach(listener -> listener.onSwap(swap));
    } catch (RuntimeException e) {
      host.warn(host.from("mca4j", "a swap listener has failed: " + e));
    } finally {
      listeners.close();
    }
  }

  /** Returns why the framework's first selection cannot be made, or null. */
  private @Nullable McaException reconcile(
      Selection<?> selection, List<ComponentBundle> components, Pass pass) {
    String name = selection.info().name();
    List<ComponentBundle> candidates = new ArrayList<>();
    Set<String> stopped = new HashSet<>();
    String wait = selection.isSelected() ? null : frameworks.waitsFor(selection);
    for (ComponentBundle component : components) {
      if (component.framework().equals(name) && !deployments.isWithdrawn(component.bundle())) {
        if (started.contains(component) && !pass.isLeaving(component.bundle())) {
          candidates.add(component);
        } else {
          stopped.add(component.name());
          // What the first selection settles must not depend on how far the container has got.
          if (wait == null
              && !selection.isSelected()
              && !started.contains(component)
              && component.isPersistentlyStarted()) {
            wait =
                "it waits for the container to reach start level %s, which is that of %s."
                    .formatted(component.startLevel().orElse(0), component.label());
          }
        }
      }
    }

    if (wait != null) {
      return new McaException(host.from(name, wait));
    }
    Selection<?> suspended = frameworks.suspended();
    if (suspended != null && !suspended.equals(selection) && selection.isSelected()) {
      if (pass.demandOn(name) == null) {
        return null;
      }
      throw new McaException(
          host.from(
              name,
              "the change is refused while %s waits for a component. Start that first."
                  .formatted(suspended.info().name())));
    }
    try {
      selection.reconcile(pass, candidates, stopped);
      return null;
    } catch (RuntimeException | LinkageError e) {
      McaException failure =
          e instanceof McaException plain
              ? plain
              : new McaException(host.from(name, TimedCall.describe(e)), e);
      if (pass.demandOn(name) != null) {
        throw failure;
      }
      return failure;
    }
  }

  /** Unloads the components that do not serve, and uninstalls the deployments that are over. */
  void unload() {
    List<ComponentBundle> judged = new ArrayList<>();
    for (ComponentBundle component : index.components()) {
      Selection<?> selection = frameworks.named(component.framework());
      if (selection != null && selection.isSelected()) {
        judged.add(component);
      }
    }
    List<Bundle> doomed = deployments.unwanted();
    // Until its framework has chosen, an earlier deployment may be the only one that works.
    doomed.removeIf(
        bundle -> holds(bundle) || (!readiness.isReady() && !deployments.isWithdrawn(bundle)));
    loader.unload(judged, doomed, host::warn);
  }

  void close() {
    reports = List.of();
    frameworks.closeAll();
  }
}
