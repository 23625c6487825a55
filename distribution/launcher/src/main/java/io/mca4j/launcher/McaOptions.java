package io.mca4j.launcher;

import io.mca4j.framework.ParameterException;
import io.mca4j.launcher.container.Installation;
import io.mca4j.selector.params.LaunchSettings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The options that set parameters, as a picocli mixin. */
final class McaOptions {
  @Option(
      names = {"--mca", "-mca"},
      arity = "2",
      paramLabel = "KEY VALUE",
      hideParamSyntax = true,
      description = "Sets a parameter. 'mca info --all' lists them.")
  List<String> flags = new ArrayList<>();

  @Option(names = "--tune", paramLabel = "FILE", description = "Reads parameters from a file.")
  private List<Path> tunes = new ArrayList<>();

  /** Returns whether these settings ask for a vprotocol. */
  static boolean namesProtocol(LaunchSettings settings) {
    return Stream.of("vprotocol", "vprotocol_base_include")
        .flatMap(key -> settings.text(key).stream())
        .anyMatch(list -> !list.isBlank() && !list.contains("^"));
  }

  /** Reads every source of parameters, or throws {@link ParameterException}. */
  LaunchSettings read() {
    return readWith(Map.of());
  }

  /** Like {@link #read}, with these flags in place of any that the user gave for their keys. */
  LaunchSettings readWith(Map<String, String> overrides) {
    List<Map.Entry<String, String>> pairs = new ArrayList<>();
    for (int i = 0; i < flags.size(); i += 2) {
      pairs.add(Map.entry(flags.get(i), flags.get(i + 1)));
    }
    pairs.removeIf(
        pair ->
            overrides.keySet().stream()
                .anyMatch(
                    key ->
                        pair.getKey().equals(key) || pair.getKey().equals(key + "_base_include")));
    pairs.addAll(overrides.entrySet());
    return LaunchSettings.read(pairs, tunes, System.getenv(), Installation.current().home());
  }
}
