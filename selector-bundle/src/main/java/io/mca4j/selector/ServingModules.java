package io.mca4j.selector;

import io.mca4j.framework.Framework;
import io.mca4j.framework.McaContext;
import io.mca4j.framework.McaException;
import io.mca4j.framework.McaModule;
import io.mca4j.framework.Selected;
import io.mca4j.selector.bundles.ComponentBundle;
import io.mca4j.selector.bundles.TimedCall;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Moves a framework from one list of modules to the next, and drains those that it leaves. */
final class ServingModules<M extends McaModule> {
  private final Framework<M> framework;
  private final String name;
  private final Modules<M> modules;
  private final Host host;
  private final Map<OpenModule<M>, String> draining = new LinkedHashMap<>();
  private List<OpenModule<M>> serving = List.of();
  private @Nullable List<Integer> priorities;

  ServingModules(Framework<M> framework, String name, Modules<M> modules, Host host) {
    this.framework = framework;
    this.name = name;
    this.modules = modules;
    this.host = host;
  }

  List<OpenModule<M>> serving() {
    return serving;
  }

  /** Returns the modules that get no new work, with what holds each. */
  Map<OpenModule<M>, String> draining() {
    return draining;
  }

  boolean hasServed() {
    return priorities != null;
  }

  /** Returns the serving module that came from this bundle, or from none. */
  @Nullable OpenModule<M> servingFrom(@Nullable ComponentBundle source) {
    return serving.stream().filter(m -> Objects.equals(m.source, source)).findFirst().orElse(null);
  }

  /** Returns whether a serving module's bundle is going, so that a change cannot be refused. */
  boolean isForced(Pass pass) {
    return serving.stream().anyMatch(each -> each.isLeaving(pass));
  }

  /**
   * Sends new work to {@code next}, unless it goes there already.
   *
   * @throws McaException if the framework refuses; the modules that were new are then retired
   */
  void serve(List<OpenModule<M>> next, List<Selected<M>> selected, McaContext context, Pass pass) {
    List<String> names = new ArrayList<>();
    for (int i = 0; i < next.size(); i++) {
      names.add(next.get(i).candidate.label() + " (priority " + selected.get(i).priority() + ")");
    }
    String summary = names.isEmpty() ? "no component" : String.join(", then ", names);
    List<Integer> nextPriorities = selected.stream().map(Selected::priority).toList();
    if (next.equals(serving) && nextPriorities.equals(priorities)) {
      return;
    }
    boolean forced = isForced(pass);
    context.trace(Host.STEPS, "serve " + summary);
    try {
      framework.serve(List.copyOf(selected), forced);
    } catch (RuntimeException | LinkageError e) {
      if (!forced) {
        retire(next, serving, pass);
        throw TimedCall.plain(e);
      }
      context.warn(
          "could not take a stopping bundle out of service in good order: "
              + TimedCall.describe(e));
    }
    List<OpenModule<M>> before = serving;
    serving = List.copyOf(next);
    priorities = nextPriorities;
    String step = name + ": new work goes to " + summary;
    pass.swap(step);
    host.record(false, step);
    retire(before, serving, pass);
  }

  private void retire(List<OpenModule<M>> all, List<OpenModule<M>> kept, Pass pass) {
    long end = System.nanoTime() + host.drainTimeout().toNanos();
    for (OpenModule<M> each : all) {
      if (!kept.contains(each)
          && !drain(each, Duration.ofNanos(Math.max(0, end - System.nanoTime())), pass)) {
        String report = each.candidate.label() + " stays loaded as draining: " + draining.get(each);
        each.context.trace(Host.STEPS, report);
        pass.step(name + ": " + report);
      }
    }
  }

  /** Asks again about each draining module. Only one whose bundle is going is waited for. */
  void retryDrains(Pass pass) {
    for (OpenModule<M> each : List.copyOf(draining.keySet())) {
      drain(each, each.isLeaving(pass) ? host.drainTimeout() : Duration.ZERO, pass);
    }
  }

  private boolean drain(OpenModule<M> old, Duration timeout, Pass pass) {
    if (!draining.containsKey(old)) {
      old.context.trace(Host.STEPS, "drain");
    }
    Optional<String> holder;
    try {
      holder = framework.drain(old.module, timeout);
    } catch (RuntimeException | LinkageError e) {
      holder = Optional.of("the drain failed with " + TimedCall.describe(e));
    }
    if (holder.isPresent() && !old.isLeaving(pass)) {
      draining.put(old, holder.get());
      return false;
    }
    draining.remove(old);
    if (holder.isEmpty()) {
      modules.finish(old);
      pass.step(name + ": drained and closed " + old.candidate.label());
      return true;
    }
    old.context.warn("its bundle stops before it has drained: " + holder.get());
    if (framework.abandon(old.module)) {
      modules.finish(old);
    } else {
      modules.forget(old);
    }
    return true;
  }

  /** Finishes every module, after the framework has closed. */
  void finishAll() {
    serving.reversed().forEach(modules::finish);
    draining.keySet().forEach(modules::finish);
    serving = List.of();
    draining.clear();
  }
}
