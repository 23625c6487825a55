package io.mca4j.launcher.info;

import io.mca4j.framework.admin.ComponentState;
import io.mca4j.framework.admin.FrameworkState;
import io.mca4j.framework.admin.ParameterState;
import io.mca4j.shell.report.Reports;
import io.mca4j.shell.report.Table;

/** The lines of {@code ompi_info --parsable}. */
public final class ParsableFormat {
  private final StringBuilder out = new StringBuilder();

  private ParsableFormat() {}

  /** Returns a line for each fact in the inventory. */
  public static String render(Question question, Inventory inventory) {
    var format = new ParsableFormat();
    for (FrameworkState framework : inventory.frameworks()) {
      String name = framework.info().name();
      for (ComponentState component : framework.components()) {
        format.component(name, component, question.explains(name));
      }
      String prefix = "mca:" + name + ":base:detail:";
      framework
          .details()
          .forEach(
              (fact, value) -> format.line(prefix + fact.replaceAll("[^\\p{Alnum}]", "_"), value));
    }
    for (ParameterState parameter : inventory.parameters()) {
      format.parameter(parameter, parameter.key());
      parameter.synonyms().forEach(synonym -> format.parameter(parameter, synonym));
    }
    return format.out.toString();
  }

  private void component(String framework, ComponentState component, boolean explain) {
    String prefix = "mca:" + framework + ":" + component.name() + ":";
    line(prefix + "state", Reports.word(component.state()));
    line(prefix + "version", "mca:" + component.mcaVersion());
    line(prefix + "version", "api:" + component.apiVersion());
    line(prefix + "version", "component:" + component.version());
    if (explain) {
      line(prefix + "priority", component.priority());
      line(prefix + "priority_source", component.prioritySource());
      line(prefix + "reason", component.reason());
      line(prefix + "thread_safe", Reports.yesOrNo(component.threadSafe()));
      line(prefix + "checkpointable", Reports.yesOrNo(component.checkpointable()));
    }
  }

  private void parameter(ParameterState parameter, String name) {
    String prefix =
        "mca:" + parameter.framework() + ":" + parameter.component() + ":param:" + name + ":";
    boolean synonym = !name.equals(parameter.key());
    line(prefix + "value", parameter.current().value());
    line(prefix + "source", parameter.current().source());
    line(prefix + "status", parameter.live() ? "writeable" : "read-only");
    line(prefix + "level", parameter.level());
    line(prefix + "help", parameter.help());
    line(prefix + "deprecated", Reports.yesOrNo(synonym));
    line(prefix + "type", Reports.word(parameter.type()));
    if (synonym) {
      line(prefix + "synonym_of", parameter.key());
    }
    parameter.hidden().forEach(hidden -> line(prefix + "hides", Reports.setting(hidden)));
  }

  private void line(String path, Object value) {
    String text = Table.oneLine(value.toString()).replace("\"", "\\\"");
    out.append(path).append(':').append(text.contains(":") ? '"' + text + '"' : text).append('\n');
  }
}
