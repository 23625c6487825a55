package io.mca4j.selector.params;

import io.mca4j.framework.admin.ParameterState;
import io.mca4j.framework.admin.ParameterState.Setting;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The value of every parameter, given the declarations and the settings. It never changes. */
final class Resolution {
  /** More messages of one kind than this are counted, not shown. */
  private static final int MAX_MESSAGES = 20;

  /**
   * A valid setting.
   *
   * @param value typed as {@link Declaration#read} returns it
   */
  record Reading(RawSetting entry, Object value) {
    String text() {
      return Values.canonical(value);
    }

    boolean isDefault() {
      return entry.source() == Source.DEFAULT;
    }
  }

  private final ParameterTable table;

  /** Strongest first, and ending with the default. */
  private final Map<String, List<Reading>> readings = new HashMap<>();

  private final Map<String, RawSetting> unknown = new LinkedHashMap<>();
  private final Set<String> errors = new LinkedHashSet<>();
  private final Set<String> warnings = new LinkedHashSet<>();

  /** Resolves entries that are sorted strongest first. */
  Resolution(ParameterTable table, List<RawSetting> entries) {
    this.table = table;
    for (RawSetting entry : entries) {
      Declaration declaration = table.find(entry.key());
      if (declaration == null) {
        addUnknown(entry);
      } else {
        add(declaration, entry);
      }
    }
    for (Declaration declaration : table.all()) {
      if (declaration.role() == Role.SELECTION) {
        checkSpellings(declaration.key());
      }
    }
    for (Declaration declaration : table.all()) {
      var entry = new RawSetting(declaration.key(), declaration.byDefault(), Source.DEFAULT);
      try {
        readingsOf(entry.key()).add(new Reading(entry, declaration.read(entry.value(), _ -> {})));
      } catch (BadValue e) {
        throw new IllegalStateException(
            "The default of " + declaration.key() + " was checked when it was declared", e);
      }
    }
  }

  ParameterTable table() {
    return table;
  }

  Reading current(String key) {
    Declaration declaration = table.find(key);
    if (declaration == null) {
      throw new IllegalArgumentException("No bundle declares the parameter " + key);
    }
    return readingsOf(declaration.key()).getFirst();
  }

  boolean isSet(String key) {
    RawSetting setting = table.find(key) == null ? unknown.get(key) : current(key).entry();
    return setting != null && setting.source() != Source.DEFAULT && !setting.value().isBlank();
  }

  /** Returns every key that is declared or set. */
  List<String> keys() {
    List<String> keys = new ArrayList<>(unknown.keySet());
    for (Declaration declaration : table.all()) {
      keys.add(declaration.key());
    }
    return keys;
  }

  /** Returns the value of a key that is set but not declared, or else null. */
  @Nullable String unknownValue(String key) {
    RawSetting setting = unknown.get(key);
    return setting == null ? null : setting.value();
  }

  List<String> errors() {
    return capped(List.copyOf(errors), Function.identity());
  }

  List<String> warnings() {
    var all = new ArrayList<>(table.warnings());
    all.addAll(capped(List.copyOf(warnings), Function.identity()));
    all.addAll(unknownKeys());
    return all;
  }

  List<String> unknownKeys() {
    return capped(
        unknown.values().stream().filter(this::meantAsParameter).toList(),
        entry -> entry.describe() + table.whyUnknown(entry.key()));
  }

  List<ParameterState> states() {
    var states = new ArrayList<ParameterState>();
    for (Declaration declaration : table.all()) {
      List<Setting> settings =
          readingsOf(declaration.key()).stream()
              .map(reading -> new Setting(reading.text(), reading.entry().label()))
              .toList();
      states.add(
          new ParameterState(
              declaration.key(),
              declaration.owner().framework(),
              declaration.owner().component(),
              declaration.type(),
              declaration.fullHelp(),
              declaration.level(),
              declaration.live(),
              declaration.synonyms(),
              settings.getFirst(),
              settings.subList(1, settings.size())));
    }
    return states;
  }

