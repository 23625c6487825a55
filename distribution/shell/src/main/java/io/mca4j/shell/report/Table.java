package io.mca4j.shell.report;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Rows in aligned columns. A row is always one line, whatever its cells hold. */
public final class Table {
  /** A longer cell pushes only its own row out of line. */
  private static final int MAX_PADDED_WIDTH = 48;

  private final List<List<String>> rows = new ArrayList<>();

  public Table(String... headings) {
    rows.add(List.of(headings));
  }

  /** A row may leave out its last cells. */
  public void row(Object... cells) {
    rows.add(
        Arrays.stream(cells)
            .map(cell -> oneLine(cell.toString()))
            .map(text -> text.isEmpty() ? "-" : text)
            .toList());
  }

  /** Returns ascending ranks in the form 0-2,5. */
  public static String ranges(List<Integer> ranks) {
    var parts = new ArrayList<String>();
    int first = 0;
    for (int i = 0; i < ranks.size(); i++) {
      if (i + 1 == ranks.size() || ranks.get(i + 1) != ranks.get(i) + 1) {
        parts.add(first == i ? ranks.get(i).toString() : ranks.get(first) + "-" + ranks.get(i));
        first = i + 1;
      }
    }
    return String.join(",", parts);
  }

  /** Returns the text with its control characters spelled out. */
  public static String oneLine(String text) {
    var out = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == '\n') {
        out.append("\\n");
      } else if (Character.isISOControl(c)) {
        out.append(String.format(Locale.ROOT, "\\u%04X", (int) c));
      } else {
        out.append(c);
      }
    }
    return out.toString();
  }

  @Override
  public String toString() {
    int[] widths = new int[rows.getFirst().size()];
    for (List<String> row : rows) {
      for (int i = 0; i < row.size(); i++) {
        if (row.get(i).length() <= MAX_PADDED_WIDTH) {
          widths[i] = Math.max(widths[i], row.get(i).length());
        }
      }
    }
    var out = new StringBuilder();
    for (List<String> row : rows) {
      for (int i = 0; i < row.size() - 1; i++) {
        out.append(row.get(i)).repeat(' ', Math.max(0, widths[i] - row.get(i).length()) + 2);
      }
      out.append(row.getLast()).append('\n');
    }
    return out.toString();
  }
}
