package io.mca4j.system.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.mca4j.job.Job;
import io.mca4j.system.Mca;
import io.mca4j.system.Running;
import io.mca4j.system.cluster.Hosts.Launcher;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ranks die over shared memory, under a launcher that is not ours. */
class DeadRankTest {
  @RegisterExtension final Mca mca = new Mca();

  /** Rank 0 waits for rank 1, which dies. With an argument the two have never spoken. */
  public static final class Dies {
    public static void main(String[] args) {
      Job job = Job.current();
      if (args.length == 0) {
        job.barrier();
      }
      if (job.rank() == 1) {
        Runtime.getRuntime().halt(9);
      }
      job.receive(new int[1], 1, 0);
    }
  }

  @Test
  void ranksThatTheLauncherKillsLeaveNoSharedFile() throws IOException {
    try (Hosts hosts = new Hosts(mca, 1)) {
      assertThat(
              hosts
                  .launch(Launcher.HYDRA, 2, "--mca", "oob", "sm", Dies.class)
                  .awaitExit()
                  .status())
          .isNotZero();
      await()
          .atMost(Duration.ofSeconds(30))
          .untilAsserted(
              () -> assertThat(hosts.on(1, "ls", "/dev/shm").assertSuccess().out()).isEmpty());
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aWaitForADeadRankFailsThoughTheLauncherDoesNothing(boolean spoken) throws IOException {
    try (Hosts hosts = new Hosts(mca, 1)) {
      // The shell outlives its rank, so the launcher sees no death.
      Running job =
          hosts.start(
              hosts.launcher(Launcher.HYDRA, 2),
              "sh",
              "-c",
              "\"$@\"; exec sleep 600",
              "sh",
              Mca.SCRIPT,
              "rank",
              "--mca",
              "oob",
              "sm",
              Dies.class,
              spoken ? List.of() : "unspoken");
      assertThat(job.awaitExit(Duration.ofSeconds(45)).assertStatus(1).err())
          .contains("rank 0 failed", "ank 1");
    }
  }
}
