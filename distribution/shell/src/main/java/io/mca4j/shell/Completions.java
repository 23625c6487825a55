package io.mca4j.shell;

import io.mca4j.framework.Param;
import io.mca4j.framework.admin.ComponentState;
import io.mca4j.framework.admin.ParameterState;
import io.mca4j.framework.admin.Selector;
import io.mca4j.shell.report.Reports;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What may follow the words typed so far. The client filters by the word under the cursor. */
final class Completions {
  private Completions() {}

  static List<String> after(
      List<String> words, List<String> commands, @Nullable Selector selector) {
    if (words.isEmpty() || words.equals(List.of("help"))) {
      return commands.stream()
          .flatMap(command -> Stream.of(command, command.substring(command.indexOf(':') + 1)))
          .distinct()
          .sorted()
          .toList();
    }
    if (selector == null) {
      return List.of();
    }
    return switch (words.getFirst().replaceFirst("^mca:", "") + "/" + words.size()) {
      case "components/1", "explain/1", "stats/1", "swap/1" -> Reports.names(selector.frameworks());
      case "swap/2", "undeploy/2" -> components(selector, words.get(1));
      case "params/1" -> selector.parameters().stream().map(ParameterState::key).toList();
      case "set/1" ->
          selector.parameters().stream()
              .filter(ParameterState::live)
              .map(ParameterState::key)
              .toList();
      case "set/2" -> values(selector, words.get(1));
      default -> List.of();
    };
  }

  private static List<String> components(Selector selector, String name) {
    return selector.frameworks().stream()
        .filter(framework -> framework.info().name().equals(name))
        .flatMap(framework -> framework.components().stream())
        .map(ComponentState::name)
        .distinct()
        .toList();
  }

  private static List<String> values(Selector selector, String key) {
    return switch (selector.parameters().stream()
        .filter(parameter -> parameter.key().equals(key))
        .map(ParameterState::type)
        .findFirst()
        .orElse(Param.Type.TEXT)) {
      case BOOL -> List.of("true", "false");
      case VERBOSITY ->
          List.of("none", "error", "component", "warn", "info", "trace", "debug", "max");
      default -> components(selector, key);
    };
  }
}
