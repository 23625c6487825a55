package io.mca4j.selector.params;

import io.mca4j.framework.ParameterException;
import io.mca4j.framework.Parameters;
import io.mca4j.framework.admin.ParameterState;
import io.mca4j.selector.params.Resolution.Reading;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The live settings and Configuration Admin's, laid over a snapshot. One thread changes it; any may
 * read.
 */
public final class ParameterStore implements Parameters {
  private final Snapshot snapshot;
  private final @Nullable LiveFile liveFile;
  private final @Nullable String unreadable;

  // The changing thread owns these three; readers see only the resolution.
  private Map<String, String> live;
  private Map<String, String> configuration = Map.of();
  private boolean started;
  private volatile Resolution resolution;

  /**
   * Reads the sources, or the launcher's reading of them. It does not throw: a source that cannot
   * be read is reported by {@link #declare}. The job-wide parameters are declared at once.
   */
  public static ParameterStore create(
      Function<String, @Nullable String> frameworkProperty, Map<String, String> environment) {
    try {
      String state = frameworkProperty.apply("mca4j.state");
      return new ParameterStore(
          Snapshot.of(frameworkProperty, environment),
          state == null ? null : new LiveFile(Snapshot.path(state)),
          null);
    } catch (ParameterException e) {
      return new ParameterStore(new Snapshot(List.of(), Map.of(), ""), null, e.getMessage());
    }
  }

  private ParameterStore(
      Snapshot snapshot, @Nullable LiveFile liveFile, @Nullable String unreadable) {
    this.snapshot = snapshot;
    this.liveFile = liveFile;
    this.unreadable = unreadable;
    this.live = liveFile == null ? Map.of() : liveFile.load();
    this.resolution =
        resolve(
            new ParameterTable(List.of(), snapshot.defaultSessionDir()),
            snapshot,
            live,
            configuration);
  }

  /**
   * Replaces all declarations. Where two declare one key, the later wins.
   *
   * @throws ParameterException if a setting is then invalid, or a source could not be read. The
   *     declarations are in place all the same, with defaults standing in for invalid settings.
   */
  public void declare(List<Declarations> all) {
    resolution =
        resolve(
            new ParameterTable(all, snapshot.defaultSessionDir()), snapshot, live, configuration);
    if (unreadable != null) {
      throw new ParameterException(unreadable);
    }
    refuse(resolution.errors());
    // Uninstalling a component makes its settings unknown, which must not fail a running job.
    if (!started && bool(ParameterTable.STRICT)) {
      refuseUnknown(resolution.unknownKeys());
    }
  }

  /** Returns a framework's selection list, from whichever spelling set it. */
  public SelectionList selection(String framework) {
    Resolution now = resolution;
    if (now.table().find(framework) == null) {
      return new SelectionList(true, List.of(), framework + "= (the default)");
    }
    Reading reading = now.current(framework);
    String text = reading.text();
    return new SelectionList(
        text.isEmpty() || text.startsWith("^"),
        Values.list(text.replace("^", "")),
        reading.entry().describe());
  }

  /** Returns a component's priority, if any source but the default sets it. */
  public OptionalInt priority(String framework, String component) {
    Resolution now = resolution;
    String key = framework + "_" + component + "_priority";
    if (now.table().find(key) == null || now.current(key).isDefault()) {
      return OptionalInt.empty();
    }
    return OptionalInt.of((Integer) now.current(key).value());
  }

  /** Returns the priorities that are set, by component, also for those that are not installed. */
  public Map<String, Integer> priorities(String framework) {
    String prefix = framework + "_";
    String suffix = "_priority";
    Map<String, Integer> priorities = new TreeMap<>();
    for (String key : resolution.keys()) {
      int end = key.length() - suffix.length();
      if (key.startsWith(prefix) && key.endsWith(suffix) && end > prefix.length()) {
        String name = key.substring(prefix.length(), end);
        String undeclared = resolution.unknownValue(key);
        if (undeclared == null) {
          priority(framework, name).ifPresent(priority -> priorities.put(name, priority));
        } else if (undeclared.strip().matches("[0-9]{1,9}")) {
          priorities.put(name, Integer.valueOf(undeclared.strip()));
        }
      }
    }
    return priorities;
  }

  /**
   * Sets a live value.
   *
   * @return what undoes it, for when the selection that follows is refused
   * @throws ParameterException if the value is invalid or the key cannot change now
   */
  public Runnable setLive(String key, String value) {
    ParameterTable table = resolution.table();
    Declaration declaration = table.find(key);
    if (declaration == null) {
      throw new ParameterException(UserText.shown(key) + table.whyUnknown(key));
    }
    String text;
    try {
      text = Values.canonical(declaration.read(value, _ -> {}));
    } catch (BadValue e) {
      throw new ParameterException(
          new RawSetting(key, value, Source.LIVE).describe() + " " + e.problem());
    }
    // The latest live list replaces the one before it, whichever spelling either used.
    boolean older = declaration.role() == Role.INCLUDE || declaration.role() == Role.EXCLUDE;
    String target = older ? declaration.owner().framework() : declaration.key();
    RawSetting inForce = resolution.current(target).entry();
    if (inForce.source() == Source.OVERRIDE_FILE) {
      throw new ParameterException(
          key + " cannot change, because the administrator fixed " + inForce.describe() + ".");
    }
    if (started && !declaration.live()) {
      throw new ParameterException(notLive(key));
    }
    var next = new TreeMap<>(live);
    next.put(target, declaration.role() == Role.EXCLUDE && !text.isEmpty() ? "^" + text : value);
    return change(next, configuration);
  }

