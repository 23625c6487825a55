package io.mca4j.launcher;

import io.mca4j.framework.ParameterException;
import io.mca4j.launcher.control.App;
import io.mca4j.launcher.rank.HostShare;
import io.mca4j.launcher.session.Session;
import io.mca4j.launcher.session.Sessions;
import io.mca4j.launcher.supervise.JobPlan;
import io.mca4j.launcher.supervise.LocalRendezvous;
import io.mca4j.selector.params.LaunchSettings;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code mca run}. */
@Command(
    name = "run",
    description = "Runs a program on several ranks of this machine, each in a JVM of its own.",
    sortOptions = false,
    footer = {
      "",
      "Options end at APP. The exit status is 0, 2 for bad usage or a bad parameter, or that of the"
          + " first rank to fail (128 + signal if it was killed).",
      "",
      "Examples:",
      "  mca run -n 4 ep S",
      "  mca run -n 2 --mca oob tcp Hello.java",
      "  mca run -n 4 --mca vprotocol pessimist -cp app.jar org.example.Main"
    })
final class RunCommand implements Callable<Integer> {
  private static final int MAX_RANKS = 1024;

  @Option(
      names = {"-n", "-np"},
      paramLabel = "N",
      description = "The number of ranks (default: 1).")
  int size = 1;

  @Option(
      names = "--name",
      paramLabel = "JOB",
      description = "The job's name for 'mca ps' and 'mca shell --job'.")
  private @Nullable String name;

  @Option(
      names = "--tag-output",
      description = "Starts each line of output with its rank, as in '[2] '.")
  private boolean tagOutput;

  @Mixin McaOptions parameters = new McaOptions();
  @Mixin private InspectionOptions inspection = new InspectionOptions();
  @Mixin AppOptions program = new AppOptions();

  @Override
  public Integer call() throws InterruptedException {
    if (size < 1 || size > MAX_RANKS) {
      throw new ParameterException(
          "-n " + size + " is out of range. One machine runs 1 to " + MAX_RANKS + " ranks.");
    }
    inspection.addTo(parameters);
    LaunchSettings settings = parameters.read();
    try (Session session =
        new Sessions(settings.sessionRoot()).create(name, settings.jobLabel(), true)) {
      App app = program.resolve(session);
      var plan =
          new JobPlan(
              session.id(),
              Session.randomText(32),
              size,
              new HostShare(size, Runtime.getRuntime().availableProcessors()),
              IntStream.range(0, size).boxed().toList(),
              app,
              program.settings(parameters, settings),
              program.frameworkProperties(),
              program.jvmOptions(),
              tagOutput,
              Map.of());
      return inspection.run(plan, session, new LocalRendezvous(size));
    }
  }
}
