package io.mca4j.selector.params;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.mca4j.framework.ParameterException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The sources that are read once for a job: flags, the environment and files. The launcher hands
 * its snapshot to each rank, so that all agree even if a file changes before one restarts.
 *
 * @param entries the settings, strongest first
 * @param exports the files' {@code -x} variables
 * @param defaultSessionDir the default that depends on the reader's environment
 */
record Snapshot(List<RawSetting> entries, Map<String, String> exports, String defaultSessionDir) {
  static final String ENVIRONMENT_PREFIX = "MCA4J_";

  private static final String PROPERTY = "mca4j.snapshot";
  private static final String FORMAT = "1";

  /** Takes the launcher's snapshot if there is one, and else reads the sources. */
  static Snapshot of(Function<String, @Nullable String> property, Map<String, String> environment) {
    String header = property.apply(PROPERTY);
    if (header != null) {
      return decode(header, numbered(property, PROPERTY));
    }
    var given = new ArrayList<RawSetting>();
    for (String flag : numbered(property, "mca4j.flag")) {
      int equals = flag.indexOf('=');
      if (equals < 0) {
        throw new ParameterException(
            "The framework property mca4j.flag." + given.size() + " is not KEY=VALUE.");
      }
      given.add(new RawSetting(flag.substring(0, equals), flag.substring(equals + 1), Source.FLAG));
    }
    String inline = property.apply("mca4j.params");
    if (inline != null) {
      ParameterFile parsed = FileParser.parse(inline, Source.PROPERTY, "mca4j.params");
      if (!parsed.exports().isEmpty()) {
        throw new ParameterException(
            "mca4j.params has an -x line, but a running JVM cannot change its environment.");
      }
      given.addAll(parsed.entries().reversed());
    }
    String home = property.apply("mca4j.home");
    return read(
        given,
        numbered(property, "mca4j.tune").stream().map(Snapshot::path).toList(),
        environment,
        home == null ? null : path(home));
  }

  static Snapshot read(
      List<RawSetting> given,
      List<Path> tunes,
      Map<String, String> environment,
      @Nullable Path home) {
    var snapshot =
        new Snapshot(new ArrayList<>(), new LinkedHashMap<>(), defaultSessionDir(environment));
    if (home != null) {
      snapshot.add(home.resolve("etc/mca-params-override.conf"), Source.OVERRIDE_FILE);
    }
    checkNames(given);
    snapshot.entries.addAll(given);
    for (Map.Entry<String, String> variable : new TreeMap<>(environment).entrySet()) {
      if (variable.getKey().startsWith(ENVIRONMENT_PREFIX)) {
        String key = variable.getKey().substring(ENVIRONMENT_PREFIX.length());
        snapshot.entries.add(new RawSetting(key, variable.getValue(), Source.ENVIRONMENT));
      }
    }
    for (Path tune : tunes.reversed()) {
      if (!snapshot.add(tune, Source.TUNE_FILE)) {
        throw new ParameterException("The tune file " + tune + " does not exist.");
      }
    }
    snapshot.addParameterFiles(environment.get("HOME"), home);
    return snapshot;
  }

  static String defaultSessionDir(Map<String, String> environment) {
    String temporary = environment.getOrDefault("TMPDIR", "");
    String user = System.getProperty("user.name", "").replace('/', '_');
    return path(temporary.isEmpty() ? System.getProperty("java.io.tmpdir", "/tmp") : temporary)
        .resolve("mca4j-" + user)
        .toString();
  }

  Optional<RawSetting> strongest(String key) {
    return entries.stream().filter(entry -> entry.key().equals(key)).findFirst();
  }

  /** Returns framework properties whose values are plain ASCII on one line. */
  Map<String, String> encode() {
    var properties = new LinkedHashMap<String, String>();
    properties.put(PROPERTY, join(FORMAT, defaultSessionDir));
    for (int i = 0; i < entries.size(); i++) {
      RawSetting entry = entries.get(i);
      String line = Integer.toString(entry.line());
      String text = join(entry.key(), entry.value(), entry.source().name(), entry.file(), line);
      properties.put(PROPERTY + "." + i, text);
    }
    return properties;
  }

