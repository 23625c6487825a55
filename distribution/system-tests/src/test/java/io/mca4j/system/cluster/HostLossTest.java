package io.mca4j.system.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.mca4j.system.Mca;
import io.mca4j.system.Result;
import io.mca4j.system.Running;
import io.mca4j.system.cluster.Hosts.Launcher;
import io.mca4j.system.recovery.Circle;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Jobs that lose a host, with its processes, its files and its link, and resume on others. */
@Timeout(900)
class HostLossTest {
  private static final Pattern RESUMED = Pattern.compile("resuming from save ([0-9]+)");

  /** It takes no checkpoints, knows nothing of mca4j, and sends its host's name. */
  private static final String MPI_PROGRAM =
      """
      import mpi.*;

      public class Mix {
        public static void main(String[] args) throws MPIException {
          MPI.Init(args);
          Intracomm world = MPI.COMM_WORLD;
          int rank = world.getRank(), size = world.getSize();
          long[] mine = new long[256], theirs = new long[256], total = new long[1];
          char[] name = java.util.Arrays.copyOf(MPI.getProcessorName().toCharArray(), 64);
          world.gather(name, 64, MPI.CHAR, new char[64 * size], 64, MPI.CHAR, 0);
          double before = MPI.wtime();
          for (int round = 0; round < 1500; round++) {
            for (int i = 0; i < mine.length; i++) mine[i] = mine[i] * 31 + theirs[i] + total[0] + rank + i;
            world.sendRecv(mine, 256, MPI.LONG, (rank + 1) % size, 0, theirs, 256, MPI.LONG, MPI.ANY_SOURCE, 0);
            world.allReduce(new long[] {theirs[round % 256]}, total, 1, MPI.LONG, MPI.SUM);
            double now = MPI.wtime();
            if (now < before) throw new IllegalStateException("The clock went back");
            before = now;
          }
          if (rank == 0) System.out.println("total " + total[0]);
          MPI.Finalize();
        }
      }
      """;

  /** 2 or 3. Nearly all of the soak's time goes into starting JVMs. */
  private static final int SOAK_RANKS = Integer.getInteger("ranks", 3);

  private record Program(String result, List<String> words) {}

  private record Tally(AtomicInteger lossesLeft, AtomicInteger resumes, AtomicInteger finished) {}

  /** One for each cluster of the soak. They are short, so that many results are compared. */
  private static final List<Program> SOAKED =
      List.of(
          new Program("checksum", List.of("heat", "96", "8000")),
          new Program("zeta", List.of("cg", "S")));

  @RegisterExtension final Mca mca = new Mca();

  private static List<String> saved(String interval) {
    return List.of(
        "--mca=vprotocol", "pessimist",
        "--mca=vprotocol_pessimist_save_dir", "saves",
        "--mca=vprotocol_pessimist_save_interval", interval,
        "--mca=vprotocol_pessimist_save_lease", "100ms");
  }

  private static long newestSave(Mca mca) {
    String[] names = mca.dir().resolve("saves").toFile().list();
    return Stream.of(names == null ? new String[0] : names)
        .filter(name -> name.matches("mca4j-save-[0-9]+-[0-9a-f]+"))
        .mapToLong(name -> Long.parseLong(name.split("-", -1)[2]))
        .max()
        .orElse(0);
  }

  private static long resumedFrom(String err) {
    Matcher line = RESUMED.matcher(err);
    return line.find() ? Long.parseLong(line.group(1)) : 0;
  }

  private static Running launch(
      Hosts hosts, Launcher launcher, List<Integer> placement, Object... arguments) {
    return hosts.start(hosts.launcher(launcher, placement), Mca.SCRIPT, "rank", List.of(arguments));
  }

  @Tag("soak")
  @ParameterizedTest
  @CsvSource({"heat 96 4000, checksum, HYDRA, MPIRUN, 2", "cg S, zeta, MPIRUN, HYDRA, 1"})
  void anExampleResumesUnderAnotherLauncher(
      String program, String result, Launcher first, Launcher second, int lost) throws IOException {
    resumeOnOtherHosts(program, result, first, second, lost);
  }

