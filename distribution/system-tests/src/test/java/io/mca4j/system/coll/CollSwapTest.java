package io.mca4j.system.coll;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.mca4j.system.Bundles;
import io.mca4j.system.Mca;
import io.mca4j.system.Result;
import io.mca4j.system.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Components of coll change in jobs that check every result, and ranks are killed meanwhile. */
final class CollSwapTest {
  private static final int RANKS = 3;

  @RegisterExtension final Mca mca = new Mca();

  private Running start(Object... rest) {
    Running job = mca.start("run", "-n", RANKS, "--name", "j", List.of(rest));
    for (int rank = 0; rank < RANKS; rank++) {
      job.awaitOut("rank " + rank + " runs");
    }
    return job;
  }

  private Result finish(Running job) throws IOException {
    long now = ChronoUnit.NANOS.between(Instant.EPOCH, Instant.now());
    Files.move(mca.write("stop.new", Long.toString(now)), mca.dir().resolve("stop"));
    Result result = job.awaitExit().assertSuccess();
    assertThat(result.lines()).filteredOn(line -> line.endsWith("ends")).hasSize(RANKS);
    return result;
  }

  private String all(String command) {
    return mca.shell("j", command).assertSuccess().out();
  }

  private void awaitOn(int rank, String command, String pattern) {
    await()
        .atMost(Mca.DEADLINE)
        .untilAsserted(
            () -> assertThat(mca.shell("j", rank, command).out()).containsPattern(pattern));
  }

  @Test
  void componentsAreSwappedForcedUpgradedAndUninstalledUnderTraffic() throws IOException {
    Running job = start(Collector.class);

    all("mca:swap coll basic");
    awaitOn(2, "mca:stats coll", "(?s)basic_communicators +2\\b.*tuned_communicators +1\\b");

    all("mca:set coll_tuned_allreduce_algorithm binomial; mca:swap coll tuned");
    awaitOn(2, "mca:frameworks", "latest allReduce.*binomial.*by tuned");

    Path upgrade =
        Bundles.reversion(Bundles.shipped("coll-tuned"), "9.0.0", mca.dir().resolve("tuned.jar"));
    assertThat(all("mca:deploy " + upgrade)).contains("drained and closed tuned");

    // On one rank only. Its idle communicator later plans with the bundle that is gone.
    assertThat(mca.shell("j", 2, "mca:set coll basic").assertSuccess().out())
        .contains("drained and closed tuned");
    awaitOn(0, "mca:stats coll", "basic_communicators +2\\b");
    mca.shell("j", 0, "mca:undeploy coll tuned; uninstall io.mca4j.coll.tuned; refresh")
        .assertSuccess();

    assertThat(finish(job).err()).isEmpty();
  }

  @ParameterizedTest(name = "with checkpoints: {0}")
  @ValueSource(booleans = {false, true})
  void aKilledRankReplaysTheAlgorithmsOfItsPast(boolean checkpoints) throws IOException {
    Running job =
        start(
            "--mca",
            "vprotocol",
            "pessimist",
            Collector.class,
            checkpoints ? List.of(7) : List.of());
    all("mca:set coll_tuned_allreduce_algorithm ring");
    awaitOn(1, "mca:frameworks", "latest allReduce.*ring.*by tuned");

    // The swap has reached every rank, but they cannot agree on it while rank 2 stands still.
    long stopped = mca.pid("j", 2);
    mca.shell("j", 2, "mca:swap coll basic").assertSuccess();
    mca.signal("STOP", stopped);
    for (int rank = 0; rank < 2; rank++) {
      mca.shell("j", rank, "mca:set coll_tuned_allreduce_algorithm auto; mca:swap coll basic")
          .assertSuccess();
    }
    mca.kill("j", 0);
    mca.signal("CONT", stopped);
    awaitOn(1, "mca:stats coll", "basic_communicators +2\\b");

    assertThat(mca.shell("j", 2, "mca:set coll basic").assertStatus(1).err())
        .contains("a restarted rank needs revision 1 of coll/tuned");
    mca.kill("j", 2);

    assertThat(finish(job).err().lines().filter(line -> line.startsWith("mca:")))
        .hasSize(2)
        .allMatch(line -> line.contains("restart"));
  }
}
