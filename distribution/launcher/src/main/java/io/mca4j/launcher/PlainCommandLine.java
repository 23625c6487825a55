package io.mca4j.launcher;

import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Reads the usual forms of {@code mca run} and {@code mca rank}. Picocli's classes are too old for
 * the AOT cache, and loading them takes longer than all else that comes before the ranks start.
 */
final class PlainCommandLine {
  private PlainCommandLine() {}

  /** Returns the command, or null if picocli must read the line, which includes every mistake. */
  static @Nullable Callable<Integer> read(List<String> words) {
    var run = new RunCommand();
    var rank = new RankCommand();
    boolean runs = words.indexOf("run") == 0;
    if (!runs && words.indexOf("rank") != 0) {
      return null;
    }
    AppOptions program = runs ? run.program : rank.program;
    Set<String> seen = new HashSet<>();
    for (int i = 1; i < words.size(); i += 2) {
      String word = words.get(i);
      if (!word.startsWith("-")) {
        program.app = word;
        program.arguments = words.subList(i + 1, words.size());
        return runs ? run : rank;
      }
      if (i + 2 >= words.size() || words.get(i + 1).startsWith("-")) {
        return null;
      }
      String value = words.get(i + 1);
      if (word.equals("--mca") && !words.get(i + 2).startsWith("-")) {
        Collections.addAll(
            (runs ? run.parameters : rank.parameters).flags, value, words.get(++i + 1));
      } else if (runs
          && (word.equals("-n") || word.equals("-np"))
          && seen.add("-n")
          && value.matches("[1-9][0-9]{0,3}")) {
        run.size = Integer.parseInt(value);
      } else if (word.equals("-cp") && seen.add(word)) {
        program.classPath = value;
      } else {
        return null;
      }
    }
    return null;
  }
}