  /** Replaces the settings from Configuration Admin; otherwise like {@link #setLive}. */
  public Runnable setConfiguration(Map<String, String> settings) {
    return change(live, new TreeMap<>(settings));
  }

  /** Returns what a declared parameter is to the selector. */
  public Role role(String key) {
    return Objects.requireNonNull(resolution.table().find(key)).role();
  }

  /** Says that the job has started: from now on only live parameters may change. */
  public void started() {
    started = true;
  }

  /** Returns every declared parameter, by key. */
  public List<ParameterState> states() {
    return resolution.states();
  }

  /** Returns the warnings about the settings, given the current declarations. */
  public List<String> warnings() {
    return resolution.warnings();
  }

  @Override
  public int integer(String key) {
    return value(key, Integer.class);
  }

  @Override
  public long size(String key) {
    return value(key, Long.class);
  }

  @Override
  public boolean bool(String key) {
    return value(key, Boolean.class);
  }

  @Override
  public Duration duration(String key) {
    return value(key, Duration.class);
  }

  @Override
  public String text(String key) {
    return value(key, String.class);
  }

  @Override
  public List<String> list(String key) {
    List<?> items = value(key, List.class);
    return items.stream().map(String::valueOf).toList();
  }

  @Override
  public boolean isSet(String key) {
    return resolution.isSet(key);
  }

  /** Drops the live settings that were kept for a restart. */
  public void discardKept() {
    if (liveFile != null) {
      liveFile.save(Map.of());
    }
  }

  @Override
  public String describe(String key) {
    return resolution.current(key).entry().describe();
  }

  private <T> T value(String key, Class<T> type) {
    Object value = resolution.current(key).value();
    if (!type.isInstance(value)) {
      throw new IllegalArgumentException(
          "The parameter " + key + " cannot be read as " + type.getSimpleName());
    }
    return type.cast(value);
  }

  private Runnable change(Map<String, String> nextLive, Map<String, String> nextConfiguration) {
    Resolution before = resolution;
    Resolution after = resolve(before.table(), snapshot, nextLive, nextConfiguration);
    refuse(added(before.errors(), after.errors()));
    if (started) {
      if (bool(ParameterTable.STRICT)) {
        refuseUnknown(added(before.unknownKeys(), after.unknownKeys()));
      }
      for (Declaration declaration : before.table().all()) {
        String key = declaration.key();
        if (!declaration.live()
            && !before.current(key).value().equals(after.current(key).value())) {
          throw new ParameterException(notLive(key));
        }
      }
    }
    Map<String, String> oldLive = live;
    Map<String, String> oldConfiguration = configuration;
    install(nextLive, nextConfiguration);
    return () -> install(oldLive, oldConfiguration);
  }

  private void install(Map<String, String> nextLive, Map<String, String> nextConfiguration) {
    if (liveFile != null && !nextLive.equals(live)) {
      liveFile.save(nextLive);
    }
    live = nextLive;
    configuration = nextConfiguration;
    resolution = resolve(resolution.table(), snapshot, live, configuration);
  }

  private String notLive(String key) {
    return "%s cannot change in a running job, which keeps %s. Start a new job with --mca %s VALUE."
        .formatted(key, describe(key), key);
  }

  private static Resolution resolve(
      ParameterTable table,
      Snapshot snapshot,
      Map<String, String> live,
      Map<String, String> configuration) {
    var entries = new ArrayList<>(snapshot.entries());
    live.forEach((key, value) -> entries.add(new RawSetting(key, value, Source.LIVE)));
    configuration.forEach(
        (key, value) -> entries.add(new RawSetting(key, value, Source.CONFIGURATION)));
    entries.sort(Comparator.comparing(RawSetting::source));
    return new Resolution(table, entries);
  }

  private static List<String> added(List<String> before, List<String> after) {
    return after.stream().filter(message -> !before.contains(message)).toList();
  }

  private void refuseUnknown(List<String> unknown) {
    if (!unknown.isEmpty()) {
      throw new ParameterException(
          "%s That is an error under %s."
              .formatted(String.join("\n", unknown), describe(ParameterTable.STRICT)));
    }
  }

  private static void refuse(List<String> errors) {
    if (!errors.isEmpty()) {
      throw new ParameterException(String.join("\n", errors));
    }
  }
}
