package io.mca4j.shell;

import io.mca4j.framework.McaException;
import io.mca4j.framework.McaException.Kind;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.felix.service.command.CommandSession;
import org.apache.felix.service.command.Function;
import org.jspecify.annotations.Nullable;

/**
 * The echo, cat and grep of a remote session. Gogo's own come with its console, which would take a
 * rank's standard input and slow its start.
 */
final class TextCommands {
  private TextCommands() {}

  static void addTo(CommandSession session) {
    session.put("*:echo", (Function) (_, words) -> echo(texts(words)));
    session.put(
        "*:cat", (Function) (current, words) -> read(current, texts(words), System.out::println));
    session.put("*:grep", (Function) (current, words) -> grep(current, texts(words)));
  }

  private static List<String> texts(List<Object> words) {
    return new ArrayList<>(words.stream().map(String::valueOf).toList());
  }

  private static @Nullable Object echo(List<String> words) {
    System.out.println(String.join(" ", words));
    return null;
  }

  private static @Nullable Object grep(CommandSession session, List<String> words)
      throws IOException {
    StringBuilder flags = new StringBuilder();
    while (!words.isEmpty() && words.getFirst().matches("-[ivcnqE]+")) {
      flags.append(words.removeFirst());
    }
    if (words.isEmpty()
        || (words.getFirst().startsWith("-")
            && !(words.removeFirst().equals("--") && !words.isEmpty()))) {
      throw new McaException(
          Kind.BAD_ARGUMENT, "Usage: grep [-i] [-v] [-c] [-n] [-q] [--] PATTERN [FILE]...");
    }
    String set = flags.toString();
    Pattern pattern =
        Pattern.compile(words.removeFirst(), set.contains("i") ? Pattern.CASE_INSENSITIVE : 0);
    int[] lines = {0};
    int[] matches = {0};
    read(
        session,
        words,
        line -> {
          lines[0]++;
          if (pattern.matcher(line).find() != set.contains("v")) {
            matches[0]++;
            if (!set.contains("c") && !set.contains("q")) {
              System.out.println((set.contains("n") ? lines[0] + ":" : "") + line);
            }
          }
        });
    if (set.contains("c")) {
      System.out.println(matches[0]);
    } else if (matches[0] == 0) {
      throw new McaException("grep: no line matches.");
    }
    return null;
  }

  /** Takes the lines of these files, or with none of standard input. */
  private static @Nullable Object read(
      CommandSession session, List<String> files, Consumer<String> line) throws IOException {
    if (files.isEmpty()) {
      new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8))
          .lines()
          .forEach(line);
    }
    for (String name : files) {
      Path file = Interpreter.directory(session).resolve(name);
      if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
        throw new McaException(Kind.BAD_ARGUMENT, file + " is not a file that this rank can read.");
      }
      try (var in =
          new BufferedReader(
              new InputStreamReader(Files.newInputStream(file), StandardCharsets.UTF_8))) {
        in.lines().forEach(line);
      }
    }
    return null;
  }
}
