package io.mca4j.selector;

import io.mca4j.framework.Selected;
import io.mca4j.selector.bundles.ComponentBundle;
import io.mca4j.selector.choice.Availability;
import io.mca4j.selector.choice.Candidate;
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
  private static final Availability UNASKED = new Availability.Unasked();

  private final String framework;
  private final ParameterStore store;
  private final @Nullable Selected<?> builtIn;
  private final Version baseVersion;
  private final Map<Long, Availability> availabilities = new HashMap<>();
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
    components.forEach(component -> admitted.put(component.id(), component));
    for (ComponentBundle earlier : bundles.values()) {
      if (!earlier.equals(admitted.get(earlier.id()))) {
        availabilities.remove(earlier.id());
      }
    }
    bundles = admitted;
  }

  /** Returns a candidate's bundle, or null for the fallback. */
  @Nullable ComponentBundle source(Candidate candidate) {
    return bundles.get(candidate.id());
  }

  void record(Candidate candidate, Availability availability) {
    availabilities.put(candidate.id(), availability);
  }

  /** Has these candidates queried again. */
  void forget(Predicate<Candidate> which) {
    all().stream().filter(which).map(Candidate::id).forEach(availabilities::remove);
  }

  List<Candidate> all() {
    List<Candidate> candidates = new ArrayList<>();
    for (ComponentBundle component : bundles.values()) {
      candidates.add(
          component.candidate(
              store.priority(framework, component.name()),
              availabilities.getOrDefault(component.id(), UNASKED)));
    }
    if (builtIn != null) {
      candidates.add(
          new Candidate(
              Candidate.BUILT_IN,
              builtIn.name(),
              baseVersion,
              false,
              builtIn.priority(),
              true,
              store.priority(framework, builtIn.name()),
              availabilities.getOrDefault(
                  Candidate.BUILT_IN, new Availability.Offer(OptionalInt.empty()))));
    }
    return candidates;
  }
}
