package io.mca4j.selector;

import io.mca4j.framework.Framework;
import io.mca4j.framework.McaModule;
import io.mca4j.framework.Parameters;
import io.mca4j.framework.admin.ComponentState;
import io.mca4j.framework.admin.ComponentState.State;
import io.mca4j.framework.admin.FrameworkState;
import io.mca4j.selector.bundles.ComponentBundle;
import io.mca4j.selector.bundles.Needs;
import io.mca4j.selector.choice.Entrant;
import io.mca4j.selector.choice.Finding;
import io.mca4j.selector.choice.Verdict;
import io.mca4j.selector.choice.Verdict.Outcome;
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
      Entrant entrant,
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
      List<Verdict> verdicts,
      Candidates candidates,
      Handover<M> handover,
      @Nullable String refusal,
      Parameters parameters) {
    this.framework = framework;
    this.base = base;
    String name = framework.info().name();
    Map<Long, OpenModule<M>> unlisted = new LinkedHashMap<>();
    for (OpenModule<M> each : handover.draining().keySet()) {
      unlisted.put(each.entrant.id(), each);
    }
    for (OpenModule<M> each : handover.serving()) {
      unlisted.put(each.entrant.id(), each);
    }
    for (Verdict verdict : verdicts) {
      Entrant entrant = verdict.entrant();
      OpenModule<M> open = unlisted.remove(entrant.id());
      add(
          verdict,
          candidates.source(entrant),
          open,
          handover,
          refusal,
          prioritySource(name, entrant, parameters));
    }
    for (OpenModule<M> open : unlisted.values()) {
      add(
          new Verdict(open.entrant, Outcome.EXCLUDED, "is no longer a candidate"),
          open.source,
          open,
          handover,
          refusal,
          "as when it was selected");
    }
  }

  private <M extends McaModule> void add(
      Verdict verdict,
      @Nullable ComponentBundle source,
      @Nullable OpenModule<M> open,
      Handover<M> handover,
      @Nullable String refusal,
      String prioritySource) {
    String holder = handover.draining().get(open);
    State state =
        holder != null
            ? State.DRAINING
            : open != null ? State.ACTIVE : idleState(verdict.outcome());
    String reason = verdict.reason();
    if (holder != null) {
      reason += "; still held: " + holder;
    } else if ((state == State.ACTIVE) != verdict.wins()) {
      reason +=
          refusal == null
              ? "; but the selection is not complete"
              : "; but the framework refused the change: " + refusal;
    }
    rows.add(
        new Row(
            verdict.entrant(),
            source,
            open == null ? null : open.module,
            state,
            prioritySource,
            reason));
  }

  private static State idleState(Outcome outcome) {
    return outcome == Outcome.REFUSED
        ? State.DECLINED
        : outcome == Outcome.EXCLUDED ? State.EXCLUDED : State.STANDBY;
  }

  private static String prioritySource(String framework, Entrant entrant, Parameters parameters) {
    if (entrant.override().isPresent()) {
      return parameters.describe(framework + "_" + entrant.name() + "_priority");
    }
    if (entrant.finding() instanceof Finding.Offer offer && offer.priority().isPresent()) {
      return "its query";
    }
    return entrant.builtIn() ? "built in" : "service.ranking";
  }

  /** Returns the state with the counters as they are now. */
  FrameworkState state() {
    String apiPackage = framework.moduleType().getPackageName();
    Version api = Needs.exported(FrameworkUtil.getBundle(framework.moduleType()), apiPackage);
    String mcaPackage = Framework.class.getPackageName();
    Version mca = Needs.exported(FrameworkUtil.getBundle(Framework.class), mcaPackage);
    List<ComponentState> components = new ArrayList<>();
    for (Row row : rows) {
      ComponentBundle source = row.source();
      // Stopping an unloaded bundle fires no event, so the last pass may not know of it.
      if (source != null && row.module() == null && !source.isPersistentlyStarted()) {
        continue;
      }
      Bundle bundle = source == null ? base : source.bundle();
      Entrant entrant = row.entrant();
      components.add(
          new ComponentState(
              entrant.name(),
              bundle.getBundleId(),
              Entrant.plain(entrant.version()),
              Entrant.plain(Needs.builtFor(bundle, apiPackage).orElse(api)),
              Entrant.plain(Needs.builtFor(bundle, mcaPackage).orElse(mca)),
              row.state(),
              entrant.priority(),
              row.prioritySource(),
              row.reason(),
              entrant.threadSafe(),
              source == null || source.checkpointable(),
              row.module() == null ? Map.of() : row.module().counters()));
    }
    return new FrameworkState(
        framework.info(),
        Entrant.plain(api),
        List.copyOf(components),
        framework.details(),
        framework.counters());
  }
}
