package io.mca4j.system.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.mca4j.job.Job;
import io.mca4j.system.Mca;
import io.mca4j.system.Result;
import io.mca4j.system.cluster.Hosts.Launcher;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ForeignLauncherTest {
  @RegisterExtension final Mca mca = new Mca();

  @ParameterizedTest
  @EnumSource
  void threeHostsGiveTheNasSumsAndLeaveNothingBehind(Launcher launcher) throws IOException {
    try (Hosts hosts = new Hosts(mca, 3)) {
      // mpirun's ranks also use IPv6 and TLS, which need the same hosts.
      List<String> options =
          launcher == Launcher.MPIRUN && Files.exists(Path.of("/proc/net/if_inet6"))
              ? List.of("--mca=oob_tcp_if_include", "fd77::/64", "--mca", "oob_tcp_tls", "true")
              : List.of();
      Result result =
          hosts.launch(launcher, 1, options, "--mca", "oob_tcp_prority", 5, "ep", "S").awaitExit();
      Sums.assertNas(result);
      assertThat(result.err()).containsOnlyOnce("oob_tcp_prority");
      assertThat(
              hosts
                  .on(2, "find", "/dev/shm", mca.sessions(), "-mindepth", 1, "-not", "-name", ".*")
                  .assertSuccess()
                  .out())
          .isEmpty();
    }
  }

  /** Rank 1 fails while rank 0 computes for ever. */
  public static final class Failing {
    public static void main(String[] args) throws InterruptedException {
      if (Job.current().rank() == 1) {
        System.exit(3);
      }
      new CountDownLatch(1).await();
    }
  }

  @ParameterizedTest
  @EnumSource
  void aFailingRankEndsTheJobWithItsStatus(Launcher launcher) throws IOException {
    try (Hosts hosts = new Hosts(mca, 1)) {
      // A JVM option puts the program under a supervisor, so each launcher tries one of the two
      // ways.
      Result result =
          hosts
              .launch(
                  launcher,
                  2,
                  launcher == Launcher.MPIRUN ? List.of("-J-Xmx200m") : List.of(),
                  Failing.class)
              .awaitExit();
      assertThat(result.assertStatus(3).err()).contains("rank 1 exited with status 3");
    }
  }

  @Test
  void aRankThatCannotStartEndsTheJob() throws IOException {
    try (Hosts hosts = new Hosts(mca, 1)) {
      Result result =
          hosts
              .start(
                  hosts.launcher(Launcher.HYDRA, 2),
                  "sh",
                  "-c",
                  "exec \"$0\" rank absent$PMI_RANK",
                  Mca.SCRIPT,
                  ":",
                  "-n",
                  1,
                  Mca.SCRIPT,
                  "rank",
                  "ep",
                  "S")
              .awaitExit();
      result.assertRefused("absent");
    }
  }

  @Test
  void severalTasksWithoutAWireupAreAnError() {
    Result result = mca.env("SLURM_STEP_NUM_TASKS", "3").run("rank", "ep", "S").assertStatus(1);
    assertThat(result.err())
        .contains("SLURM_STEP_NUM_TASKS=3", "--mpi=pmix", "PMI_FD is not set")
        .doesNotContain("\tat ");
    assertThat(result.out()).isEmpty();
  }

  @Test
  void aBatchScriptsOwnProcessIsOneRank() {
    assertThat(
            mca.env("SLURM_NTASKS", "3")
                .env("SLURM_PROCID", "0")
                .run("rank", "ring", 5)
                .assertSuccess()
                .value("hops"))
        .isEqualTo("5");
  }

  @Test
  void mcaRunInsideAForeignJobKeepsItsOwnRanks() throws IOException {
    try (Hosts hosts = new Hosts(mca, 1)) {
      assertThat(
              hosts
                  .start(hosts.launcher(Launcher.HYDRA, 1), Mca.SCRIPT, "run", "-n", 2, "ring", 5)
                  .awaitExit()
                  .assertSuccess()
                  .value("hops"))
          .isEqualTo("5");
    }
  }

  @Test
  void aPreloadedAllocatorFreesWhatPmixTookFromIt() throws IOException {
    try (Hosts hosts = new Hosts(mca, 1)) {
      assumeTrue(
          hosts.on(1, "ldconfig", "-p").out().contains("libjemalloc.so.2"),
          "jemalloc is not installed");
      Result result =
          hosts
              .start(
                  hosts.launcher(Launcher.MPIRUN, 2),
                  List.of("-x", "LD_PRELOAD=libjemalloc.so.2"),
                  List.of(Mca.SCRIPT, "rank", "ring", 5))
              .awaitExit();
      assertThat(result.assertSuccess().value("hops")).isEqualTo("5");
    }
  }
}
