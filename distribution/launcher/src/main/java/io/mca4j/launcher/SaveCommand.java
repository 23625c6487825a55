package io.mca4j.launcher;

import io.mca4j.framework.McaException;
import io.mca4j.launcher.session.JobStatus;
import io.mca4j.launcher.session.RankStatus;
import io.mca4j.launcher.session.Sessions;
import io.mca4j.launcher.shell.JobShell;
import io.mca4j.launcher.shell.Targets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code mca save}. */
@Command(
    name = "save",
    sortOptions = false,
    description = "Saves a running job, so that its own command can resume it on any hosts.",
    footer = {
      "",
      "The job must have been started with",
      "  --mca vprotocol pessimist --mca vprotocol_pessimist_save_dir FOLDER",
      "This command returns once the save is on stable storage."
    })
final class SaveCommand implements Callable<Integer> {
  @Option(
      names = "--job",
      required = true,
      paramLabel = "JOB",
      description = "The job, by the name that 'mca ps' shows.")
  private String job = "";

  @Option(names = "--stop", description = "Then ends the job, whose exit status is 75.")
  private boolean stop;

  @Mixin private McaOptions parameters = new McaOptions();

  @Override
  public Integer call() throws InterruptedException {
    Sessions sessions = new Sessions(parameters.read().sessionRoot());
    StartingJobs.await(sessions, job);
    JobStatus found = sessions.find(job);
    if (found.ranks().isEmpty()) {
      throw new McaException(
          McaException.Kind.BAD_STATE, "The job '" + job + "' has started no rank yet.");
    }
    // Any one rank can ask for all.
    RankStatus rank = found.ranks().getFirst();
    var one =
        new Targets(
            List.of(rank.rank()),
            Map.of(rank.rank(), Path.of(rank.shellSocket())),
            () -> sessions.list().stream().anyMatch(running -> running.id().equals(found.id())));
    return JobShell.runOnce(one, stop ? "mca:save --stop" : "mca:save") ? 0 : 1;
  }
}
