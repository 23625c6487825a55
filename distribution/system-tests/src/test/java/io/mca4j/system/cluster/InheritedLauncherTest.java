package io.mca4j.system.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.mca4j.job.Job;
import io.mca4j.system.Mca;
import io.mca4j.system.Result;
import io.mca4j.system.cluster.Hosts.Launcher;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Variables that an outer launcher left, or that belong to a parent, do not make a rank. */
class InheritedLauncherTest {
  @RegisterExtension final Mca mca = new Mca();

  /** Says its place. With arguments, it then runs them as a command. */
  public static final class Place {
    public static void main(String[] args) throws IOException, InterruptedException {
      Job job = Job.current();
      job.barrier();
      System.out.println("rank " + job.rank() + " of " + job.size());
      if (args.length > 0 && job.rank() == 1) {
        System.out.println("child " + new ProcessBuilder(args).inheritIO().start().waitFor());
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aProcessThatARankStartsIsAlone(Launcher launcher) throws IOException {
    try (Hosts hosts = new Hosts(mca, 1)) {
      Result result =
          hosts.launch(launcher, 2, Place.class, Mca.SCRIPT, "rank", Place.class).awaitExit();
      assertThat(result.assertSuccess().lines())
          .containsExactlyInAnyOrder("rank 0 of 2", "rank 1 of 2", "rank 0 of 1", "child 0");
    }
  }

  @Test
  void theNearestStepOfSlurmCounts() throws IOException {
    Hosts.require("munged", "slurmctld", "slurmd", "srun");
    assumeTrue(Hosts.isRoot(), "slurmd needs root");
    try (Hosts hosts = new Hosts(mca, 1)) {
      Path cluster = mca.dir().resolve("slurm");
      hosts
          .start("sh", hosts.script("slurm.sh"), cluster, 1, 50, mca.dir().resolve("rsh"))
          .awaitExit()
          .assertSuccess();
      mca.env("SLURM_CONF", cluster.resolve("slurm.conf").toString());
      assertThat(nested(hosts, "pmix", "pmi2").assertSuccess().lines())
          .containsExactlyInAnyOrder("rank 0 of 2", "rank 1 of 2");
      assertThat(nested(hosts, "pmi2", "pmix").assertSuccess().lines())
          .containsExactlyInAnyOrder("rank 0 of 2", "rank 1 of 2");
      for (String outer : List.of("pmix", "pmi2")) {
        Result refused = nested(hosts, outer, "none").assertStatus(1);
        assertThat(refused.err()).contains("no wire-up works");
        assertThat(refused.out()).isEmpty();
      }
    }
  }

  private static Result nested(Hosts hosts, String outer, String inner) {
    return hosts.on(
        1,
        "srun",
        "--mpi=" + outer,
        "-n1",
        "-c2",
        "srun",
        "--overlap",
        "--mpi=" + inner,
        "-n2",
        "-c1",
        Mca.SCRIPT,
        "rank",
        Place.class);
  }
}
