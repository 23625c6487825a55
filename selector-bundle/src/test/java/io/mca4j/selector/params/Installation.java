package io.mca4j.selector.params;

import io.mca4j.framework.admin.ParameterState;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** An installation, a home folder and an environment of a test's own, with a few declarations. */
final class Installation {
  static final List<Declarations> DECLARED =
      List.of(
          new Declarations(
              new Owner("net", "base"),
              0,
              List.of(
                  parameter("net_base_count", "INT", "50"),
                  parameter("net_base_limit", "SIZE", "1m"),
                  parameter("net_base_check", "BOOL", "false"),
                  parameter("net_base_wait", "DURATION", "5s"),
                  parameter("net_base_note", "TEXT", "none"),
                  parameter("net_base_hosts", "LIST", ""),
                  parameter("net_base_mode", "ENUM", "auto", "choices", "auto,eager,lazy"),
                  parameter(
                      "net_base_depth",
                      "INT",
                      "4",
                      "min",
                      "1",
                      "max",
                      "16",
                      "synonyms",
                      "net_base_levels"),
                  parameter("net_base_ring", "SIZE", "4k", "live", "false"))),
          new Declarations(new Owner("net", "fast"), 50, List.of()),
          new Declarations(new Owner("net", "slow"), 30, List.of()));

  final Path root;
  final Map<String, String> environment = new HashMap<>();
  final Map<String, String> properties = new HashMap<>();
  final List<Map.Entry<String, String>> flags = new ArrayList<>();
  final List<Path> tunes = new ArrayList<>();

  Installation(Path root) {
    this.root = root;
    environment.put("HOME", root.resolve("home").toString());
  }

  static Map<String, Object> parameter(String key, String type, String byDefault, String... more) {
    var attributes =
        new HashMap<String, Object>(
            Map.of(
                "key",
                key,
                "type",
                type,
                "byDefault",
                byDefault,
                "help",
                "Helps.",
                "level",
                4L,
                "live",
                "true"));
    for (int i = 0; i < more.length; i += 2) {
      attributes.put(more[i], more[i + 1]);
    }
    return attributes;
  }

  Installation flag(String key, String value) {
    flags.add(Map.entry(key, value));
    return this;
  }

  Installation variable(String key, String value) {
    environment.put("MCA4J_" + key, value);
    return this;
  }

  Installation tune(String text) {
    tunes.add(write("tune" + tunes.size(), text));
    return this;
  }

  Installation userFile(String text) {
    write("home/.mca4j/mca-params.conf", text);
    return this;
  }

  Installation siteFile(String text) {
    write("etc/mca-params.conf", text);
    return this;
  }

  Installation overrideFile(String text) {
    write("etc/mca-params-override.conf", text);
    return this;
  }

  Path write(String name, String text) {
    return write(name, text.getBytes(StandardCharsets.UTF_8));
  }

  Path write(String name, byte[] bytes) {
    try {
      Files.createDirectories(root.resolve(name).getParent());
      return Files.write(root.resolve(name), bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  LaunchSettings launch() {
    return LaunchSettings.read(flags, tunes, environment, root);
  }

  /** Goes the way of a real job: the launcher reads, and the rank gets its properties. */
  ParameterStore store() {
    properties.putAll(launch().frameworkProperties());
    return rank();
  }

  ParameterStore rank() {
    ParameterStore store = ParameterStore.create(properties::get, environment);
    store.declare(DECLARED);
    return store;
  }

  static ParameterState state(ParameterStore store, String key) {
    return store.states().stream()
        .filter(state -> state.key().equals(key))
        .findFirst()
        .orElseThrow();
  }

  static String value(ParameterStore store, String key) {
    return state(store, key).current().value();
  }
}
