package io.mca4j.selector;

import io.mca4j.framework.Framework;
import io.mca4j.framework.McaModule;
import io.mca4j.framework.Parameters;
import io.mca4j.framework.admin.ComponentState;
import io.mca4j.framework.admin.ComponentState.State;
import io.mca4j.framework.admin.FrameworkState;
import io.mca4j.selector.bundles.ComponentBundle;
import io.mca4j.selector.bundles.Requirements;
import io.mca4j.selector.choice.Availability;
import io.mca4j.selector.choice.Candidate;
import io.mca4j.selector.choice.Evaluation;
import io.mca4j.selector.choice.Evaluation.Outcome;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.Version;

/** One framework's state after a pass. It never changes, so readers need no lock. */
final class Report {
  private record Row(
      Candidate candidate,
      @Nullable ComponentBundle source,
      @Nullable McaModule module,
      State state,
      String prioritySource,
      String reason) {}

  private final Framework<?> framework;
  private final Bundle base;
  private final List<Row> rows = new ArrayList<>();

  <M extends McaModule> Report(
      Framework<M> framework,
      Bundle base,
      List<Evaluation> evaluations,
      Candidates candidates,
      ServingModules<M> inUse,
      @Nullable String refusal,
      Parameters parameters) {
    this.framework = framework;
    this.base = base;
    String name = framework.info().name();
    Map<Long, OpenModule<M>> unlisted = new LinkedHashMap<>();
    inUse.draining().keySet().forEach(each -> unlisted.put(each.candidate.id(), each));
    inUse.serving().forEach(each -> unlisted.put(each.candidate.id(), each));
    for (Evaluation evaluation : evaluations) {
      Candidate candidate = evaluation.candidate();
      OpenModule<M> open = unlisted.remove(candidate.id());
      String source = prioritySource(name, candidate, parameters);
      add(evaluation, candidates.source(candidate), open, inUse, refusal, source);
    }
    for (OpenModule<M> open : unlisted.values()) {
      var gone = new Evaluation(open.candidate, Outcome.EXCLUDED, "is no longer a candidate");
      add(gone, open.source, open, inUse, refusal, "as when it was selected");
    }
  }

  private <M extends McaModule> void add(
      Evaluation evaluation,
      @Nullable ComponentBundle source,
      @Nullable OpenModule<M> open,
      ServingModules<M> inUse,
      @Nullable String refusal,
      String prioritySource) {
    String holder = inUse.draining().get(open);
    State state =
        holder != null
            ? State.DRAINING
            : open != null ? State.ACTIVE : idleState(evaluation.outcome());
    String reason = evaluation.reason();
    if (holder != null) {
      reason += "; still held: " + holder;
    } else if ((state == State.ACTIVE) != evaluation.wins()) {
      reason +=
          refusal == null
              ? "; but the selection is not complete"
              : "; but the framework refused the change: " + refusal;
    }
    M module = open == null ? null : open.module;
    rows.add(new Row(evaluation.candidate(), source, module, state, prioritySource, reason));
  }

  private static State idleState(Outcome outcome) {
    return outcome == Outcome.REFUSED
        ? State.DECLINED
        : outcome == Outcome.EXCLUDED ? State.EXCLUDED : State.STANDBY;
  }

  private static String prioritySource(
      String framework, Candidate candidate, Parameters parameters) {
    if (candidate.override().isPresent()) {
      return parameters.describe(framework + "_" + candidate.name() + "_priority");
    }
    if (candidate.availability() instanceof Availability.Offer offer
        && offer.priority().isPresent()) {
      return "its query";
    }
    return candidate.builtIn() ? "built in" : "service.ranking";
  }

  /** Returns the state with the counters as they are now. */
  FrameworkState state() {
    String apiPackage = framework.moduleType().getPackageName();
    Version api =
        Requirements.exported(FrameworkUtil.getBundle(framework.moduleType()), apiPackage);
    String mcaPackage = Framework.class.getPackageName();
    Version mca = Requirements.exported(FrameworkUtil.getBundle(Framework.class), mcaPackage);
    List<ComponentState> components = new ArrayList<>();
    for (Row row : rows) {
      ComponentBundle source = row.source();
      // Stopping an unloaded bundle fires no event, so the last pass may not know of it.
      if (source != null && row.module() == null && !source.isPersistentlyStarted()) {
        continue;
      }
      Bundle bundle = source == null ? base : source.bundle();
      Candidate candidate = row.candidate();
      components.add(
          new ComponentState(
              candidate.name(),
              bundle.getBundleId(),
              Candidate.plain(candidate.version()),
              Candidate.plain(Requirements.builtFor(bundle, apiPackage).orElse(api)),
              Candidate.plain(Requirements.builtFor(bundle, mcaPackage).orElse(mca)),
              row.state(),
              candidate.priority(),
              row.prioritySource(),
              row.reason(),
              candidate.threadSafe(),
              source == null || source.checkpointable(),
              row.module() == null ? Map.of() : row.module().counters()));
    }
    return new FrameworkState(
        framework.info(),
        Candidate.plain(api),
        List.copyOf(components),
        framework.details(),
        framework.counters());
  }
}
