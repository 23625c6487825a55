package io.mca4j.system.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.mca4j.job.Job;
import io.mca4j.system.Mca;
import io.mca4j.system.Result;
import io.mca4j.system.recovery.Circle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Jobs in a Slurm cluster of four nodes. */
@Timeout(600)
class SlurmTest {
  private static final int NODES = 4;

  @RegisterExtension final Mca mca = new Mca();
  private Hosts hosts;

  private void startCluster(int treeWidth) throws IOException {
    Hosts.require("munged", "slurmctld", "slurmd", "srun", "sbatch", "tc");
    assumeTrue(Hosts.isRoot(), "slurmd needs root");
    hosts = new Hosts(mca, NODES);
    Path cluster = mca.dir().resolve("slurm");
    hosts
        .start("sh", hosts.script("slurm.sh"), cluster, NODES, treeWidth, mca.dir().resolve("rsh"))
        .awaitExit()
        .assertSuccess();
    mca.env("SLURM_CONF", cluster.resolve("slurm.conf").toString());
  }

  @AfterEach
  void stopCluster() {
    if (hosts != null) {
      hosts.close();
    }
  }

  private Result srun(String mpi, int nodes, int ranks, Object... program) {
    return hosts
        .start(
            "srun", "--mpi=" + mpi, "-N", nodes, "-n", ranks, Mca.SCRIPT, "rank", List.of(program))
        .awaitExit();
  }

  @Test
  void srunAndSbatchGiveTheNasSums() throws IOException {
    startCluster(2);
    Sums.assertNas(srun("pmi2", NODES, NODES + 1, "ep", "S"));
    Sums.assertNas(srun("pmix", NODES, NODES, "ep", "S"));
    assertThat(srun("none", 1, 2, "ep", "S").assertStatus(1).err()).contains("no wire-up works");

    String page = Files.readString(Mca.PROJECT.resolve("docs/clusters.md"));
    int start = page.indexOf("#!/bin/sh");
    Path script = mca.write("ep.sbatch", page.substring(start, page.indexOf("```", start)));
    mca.env("MCA", Mca.SCRIPT.toString());
    Result batch = hosts.on(1, "sbatch", "--wait", "--nodes=1", "--output=batch.out", script);
    Sums.assertNas(
        new Result(
            batch.command(),
            batch.status(),
            Files.readString(mca.dir().resolve("batch.out")),
            batch.err()));
  }

  /** One rank returns from main while its megabytes are still on their way to the next. */
  public static final class LastSend {
    private LastSend() {}

    public static void main(String[] args) throws InterruptedException {
      Job job = Job.current();
      int sender = Integer.parseInt(args[0]);
      int receiver = (sender + 1) % job.size();
      long[] values = new long[500_000];
      if (job.rank() == sender) {
        Arrays.fill(values, 1);
        job.send(values, receiver, 0);
      } else if (job.rank() == receiver) {
        job.receive(values, sender, 0);
        Thread.sleep(Long.parseLong(args[1]));
        System.out.println("sum " + Arrays.stream(values).sum());
      }
    }
  }

  private static void assertArrived(Result result) {
    assertThat(result.assertSuccess().value("sum")).isEqualTo("500000");
  }

  @Test
  void theLastSendArrivesOverASlowLink() throws IOException {
    // Slurm's default width, at which a fence that collects nothing waits for no other node.
    startCluster(50);
    hosts.throttle(1, "16mbit");
    hosts.throttle(2, "16mbit");
    assertArrived(srun("pmix", 2, 2, LastSend.class, 0, 0));
    assertArrived(srun("pmix", 2, 2, LastSend.class, 1, 0));
    assertArrived(srun("pmi2", 2, 2, LastSend.class, 0, 0));
    // A JVM option puts each rank under a supervisor, which then is the one that speaks PMIx.
    assertArrived(srun("pmix", 2, 2, "-J-Xmx200m", LastSend.class, 0, 0));
  }

  @Test
  void aRankMayEndLaterThanSlurmWaitsInAFence() throws IOException {
    startCluster(2);
    mca.env("SLURM_PMIX_TIMEOUT", "10");
    assertArrived(srun("pmix", NODES, NODES, LastSend.class, NODES - 1, 14_000));
  }

  /** Submits the manual's script, and has its second run finish. */
  private void assertRequeued(List<String> options, Consumer<String> whileRunning)
      throws IOException {
    startCluster(2);
    String page = Files.readString(Mca.PROJECT.resolve("docs/saving.md"));
    int start = page.indexOf("#!/bin/sh");
    Path script = mca.write("job.sbatch", page.substring(start, page.indexOf("```", start)));
    Path output = mca.write("batch.out", "");
    mca.env("MCA", Mca.SCRIPT.toString());
    String id =
        hosts
            .on(1, "sbatch", "--parsable", "--output=batch.out", options, script, Circle.class)
            .assertSuccess()
            .out()
            .strip();
    Callable<String> text = () -> Files.readString(output);
    Callable<String> state = () -> hosts.on(1, "scontrol", "show", "job", id).out() + text.call();
    ConditionFactory patience =
        await().atMost(Duration.ofMinutes(3)).pollInterval(Duration.ofMillis(500));
    patience.until(text, out -> out.contains("under way"));
    whileRunning.accept(id);
    patience.until(state, job -> job.contains("JobState=PENDING") && job.contains("Restarts=1"));
    mca.write("go", "");
    // Slurm would wait two minutes.
    hosts.on(1, "scontrol", "update", "job", id, "StartTime=now+2").assertSuccess();
    patience.until(state, job -> job.contains("JobState=COMPLETED"));
    assertThat(Files.readString(output))
        .containsSubsequence(
            "the job stops after save 1", "resuming from save 1", "sum " + Circle.sum(2))
        .doesNotContain("restart 1");
  }

  @Test
  void aSignalledJobIsSavedAndRequeued() throws IOException {
    assertRequeued(List.of(), id -> hosts.on(1, "scancel", "--signal=USR1", id).assertSuccess());
  }

  @Test
  @Tag("soak")
  void aJobThatReachesItsTimeLimitIsRequeuedAndFinishes() throws IOException {
    // Slurm looks at time limits twice a minute, and may signal a minute early.
    assertRequeued(List.of("--time=2", "--signal=USR1@30"), _ -> {});
  }
}