  @Test
  void anMpiProgramResumesOnOtherHosts() throws IOException {
    resumeOnOtherHosts("Mix.java", "total", Launcher.HYDRA, Launcher.MPIRUN, 3);
  }

  private void resumeOnOtherHosts(
      String program, String result, Launcher first, Launcher second, int lost) throws IOException {
    mca.write("Mix.java", MPI_PROGRAM);
    List<String> words = List.of(program.split(" ", -1));
    String undisturbed = mca.run("run", "-n", 3, words).assertSuccess().value(result);
    try (Hosts hosts = new Hosts(mca, 4)) {
      // So that the job is still running when the host goes.
      hosts.throttle(lost, "1mbit");
      Running job =
          launch(
              hosts,
              first,
              List.of(1, 2, 3),
              saved("300ms"),
              "--mca=oob_tcp_peer_timeout",
              "4s",
              words);
      job.awaitThat("a third save", () -> newestSave(mca) >= 3);
      hosts.vanish(lost);
      job.awaitThat(
          "the host's name", () -> job.err().contains(" on node" + lost + " has gone silent"));
      hosts.wipe(lost);
      assertThat(job.awaitExit().status()).as("%s", job).isNotZero();

      long newest = newestSave(mca);
      Result resumed =
          launch(hosts, second, List.of(4, 4, lost % 3 + 1), saved("300ms"), words).awaitExit();
      assertThat(resumed.assertSuccess().value(result)).isEqualTo(undisturbed);
      assertThat(resumedFrom(resumed.err())).as("%s", resumed).isGreaterThanOrEqualTo(newest);
      assertThat(newestSave(mca)).isZero();
    }
  }

  @Test
  void aFullOrReadOnlyFolderStopsTheSavesButNotTheJob() throws IOException {
    try (Hosts hosts = new Hosts(mca, 1)) {
      Files.createDirectory(mca.dir().resolve("saves"));
      hosts.on(1, "mount", "-t", "tmpfs", "-o", "size=2m,ro", "saves", "saves").assertSuccess();
      List<Object> command =
          List.of(Mca.SCRIPT, "run", "-n", 2, "--name", "j", saved("0s"), Circle.class);
      List<Object> save = List.of(Mca.SCRIPT, "save", "--job", "j");
      hosts.on(1, command).assertRefused("is not a folder that can be written", "Read-only");

      remount(hosts, "rw");
      Running job = hosts.startOn(1, command).awaitOut("under way");
      hosts.on(1, save).assertSuccess();
      hosts.on(1, "sh", "-c", "head -c 3000000 /dev/zero >saves/filler").assertStatus(1);
      assertThat(hosts.on(1, save, "--stop").assertStatus(1).err()).contains("No space left");
      job.awaitErr("The job goes on, and its last save stays");
      hosts.on(1, "rm", "saves/filler").assertSuccess();
      remount(hosts, "ro");
      assertThat(hosts.on(1, save).assertStatus(1).err()).contains("Read-only");
      assertThat(hosts.shell(1, "--rank", 1, "-c", "mca:stats vprotocol").out())
          .containsPattern("saves_failed +2\\s");

      hosts.wipe(1);
      job.awaitExit();
      remount(hosts, "rw");
      mca.write("go", "");
      Result resumed = hosts.on(1, command).assertSuccess();
      assertThat(resumedFrom(resumed.err())).isEqualTo(1);
      assertThat(resumed.value("sum")).isEqualTo(Circle.sum(2));
    }
  }

  /** It is refused in the moments in which the job has its lease open. */
  private static void remount(Hosts hosts, String mode) {
    await()
        .atMost(Mca.DEADLINE)
        .until(() -> hosts.on(1, "mount", "-o", "remount," + mode, "saves").status() == 0);
  }

