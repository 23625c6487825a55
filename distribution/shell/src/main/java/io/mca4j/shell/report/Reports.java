package io.mca4j.shell.report;

import io.mca4j.framework.McaException;
import io.mca4j.framework.Policy;
import io.mca4j.framework.admin.ComponentState;
import io.mca4j.framework.admin.FrameworkState;
import io.mca4j.framework.admin.ParameterState;
import io.mca4j.framework.admin.ParameterState.Setting;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Tables of frameworks, components, parameters and counters. */
public final class Reports {
  private Reports() {}

  /** Returns a constant as users see it. */
  public static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  /** Returns the framework of this name, or throws {@link McaException} with the choices. */
  public static FrameworkState framework(List<FrameworkState> all, String name) {
    return all.stream()
        .filter(framework -> framework.info().name().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new McaException(
                    "There is no framework '"
                        + Table.oneLine(name)
                        + "'. The frameworks are: "
                        + String.join(", ", names(all))
                        + "."));
  }

  public static List<String> names(List<FrameworkState> all) {
    return all.stream().map(framework -> framework.info().name()).toList();
  }

  public static String frameworks(List<FrameworkState> all) {
    var table = new Table("FRAMEWORK", "API", "SELECTS", "ACTIVE", "PURPOSE");
    for (FrameworkState framework : all) {
      String active =
          framework.components().stream()
              .filter(component -> component.state() == ComponentState.State.ACTIVE)
              .map(ComponentState::name)
              .collect(Collectors.joining(","));
      table.row(
          framework.info().name(),
          framework.apiVersion(),
          word(framework.info().policy()),
          active,
          framework.info().help());
    }
    return table.toString();
  }

  public static String components(List<FrameworkState> all) {
    var table =
        new Table(
            "FRAMEWORK",
            "COMPONENT",
            "VERSION",
            "STATE",
            "PRIORITY",
            "THREAD-SAFE",
            "CHECKPOINT",
            "BUNDLE",
            "REASON");
    for (FrameworkState framework : all) {
      for (ComponentState component : framework.components()) {
        var cells =
            new ArrayList<Object>(
                List.of(
                    framework.info().name(),
                    component.name(),
                    component.version(),
                    word(component.state()),
                    component.priority(),
                    yesOrNo(component.threadSafe()),
                    yesOrNo(component.checkpointable()),
                    component.bundleId()));
        if (component.state() == ComponentState.State.DECLINED) {
          cells.add(component.reason().replaceFirst("^declined: ", ""));
        }
        table.row(cells.toArray());
      }
    }
    return table.toString();
  }

  /**
   * Returns one line for each fact that the frameworks report, such as whether hooks are active.
   */
  public static String details(List<FrameworkState> all) {
    var out = new StringBuilder();
    for (FrameworkState framework : all) {
      framework
          .details()
          .forEach(
              (name, value) ->
                  out.append(Table.oneLine(framework.info().name() + " " + name + ": " + value))
                      .append('\n'));
    }
    return out.toString();
  }

  public static String explain(FrameworkState framework, List<ParameterState> parameters) {
    String name = framework.info().name();
    String rule =
        framework.info().policy() == Policy.ONE
            ? " selects one component: the highest priority that starts."
            : " keeps every component that starts, and prefers the highest priority.";
    var out =
        new StringBuilder(name + rule + "\nOn a tie, the later name in alphabetical order wins.\n");
    parameters.stream()
        .filter(parameter -> parameter.key().equals(name))
        .forEach(list -> out.append(filter(name, list.current())));
    if (framework.components().isEmpty()) {
      return out + "No " + name + " component is installed.\n";
    }
    var table = new Table("COMPONENT", "VERSION", "STATE", "PRIORITY", "PRIORITY FROM", "REASON");
    for (ComponentState component : framework.components()) {
      table.row(
          component.name(),
          component.version(),
          word(component.state()),
          component.priority(),
          component.prioritySource(),
          component.reason());
    }
    String details = details(List.of(framework));
    return out + "\n" + table + (details.isEmpty() ? "" : "\n" + details);
  }

  public static String parameters(List<ParameterState> parameters) {
    var table = new Table("PARAMETER", "VALUE", "LIVE", "SOURCE");
    for (ParameterState parameter : parameters) {
      String hidden =
          parameter.hidden().stream().map(Reports::setting).collect(Collectors.joining(", "));
      table.row(
          parameter.key(),
          value(parameter.current()),
          yesOrNo(parameter.live()),
          parameter.current().source() + (hidden.isEmpty() ? "" : "; hides " + hidden));
    }
    return table.toString();
  }

  public static String counters(List<FrameworkState> all) {
    var table = new Table("FRAMEWORK", "COMPONENT", "COUNTER", "VALUE");
    for (FrameworkState framework : all) {
      String name = framework.info().name();
      framework.counters().forEach((counter, value) -> table.row(name, "base", counter, value));
      for (ComponentState component : framework.components()) {
        String label =
            component.name()
                + (component.state() == ComponentState.State.DRAINING ? "(draining)" : "");
        component.counters().forEach((counter, value) -> table.row(name, label, counter, value));
      }
    }
    return table.toString();
  }

  /** Returns a value with its source. */
  public static String setting(Setting setting) {
    return Table.oneLine(value(setting) + " (" + setting.source() + ")");
  }

  public static String yesOrNo(boolean yes) {
    return yes ? "yes" : "no";
  }

  private static String value(Setting setting) {
    return setting.value().isEmpty() ? "\"\"" : setting.value();
  }

  private static String filter(String name, Setting list) {
    if (list.value().isEmpty()) {
      return "No selection list is set.\n";
    }
    String effect = list.value().startsWith("^") ? " excludes " : " includes only ";
    String names = list.value().replace("^", "").replace(",", " and ");
    return name + "=" + setting(list) + effect + names + ".\n";
  }
}
