package io.mca4j.selector.params;

import io.mca4j.framework.Param;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/** One parameter's declaration; see {@link Param} for the fields. */
record Declaration(
    String key,
    Owner owner,
    Param.Type type,
    Role role,
    String byDefault,
    String help,
    int level,
    boolean live,
    String min,
    String max,
    List<String> choices,
    List<String> synonyms) {

  static Declaration builtIn(
      String key,
      Owner owner,
      Param.Type type,
      Role role,
      String byDefault,
      int level,
      boolean live,
      String help) {
    return new Declaration(
        key, owner, type, role, byDefault, help, level, live, "", "", List.of(), List.of());
  }

  /**
   * Reads a capability. Whoever wrote the manifest may have left out attributes, or their types.
   */
  static Declaration of(Owner owner, Map<String, Object> attributes) throws BadValue {
    Function<String, String> text = name -> String.valueOf(attributes.getOrDefault(name, ""));
    if (!text.apply("key").matches("[a-z][a-z0-9_]*")) {
      throw new BadValue("its key is not made of lower-case letters, digits and underscores.");
    }
    Param.Type type;
    try {
      type = Param.Type.valueOf(text.apply("type").toUpperCase(Locale.ROOT));
    } catch (IllegalArgumentException e) {
      throw new BadValue("its type is not one of " + Arrays.toString(Param.Type.values()) + ".");
    }
    String level = String.valueOf(attributes.getOrDefault("level", 4));
    if (!level.matches("[1-9]")) {
      throw new BadValue("its level is not from 1 to 9.");
    }
    var declaration =
        new Declaration(
            text.apply("key"),
            owner,
            type,
            owner.component().equals("base") ? Role.BASE : Role.COMPONENT,
            text.apply("byDefault"),
            text.apply("help"),
            Integer.parseInt(level),
            Boolean.parseBoolean(text.apply("live")),
            text.apply("min"),
            text.apply("max"),
            Values.list(text.apply("choices")),
            Values.list(text.apply("synonyms")));
    try {
      declaration.read(declaration.byDefault, _ -> {});
    } catch (BadValue e) {
      throw new BadValue("its default, or a bound, " + e.problem());
    }
    return declaration;
  }

  Declaration oneOf(String... words) {
    return new Declaration(
        key, owner, type, role, byDefault, help, level, live, min, max, List.of(words), synonyms);
  }

  Declaration atLeast(String least) {
    return new Declaration(
        key, owner, type, role, byDefault, help, level, live, least, max, choices, synonyms);
  }

  /** Returns an Integer, Long, Boolean, Duration, String or List, according to the type. */
  Object read(String text, Consumer<String> doubts) throws BadValue {
    Object value = typed(text, doubts);
    if ((!min.isEmpty() && magnitude(value) < magnitude(typed(min, _ -> {})))
        || (!max.isEmpty() && magnitude(value) > magnitude(typed(max, _ -> {})))) {
      throw new BadValue("is out of range. It must be " + range() + ".");
    }
    return value;
  }

  /** Returns the help, with the values that are allowed. */
  String fullHelp() {
    if (!choices.isEmpty()) {
      return help + " One of: " + String.join(", ", choices) + ".";
    }
    return min.isEmpty() && max.isEmpty() ? help : help + " Range: " + range() + ".";
  }

  private String range() {
    if (min.isEmpty()) {
      return "at most " + max;
    }
    return max.isEmpty() ? "at least " + min : "from " + min + " to " + max;
  }

  private Object typed(String raw, Consumer<String> doubts) throws BadValue {
    String text = UserText.strip(raw);
    return switch (type) {
      case INT -> Integer.valueOf(Quantities.integer(text, doubts));
      case SIZE -> Long.valueOf(Quantities.size(text, doubts));
      case BOOL -> Boolean.valueOf(Values.bool(text));
      case DURATION -> Quantities.duration(text, doubts);
      case ENUM -> Values.choice(text, choices);
      case TEXT -> raw;
      case VERBOSITY -> Integer.valueOf(Values.verbosity(text, doubts));
      case LIST ->
          switch (role) {
            case SELECTION -> Values.selection(text);
            case INCLUDE, EXCLUDE -> Values.components(text);
            default -> Values.list(text);
          };
    };
  }

  private static long magnitude(Object value) throws BadValue {
    return switch (value) {
      case Number number -> number.longValue();
      case Duration duration -> duration.toNanos();
      default -> throw new BadValue("is given for a type that has no order.");
    };
  }
}
