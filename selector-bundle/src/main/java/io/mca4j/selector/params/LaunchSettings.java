package io.mca4j.selector.params;

import io.mca4j.framework.ParameterException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a launcher needs of the parameters before any container runs. Threads: any. */
public final class LaunchSettings {
  private final Snapshot snapshot;
  private final Resolution jobWide;

  private LaunchSettings(Snapshot snapshot) {
    this.snapshot = snapshot;
    var table = new ParameterTable(List.of(), snapshot.defaultSessionDir());
    this.jobWide =
        new Resolution(
            table,
            snapshot.entries().stream().filter(entry -> table.find(entry.key()) != null).toList());
  }

  /**
   * Reads every source once.
   *
   * @param tunes the tune files; a later one wins
   * @param home the installation
   * @throws ParameterException if a source cannot be read, or a job-wide parameter is invalid
   */
  public static LaunchSettings read(
      List<Map.Entry<String, String>> flags,
      List<Path> tunes,
      Map<String, String> environment,
      Path home) {
    var given = new ArrayList<RawSetting>();
    for (Map.Entry<String, String> flag : flags) {
      given.add(new RawSetting(flag.getKey(), flag.getValue(), Source.FLAG));
    }
    return checked(Snapshot.read(given, tunes, environment, home));
  }

  /** Reads the sources of a container that no launcher has configured, from its properties. */
  public static LaunchSettings read(
      Function<String, @Nullable String> property, Map<String, String> environment) {
    return checked(Snapshot.of(property, environment));
  }

  private static LaunchSettings checked(Snapshot snapshot) {
    var settings = new LaunchSettings(snapshot);
    List<String> errors = settings.jobWide.errors();
    if (!errors.isEmpty()) {
      throw new ParameterException(String.join("\n", errors));
    }
    return settings;
  }

  /** Returns the strongest setting of a key as it was written, or empty if nothing sets it. */
  public Optional<String> text(String key) {
    return snapshot.strongest(key).map(RawSetting::value);
  }

  /** Returns the keys that the command line sets. */
  public List<String> givenKeys() {
    return snapshot.entries().stream()
        .filter(entry -> entry.source() == Source.FLAG)
        .map(RawSetting::key)
        .toList();
  }

  /** Returns the absolute folder that holds running jobs. It may not exist yet. */
  public Path sessionRoot() {
    String folder = jobWide.current(ParameterTable.SESSION_DIR).text();
    if (folder.startsWith("~")) {
      throw new ParameterException(
          jobWide.current(ParameterTable.SESSION_DIR).entry().describe()
              + " starts with ~, which only a shell expands. Write the whole path.");
    }
    return Snapshot.path(folder.isEmpty() ? snapshot.defaultSessionDir() : folder);
  }

  /** Returns how often each rank may be restarted. */
  public int maxRestarts() {
    return (Integer) jobWide.current(ParameterTable.MAX_RESTARTS).value();
  }

  /** Returns the job's label, which may be empty. */
  public String jobLabel() {
    return jobWide.current(ParameterTable.JOB_LABEL).text();
  }

  /** Returns the variables that {@code -x} lines add to each rank's environment. */
  public Map<String, String> rankEnvironment() {
    return Map.copyOf(snapshot.exports());
  }

  /**
   * Returns the framework properties that give a container exactly these settings. It then reads no
   * flag, variable or file itself. The values are ASCII without blanks.
   */
  public Map<String, String> frameworkProperties() {
    return snapshot.encode();
  }
}
