package io.mca4j.launcher;

import io.mca4j.framework.McaException;
import io.mca4j.framework.ParameterException;
import io.mca4j.launcher.session.JobStatus;
import io.mca4j.launcher.session.Sessions;
import io.mca4j.launcher.shell.JobShell;
import io.mca4j.launcher.shell.LineEditor;
import io.mca4j.launcher.shell.Targets;
import io.mca4j.selector.params.LaunchSettings;
import java.io.BufferedReader;
import java.io.Console;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code mca shell}. A new container is reached as a job is, through its socket. */
@Command(
    name = "shell",
    sortOptions = false,
    description = "Opens Gogo, in a new container or attached to a job.",
    footer =
        "%nTry: mca shell -c 'mca:explain oob'%nIn the shell, help lists the commands and exit"
            + " leaves.")
final class ShellCommand implements Callable<Integer> {
  /** A job takes its name a moment before it starts its ranks. */
  private static final Duration LISTING_PATIENCE = Duration.ofSeconds(30);

  @Option(
      names = "--job",
      paramLabel = "JOB",
      description = "Attaches to a running job, by the name that 'mca ps' shows.")
  private @Nullable String job;

  @Option(
      names = "--rank",
      paramLabel = "R",
      description = "Runs commands on this rank only, not on all.")
  private @Nullable Integer rank;

  @Option(
      names = "-c",
      paramLabel = "COMMAND",
      description = "Runs one command line and exits: with 1 if it failed on any rank.")
  private @Nullable String command;

  @Mixin private McaOptions parameters = new McaOptions();

  @Override
  public Integer call() throws IOException, InterruptedException {
    LaunchSettings settings = parameters.read();
    if (job != null) {
      for (String key : settings.givenKeys()) {
        if (!key.equals("mca_session_dir") && !key.equals("mca_base_param_files")) {
          throw new ParameterException(
              "--mca %s does not change a running job. Use -c 'mca:set %s VALUE'."
                  .formatted(key, key));
        }
      }
      return converse(job, attach(new Sessions(settings.sessionRoot()), job, rank));
    }
    if (rank != null) {
      throw new ParameterException("--rank needs --job.");
    }
    try (var scratch = ScratchContainer.start(settings, true)) {
      scratch.awaitReady();
      Path socket = scratch.shellSocket();
      return converse(
          "mca", new Targets(List.of(0), Map.of(0, socket), () -> Files.exists(socket)));
    }
  }

  /** Finds the sockets of a job, for commands to one rank or, with null, to all. */
  static Targets attach(Sessions sessions, String name, @Nullable Integer rank)
      throws InterruptedException {
    StartingJobs.await(sessions, name);
    JobStatus found = sessions.find(name);
    for (long start = System.nanoTime(); found.ranks().isEmpty(); found = sessions.find(name)) {
      if (System.nanoTime() - start > LISTING_PATIENCE.toNanos()) {
        throw new McaException("The job '" + name + "' has started no rank yet.");
      }
      Thread.sleep(50);
    }
    if (rank != null && (rank < 0 || rank >= found.size())) {
      throw new ParameterException(
          "The job '%s' has no rank %s. Its ranks are 0 to %s."
              .formatted(name, rank, found.size() - 1));
    }
    var sockets = new TreeMap<Integer, Path>();
    found.ranks().forEach(local -> sockets.put(local.rank(), Path.of(local.shellSocket())));
    String id = found.id();
    return new Targets(
        rank == null ? IntStream.range(0, found.size()).boxed().toList() : List.of(rank),
        sockets,
        () -> sessions.list().stream().anyMatch(running -> running.id().equals(id)));
  }

  @SuppressWarnings("SystemConsoleNull") // JDK 25 returns null again when there is no terminal.
  private int converse(String name, Targets targets) throws IOException, InterruptedException {
    if (command != null) {
      return JobShell.runOnce(targets, command) ? 0 : 1;
    }
    Console console = System.console();
    boolean terminal = console != null && console.isTerminal();
    try (var shell = new JobShell(targets, terminal)) {
      if (terminal) {
        LineEditor.converse(shell, rank == null ? name : name + ":" + rank);
        return 0;
      }
      return shell.runScript(
              new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8)))
          ? 0
          : 1;
    }
  }
}
