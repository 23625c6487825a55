package io.mca4j.launcher.shell;

import io.mca4j.framework.McaException;
import io.mca4j.shell.report.Table;
import io.mca4j.shell.wire.Reply;
import io.mca4j.shell.wire.Request;
import io.mca4j.shell.wire.Wire;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Runs command lines on a job's ranks, and prints what each rank says. Threads: one. */
public final class JobShell implements AutoCloseable {
  /** Completion and leaving must not keep the user waiting for a rank that is down. */
  private static final Duration BRIEF_DEADLINE = Duration.ofSeconds(5);

  private static final String TOO_LONG =
      "A command is at most " + (Wire.MAX_COMMAND_BYTES >> 20) + " MiB long.";

  private final Targets targets;
  private final boolean merge;
  private final String session;
  private final StringBuilder unfinished = new StringBuilder();
  private String unfinishedError = "";
  private boolean used;
  private boolean failed;

  /**
   * Makes a shell whose variables last from one command to the next.
   *
   * @param merge whether to show once what several ranks say alike
   */
  public JobShell(Targets targets, boolean merge) {
    this(targets, merge, ProcessHandle.current().pid() + "-" + System.nanoTime());
  }

  private JobShell(Targets targets, boolean merge, String session) {
    this.targets = targets;
    this.merge = merge;
    this.session = session;
  }

  /** Runs one command line, and returns whether it succeeded on every rank. */
  public static boolean runOnce(Targets targets, String command) throws InterruptedException {
    var shell = new JobShell(targets, false, "");
    shell.feed(command);
    return shell.finish();
  }

  /** Runs one command line, and returns each rank's reply. One that is down is not waited for. */
  public static List<Reply> ask(Targets targets, String command) throws InterruptedException {
    return new JobShell(targets, false, "")
        .ask(Request.Kind.RUN, command, targets.ranks(), BRIEF_DEADLINE);
  }

  /** Runs each line up to the end or to {@code exit}, and returns whether all succeeded. */
  public boolean runScript(BufferedReader script) throws IOException, InterruptedException {
    String line = readLine(script);
    while (line != null && feed(line.replace("\uFEFF", ""))) {
      line = readLine(script);
    }
    return finish();
  }

  /** Takes a line, and runs it unless it ends inside a quote or bracket. Returns false for exit. */
  boolean feed(String line) throws InterruptedException {
    if (unfinished.isEmpty() && (line.strip().equals("exit") || line.strip().equals("quit"))) {
      return false;
    }
    String command = unfinished + line;
    discardUnfinished();
    if (command.isBlank()) {
      return true;
    }
    if (command.getBytes(StandardCharsets.UTF_8).length > Wire.MAX_COMMAND_BYTES) {
      System.err.println("mca: " + TOO_LONG);
      failed = true;
      return true;
    }
    used = true;
    List<Reply> replies =
        ask(Request.Kind.RUN, command, targets.ranks(), Exchange.GREETING_DEADLINE);
    if (replies.stream().allMatch(reply -> reply.err().startsWith(Reply.INCOMPLETE))) {
      unfinished.append(command).append('\n');
      unfinishedError = replies.getFirst().err();
    } else {
      show(replies);
    }
    return true;
  }

  boolean hasUnfinished() {
    return !unfinished.isEmpty();
  }

  void discardUnfinished() {
    unfinished.setLength(0);
  }

  /** Returns what one of the ranks says may follow these words. */
  List<String> complete(List<String> words) throws InterruptedException {
    int rank =
        targets.ranks().stream()
            .filter(targets.sockets()::containsKey)
            .findFirst()
            .orElse(targets.ranks().getFirst());
    return ask(Request.Kind.COMPLETE, String.join("\n", words), List.of(rank), BRIEF_DEADLINE)
        .getFirst()
        .out()
        .lines()
        .toList();
  }

  @Override
  public void close() {
    try {
      if (used) {
        ask(Request.Kind.FORGET, "", targets.ranks(), BRIEF_DEADLINE);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Unlike the reader's own method, this stops at the limit when the input is no script at all. */
  private static @Nullable String readLine(BufferedReader script) throws IOException {
    var line = new StringBuilder();
    int c = script.read();
    for (; c >= 0 && c != '\n'; c = script.read()) {
      if (line.append((char) c).length() > Wire.MAX_COMMAND_BYTES) {
        throw new McaException(TOO_LONG);
      }
    }
    return c < 0 && line.isEmpty() ? null : line.toString().stripTrailing();
  }

  private boolean finish() {
    if (hasUnfinished()) {
      System.err.print(unfinishedError);
    }
    return !failed && !hasUnfinished();
  }

  private List<Reply> ask(Request.Kind kind, String text, List<Integer> ranks, Duration deadline)
      throws InterruptedException {
    return Exchange.run(
        targets,
        new Request(kind, session, Path.of("").toAbsolutePath().toString(), text, ranks),
        deadline);
  }

  private void show(List<Reply> replies) {
    var groups = new LinkedHashMap<Reply, List<Integer>>();
    for (Reply reply : replies) {
      groups
          .computeIfAbsent(
              merge ? new Reply(0, reply.ok(), reply.out(), reply.err()) : reply,
              _ -> new ArrayList<>())
          .add(reply.rank());
    }
    groups.forEach(
        (reply, ranks) -> {
          String tag =
              replies.size() == 1
                  ? ""
                  : (ranks.size() == 1 ? "[rank " : "[ranks ") + Table.ranges(ranks) + "] ";
          print(System.err, tag, reply.err());
          print(System.out, tag, reply.out());
        });
    List<Integer> failures =
        replies.stream().filter(reply -> !reply.ok()).map(Reply::rank).toList();
    if (!failures.isEmpty()) {
      failed = true;
      System.err.println(
          "mca: the command failed on "
              + failures.stream().map(rank -> "rank " + rank).collect(Collectors.joining(", "))
              + (failures.size() < replies.size() ? ". It is not undone on the others." : "."));
    }
  }

  private static void print(PrintStream stream, String tag, String text) {
    stream.print(
        text.lines()
            .map(line -> (tag + line).stripTrailing() + "\n")
            .collect(Collectors.joining()));
    stream.flush();
  }
}
