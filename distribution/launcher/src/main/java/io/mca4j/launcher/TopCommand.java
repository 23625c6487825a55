package io.mca4j.launcher;

import com.google.gson.GsonBuilder;
import io.mca4j.framework.McaException;
import io.mca4j.framework.ParameterException;
import io.mca4j.launcher.session.JobStatus;
import io.mca4j.launcher.session.Sessions;
import io.mca4j.launcher.shell.JobShell;
import io.mca4j.launcher.shell.Targets;
import io.mca4j.monitor.top.Sample;
import io.mca4j.shell.wire.Reply;
import java.io.Console;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code mca top}. */
@Command(
    name = "top",
    sortOptions = false,
    description = "Shows what each rank of a running job is doing.",
    footer =
        "%nOn a terminal it refreshes until the job ends or you press Ctrl-C; elsewhere it prints one sample.")
final class TopCommand implements Callable<Integer> {
  private static final Duration PAUSE = Duration.ofMillis(600);
  private static final String CLEAR_SCREEN = "\033[H\033[2J";

  @Option(
      names = "--job",
      paramLabel = "JOB",
      description = "The job, by the name that 'mca ps' shows (default: the only one).")
  private @Nullable String job;

  @Option(names = "--json", description = "Prints one sample as JSON, for scripts.")
  private boolean json;

  @Mixin private McaOptions parameters = new McaOptions();

  @Override
  @SuppressWarnings("SystemConsoleNull") // JDK 25 returns null again when there is no terminal.
  public Integer call() throws IOException, InterruptedException {
    Sessions sessions = new Sessions(parameters.read().sessionRoot());
    String name = job != null ? job : onlyJob(sessions);
    Targets targets = ShellCommand.attach(sessions, name, null);
    Console console = System.console();
    boolean live = !json && console != null && console.isTerminal();
    while (true) {
      List<Sample> samples = new ArrayList<>();
      StringBuilder problems = new StringBuilder();
      for (Reply reply : JobShell.ask(targets, "mca:top " + Sample.ENCODED)) {
        if (reply.ok()) {
          samples.add(Sample.decode(reply.out()));
        } else {
          problems.append("mca: rank ").append(reply.rank()).append(": ").append(reply.err());
        }
      }
      if (live && !targets.running().getAsBoolean()) {
        System.out.println("The job has ended.");
        return 0;
      }
      if (json) {
        var gson = new GsonBuilder().disableHtmlEscaping().serializeNulls().create();
        System.out.println(gson.toJson(Map.of("ranks", samples)));
      } else {
        System.out.print((live ? CLEAR_SCREEN : "") + Sample.table(samples));
      }
      System.err.print(problems);
      if (!live) {
        return problems.isEmpty() ? 0 : 1;
      }
      Thread.sleep(PAUSE);
    }
  }

  private static String onlyJob(Sessions sessions) {
    List<String> names =
        sessions.list().stream()
            .filter(job -> !job.ranks().isEmpty())
            .map(JobStatus::name)
            .distinct()
            .toList();
    if (names.isEmpty()) {
      throw new McaException(McaException.Kind.BAD_STATE, "No job of yours runs on this machine.");
    }
    if (names.size() > 1) {
      throw new ParameterException(
          "Several jobs run here. Name one with --job: " + String.join(", ", names) + ".");
    }
    return names.getFirst();
  }
}
