package io.mca4j.launcher;

import com.google.gson.GsonBuilder;
import io.mca4j.launcher.session.JobStatus;
import io.mca4j.launcher.session.RankStatus;
import io.mca4j.launcher.session.Sessions;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code mca ps}. */
@Command(name = "ps", description = "Lists your running jobs and their ranks on this machine.")
final class PsCommand implements Runnable {
  @Option(names = "--json", description = "Prints JSON, for scripts.")
  private boolean json;

  @Mixin private McaOptions parameters = new McaOptions();

  @Override
  public void run() {
    List<JobStatus> jobs =
        new Sessions(parameters.read().sessionRoot())
            .list().stream().filter(job -> !job.ranks().isEmpty()).toList();
    if (json) {
      System.out.println(new GsonBuilder().disableHtmlEscaping().create().toJson(jobs));
      return;
    }
    int width = Math.max(3, jobs.stream().mapToInt(job -> job.name().length()).max().orElse(0));
    String row = "%-" + width + "s  %4s  %7s  %8s  %10s  %8s  %8s  %s";
    System.out.println(
        row.formatted("JOB", "RANK", "PID", "RESTARTS", "CHECKPOINT", "EVENTS", "SENDS", "LABEL"));
    for (JobStatus job : jobs) {
      for (RankStatus rank : job.ranks()) {
        RankStatus.Replay replay = rank.replay();
        System.out.println(
            row.formatted(
                    job.name(),
                    rank.rank(),
                    rank.pid(),
                    rank.restarts(),
                    replay == null ? "-" : replay.checkpoint(),
                    replay == null ? "-" : replay.events(),
                    replay == null ? "-" : replay.sends(),
                    job.label().replaceAll("\\p{Cntrl}", " "))
                .stripTrailing());
      }
    }
  }
}
