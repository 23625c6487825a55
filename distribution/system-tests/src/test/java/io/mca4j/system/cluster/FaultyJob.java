package io.mca4j.system.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.system.Mca;
import io.mca4j.system.Result;
import io.mca4j.system.Running;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;

/** A job of {@link Rounds} on a host of its own, and the faults that can befall it. */
final class FaultyJob {
  private static final int RANKS = 3;
  private static final int LONGEST_FAULT_MS = 300;

  enum Fault {
    CUT,
    STALL,
    STOP,
    FULL_SHARED_MEMORY,
    FULL_SESSION_FOLDER,
    SWAP,
    KILL
  }

  private final Mca mca;
  private final Hosts hosts;
  private final SplittableRandom random;
  private final boolean logged;
  private final Running job;
  private final ProcessHandle launcher;
  private final List<List<Fault>> history = new ArrayList<>();
  private String transport;

  FaultyJob(Mca mca, Hosts hosts, SplittableRandom random, boolean logged) {
    this.mca = mca;
    this.hosts = hosts;
    this.random = random;
    this.logged = logged;
    transport = random.nextBoolean() ? "tcp" : "sm";
    sh("mount -o remount,size=64m /dev/shm");
    sh("mount -t tmpfs -o size=128m,mode=700 sessions \"$0\"", mca.sessions());
    job =
        hosts.startOn(
            1,
            List.of(Mca.SCRIPT, "run", "-n", RANKS, "--name", "j"),
            logged ? List.of("--mca", "vprotocol", "pessimist") : List.of(),
            List.of("--mca", "mca_max_restarts", 100, "--mca", "oob_tcp_port_range", Hosts.PORTS),
            List.of("--mca", "oob_" + transport + "_priority", 60),
            Rounds.class);
    job.awaitOut("\n");
    launcher =
        job.handle()
            .descendants()
            .filter(each -> isJava(each) && each.parent().filter(FaultyJob::isJava).isEmpty())
            .findAny()
            .orElseThrow();
  }

  private static boolean isJava(ProcessHandle process) {
    return process.info().command().orElse("").endsWith("/java");
  }

  private void sh(String script, Object... arguments) {
    hosts.on(1, "sh", "-c", script, List.of(arguments)).assertSuccess();
  }

  boolean isAlive() {
    return job.isAlive();
  }

  /** Lets faults overlap, ends them, and waits for new rounds. Returns those that took hold. */
  List<Fault> suffer(List<Fault> faults) throws InterruptedException {
    List<Runnable> repairs = new ArrayList<>();
    List<Fault> struck = new ArrayList<>();
    history.add(struck);
    for (Fault fault : faults) {
      inflict(fault, faults)
          .ifPresent(
              repair -> {
                struck.add(fault);
                // A swap may be waiting for any of the others to end.
                repairs.add(fault == Fault.SWAP ? repairs.size() : 0, repair);
              });
      Thread.sleep(random.nextInt(LONGEST_FAULT_MS / faults.size()));
    }
    repairs.forEach(Runnable::run);
    // The first of them may have been under way before the faults.
    long rounds = job.out().lines().count() + 3;
    job.awaitThat(
        "rounds or an end after " + history,
        () -> job.out().lines().count() >= rounds || !job.isAlive());
    return struck;
  }

  /** Returns how to end the fault, or nothing if there was nothing to strike. */
  private Optional<Runnable> inflict(Fault fault, List<Fault> all) {
    int choice = random.nextInt(1 << 20);
    List<ProcessHandle> ranks = launcher.children().sorted().toList();
    if (ranks.isEmpty()) {
      return Optional.empty();
    }
    ProcessHandle rank = ranks.get(choice % ranks.size());
    return Optional.ofNullable(
        switch (fault) {
          case CUT -> hosts.reset(1) == 0 ? null : () -> {};
          case STALL -> transport.equals("tcp") ? stall() : null;
          case STOP -> signal("STOP", rank) ? () -> signal("CONT", rank) : null;
          case FULL_SHARED_MEMORY -> fill("/dev/shm");
          case FULL_SESSION_FOLDER -> fill(mca.sessions().toString());
          case SWAP -> swap(choice % 4 == 0, all);
          case KILL -> rank.destroyForcibly() ? () -> {} : null;
        });
  }

  /** A bucket that holds no packet drops them all. */
  private Runnable stall() {
    sh("tc qdisc add dev lo root tbf rate 8bit burst 16 limit 16 2>/dev/null");
    return () -> sh("tc qdisc del dev lo root");
  }

  private boolean signal(String name, ProcessHandle rank) {
    return rank.isAlive()
        && mca.startProgram("sh", "-c", "kill -" + name + " " + rank.pid()).awaitExit().status()
            == 0;
  }

  private Runnable fill(String folder) {
    sh("cat /dev/zero 2>&1 >\"$0/filler\" | grep -q 'No space'", folder);
    return () -> sh("rm \"$0/filler\"", folder);
  }

  private Runnable swap(boolean pool, List<Fault> all) {
    transport = pool ? transport : transport.equals("tcp") ? "sm" : "tcp";
    String command =
        pool ? "mca:swap mpool hugepage; mca:swap mpool slab" : "mca:swap oob " + transport;
    Running shell = hosts.startOn(1, Mca.SCRIPT, "shell", "--job", "j", "-c", command);
    return () -> {
      Result result = shell.awaitExit();
      if (result.status() != 0) {
        assertClear(result);
        assertThat(all)
            .as("the faults that excuse %s%n%s", result, job)
            .containsAnyOf(Fault.KILL, Fault.FULL_SHARED_MEMORY, Fault.FULL_SESSION_FOLDER);
      }
    };
  }

  /** Ends the job, checks what it gave, and returns its error, if any. */
  Optional<String> finish() {
    mca.write("stop", "");
    Result result = job.awaitExit();
    List<String> lines = result.lines();
    assertThat(lines).as("after %s", history).isEqualTo(Rounds.expected(RANKS, lines.size()));
    List<Fault> last = history.getLast();
    if (result.status() == 0) {
      assertThat(logged || !last.contains(Fault.KILL)).as("a kill went unseen").isTrue();
      return Optional.empty();
    }
    assertClear(result);
    String cause = !logged && last.contains(Fault.KILL) ? "SIGKILL" : "space left on device";
    assertThat(result.err()).as("after %s", history).contains(cause);
    if (!cause.equals("SIGKILL")) {
      assertThat(last).containsAnyOf(Fault.FULL_SHARED_MEMORY, Fault.FULL_SESSION_FOLDER);
    }
    return Optional.of(result.err().strip());
  }

  /** The program's own frames may follow a message. */
  private void assertClear(Result result) {
    assertThat(result.err())
        .as("after %s: %s", history, result)
        .isNotBlank()
        .doesNotContainPattern(
            "\tat (?!io.mca4j.system)|java\\.\\w+\\.\\w*(Exception|Error)|SIGBUS");
  }
}
