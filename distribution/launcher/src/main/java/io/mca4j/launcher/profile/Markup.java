package io.mca4j.launcher.profile;

import java.util.Locale;
import java.util.stream.Stream;

/** Builds HTML and SVG. A format is markup; every value put into it is text. */
final class Markup {
  private final StringBuilder out = new StringBuilder();

  @SuppressWarnings({"AnnotateFormatMethod", "CanIgnoreReturnValueSuggester"})
  Markup add(String format, Object... values) {
    out.append(format.formatted(Stream.of(values).map(Markup::text).toArray())).append('\n');
    return this;
  }

  private static String text(Object value) {
    if (value instanceof Double number) {
      return String.format(Locale.ROOT, "%.2f", number);
    }
    return value
        .toString()
        .replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replace("\"", "&quot;");
  }

  @Override
  public String toString() {
    return out.toString();
  }
}
