package io.mca4j.selector;

import io.mca4j.framework.McaException;
import io.mca4j.framework.McaException.Kind;
import io.mca4j.framework.admin.Change;
import io.mca4j.framework.admin.FrameworkState;
import io.mca4j.framework.admin.LogEntry;
import io.mca4j.framework.admin.ParameterState;
import io.mca4j.framework.admin.Selector;
import io.mca4j.selector.bundles.BundleIndex;
import io.mca4j.selector.bundles.ComponentBundle;
import io.mca4j.selector.bundles.Loader;
import io.mca4j.selector.bundles.Requirements;
import io.mca4j.selector.choice.Availability;
import io.mca4j.selector.choice.Candidate;
import io.mca4j.selector.choice.Evaluation;
import io.mca4j.selector.choice.Evaluation.Outcome;
import io.mca4j.selector.deploy.Deployments;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;

/** The selector's service. A command changes the input, runs a pass, and undoes it on failure. */
record Commands(
    Host host,
    Lifecycle lifecycle,
    Reconciler reconciler,
    Readiness readiness,
    BundleIndex index,
    Loader loader)
    implements Selector {
  private static final Pass.Demand NO_NEW_PROBLEM = _ -> {};

  @Override
  public void awaitReady(Duration timeout) {
    readiness.await(timeout);
  }

  @Override
  public void awaitActivated(Duration timeout) {
    readiness.awaitActivated(timeout);
  }

  @Override
  public List<FrameworkState> frameworks() {
    return reconciler.states();
  }

  @Override
  public List<ParameterState> parameters() {
    return host.store().states();
  }

  @Override
  public List<String> warnings() {
    return readiness.warnings();
  }

  @Override
  public List<LogEntry> log() {
    return host.log();
  }

  @Override
  public Change set(String key, String value) {
    return lifecycle.command(pass -> change(pass, key, () -> host.store().setLive(key, value)));
  }

  /** Applies the settings from Configuration Admin. */
  void configure(Map<String, String> settings) {
    if (!readiness.isReady()) {
      // Undoing these on a failure would start the job on other settings than the user's.
      lifecycle.retryFirstSelection(() -> host.store().setConfiguration(settings));
      return;
    }
    lifecycle.command(
        pass -> {
          List<String> known = host.store().warnings();
          change(pass, "", () -> host.store().setConfiguration(settings));
          // Unlike mca:set, this change has no caller to show its warnings.
          host.store().warnings().stream()
              .filter(warning -> !known.contains(warning))
              .forEach(readiness::warnOfSetting);
        });
  }

  /** {@code apply} changes the store and returns what undoes that. */
  private void change(Pass pass, String named, Supplier<Runnable> apply) {
    Map<String, String> before = new HashMap<>();
    host.store().states().forEach(state -> before.put(state.key(), state.current().value()));

    Runnable undo = apply.get();
    List<ParameterState> touched = new ArrayList<>();
    List<String> changed = new ArrayList<>();
    for (ParameterState state : host.store().states()) {
      if (!state.current().value().equals(before.get(state.key()))) {
        changed.add(state.key());
        pass.step(
            "set %s to \"%s\" (was \"%s\")"
                .formatted(state.key(), state.current().value(), before.get(state.key())));
        touched.add(state);
      } else if (state.key().equals(named)) {
        touched.add(state);
      }
    }

    try {
      invalidate(touched, pass);
      reconciler.reconcile(pass);
    } catch (RuntimeException e) {
      undo.run();
      invalidate(touched, null);
      reconciler.reconcile(new Pass());
      throw e;
    }
    changed.forEach(host::announce);
  }

  /** Tells the frameworks of changed parameters; with no pass, of a change undone. */
  private void invalidate(List<ParameterState> parameters, @Nullable Pass pass) {
    for (ParameterState parameter : parameters) {
      for (Selection<?> selection : reconciler.frameworks().inOrder()) {
        String name = selection.info().name();
        if (parameter.framework().equals(name) || parameter.framework().equals("mca")) {
          selection.parameterChanged(parameter, pass == null);
          if (pass != null && pass.demandOn(name) == null && parameter.framework().equals(name)) {
            pass.demand(name, NO_NEW_PROBLEM);
          }
        }
      }
    }
  }

  @Override
  public Change swap(String framework, String component) {
    return lifecycle.command(pass -> swap(pass, framework, component));
  }

  private void swap(Pass pass, String framework, String component) {
    Selection<?> selection = reconciler.frameworks().named(framework);
    if (selection == null) {
      throw noFramework(framework);
    }
    reconciler.reconcile(new Pass());
    String key = framework + "_" + component + "_priority";
    Pass.Demand leads =
        evaluations -> {
          Optional<String> obstacle = selection.obstacle(component, evaluations);
          if (obstacle.isPresent() || !leads(component, evaluations)) {
            throw cannotSwap(
                framework,
                component,
                obstacle.orElseGet(() -> host.store().describe(key) + " keeps it behind."));
          }
        };
    List<Evaluation> evaluations = selection.evaluations();
    if (leads(component, evaluations) && selection.isServing(component)) {
      pass.demand(framework, leads);
      reconciler.reconcile(pass);
      return;
    }
    if (evaluations.stream()
        .noneMatch(
            evaluation ->
                evaluation.candidate().name().equals(component)
                    && evaluation.outcome() != Outcome.EXCLUDED)) {
      leads.check(evaluations);
    }
    // Those that cannot run count too, so that every rank arrives at the same number.
    int highest =
        evaluations.stream()
            .map(Evaluation::candidate)
            .filter(candidate -> !candidate.name().equals(component))
            .mapToInt(candidate -> candidate.priority())
            .max()
            .orElse(-1);
    if (highest == Integer.MAX_VALUE) {
      throw cannotSwap(
          framework,
          component,
          "another component has the highest possible priority. Lower that first.");
    }

    String priority = Integer.toString(Math.max(highest, -1) + 1);
    boolean optIn =
        evaluations.stream()
            .map(Evaluation::candidate)
            .anyMatch(each -> each.name().equals(component) && each.priority() < 0);
    pass.demand(framework, leads);
    change(pass, key, () -> host.store().setLive(key, priority));
    if (optIn) {
      pass.step(framework + ": to take " + component + " out again, set " + key + " to -1");
    }
  }

  private McaException cannotSwap(String framework, String component, String why) {
    return new McaException(host.from(framework, "cannot swap to " + component + ": " + why));
  }

  private McaException noFramework(String name) {
    String names =
        reconciler.frameworks().inOrder().stream()
            .map(each -> each.info().name())
            .sorted()
            .collect(Collectors.joining(", "));
    return new McaException(
        Kind.BAD_ARGUMENT, "There is no framework named " + name + ". Available: " + names + ".");
  }

  private static boolean leads(String component, List<Evaluation> evaluations) {
    return !evaluations.isEmpty()
        && evaluations.getFirst().wins()
        && evaluations.getFirst().candidate().name().equals(component);
  }

  @Override
  public Change deploy(Path jar) {
    return lifecycle.command(
        pass -> {
          try {
            deploy(pass, reconciler.deployments().install(jar, false).orElseThrow());
          } catch (McaException e) {
            throw new McaException("Cannot deploy " + jar + ": " + e.getMessage(), e);
          }
        });
  }

  private void deploy(Pass pass, Bundle bundle) {
    pass.step("installed " + Requirements.label(bundle) + " as bundle " + bundle.getBundleId());
    ComponentBundle component = index.entry(bundle).component();
    Selection<?> selection =
        component == null ? null : reconciler.frameworks().named(component.framework());
    try {
      if (component != null && selection == null) {
        throw noFramework(component.framework());
      }
      Optional<String> mismatch =
          selection == null ? Optional.empty() : selection.apiMismatch(bundle);
      if (mismatch.isPresent()) {
        throw new McaException(mismatch.get());
      }
      if (Deployments.isStartable(bundle)) {
        loader.start(bundle, 0);
      }
      reconciler.frameworks().inOrder().forEach(each -> each.bundlesChanged(Set.of()));
      if (component == null || selection == null) {
        reconciler.reconcile(pass);
        if (!reconciler.frameworks().isBase(bundle) && !Deployments.isApplication(bundle)) {
          throw new McaException(
              Kind.BAD_ARGUMENT,
              "it holds no component, framework or application. A component needs @Component(service = McaComponent.class) and @ComponentInfo, and bnd to make its Service-Component header. For a library, use install or the deploy folder");
        }
        return;
      }
      boolean replaces = selection.isServing(component.name());
      pass.demand(
          component.framework(),
          evaluations -> requireFit(component, evaluationOn(component, evaluations), replaces));
      reconciler.reconcile(pass);
      Evaluation evaluation = evaluationOn(component, selection.evaluations());
      if (!evaluation.wins()) {
        pass.step(
            "%s: %s does not serve: %s"
                .formatted(component.framework(), component.label(), evaluation.reason()));
      }
    } catch (RuntimeException e) {
      reconciler.deployments().withdraw(bundle);
      reconciler.reconcile(new Pass());
      throw e;
    }
  }

  @Override
  public Change undeploy(String name) {
    return lifecycle.command(
        pass -> {
          Deployments deployments = reconciler.deployments();
          List<Bundle> bundles = deployments.named(name);
          for (Bundle bundle : bundles) {
            deployments.withdraw(bundle);
            ComponentBundle component = index.entry(bundle).component();
            if (component != null) {
              pass.demand(component.framework(), NO_NEW_PROBLEM);
            }
          }
          try {
            reconciler.reconcile(pass);
          } catch (McaException e) {
            bundles.forEach(deployments::restore);
            reconciler.reconcile(new Pass());
            throw new McaException("Cannot undeploy " + name + ": " + e.getMessage(), e);
          }
          bundles.forEach(bundle -> pass.step("undeployed " + Requirements.label(bundle)));
        });
  }

  private static Evaluation evaluationOn(ComponentBundle component, List<Evaluation> evaluations) {
    return evaluations.stream()
        .filter(evaluation -> evaluation.candidate().id() == component.id())
        .findFirst()
        .orElseThrow(
            () ->
                new McaException("its framework is not open, or its bundle was stopped meanwhile"));
  }

  /**
   * A component may merely decline or be left out, unless it was meant to replace one that serves.
   */
  private void requireFit(ComponentBundle component, Evaluation evaluation, boolean replaces) {
    Candidate candidate = evaluation.candidate();
    boolean broken = candidate.isRefused() && !candidate.isRefused(Availability.Cause.DECLINED);
    if (broken
        || (replaces
            && (evaluation.outcome() == Outcome.REFUSED
                || evaluation.outcome() == Outcome.EXCLUDED))) {
      throw new McaException(
          host.from(component.framework(), component.label() + " " + evaluation.reason()));
    }
  }
}
