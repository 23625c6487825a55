package io.mca4j.selector;

import io.mca4j.framework.Framework;
import io.mca4j.framework.FrameworkInfo;
import io.mca4j.framework.McaException;
import io.mca4j.framework.McaException.Kind;
import io.mca4j.framework.McaModule;
import io.mca4j.framework.ParameterException;
import io.mca4j.framework.Selected;
import io.mca4j.framework.admin.ParameterState;
import io.mca4j.selector.bundles.ComponentBundle;
import io.mca4j.selector.bundles.Loader;
import io.mca4j.selector.bundles.TimedCall;
import io.mca4j.selector.choice.Availability;
import io.mca4j.selector.choice.Availability.Cause;
import io.mca4j.selector.choice.Candidate;
import io.mca4j.selector.choice.Decision;
import io.mca4j.selector.choice.Diagnosis;
import io.mca4j.selector.choice.Evaluation;
import io.mca4j.selector.choice.Evaluation.Outcome;
import io.mca4j.selector.choice.Rules;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;

/** Brings one framework into line with the decision on its candidates. */
final class Selection<M extends McaModule> {
  private final Framework<M> framework;
  private final FrameworkInfo info;
  private final Bundle base;
  private final Host host;
  private final Consumer<String> warn;
  private final Host.Context context;
  private final Candidates candidates;
  private final Modules<M> modules;
  private final ServingModules<M> inUse;
  private boolean opened;
  private boolean equipped;
  private List<Evaluation> evaluations = List.of();
  private Set<String> stopped = Set.of();

  /** What has been reported already, so that it neither repeats nor fails an unrelated command. */
  private Set<String> knownProblems = Set.of();

  private Set<String> knownFailures = new HashSet<>();

  /** The winners that the framework last refused, and why. They are not offered again unasked. */
  private @Nullable List<Candidate> refusedWinners;

  private @Nullable String refusal;

  Selection(Framework<M> framework, Bundle base, Host host, Loader loader, Consumer<String> warn) {
    this.framework = framework;
    this.base = base;
    this.host = host;
    this.warn = warn;
    info = framework.info();
    context = host.context(info.name(), null);
    candidates = new Candidates(info.name(), host.store(), fallback(), base.getVersion());
    modules = new Modules<>(framework, info.name(), host, loader);
    inUse = new ServingModules<>(framework, info.name(), modules, host);
  }

  FrameworkInfo info() {
    return info;
  }

  Bundle base() {
    return base;
  }

  @Nullable Selected<M> fallback() {
    return framework.fallback().orElse(null);
  }

  List<Evaluation> evaluations() {
    return evaluations;
  }

  /** Returns whether the first selection has been made. */
  boolean isSelected() {
    return inUse.hasServed();
  }

  /** Returns whether it has ever had a module. */
  boolean isEquipped() {
    return equipped;
  }

  boolean isSuspended() {
    return framework.isSuspended();
  }

  boolean isDraining() {
    return !inUse.draining().isEmpty();
  }

  boolean isServing(String name) {
    return inUse.serving().stream().anyMatch(each -> each.candidate.name().equals(name));
  }

  Optional<String> apiMismatch(Bundle bundle) {
    return modules.apiMismatch(bundle);
  }

  Optional<String> obstacle(String name, List<Evaluation> decided) {
    return Diagnosis.obstacle(name, decided, stopped);
  }

  /** Gives another chance to the bundles that a user has started, and to those that lacked one. */
  void bundlesChanged(Set<Long> started) {
    refusedWinners = null;
    candidates.forget(
        candidate ->
            candidate.isRefused(Cause.UNRESOLVED, Cause.DISABLED, Cause.CHANGED)
                || (candidate.isRefused() && started.contains(candidate.id())));
  }

  /**
   * Drops the answers that a parameter may bear on. A list or a priority bears on none, but a user
   * who names a component that failed wants it tried again.
   */
  void parameterChanged(ParameterState parameter, boolean undone) {
    String owner = parameter.component();
    switch (host.store().role(parameter.key())) {
      case SELECTION, INCLUDE, EXCLUDE -> {
        if (!undone) {
          knownProblems = Set.of();
          retry(rules().included());
        }
      }
      case PRIORITY -> retry(undone ? List.of() : List.of(owner));
      case VERBOSITY -> {}
      case COMPONENT -> candidates.forget(candidate -> candidate.name().equals(owner));
      case BASE ->
          candidates.forget(
              candidate ->
                  !candidate.isRefused(Cause.FAILED)
                      && inUse.servingFrom(candidates.source(candidate)) == null);
    }
  }

