package io.mca4j.selector;

import io.mca4j.framework.Selected;
import io.mca4j.selector.bundles.ComponentBundle;
import io.mca4j.selector.choice.Entrant;
import io.mca4j.selector.choice.Finding;
import io.mca4j.selector.params.ParameterStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Version;

/** One framework's candidates, and their answers for as long as those hold. */
final class Candidates {
  private static final Finding UNASKED = new Finding.Unasked();

  private final String framework;
  private final ParameterStore store;
  private final @Nullable Selected<?> builtIn;
private final Version baseVersion;
private final Map<Long, Finding> findings = new HashMap<>();
  private Map<Long, ComponentBundle> bundles = Map.of();

  Candidates(
      String framework, ParameterStore store, @Nullable Selected<?> builtIn, Version baseVersion) {
    this.framework = framework;
    this.store = store;
    this.builtIn = builtIn;
this.baseVersion = baseVersion;
}

/** Replaces the candidates, keeping the answers of those that have not changed. */
  void admit(List<ComponentBundle> components) {
    Map<Long, ComponentBundle> admitted = new HashMap<>();
    for (ComponentBundle component : components) {
      admitted.put(component.id(), component);
    }
    for (ComponentBundle earlier : bundles.values()) {
      if (!earlier.equals(admitted.get(earlier.id()))) {
        findings.remove(earlier.id());
      }
    }
    bundles = admitted;
  }

  /** Returns an entrant's bundle, or null for the fallback. */
  @Nullable ComponentBundle source(Entrant entrant) {
    return bundles.get(entrant.id());
  }

  void record(Entrant entrant, Finding finding) {
    findings.put(entrant.id(), finding);
  }

  /** Has these entrants queried again. */
  void forget(Predicate<Entrant> which) {
    for (Entrant entrant : entrants()) {
      if (which.test(entrant)) {
        findings.remove(entrant.id());
      }
    }
  }

  List<Entrant> entrants() {
    List<Entrant> entrants = new ArrayList<>();
    for (ComponentBundle component : bundles.values()) {
      entrants.add(
          component.entrant(
              store.priority(framework, component.name()),
              findings.getOrDefault(component.id(), UNASKED)));
    }
    if (builtIn != null) {
entrants.add(new Entrant(Entrant.BUILT_IN, builtIn.name(), baseVersion, false, builtIn.priority(), true, store.priority(framework, builtIn.name()), findings.getOrDefault(Entrant.BUILT_IN, new Finding.Offer(OptionalInt.empty()))));
}
return entrants;
  }
}
