package io.mca4j.launcher;

import io.mca4j.framework.McaException;
import io.mca4j.framework.ParameterException;
import io.mca4j.job.Job;
import io.mca4j.job.current.CurrentJob;
import io.mca4j.launcher.container.Container;
import io.mca4j.launcher.container.Installation;
import io.mca4j.launcher.control.App;
import io.mca4j.launcher.rank.ForeignJob;
import io.mca4j.launcher.rank.ForeignRank;
import io.mca4j.launcher.rank.HostShare;
import io.mca4j.launcher.rank.TaskEnvironment;
import io.mca4j.launcher.session.Session;
import io.mca4j.launcher.session.Sessions;
import io.mca4j.launcher.supervise.JobPlan;
import io.mca4j.launcher.supervise.JvmCommand;
import io.mca4j.launcher.supervise.LocalRendezvous;
import io.mca4j.launcher.supervise.RemoteRendezvous;
import io.mca4j.oob.Oob;
import io.mca4j.selector.params.LaunchSettings;
import io.mca4j.shell.wire.Codec;
import io.mca4j.wireup.Identity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code mca rank}. */
@Command(
    name = "rank",
    description = "Runs one rank of a job that mpirun, mpiexec or srun starts.",
    sortOptions = false,
    footer = {
      "",
      "Options end at APP. With a vprotocol or a JVM option, the program runs in a second JVM,"
          + " which this one supervises.",
      "Under mpirun write --mca=KEY VALUE, or mpirun takes the setting for its own too.",
      "",
      "Examples:",
      "  mpirun -n 4 mca rank ep S",
      "  srun --mpi=pmix --kill-on-bad-exit mca rank --mca vprotocol pessimist app.jar"
    })
final class RankCommand implements Callable<Integer> {
  private static final Duration HASTY_CLOSE = Duration.ofSeconds(2);

  /**
   * The supervisors are a job of their own, which is not logged, and sends while it receives. They
   * all wait for as long as the program runs, which is no deadlock.
   */
  private static final Map<String, String> SUPERVISOR_SETTINGS =
      Map.of("vprotocol", "", "mca_thread_multiple", "true", "mca_deadlock", "off");

  @Option(
      names = "--name",
      paramLabel = "JOB",
      description = "The job's name for 'mca ps' and 'mca shell --job'.")
  private @Nullable String name;

  @Mixin McaOptions parameters = new McaOptions();
  @Mixin private InspectionOptions inspection = new InspectionOptions();
  @Mixin AppOptions program = new AppOptions();

  @Override
  public Integer call() throws InterruptedException {
    TaskEnvironment task = new TaskEnvironment();
    try {
      return run(task);
    } catch (McaException failure) {
      task.giveUp(status(failure), "mca: " + failure.getMessage());
      return status(failure);
    }
  }

  private static int status(McaException failure) {
    return failure instanceof ParameterException ? Main.USAGE : 1;
  }

  private int run(TaskEnvironment task) throws InterruptedException {
    task.settings().forEach((key, value) -> Collections.addAll(parameters.flags, key, value));
    inspection.addTo(parameters);
    LaunchSettings settings = parameters.read();
    try (Session session =
        new Sessions(settings.sessionRoot()).create(name, settings.jobLabel(), false)) {
      App app = program.resolve(session);
      settings = program.settings(parameters, settings);
      if (needsSecondJvm(settings)) {
        return supervise(app, settings, session, task);
      }
      // The program must be on the JVM's class path, and the command line's libraries must not.
      Map<String, String> properties = new HashMap<>(settings.frameworkProperties());
      properties.put(ForeignJob.RANK, Integer.toString(task.rank(settings)));
      properties.putAll(program.frameworkProperties());
      Path spec = session.folder().resolve("spec");
      Files.write(
          spec, Codec.encode(new ForeignRank.Spec(name, settings.jobLabel(), properties, app)));
      List<String> command =
          JvmCommand.of(List.of(), System.getenv(), app, task.rank(), task.share());
      Collections.addAll(command, ForeignRank.class.getName(), spec.toString());
      throw JvmCommand.exec(command);
    } catch (IOException e) {
      throw new McaException("Cannot write to " + settings.sessionRoot() + ": " + e, e);
    }
  }

  /** A protocol may ask for restarts, and the user's options or variables may stop a JVM. */
  private boolean needsSecondJvm(LaunchSettings settings) {
    // Under wireup/direct, whoever started this process also starts it again.
    return (McaOptions.namesProtocol(settings) && settings.text("wireup_direct_address").isEmpty())
        || !inspection.isEmpty()
        || !program.jvmOptions().isEmpty()
        || !settings.rankEnvironment().isEmpty();
  }

  /**
   * Holds the foreign launcher's connection, so that it sees no death while the program's JVM is
   * restarted.
   */
  private int supervise(App app, LaunchSettings settings, Session session, TaskEnvironment task)
      throws InterruptedException {
    ForeignJob job =
        ForeignJob.of(
            Installation.current(),
            session,
            task,
            parameters.readWith(SUPERVISOR_SETTINGS).frameworkProperties());
    Container container = job.container();
    AtomicBoolean signalled = new AtomicBoolean();
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  signalled.set(true);
                  container.close(HASTY_CLOSE);
                },
                "mca-clean-up"));
    try (container) {
      try {
        container.start();
        container.awaitReady();
        Identity place = job.identity();
        container.service(Job.class);
        CurrentJob.start();
        // Another id keeps the program's ranks apart from their supervisors.
        JobPlan plan =
            new JobPlan(
                place.jobId() + "-r",
                place.secret(),
                place.size(),
                new HostShare(place.localSize(), task.share().cpus()),
                List.of(place.rank()),
                app,
                settings,
                program.frameworkProperties(),
                program.jvmOptions(),
                false,
                Map.of());
        RemoteRendezvous remote = new RemoteRendezvous(container.service(Oob.class), place);
        int status =
            inspection.run(plan, session, place.size() == 1 ? new LocalRendezvous(1) : remote);
        if (status == 0) {
          remote.flush();
          CurrentJob.finish();
        } else if (!signalled.get()) {
          session.close();
          job.abort(status, "mca: rank " + place.rank() + " ends the job with status " + status);
        }
        return status;
      } catch (McaException failure) {
        job.abort(status(failure), "mca: " + failure.getMessage());
        return status(failure);
      }
    }
  }
}
