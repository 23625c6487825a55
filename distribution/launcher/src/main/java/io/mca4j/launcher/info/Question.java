package io.mca4j.launcher.info;

import io.mca4j.framework.ParameterException;
import io.mca4j.framework.admin.FrameworkState;
import io.mca4j.framework.admin.ParameterState;
import io.mca4j.shell.report.Reports;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.TreeSet;

/**
 * The flags of {@code mca info} that choose what it shows.
 *
 * @param all {@code --all}
 * @param owners the two words of each {@code --param}, in turn
 * @param level {@code --level}
 * @param explained each {@code --explain}
 */
public record Question(
    boolean all, List<String> owners, OptionalInt level, List<String> explained) {
  public static final int MAX_LEVEL = 9;

  private static final String ANY = "all";

  /** Throws {@link ParameterException} if a flag names something that is not installed. */
  public void check(Inventory inventory) {
    explained.forEach(
        name -> expect("--explain", "framework", name, Reports.names(inventory.frameworks())));
    for (int i = 0; i < owners.size(); i += 2) {
      String framework = owners.get(i);
      expect(
          "--param",
          "framework",
          framework,
          inventory.parameters().stream().map(ParameterState::framework).toList());
      List<String> components =
          inventory.parameters().stream()
              .filter(parameter -> matches(framework, parameter.framework()))
              .map(ParameterState::component)
              .toList();
      for (String component : owners.get(i + 1).split(",", -1)) {
        expect("--param " + framework, "component", component.strip(), components);
      }
    }
  }

  /** Returns the part that is asked for, which with no flag is all of it. */
  public Inventory narrow(Inventory inventory) {
    var frameworks = new ArrayList<FrameworkState>();
    for (FrameworkState framework : inventory.frameworks()) {
      String name = framework.info().name();
      var components =
          framework.components().stream()
              .filter(component -> explains(name) || covers(name, component.name()))
              .toList();
      if (explains(name) || covers(name, "base") || !components.isEmpty()) {
        frameworks.add(
            new FrameworkState(
                framework.info(),
                framework.apiVersion(),
                components,
                framework.details(),
                framework.counters()));
      }
    }
    return new Inventory(
        frameworks,
        inventory.parameters().stream()
            .filter(
                parameter ->
                    parameter.level() <= level.orElse(MAX_LEVEL)
                        && covers(parameter.framework(), parameter.component()))
            .toList(),
        inventory.warnings());
  }

  boolean isEmpty() {
    return !all && owners.isEmpty() && level.isEmpty() && explained.isEmpty();
  }

  boolean explains(String framework) {
    return all || explained.contains(framework) || explained.contains(ANY);
  }

  private boolean covers(String framework, String component) {
    if (all || (owners.isEmpty() && (explained.isEmpty() || level.isPresent()))) {
      return true;
    }
    for (int i = 0; i < owners.size(); i += 2) {
      if (matches(owners.get(i), framework)
          && Arrays.stream(owners.get(i + 1).split(",", -1))
              .anyMatch(word -> matches(word.strip(), component))) {
        return true;
      }
    }
    return false;
  }

  private static boolean matches(String word, String name) {
    return word.equals(ANY) || word.equals(name);
  }

  private static void expect(String flag, String kind, String word, List<String> names) {
    if (!word.equals(ANY) && !names.contains(word)) {
      throw new ParameterException(
          "%s: there is no %s '%s'. Choose from %s or all."
              .formatted(flag, kind, word, String.join(", ", new TreeSet<>(names))));
    }
  }
}
