package io.mca4j.launcher.info;

import io.mca4j.framework.admin.FrameworkState;
import io.mca4j.framework.admin.ParameterState;
import io.mca4j.shell.report.Reports;
import io.mca4j.shell.report.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** The output for people. */
public final class TextFormat {
  private static final int WIDTH = 80;
  private static final String INDENT = "    ";

  /** The summary keeps to one screen, however many parameters are set. */
  private static final int MAX_SETTINGS_IN_SUMMARY = 6;

  private TextFormat() {}

  /** Returns the answer to a question about a whole inventory. */
  public static String render(String version, Question question, Inventory inventory) {
    var sections = new ArrayList<String>();
    List<FrameworkState> frameworks = inventory.frameworks();
    String title = "mca4j " + version + " on Java " + Runtime.version().feature() + "\n";
    if (question.isEmpty()) {
      sections.addAll(
          List.of(
              title,
              summary(frameworks),
              Reports.details(frameworks),
              settings(inventory.parameters()),
              "More: mca info --explain FW, --param FW COMP, --level N or --all\n"));
    } else {
      if (question.all()) {
        sections.addAll(
            List.of(
                title,
                Reports.frameworks(frameworks),
                Reports.components(frameworks),
                Reports.details(frameworks)));
      }
      frameworks.stream()
          .filter(framework -> question.explains(framework.info().name()))
          .forEach(framework -> sections.add(Reports.explain(framework, inventory.parameters())));
      question
          .narrow(inventory)
          .parameters()
          .forEach(parameter -> sections.add(parameter(parameter)));
    }
    sections.removeIf(String::isEmpty);
    return sections.isEmpty()
        ? "None of these parameters has so low a level. Raise --level.\n"
        : String.join("\n", sections);
  }

  private static String summary(List<FrameworkState> frameworks) {
    var table = new Table("FRAMEWORK", "COMPONENTS, BEST FIRST");
    for (FrameworkState framework : frameworks) {
      table.row(
          framework.info().name(),
          framework.components().stream()
              .map(each -> each.name() + " " + each.version() + " " + Reports.word(each.state()))
              .collect(Collectors.joining(", ")));
    }
    return table.toString();
  }

  private static String settings(List<ParameterState> parameters) {
    List<ParameterState> set =
        parameters.stream().filter(parameter -> !parameter.hidden().isEmpty()).toList();
    if (set.isEmpty()) {
      return "Every parameter has its default.\n";
    }
    var out = new StringBuilder();
    set.stream()
        .limit(MAX_SETTINGS_IN_SUMMARY)
        .forEach(parameter -> out.append(assignment(parameter)));
    return set.size() > MAX_SETTINGS_IN_SUMMARY
        ? out + "and " + (set.size() - MAX_SETTINGS_IN_SUMMARY) + " more that are set\n"
        : out.toString();
  }

  private static String assignment(ParameterState parameter) {
    return parameter.key() + " = " + Reports.setting(parameter.current()) + "\n";
  }

  private static String parameter(ParameterState parameter) {
    var out = new StringBuilder(assignment(parameter));
    parameter
        .hidden()
        .forEach(each -> out.append(INDENT + "hides " + Reports.setting(each) + "\n"));
    out.append(INDENT)
        .append(Reports.word(parameter.type()))
        .append(", level ")
        .append(parameter.level())
        .append(parameter.live() ? ", can change live" : ", fixed at the start");
    if (!parameter.synonyms().isEmpty()) {
      out.append(", deprecated names: ").append(String.join(", ", parameter.synonyms()));
    }
    int column = WIDTH;
    for (String word : Table.oneLine(parameter.help()).split(" ", -1)) {
      boolean fits = column + 1 + word.length() <= WIDTH;
      out.append(fits ? " " : "\n" + INDENT).append(word);
      column = (fits ? column + 1 : INDENT.length()) + word.length();
    }
    return out + "\n";
  }
}