  /** Has every component that does not serve queried again. */
  void forgetAnswers() {
    candidates.forget(candidate -> inUse.servingFrom(candidates.source(candidate)) == null);
  }

  private void retry(List<String> names) {
    candidates.forget(candidate -> names.contains(candidate.name()) && candidate.isRefused());
  }

  /**
   * Decides, and serves the winners.
   *
   * @param components the candidates
   * @param stoppedNames the components that are installed but are not candidates
   * @throws McaException if the first selection cannot be made, or a command's demand is not met
   */
  void reconcile(Pass pass, List<ComponentBundle> components, Set<String> stoppedNames) {
    stopped = stoppedNames;
    candidates.admit(components);
    if (!opened) {
      context.trace(Host.STEPS, "register parameters and open");
      framework.open(context);
      opened = true;
    }
    Map<Long, OpenModule<M>> fresh = new LinkedHashMap<>();
    try {
      inUse.retryDrains(pass);
      Rules rules = rules();
      while (!attempt(pass, rules, fresh)) {
        context.trace(Host.STEPS, "decide again without it");
      }
      reportOddities(rules, pass);
    } finally {
      fresh.values().forEach(modules::finish);
      modules.releaseIdle();
    }
  }

  private Rules rules() {
    return new Rules(
        info.name(), info.policy(), host.store().selection(info.name()), host.threadMultiple());
  }

  /** Returns false if a winner failed to start, which calls for a new decision. */
  private boolean attempt(Pass pass, Rules rules, Map<Long, OpenModule<M>> fresh) {
    decide(pass, rules);
    Pass.Demand demand = pass.demandOn(info.name());
    boolean strict = demand != null || !isSelected();
    if (demand != null) {
      demand.check(evaluations);
    }
    for (Evaluation each : evaluations) {
      if (!isSelected()
          && each.outcome() == Outcome.REFUSED
          && each.candidate().isRefused(Cause.CHANGED)) {
        String wait = "it waits for " + each.candidate().label() + ", which " + each.reason() + ".";
        throw new McaException(host.from(info.name(), wait));
      }
    }
    checkProblems(rules, strict);
    List<Candidate> winners =
        evaluations.stream().filter(Evaluation::wins).map(Evaluation::candidate).toList();
    boolean forced = inUse.isForced(pass);
    if (!strict && !forced && winners.equals(refusedWinners)) {
      return true;
    }
    refusedWinners = null;
    refusal = null;
    if (!info.swappable() && !inUse.serving().isEmpty() && !forced) {
      List<Long> serving = inUse.serving().stream().map(each -> each.candidate.id()).toList();
      if (!serving.equals(winners.stream().map(Candidate::id).toList())) {
        refuse(
            winners,
            new McaException(Kind.UNSUPPORTED, "it cannot be swapped in a running job"),
            strict);
      }
      return true;
    }
    List<OpenModule<M>> next = new ArrayList<>();
    List<Selected<M>> selected = new ArrayList<>();
    for (Candidate winner : winners) {
      OpenModule<M> module = open(winner, fresh, pass);
      if (module == null) {
        return false;
      }
      next.add(module);
      selected.add(new Selected<>(winner.name(), winner.priority(), module.module));
    }
    // From here the framework has seen them, so they must be drained rather than just finished.
    fresh.values().removeAll(next);
    try {
      inUse.serve(next, selected, context, pass);
      equipped |= !next.isEmpty();
    } catch (McaException e) {
      refuse(winners, e, strict);
    }
    return true;
  }

  private void decide(Pass pass, Rules rules) {
    List<Evaluation> before = evaluations;
    boolean asked;
    do {
      asked = false;
      evaluations = Decision.decide(rules, candidates.all());
      for (Evaluation evaluation : evaluations) {
        if (evaluation.outcome() == Outcome.ASK) {
          candidates.record(
              evaluation.candidate(),
              modules.query(
                  Objects.requireNonNull(candidates.source(evaluation.candidate())), pass));
          asked = true;
        }
      }
    } while (asked);
    if (context.traces(Host.STEPS) && !evaluations.equals(before)) {
      for (Evaluation evaluation : evaluations) {
        Candidate candidate = evaluation.candidate();
        String what = (evaluation.wins() ? "select " : "pass over ") + candidate.label();
        context.warn(what + ", priority " + candidate.priority() + ": " + evaluation.reason());
      }
    }
  }

