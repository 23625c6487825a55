package io.mca4j.selector;

import io.mca4j.framework.Framework;
import io.mca4j.selector.bundles.ComponentBundle;
import io.mca4j.selector.bundles.Loader;
import io.mca4j.selector.bundles.Requirements;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.ServiceReference;

/**
 * The registered frameworks, each after those that it needs.
 *
 * <p>Threads: the holder of the life-cycle lock, but any may call {@link #isBase}.
 */
final class Frameworks {
  private final BundleContext context;
  private final Host host;
  private final Loader loader;
  private final Readiness readiness;
  private final Map<ServiceReference<?>, Selection<?>> tracked = new ConcurrentHashMap<>();
  private final Set<ServiceReference<?>> ignored = new HashSet<>();
  private List<Selection<?>> ordered = List.of();

  Frameworks(BundleContext context, Host host, Loader loader, Readiness readiness) {
    this.context = context;
    this.host = host;
    this.loader = loader;
    this.readiness = readiness;
  }

  List<Selection<?>> inOrder() {
    return ordered;
  }

  @Nullable Selection<?> named(String name) {
    for (Selection<?> selection : tracked.values()) {
      if (selection.info().name().equals(name)) {
        return selection;
      }
    }
    return null;
  }

  boolean isBase(Bundle bundle) {
    return tracked.values().stream().anyMatch(selection -> selection.base().equals(bundle));
  }

  /** Returns the framework that holds the application's calls, if there is one. */
  @Nullable Selection<?> suspended() {
    return ordered.stream().filter(Selection::isSuspended).findAny().orElse(null);
  }

  /** Closes the frameworks whose base is going, after those that need them, and adds new ones. */
  void refresh(Predicate<Bundle> going) {
    Set<String> closing = new HashSet<>();
    for (Map.Entry<ServiceReference<?>, Selection<?>> entry : tracked.entrySet()) {
      if (entry.getKey().getBundle() == null || going.test(entry.getValue().base())) {
        closing.add(entry.getValue().info().name());
      }
    }
    for (Selection<?> selection : ordered) {
      if (selection.isSelected() && !Collections.disjoint(closing, selection.info().needs())) {
        closing.add(selection.info().name());
      }
    }
    readiness.retract(closing);
    for (Selection<?> selection : ordered.reversed()) {
      if (closing.contains(selection.info().name())) {
        close(selection);
      }
    }
    ignored.removeIf(reference -> reference.getBundle() == null);
    newcomers(going).forEach(this::track);
    List<Selection<?>> sorted = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    tracked.values().stream()
        .map(selection -> selection.info().name())
        .sorted()
        .forEach(name -> place(name, seen, sorted));
    ordered = sorted;
  }

  /** Returns the frameworks that {@link #refresh} would add, with their bases. */
  Map<ServiceReference<?>, Bundle> newcomers(Predicate<Bundle> going) {
    Map<ServiceReference<?>, Bundle> found = new LinkedHashMap<>();
    for (ServiceReference<?> reference : registered()) {
      Bundle base = reference.getBundle();
      if (base != null
          && !going.test(base)
          && !tracked.containsKey(reference)
          && !ignored.contains(reference)) {
        found.put(reference, base);
      }
    }
    return found;
  }

  private ServiceReference<?>[] registered() {
    try {
      return Objects.requireNonNullElse(
          context.getServiceReferences(Framework.class.getName(), null),
          new ServiceReference<?>[0]);
    } catch (InvalidSyntaxException e) {
      throw new AssertionError("There is no filter", e);
    }
  }

  private void track(ServiceReference<?> reference, Bundle base) {
    if (!(context.getService(reference) instanceof Framework<?> framework)) {
      ignored.add(reference);
      readiness.warn(
          host.from(
              "mca4j", "The framework in " + Requirements.label(base) + " failed to activate."));
      return;
    }
    String name = framework.info().name();
    if (ComponentBundle.isLegalName(name) && named(name) == null) {
      tracked.put(reference, new Selection<>(framework, base, host, loader, readiness::warn));
      return;
    }
    ignored.add(reference);
    context.ungetService(reference);
    readiness.warn(
        host.from(
            "mca4j",
            ("Ignoring the framework \"%s\" of %s: its name must be lower-case letters and digits,"
                    + " not base or mca, and not taken.")
                .formatted(name, Requirements.label(base))));
  }

  private void place(String name, Set<String> seen, List<Selection<?>> sorted) {
    Selection<?> selection = named(name);
    if (selection != null && seen.add(name)) {
      for (String need : selection.info().needs()) {
        place(need, seen, sorted);
      }
      sorted.add(selection);
    }
  }

  /** Returns why a framework's first selection must wait, or null if it need not. */
  @Nullable String waitsFor(Selection<?> selection) {
    for (String need : selection.info().needs()) {
      Selection<?> needed = named(need);
      if (needed == null) {
        return "it needs the framework " + need + ", whose base bundle is not running.";
      }
      if (!needed.isSelected()) {
        return ordered.indexOf(needed) < ordered.indexOf(selection)
            ? "it waits for " + need + "."
            : "it needs %s, which directly or through others needs %s in turn."
                .formatted(need, selection.info().name());
      }
    }
    return null;
  }

  /** Closes every framework, in the reverse of the order of opening. */
  void closeAll() {
    ordered.reversed().forEach(this::close);
    ordered = List.of();
  }

  private void close(Selection<?> selection) {
    selection.close();
    for (ServiceReference<?> reference : List.copyOf(tracked.keySet())) {
      if (tracked.remove(reference, selection)) {
        context.ungetService(reference);
      }
    }
  }
}
