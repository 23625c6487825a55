package io.mca4j.launcher.supervise;

import io.mca4j.launcher.control.Message;
import io.mca4j.launcher.control.SaveSignal;
import io.mca4j.launcher.rank.HostShare;
import io.mca4j.launcher.rank.RankMain;
import io.mca4j.launcher.session.RankStatus;
import io.mca4j.launcher.session.Session;
import io.mca4j.launcher.session.Sessions;
import io.mca4j.vprotocol.Checkpoints;
import io.mca4j.wireup.Identity;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One rank through all its incarnations. {@link #supervise} runs on a thread of its own. */
final class SupervisedRank {
  private final SupervisedJob job;
  private final JobPlan plan;
  private final Session session;
  private final Terminal terminal;
  private final int rank;
  private final RankOutput output;
  private final InputLog input;

  private volatile @Nullable Incarnation current;
  private volatile int restarts;

  /** Guarded by the job's lock. */
  private int spawns;

  private volatile RankStatus.@Nullable Replay replay;

  /** Whether the present incarnation has said that it ends. */
  private volatile boolean announcedExit;

  /** The death that led to the present incarnation, until it has been told to the user. */
  private final AtomicReference<@Nullable Failure> untoldDeath = new AtomicReference<>();

  SupervisedRank(SupervisedJob job, JobPlan plan, Session session, Terminal terminal, int rank) {
    this.job = job;
    this.plan = plan;
    this.session = session;
    this.terminal = terminal;
    this.rank = rank;
    output =
        new RankOutput(
            terminal,
            plan.tagOutput() ? "[" + rank + "] " : "",
            plan.size() == 1 && !plan.tagOutput());
    input =
        new InputLog(
            rank == 0 ? System.in : java.io.InputStream.nullInputStream(), InputLog.MAX_BYTES);
  }

  /** Starts the next incarnation. The caller holds the job's lock. */
  void spawn() throws IOException {
    Path folder = session.rankFolder(rank);
    Path socket = folder.resolve("control");
    var command = new ProcessBuilder();
    // A foreign launcher's connection is this process's, not its child's.
    command
        .environment()
        .keySet()
        .removeIf(name -> name.startsWith("PMI_") || name.startsWith("PMIX_"));
    command.environment().putAll(plan.settings().rankEnvironment());
    command.command(
        JvmCommand.of(plan.jvmOptions(rank), command.environment(), plan.app(), rank, plan.host()));
    Collections.addAll(
        command.command(),
        RankMain.class.getName(),
        socket.toString(),
        Long.toString(ProcessHandle.current().pid()));
    command.redirectInput(
        rank == 0
            ? ProcessBuilder.Redirect.INHERIT
            : ProcessBuilder.Redirect.from(new File("/dev/null")));
    var incarnation = new Incarnation(command, socket, output);
    restarts = spawns++;
    current = incarnation;
    announcedExit = false;
    replay = null;

    Map<String, String> properties = new HashMap<>(plan.settings().frameworkProperties());
    properties.putAll(session.frameworkProperties(rank));
    properties.putAll(plan.properties());
    properties.put(HostShare.CPUS, Integer.toString(plan.host().cpus()));
    if (SaveSignal.isWanted(plan.settings())) {
      properties.put(SaveSignal.PROPERTY, "true");
    }
    var identity =
        new Identity(
            plan.jobId(),
            rank,
            plan.size(),
            plan.host().ranks(),
            restarts,
            Sessions.host(),
            plan.secret());
    String kept = Session.ownerOnlyFolder(folder.resolve("kept")).toString();
    incarnation.listen(
        new Message.Start(properties, identity, kept, plan.app()),
        message -> handle(incarnation, message));
  }

  /** Returns when the last incarnation has ended and all its output is shown. */
  void supervise() throws IOException, InterruptedException {
    boolean again;
    do {
      Incarnation incarnation = Objects.requireNonNull(current);
      int status = incarnation.awaitExit();
      Failure death = judge(incarnation, status);
      incarnation.drainOutput();
      tellDeath("");
      output.end(death != null);
      untoldDeath.set(death);
      again = death != null && job.respawn(this);
      if (again) {
        job.publish();
      }
    } while (again);
    output.end(false);
  }

  /** Returns the death if the rank starts again, and otherwise gives the job any failure. */
  private @Nullable Failure judge(Incarnation incarnation, int status) throws InterruptedException {
    if (status > Failure.SIGNALLED && !announcedExit) {
      job.awaitGroupSignal(status);
      Failure death = Failure.killed(rank, incarnation.handle().pid(), status);
      String obstacle = "";
      if (restarts >= plan.settings().maxRestarts()) {
        obstacle = " and has had the " + restarts + " restarts that mca_max_restarts allows";
      } else if (!input.isComplete()) {
        obstacle =
            " and cannot restart, because it read more than the "
                + (InputLog.MAX_BYTES >> 20)
                + " MiB of standard input that are kept";
      }
      return job.onDeath(death, obstacle) ? death : null;
    }
    if (!incarnation.hasConnected()) {
      boolean usage = !plan.jvmOptions(rank).isEmpty();
      job.fail(
          new Failure(
              rank,
              usage ? 2 : Math.max(status, 1),
              "the JVM of rank "
                  + rank
                  + " did not start"
                  + (usage ? " with the options " + String.join(" ", plan.jvmOptions(rank)) : ""),
              true));
    } else if (status != 0) {
      job.fail(exited(status, !announcedExit));
    } else if (!announcedExit && plan.size() > 1 && !job.isReleased()) {
      // An announced status of 256 arrives here as 0, and must remain the cause.
      job.fail(
          new Failure(
              rank,
              1,
              "rank "
                  + rank
                  + " halted while the others still ran. End a program by returning from main or"
                  + " with System.exit",
              true));
    }
    return null;
  }

  private Failure exited(int status, boolean silently) {
    // An exit status has 8 bits, and a failure must not turn into 0.
    return new Failure(
        rank,
        (status & 0xFF) == 0 ? 1 : status & 0xFF,
        "rank " + rank + " exited with status " + status,
        silently);
  }

  @SuppressWarnings("IfChainToSwitch") // For a switch the JVM would make a class at every start.
  private void handle(Incarnation incarnation, Message message) {
    if (message instanceof Message.Warn warn) {
      // Where each rank has a supervisor of its own, rank 0's speaks for all.
      if (plan.ranks().contains(0)) {
        warn.warnings().forEach(terminal::warnOnce);
      }
    } else if (message == Message.Event.PROTECT) {
      job.protect();
    } else if (message instanceof Message.Replaying replaying) {
      onReplay(replaying.replay());
    } else if (message instanceof Message.Read read) {
      Thread.ofPlatform()
          .daemon()
          .name("mca-input")
          .start(() -> incarnation.send(new Message.Input(input.read(read.position()))));
    } else if (message instanceof Message.Exit exit) {
      announce(incarnation, exited(exit.status(), false));
    } else if (message instanceof Message.Fail fail) {
      String who =
          fail.status() == 2 || fail.status() == Checkpoints.STOPPED_STATUS
              ? ""
              : "rank " + rank + " failed: ";
      announce(incarnation, new Failure(rank, fail.status(), who + fail.message(), false));
    } else if (message == Message.Event.SIGNALLED) {
      job.onSignalled(rank);
      incarnation.send(Message.Event.NOTED);
    } else {
      job.request(message);
    }
  }

  private void announce(Incarnation incarnation, Failure failure) {
    announcedExit = true;
    job.fail(failure);
    incarnation.send(Message.Event.NOTED);
  }

  private void onReplay(RankStatus.Replay figures) {
    replay = figures;
    job.publish();
    tellDeath(
        " from "
            + (figures.checkpoint() > 0 ? "checkpoint " + figures.checkpoint() : "the beginning")
            + ", replaying "
            + figures.events()
            + " events and "
            + figures.sends()
            + " sends");
  }

  private void tellDeath(String from) {
    Failure death = untoldDeath.getAndSet(null);
    if (death != null && job.isProtected()) {
      terminal.say(
          death.message()
              + "; restart "
              + restarts
              + " of "
              + plan.settings().maxRestarts()
              + from);
    }
  }

  void send(Message message) {
    Incarnation incarnation = current;
    if (incarnation != null) {
      incarnation.send(message);
    }
  }

  Optional<ProcessHandle> process() {
    return Optional.ofNullable(current).map(Incarnation::handle);
  }

  Optional<RankStatus> status() {
    return process()
        .map(
            process ->
                new RankStatus(
                    rank, process.pid(), restarts, replay, session.shellSocket(rank).toString()));
  }
}
