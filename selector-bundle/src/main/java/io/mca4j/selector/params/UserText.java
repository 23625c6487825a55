package io.mca4j.selector.params;

import java.util.Collection;
import java.util.Locale;

/** Puts users' text into messages, and finds the name that they meant. */
final class UserText {
  private static final int MAX_SHOWN = 200;

  private UserText() {}

  /** Returns the text on one short line, with invisible characters spelled out. */
  static String shown(String text) {
    var out = new StringBuilder();
    for (int i = 0; i < Math.min(text.length(), MAX_SHOWN); i++) {
      char c = text.charAt(i);
      if (Character.isISOControl(c) || Character.getType(c) == Character.FORMAT) {
        out.append(String.format(Locale.ROOT, "\\u%04X", (int) c));
      } else {
        out.append(c);
      }
    }
    return text.length() > MAX_SHOWN ? out + "..." : out.toString();
  }

  /** Returns the first of the names that takes the fewest edits to reach, whatever the case. */
  static String nearest(String typed, Collection<String> names) {
    String lower = typed.substring(0, Math.min(typed.length(), MAX_SHOWN)).toLowerCase(Locale.ROOT);
    String best = "";
    int least = Integer.MAX_VALUE;
    for (String name : names) {
      int distance = distance(lower, name);
      if (distance < least) {
        least = distance;
        best = name;
      }
    }
    return best;
  }

  static int distance(String a, String b) {
    int[] row = new int[b.length() + 1];
    for (int j = 0; j < row.length; j++) {
      row[j] = j;
    }
    for (int i = 1; i <= a.length(); i++) {
      int diagonal = row[0];
      row[0] = i;
      for (int j = 1; j < row.length; j++) {
        int replace = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replace, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[b.length()];
  }

  /** Covers what is pasted from web pages, and the byte-order mark that starts a joined file. */
  static boolean isBlank(char c) {
    return Character.isWhitespace(c) || Character.isSpaceChar(c) || c == '\uFEFF' || c == '\u200B';
  }

  static String strip(String text) {
    int start = 0;
    int end = text.length();
    while (start < end && isBlank(text.charAt(start))) {
      start++;
    }
    while (end > start && isBlank(text.charAt(end - 1))) {
      end--;
    }
    return text.substring(start, end);
  }
}