  /**
   * A job saves without a pause, so most losses fall into a save, and some into its start. Two
   * clusters share the losses, so that one's waiting leaves no core idle.
   */
  @Test
  @Tag("soak")
  @Timeout(value = 40, unit = TimeUnit.MINUTES)
  void lossesAtRandomMomentsChangeNoResult() throws Exception {
    long seed = Long.getLong("seed", System.nanoTime());
    System.out.println("HostLossTest seed " + seed);
    SplittableRandom random = new SplittableRandom(seed);
    int wanted = Integer.getInteger("losses", 200);
    var tally = new Tally(new AtomicInteger(wanted), new AtomicInteger(), new AtomicInteger());
    List<String> undisturbed =
        SOAKED.stream()
            .map(
                each ->
                    mca.run("run", "-n", SOAK_RANKS, each.words())
                        .assertSuccess()
                        .value(each.result()))
            .toList();
    try (ExecutorService threads = Executors.newCachedThreadPool()) {
      List<Future<?>> clusters = new ArrayList<>();
      for (int index = 0; index < SOAKED.size(); index++) {
        int kind = index;
        SplittableRandom own = random.split();
        clusters.add(
            threads.submit(
                () -> {
                  try (Mca site = new Mca();
                      Hosts hosts = new Hosts(site, 3)) {
                    loseHosts(site, hosts, SOAKED.get(kind), undisturbed.get(kind), own, tally);
                  } finally {
                    tally.lossesLeft().set(0); // After a failure the other cluster ends too.
                  }
                  return true;
                }));
      }
      for (Future<?> cluster : clusters) {
        cluster.get();
      }
    }
    System.out.println(
        "HostLossTest: " + tally.resumes() + " resumes, " + tally.finished() + " jobs finished");
    assertThat(tally.resumes().get()).isGreaterThan(wanted / 3);
    assertThat(tally.finished().get()).isPositive();
  }

  /**
   * Goes on until no loss is left and the last job has finished. To keep it cheap, only each eighth
   * run is spread over the hosts; the others lose all ranks at once.
   */
  private static void loseHosts(
      Mca site, Hosts hosts, Program program, String expected, SplittableRandom random, Tally tally)
      throws InterruptedException {
    List<Object> arguments = List.of("-J-XX:TieredStopAtLevel=1", saved("20ms"), program.words());
    for (int run = 0; tally.lossesLeft().get() > 0 || newestSave(site) > 0; run++) {
      int host = 1 + random.nextInt(3);
      long newest = newestSave(site);
      boolean spread = run % 8 == 1;
      List<Integer> placement =
          List.of(host, host % 3 + 1, (host + 1) % 3 + 1).subList(0, SOAK_RANKS);
      Running job =
          spread
              ? launch(hosts, Launcher.HYDRA, placement, arguments)
              : hosts.startOn(host, Mca.SCRIPT, "run", "-n", SOAK_RANKS, arguments);
      if (random.nextInt(5) > 0) {
        job.awaitThat("a save", () -> newestSave(site) > newest || !job.isAlive());
      }
      Thread.sleep(random.nextInt(400));
      boolean lost = job.isAlive() && tally.lossesLeft().getAndDecrement() > 0;
      if (lost) {
        hosts.wipe(spread ? placement.get(random.nextInt(SOAK_RANKS)) : host);
      }
      Result outcome = job.awaitExit();
      if (spread) {
        placement.forEach(hosts::wipe);
      }
      assertThat(outcome.err())
          .as("%s", outcome)
          .doesNotContain("damaged", "save_dir", "cannot save", "deterministic", "\tat ");
      long resumed = resumedFrom(outcome.err());
      if (!lost || resumed > 0) {
        assertThat(resumed).as("%s", outcome).isEqualTo(newest);
        tally.resumes().addAndGet(Long.signum(resumed));
      }
      if (!lost) {
        outcome.assertSuccess();
      }
      if (!lost || outcome.out().contains(program.result() + " ")) {
        assertThat(outcome.value(program.result())).as("%s", outcome).isEqualTo(expected);
        tally.finished().incrementAndGet();
      }
    }
  }
}
