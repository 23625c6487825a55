package io.mca4j.selector;

import io.mca4j.framework.McaException.Kind;
import io.mca4j.framework.admin.ParameterState;
import io.mca4j.selector.choice.Finding.Cause;

import io.mca4j.framework.Framework;
import io.mca4j.framework.FrameworkInfo;
import io.mca4j.framework.McaException;
import io.mca4j.framework.McaModule;
import io.mca4j.framework.ParameterException;
import io.mca4j.framework.Selected;
import io.mca4j.selector.bundles.ComponentBundle;
import io.mca4j.selector.bundles.Deadline;
import io.mca4j.selector.bundles.Loader;
import io.mca4j.selector.choice.Decision;
import io.mca4j.selector.choice.Diagnosis;
import io.mca4j.selector.choice.Entrant;
import io.mca4j.selector.choice.Finding;
import io.mca4j.selector.choice.Rules;
import io.mca4j.selector.choice.Verdict;
import io.mca4j.selector.choice.Verdict.Outcome;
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
  private final Handover<M> handover;
  private boolean opened;
  private boolean equipped;
  private List<Verdict> verdicts = List.of();
  private Set<String> stopped = Set.of();

  /** What has been reported already, so that it neither repeats nor fails an unrelated command. */
  private Set<String> knownProblems = Set.of();

  private Set<String> knownFailures = new HashSet<>();

  /** The winners that the framework last refused, and why. They are not offered again unasked. */
  private @Nullable List<Entrant> refusedWinners;

  private @Nullable String refusal;

  Selection(Framework<M> framework, Bundle base, Host host, Loader loader, Consumer<String> warn) {
    this.framework = framework;
    this.base = base;
    this.host = host;
    this.warn = warn;
    info = framework.info();
    context = host.context(info.name(), null);
    candidates =
        new Candidates(
            info.name(), host.store(), fallback(), base.getVersion());
    modules = new Modules<>(framework, info.name(), host, loader);
    handover = new Handover<>(framework, info.name(), modules, host);
  }

  FrameworkInfo info() {
    return info;
  }

  Bundle base() {
    return base;
  }

  @Nullable Selected<M> fallback() { return framework.fallback().orElse(null);
  }

  List<Verdict> verdicts() {
    return verdicts;
  }

  /** Returns whether the first selection has been made. */
  boolean isSelected() {
    return handover.hasServed();
  }

  /** Returns whether it has ever had a module. */
  boolean isEquipped() {
    return equipped;
  }

  boolean isDraining() {
    return !handover.draining().isEmpty();
  }

  boolean isServing(String name) {
    return handover.serving().stream().anyMatch(each -> each.entrant.name().equals(name));
  }

  Optional<String> apiMismatch(Bundle bundle) {
    return modules.apiMismatch(bundle);
  }

  Optional<String> obstacle(String name, List<Verdict> decided) {
    return Diagnosis.obstacle(name, decided, stopped);
  }

  /** Gives another chance to the bundles that a user has started, and to those that lacked one. */
  void bundlesChanged(Set<Long> started) {
    refusedWinners = null;
    candidates.forget(
        entrant -> entrant.isRefused(Cause.UNRESOLVED, Cause.CHANGED) || (entrant.isRefused() && started.contains(entrant.id())));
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
      case COMPONENT -> candidates.forget(entrant -> entrant.name().equals(owner));
      case BASE -> candidates.forget(entrant -> !entrant.isRefused(Cause.FAILED)
              && handover.servingFrom(candidates.source(entrant)) == null);
    }
  }

  private void retry(List<String> names) {
    candidates.forget(entrant -> names.contains(entrant.name()) && entrant.isRefused());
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
      handover.retryDrains(pass);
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
      demand.check(verdicts);
    }
    checkProblems(rules, strict);
    List<Entrant> winners = verdicts.stream().filter(Verdict::wins).map(Verdict::entrant).toList();
    boolean forced = handover.isForced(pass);
    if (!strict && !forced && winners.equals(refusedWinners)) {
      return true;
    }
    refusedWinners = null;
    refusal = null;
    if (!info.swappable() && !handover.serving().isEmpty() && !forced) {
      if (!winners.stream().map(Entrant::id).toList().equals(handover.serving().stream().map(each -> each.entrant.id()).toList())) {
        refuse(winners, new McaException(Kind.UNSUPPORTED, "it cannot be swapped in a running job"), strict);
      }
      return true;
    }
    List<OpenModule<M>> next = new ArrayList<>();
    List<Selected<M>> selected = new ArrayList<>();
    for (Entrant winner : winners) {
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
      handover.serve(next, selected, context, pass);
      equipped |= !next.isEmpty();
    } catch (McaException e) {
      refuse(winners, e, strict);
    }
    return true;
  }

  private void decide(Pass pass, Rules rules) {
    List<Verdict> before = verdicts;
    boolean asked;
    do {
      asked = false;
      verdicts = Decision.decide(rules, candidates.entrants());
      for (Verdict verdict : verdicts) {
        if (verdict.outcome() == Outcome.ASK) {
          candidates.record(
              verdict.entrant(),
              modules.query(Objects.requireNonNull(candidates.source(verdict.entrant())), pass));
          asked = true;
        }
      }
    } while (asked);
    if (context.traces(Host.STEPS) && !verdicts.equals(before)) {
      for (Verdict verdict : verdicts) {
        context.warn(
            (verdict.wins() ? "select " : "pass over ")
                + verdict.entrant().label()
                + ", priority "
                + verdict.entrant().priority()
                + ": "
                + verdict.reason());
      }
    }
  }

  private void checkProblems(Rules rules, boolean strict) {
    Map<String, String> problems = Diagnosis.problems(rules, verdicts, stopped);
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
  private @Nullable OpenModule<M> open(Entrant winner, Map<Long, OpenModule<M>> fresh, Pass pass) {
    ComponentBundle source = candidates.source(winner);
    OpenModule<M> module = fresh.getOrDefault(winner.id(), handover.servingFrom(source));
    if (module != null) {
      return module;
    }
    try {
      module = modules.open(winner, source, pass);
    } catch (McaException e) {
      Finding.Refusal failure = Modules.refusal(e);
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

  private void refuse(List<Entrant> winners, McaException cause, boolean strict) { refusedWinners = winners;
    refusal = Deadline.describe(cause);
    String message =
        host.from(info.name(), isSelected() ? "the change is refused: " + refusal : refusal);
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
    Diagnosis.idleExclusions(rules, verdicts, stopped).forEach(idle -> failures.add(info.name() + ": " + idle));
Diagnosis.idlePriorities(rules, verdicts).forEach(idle -> failures.add(info.name() + ": " + idle));
for (Verdict verdict : verdicts) {
      Entrant entrant = verdict.entrant();
      if (verdict.outcome() == Outcome.REFUSED
          && (entrant.isRefused(Cause.UNFIT, Cause.UNRESOLVED, Cause.FAILED) || (entrant.isRefused(Cause.DECLINED) && entrant.deployed()))) {
failures.add(host.from(info.name(), entrant.label() + " " + verdict.reason()));
      }
    }
    failures.stream().filter(message -> !knownFailures.contains(message)).forEach(pass.isCommand() ? pass::step : warn);
knownFailures = failures;
  }

  /** Returns the present state, for readers on any thread. */
  Report report() {
    return new Report(framework, base, verdicts, candidates, handover, refusal, host.store());
  }

  /** Closes the framework, then its modules and components. */
  void close() {
    try {
      if (opened) {
        context.trace(Host.STEPS, "close");
        framework.close();
      }
    } catch (RuntimeException | LinkageError e) {
      context.warn("close failed: " + Deadline.describe(e));
    }
    context.close();
    handover.finishAll();
    modules.releaseIdle();
  }
}
