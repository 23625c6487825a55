package io.mca4j.selector.params;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Reads the types that are made of words. */
final class Values {
  private Values() {}

  static boolean bool(String text) throws BadValue {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "t", "yes", "y", "enabled", "on" -> true;
      case "false", "f", "no", "n", "disabled", "off" -> false;
      default -> {
        try {
          yield Integer.parseInt(text) != 0;
        } catch (NumberFormatException e) {
          throw new BadValue(
              "is not a bool. Write true, yes, on, enabled or 1, or false, no, off, disabled or"
                  + " 0.");
        }
      }
    };
  }

  /** The names have Open MPI's numbers. */
  static int verbosity(String text, Consumer<String> doubts) throws BadValue {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "none" -> -1;
      case "error" -> 0;
      case "component" -> 10;
      case "warn" -> 20;
      case "info" -> 40;
      case "trace" -> 60;
      case "debug" -> 80;
      case "max" -> 100;
      default -> {
        try {
          yield Quantities.integer(text, doubts);
        } catch (BadValue e) {
          throw new BadValue(
              "is not a verbosity. Write none, error, component, warn, info, trace, debug, max or a"
                  + " number.");
        }
      }
    };
  }

  static String choice(String text, List<String> choices) throws BadValue {
    for (String choice : choices) {
      if (choice.equalsIgnoreCase(text)) {
        return choice;
      }
    }
    throw new BadValue("is not one of " + String.join(", ", choices) + ".");
  }

  static List<String> list(String text) {
    return Stream.of(text.split(",", -1)).map(UserText::strip).filter(s -> !s.isEmpty()).toList();
  }

  /** Returns the names in a selection list, the first with its {@code ^} if it has one. */
  static List<String> selection(String text) throws BadValue {
    if (!text.startsWith("^")) {
      return components(text);
    }
    var names = new ArrayList<>(components(text.substring(1)));
    if (names.isEmpty()) {
      throw new BadValue(
          "excludes nothing. Name components after the ^, or leave the value empty to allow all.");
    }
    names.set(0, "^" + names.getFirst());
    return List.copyOf(names);
  }

  static List<String> components(String text) throws BadValue {
    var names = new ArrayList<String>();
    for (String name : list(text)) {
      if (name.contains("^")) {
        throw new BadValue(
            "has a ^ that does not start a selection list. Such a list either includes (a,b) or,"
                + " after one leading ^, excludes all that it names (^a,b).");
      }
      if (!name.matches("[a-z][a-z0-9]*")) {
        throw new BadValue(
            "holds '"
                + UserText.shown(name)
                + "', which is no component name. Names have lower-case letters and digits, and"
                + " commas separate them.");
      }
      if (!names.contains(name)) {
        names.add(name);
      }
    }
    if (names.isEmpty() && text.contains(",")) {
      throw new BadValue("names no component. Leave the value empty to allow all.");
    }
    return List.copyOf(names);
  }

  /**
   * Returns a typed value in the one form that {@code mca info} shows; reading it gives the value
   * back.
   */
  static String canonical(Object value) {
    return switch (value) {
      case Duration duration -> Quantities.format(duration);
      case List<?> items -> String.join(",", items.stream().map(String::valueOf).toList());
      default -> value.toString();
    };
  }
}