  private static Snapshot decode(String header, List<String> encoded) {
    List<String> head = split(header);
    if (!head.getFirst().equals(FORMAT)) {
      throw new ParameterException(
          ("The launcher passed its settings in format %s, but this selector reads format %s. Use"
                  + " a launcher and bundles of one release.")
              .formatted(head.getFirst(), FORMAT));
    }
    var entries = new ArrayList<RawSetting>();
    for (String text : encoded) {
      List<String> fields = split(text);
      Source source = Source.valueOf(fields.get(2));
      int line = Integer.parseInt(fields.get(4));
      entries.add(new RawSetting(fields.get(0), fields.get(1), source, fields.get(3), line));
    }
    return new Snapshot(entries, Map.of(), head.get(1));
  }

  private void addParameterFiles(@Nullable String userHome, @Nullable Path home) {
    Optional<RawSetting> list = strongest(ParameterTable.PARAM_FILES);
    List<String> names = list.isPresent() ? Values.list(list.get().value()) : List.of();
    if (names.isEmpty()) {
      String user =
          userHome == null || userHome.isEmpty() ? System.getProperty("user.home", "") : userHome;
      Path file = path(user).resolve(".mca4j/mca-params.conf");
      // A service account's home is often missing, or no folder at all.
      if (Files.exists(file)) {
        add(file, Source.FILE);
      }
      if (home != null) {
        add(home.resolve("etc/mca-params.conf"), Source.FILE);
      }
    } else if (!names.equals(List.of("none"))) {
      for (String name : names) {
        if (!add(path(name), Source.FILE)) {
          throw new ParameterException(
              "%s names %s, which does not exist. Give files separated by commas, or none."
                  .formatted(list.orElseThrow().describe(), UserText.shown(name)));
        }
      }
    }
  }

  /** Adds a file that is weaker than all so far. Returns whether it exists. */
  private boolean add(Path path, Source source) {
    Optional<ParameterFile> file = ParameterFile.read(path.toAbsolutePath(), source);
    if (file.isEmpty()) {
      return false;
    }
    for (RawSetting entry : file.get().entries().reversed()) {
      if (source == Source.FILE && entry.key().equals(ParameterTable.PARAM_FILES)) {
        throw new ParameterException(
            entry.describe()
                + " comes too late: it chooses the parameter files. Set it with --mca, in the"
                + " environment or in a tune file.");
      }
      entries.add(entry);
    }
    file.get().exports().forEach(exports::putIfAbsent);
    return true;
  }

  private static void checkNames(List<RawSetting> given) {
    for (RawSetting entry : given) {
      if (!FileParser.isName(entry.key())) {
        throw new ParameterException(
            "'"
                + UserText.shown(entry.key())
                + "' on the command line is not a parameter name. Write --mca KEY VALUE.");
      }
    }
  }

  private static List<String> numbered(Function<String, @Nullable String> property, String prefix) {
    var values = new ArrayList<String>();
    for (String value = property.apply(prefix + ".0");
        value != null;
        value = property.apply(prefix + "." + values.size())) {
      values.add(value);
    }
    return values;
  }

  static Path path(String name) {
    try {
      return Path.of(name).toAbsolutePath();
    } catch (InvalidPathException e) {
      throw new ParameterException(
          "'" + UserText.shown(name) + "' cannot be a path here: " + e.getReason() + ".");
    }
  }

  private static String join(String... fields) {
    return String.join(",", Stream.of(fields).map(f -> URLEncoder.encode(f, UTF_8)).toList());
  }

  private static List<String> split(String text) {
    return Stream.of(text.split(",", -1)).map(field -> URLDecoder.decode(field, UTF_8)).toList();
  }
}
