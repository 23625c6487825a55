package io.mca4j.shell;

import java.util.ArrayList;
import java.util.List;

/**
 * Cuts a command line at its semicolons, since Gogo drops the result of every statement but the
 * last.
 */
final class Statements {
  private Statements() {}

  /**
   * A line that is incomplete stays whole, so that none of it runs. So does one with a comment or a
   * here-document.
   */
  static List<String> of(String line) {
    List<String> statements = new ArrayList<>();
    int start = 0;
    int depth = 0;
    char quote = 0;
    for (int i = 0; i < line.length(); i++) {
      char c = line.charAt(i);
      if (c == '\\' && quote != '\'') {
        i++;
      } else if (quote != 0) {
        quote = c == quote ? 0 : quote;
      } else if (c == '\'' || c == '"') {
        quote = c;
      } else if (c == '#'
          || line.startsWith("<<", i)
          || line.startsWith(" //", i)
          || line.startsWith(" /*", i)) {
        return List.of(line);
      } else if ("([{".indexOf(c) >= 0) {
        depth++;
      } else if (")]}".indexOf(c) >= 0) {
        depth--;
      } else if (c == ';' && depth == 0) {
        statements.add(line.substring(start, i));
        start = i + 1;
      }
    }
    statements.add(line.substring(start));
    statements.removeIf(String::isBlank);
    return quote != 0 || depth != 0 || line.strip().matches("(?s).*(\\||&&|\\\\)")
        ? List.of(line)
        : statements;
  }
}