  private void checkProblems(Rules rules, boolean strict) {
    Map<String, String> problems = Diagnosis.problems(rules, evaluations, stopped);
    if (framework.priorityIsBinding()) {
      problems.putAll(
          Diagnosis.unmetPriorities(
              rules, evaluations, stopped, host.store().priorities(info.name())));
    }
    for (Map.Entry<String, String> problem : problems.entrySet()) {
      if (!knownProblems.contains(problem.getKey())) {
        String message = host.from(info.name(), problem.getValue());
        if (strict) {
          throw new ParameterException(message);
        }
        warn.accept(message);
      }
    }
    knownProblems = problems.keySet();
  }

  /** Returns a winner's module, or null if it failed to start. */
  private @Nullable OpenModule<M> open(
      Candidate winner, Map<Long, OpenModule<M>> fresh, Pass pass) {
    ComponentBundle source = candidates.source(winner);
    OpenModule<M> module = fresh.getOrDefault(winner.id(), inUse.servingFrom(source));
    if (module != null) {
      return module;
    }
    try {
      module = modules.open(winner, source, pass);
    } catch (McaException e) {
      Availability.Refusal failure = Modules.refusal(e);
      candidates.record(winner, failure);
      if (pass.demandOn(info.name()) != null) {
        String message = host.from(info.name(), winner.label() + " " + failure.sentence());

        knownFailures.add(message);
        throw new McaException(message, e);
      }
      return null;
    }
    fresh.put(winner.id(), module);
    pass.step(info.name() + ": started " + winner.label());
    return module;
  }

  private void refuse(List<Candidate> winners, McaException cause, boolean strict) {
    refusedWinners = winners;
    refusal = TimedCall.describe(cause);
    List<String> lines = new ArrayList<>();
    lines.add((isSelected() ? "the change is refused: " : "") + refusal);
    if (!isSelected() && winners.stream().allMatch(Candidate::builtIn)) {
      // A framework that will not start empty-handed cannot know why it got nothing better.
      evaluations.stream()
          .filter(each -> !each.wins())
          .forEach(each -> lines.add(each.candidate().label() + " " + each.reason()));
      stopped.forEach(name -> lines.add(name + " is installed, but not started"));
    }
    String message = host.from(info.name(), String.join("\n  ", lines));
    if (strict) {
      throw cause instanceof ParameterException
          ? new ParameterException(message)
          : new McaException(message, cause);
    }
    warn.accept(message);
  }

  /** Declining is routine. Failing is not, and nor is declining for one that a user deployed. */
  private void reportOddities(Rules rules, Pass pass) {
    Set<String> failures = new LinkedHashSet<>();
    // These two name no rank, so that the launcher shows each once for the job.
    Diagnosis.idleExclusions(rules, evaluations, stopped)
        .forEach(idle -> failures.add(info.name() + ": " + idle));
    Diagnosis.idlePriorities(rules, evaluations)
        .forEach(idle -> failures.add(info.name() + ": " + idle));
    for (Evaluation evaluation : evaluations) {
      Candidate candidate = evaluation.candidate();
      if (evaluation.outcome() == Outcome.REFUSED
          && (candidate.isRefused(Cause.UNFIT, Cause.UNRESOLVED, Cause.FAILED)
              || (candidate.isRefused(Cause.DECLINED) && candidate.deployed()))) {
        failures.add(host.from(info.name(), candidate.label() + " " + evaluation.reason()));
      }
    }
    failures.stream()
        .filter(message -> !knownFailures.contains(message))
        .forEach(pass.isCommand() ? pass::step : warn);
    knownFailures = failures;
  }

  /** Returns the present state, for readers on any thread. */
  Report report() {
    return new Report(framework, base, evaluations, candidates, inUse, refusal, host.store());
  }

  /** Closes the framework, then its modules and components. */
  void close() {
    try {
      if (opened) {
        context.trace(Host.STEPS, "close");
        framework.close();
      }
    } catch (RuntimeException | LinkageError e) {
      context.warn("close failed: " + TimedCall.describe(e));
    }
    context.close();
    inUse.finishAll();
    modules.releaseIdle();
  }
}
