package io.mca4j.selector;

import io.mca4j.framework.Selected;
import io.mca4j.selector.bundles.BundleIndex;
import io.mca4j.selector.bundles.ComponentBundle;
import io.mca4j.selector.choice.Availability;
import io.mca4j.selector.choice.Candidate;
import io.mca4j.selector.choice.Decision;
import io.mca4j.selector.params.Declarations;
import io.mca4j.selector.params.Owner;
import io.mca4j.selector.params.ParameterStore;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;

/** Tells the parameter store what the installed bundles declare. */
final class Declarer {
  private static final Owner JOB = new Owner("mca", "base");

  private final ParameterStore store;

  /** What the store last accepted: index entries and selections, whose identity suffices. */
  private List<Object> declared = List.of();

  Declarer(ParameterStore store) {
    this.store = store;
  }

  /** Declares again if anything changed. It throws as {@link ParameterStore#declare} does. */
  void declare(List<BundleIndex.Entry> entries, List<Selection<?>> selections) {
    List<Object> inputs = new ArrayList<>(selections);
    List<BundleIndex.Entry> components = new ArrayList<>();
    Map<String, List<Map<String, Object>>> ofBases = new LinkedHashMap<>();
    for (Selection<?> selection : selections) {
      ofBases.put(selection.info().name(), new ArrayList<>());
    }
    List<Map<String, Object>> jobWide = new ArrayList<>();
    for (BundleIndex.Entry entry : entries) {
      if (entry.component() != null) {
        components.add(entry);
        inputs.add(entry.component());
        continue;
      }
      for (Map<String, Object> parameter : entry.parameters()) {
        // One bundle may be the base of several frameworks, so the key says whose this is.
        String framework = String.valueOf(parameter.get("key")).split("_", 2)[0];
        ofBases.getOrDefault(framework, jobWide).add(parameter);
        inputs.add(parameter);
      }
    }
    if (inputs.equals(declared)) {
      return;
    }
    List<Declarations> all = new ArrayList<>();
    all.add(new Declarations(JOB, 0, jobWide));
    for (Selection<?> selection : selections) {
      String name = selection.info().name();
      all.add(
          new Declarations(
              new Owner(name, "base"),
              0,
              Objects.requireNonNull(ofBases.get(name)),
              selection.info().swappable()));
      Selected<?> fallback = selection.fallback();
      if (fallback != null) {
        all.add(new Declarations(new Owner(name, fallback.name()), fallback.priority(), List.of()));
      }
    }
    components.sort((a, b) -> Decision.preferredVersionFirst(candidate(b), candidate(a)));
    for (BundleIndex.Entry entry : components) {
      ComponentBundle component = Objects.requireNonNull(entry.component());
      all.add(
          new Declarations(
              new Owner(component.framework(), component.name()),
              component.ranking(),
              entry.parameters()));
    }
    declared = List.of();
    store.declare(all);
    declared = inputs;
  }

  private static Candidate candidate(BundleIndex.Entry entry) {
    return Objects.requireNonNull(entry.component())
        .candidate(OptionalInt.empty(), new Availability.Unasked());
  }
}
