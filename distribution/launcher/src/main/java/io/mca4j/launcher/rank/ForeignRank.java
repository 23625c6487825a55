package io.mca4j.launcher.rank;

import io.mca4j.framework.McaException;
import io.mca4j.launcher.container.Installation;
import io.mca4j.launcher.control.App;
import io.mca4j.launcher.control.Message;
import io.mca4j.launcher.session.RankStatus;
import io.mca4j.launcher.session.Session;
import io.mca4j.shell.wire.Codec;
import io.mca4j.wireup.Identity;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A rank that runs in the very process that mpirun, mpiexec or srun started, or alone. */
public final class ForeignRank implements Rank.Reporter {
  /** What {@code mca rank} leaves in its session for the JVM that takes its place. */
  public record Spec(
      @Nullable String name, String label, Map<String, String> properties, App app) {}

  private final ForeignJob job;
  private final Session session;
  private final int rank;
  private volatile boolean alone;

  ForeignRank(
      Installation installation,
      Session session,
      TaskEnvironment task,
      Map<String, String> properties) {
    this.session = session;
    rank = Integer.parseInt(Objects.requireNonNull(properties.get(ForeignJob.RANK)));
    Map<String, String> all = new HashMap<>(properties);
    all.putAll(session.frameworkProperties(rank));
    job = ForeignJob.of(installation, session, task, all);
  }

  /** Runs the {@link Spec} in the file that the argument names. */
  public static void main(String[] args) {
    RuntimeThreads.runMain(() -> run(args));
  }

  private static void run(String[] args) throws IOException {
    Path file = Path.of(args[0]);
    var task = new TaskEnvironment();
    Spec spec =
        Codec.read(
            new ByteArrayInputStream(Files.readAllBytes(file)), Spec.class, Message.MAX_BYTES);
    try (var session =
        new Session(Objects.requireNonNull(file.getParent()), spec.name(), spec.label())) {
      new ForeignRank(Installation.current(), session, task, spec.properties())
          .newRank()
          .runAndExit(spec.app());
    } catch (McaException e) {
      task.giveUp(1, "mca: " + e.getMessage());
      System.exit(1);
    }
  }

  Rank newRank() {
    return new Rank(job.container(), this);
  }

  @Override
  public void warn(List<String> warnings) {
    Identity self = job.identity();
    alone = self.size() == 1;
    if (self.rank() == 0) {
      warnings.forEach(warning -> System.err.println("mca: warning: " + warning));
    }
    String socket = session.shellSocket(rank).toString();
    session.publish(
        self.jobId(),
        self.size(),
        List.of(new RankStatus(self.rank(), ProcessHandle.current().pid(), 0, null, socket)));
  }

  @Override
  public void fail(int status, String message) {
    job.abort(status, "mca: " + (status == 2 ? "" : "rank " + rank + " failed: ") + message);
  }

  @Override
  public void exit(int status) {
    // An exit status has 8 bits, and a failure must not turn into 0.
    if (!alone) {
      job.abort(
          (status & 0xFF) == 0 ? 1 : status & 0xFF,
          "mca: rank " + rank + " exited with status " + status);
    }
  }

  @Override
  public void disconnect() {
    session.close();
  }
}
