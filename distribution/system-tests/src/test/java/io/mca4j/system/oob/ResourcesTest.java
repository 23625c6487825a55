package io.mca4j.system.oob;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.mca4j.job.Job;
import io.mca4j.system.Mca;
import io.mca4j.system.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a job takes from its machine, and what it does when that is short. */
final class ResourcesTest {
  @RegisterExtension final Mca mca = new Mca();

  /** Runs mca in a mount namespace whose /dev/shm holds 4 MiB. */
  private Result runWithSmallSharedMemory(Object... arguments) {
    List<Object> command =
        List.of(
            "unshare",
            "--map-root-user",
            "--mount",
            "sh",
            "-c",
            "mount -t tmpfs -o size=4m none /dev/shm && exec \"$0\" \"$@\"");
    assumeTrue(
        mca.startProgram(command, "true").closeInput().awaitExit().status() == 0,
        "this user cannot make a mount namespace");
    return mca.startProgram(command, Mca.SCRIPT, List.of(arguments)).closeInput().awaitExit();
  }

  @Test
  void ringsThatDoNotFitMakeSmDeclineAndTcpTakeOver() {
    Result result =
        runWithSmallSharedMemory(
                "run",
                "-n",
                2,
                "--mca",
                "oob_sm_ring_size",
                "8m",
                "--mca",
                "oob_base_verbose",
                10,
                "ring",
                10)
            .assertSuccess();
    assertThat(result.out()).contains("hops 10");
    assertThat(result.err())
        .containsPattern("need 168\\d{5} bytes in /dev/shm, and 4194304 are free")
        .contains("take tcp")
        .doesNotContain("take sm");
  }

  @Test
  void ringsThatDoNotFitAreAnErrorIfSmWasAskedFor() {
    Result result =
        runWithSmallSharedMemory(
            "run", "-n", 2, "--mca", "oob_sm_ring_size", "8m", "--mca", "oob", "sm", "ring", 10);
    assertThat(result.status()).isEqualTo(2);
    assertThat(result.err())
        .contains("4194304 are free", "oob_sm_ring_size")
        .doesNotContain("\tat ");
  }

  @Test
  void eightRanksPassACounterRoundUntuned() {
    assertThat(mca.run("run", "-n", 8, "ring", 1000).assertSuccess().value("hops"))
        .isEqualTo("1000");
  }

  @Test
  void thirtyTwoRanksRun() {
    assertThat(mca.run("run", "-n", 32, "ring", 5000).assertSuccess().value("hops"))
        .isEqualTo("5000");
  }

  @Test
  void aWaitingRankSleepsStaysSmallAndMapsOnlyTheRingsThatItUsed() {
    Result result = mca.run("run", "-n", 3, Waiter.class).assertSuccess();
    assertThat(Double.parseDouble(result.value("cpu_share"))).isLessThan(0.05);
    assertThat(Long.parseLong(result.value("resident_kib"))).isLessThan(150_000_000 / 1024);
    assertThat(result.value("links")).isEqualTo("1");
  }

  /**
   * Rank 0 waits twice for rank 1, and measures the second wait, when the compiler has gone quiet.
   */
  public static final class Waiter {
    public static void main(String[] args) throws Exception {
      Job job = Job.current();
      if (job.rank() == 1) {
        for (int wait = 0; wait < 2; wait++) {
          Thread.sleep(2000);
          job.send(new byte[1], 0, 0);
        }
      } else if (job.rank() == 0) {
        job.receive(new byte[1], 1, 0);
        Duration before = cpuTime();
        long start = System.nanoTime();
        job.receive(new byte[1], 1, 0);
        System.out.println(
            "cpu_share "
                + (double) cpuTime().minus(before).toNanos()
                    / (double) (System.nanoTime() - start));
        System.out.println(
            "resident_kib " + linesOf("status", "VmRSS").getFirst().replaceAll("\\D", ""));
        System.out.println("links " + linesOf("maps", ".link.").size());
      }
    }

    private static List<String> linesOf(String file, String text) throws IOException {
      return Files.readAllLines(Path.of("/proc/self", file)).stream()
          .filter(line -> line.contains(text))
          .toList();
    }

    private static Duration cpuTime() {
      return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }
  }

  @Test
  void withNoTransportASendSaysWhy() {
    Result result = mca.run("run", "-n", 2, "--mca", "oob", "^sm,tcp", "ring", 4);
    assertThat(result.status()).isEqualTo(1);
    assertThat(result.err()).contains("cannot reach rank", "has no transport", "--mca oob");
  }
}