  private void add(Declaration declaration, RawSetting entry) {
    if (!entry.key().equals(declaration.key())) {
      warnings.add(entry.describe() + " uses a deprecated name. Write " + declaration.key() + ".");
    }
    Object value;
    try {
      value =
          declaration.read(entry.value(), doubt -> warnings.add(entry.describe() + " " + doubt));
    } catch (BadValue e) {
      // A user must be able to run in spite of a mistake in a weaker file, which may not be theirs.
      List<Reading> stronger = readingsOf(declaration.key());
      boolean hidden =
          !stronger.isEmpty()
              && !stronger.getLast().entry().sameLayer(entry)
              && entry.source().compareTo(Source.CONFIGURATION) > 0;
      (hidden ? warnings : errors).add(entry.describe() + " " + e.problem());
      return;
    }
    var reading = new Reading(entry, value);
    if (declaration.role() == Role.INCLUDE || declaration.role() == Role.EXCLUDE) {
      readingsOf(declaration.key()).add(reading);
      if (!reading.text().isEmpty()) {
        addOlderSpelling(declaration, reading);
      }
    } else {
      add(declaration.key(), reading);
    }
  }

  private void addOlderSpelling(Declaration declaration, Reading reading) {
    String caret = declaration.role() == Role.EXCLUDE ? "^" : "";
    add(
        declaration.owner().framework(),
        new Reading(reading.entry(), Values.list(caret + reading.text())));
  }

  private void add(String key, Reading reading) {
    List<Reading> stronger = readingsOf(key);
    RawSetting entry = reading.entry();
    if (!stronger.isEmpty()) {
      Reading previous = stronger.getLast();
      Reading winner = stronger.getFirst();
      if (previous.entry().sameLayer(entry)) {
        if (!previous.value().equals(reading.value())) {
          repeated(previous.entry(), entry);
        }
      } else if (winner.entry().source() == Source.OVERRIDE_FILE
          && !winner.value().equals(reading.value())) {
        warnings.add(
            "%s has no effect, because the administrator fixed %s."
                .formatted(entry.describe(), winner.entry().describe()));
      }
    }
    stronger.add(reading);
  }

  private void repeated(RawSetting stronger, RawSetting weaker) {
    if (stronger.file().isEmpty()) {
      conflict(stronger, weaker);
    } else {
      warnings.add(
          "%s is replaced by %s=%s on line %s."
              .formatted(
                  weaker.describe(),
                  UserText.shown(stronger.key()),
                  UserText.shown(stronger.value()),
                  stronger.line()));
    }
  }

  private void conflict(RawSetting a, RawSetting b) {
    errors.add(a.describe() + " conflicts with " + b.describe() + ". Give only one of them.");
  }

  private void addUnknown(RawSetting entry) {
    RawSetting stronger = unknown.putIfAbsent(entry.key(), entry);
    if (stronger != null
        && entry.source() == Source.FLAG
        && stronger.sameLayer(entry)
        && !stronger.value().equals(entry.value())) {
      repeated(stronger, entry);
    }
  }

  private void checkSpellings(String framework) {
    List<Reading> include = readingsOf(framework + "_base_include");
    List<Reading> exclude = readingsOf(framework + "_base_exclude");
    if (!include.isEmpty()
        && !include.getFirst().text().isEmpty()
        && !exclude.isEmpty()
        && !exclude.getFirst().text().isEmpty()) {
      RawSetting included = include.getFirst().entry();
      RawSetting excluded = exclude.getFirst().entry();
      if (!included.sameLayer(excluded) || !included.file().isEmpty()) {
        conflict(included, excluded);
      }
    }
  }

  /** Variables in capitals, such as MCA4J_HOME, are not parameters unless they resemble one. */
  private boolean meantAsParameter(RawSetting entry) {
    String key = entry.key();
    return entry.source() != Source.ENVIRONMENT
        || !key.equals(key.toUpperCase(Locale.ROOT))
        || UserText.distance(key.toLowerCase(Locale.ROOT), table.nearest(key)) <= key.length() / 6;
  }

  private List<Reading> readingsOf(String key) {
    return readings.computeIfAbsent(key, _ -> new ArrayList<>());
  }

  private static <T> List<String> capped(List<T> items, Function<T, String> message) {
    var messages = new ArrayList<>(items.stream().limit(MAX_MESSAGES).map(message).toList());
    if (items.size() > MAX_MESSAGES) {
      messages.add("There are " + (items.size() - MAX_MESSAGES) + " more like these.");
    }
    return messages;
  }
}
