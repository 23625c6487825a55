package io.mca4j.system.swap;

import static io.mca4j.system.swap.LoadedJob.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.system.Bundles;
import io.mca4j.system.Mca;
import io.mca4j.system.Running;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class HeldStateTest {
  @RegisterExtension final Mca mca = new Mca();

  @Test
  void blocksWatchesAndQueuedMessagesOutliveSwapsThatTheProgramTakesNoPartIn() {
    Running job =
        mca.start(
                "run",
                "-n",
                2,
                "--name",
                "j",
                Bundles.build(mca.dir().resolve("app.jar"), Map.of(), Hoarder.class))
            .awaitOut("holding 0")
            .awaitOut("holding 1");

    String swaps =
        mca.shell(
                "j",
                "mca:set oob tcp; mca:swap memory empty; mca:swap memory arena; mca:set"
                    + " mca_drain_timeout 50ms; mca:deploy '"
                    + Bundles.shipped("mpool-slab")
                    + "'; mca:components mpool")
            .assertSuccess()
            .out();
    assertThat(rows(swaps, "drained", "and", "closed", "sm")).hasSize(2);
    assertThat(rows(swaps, "stays", "loaded", "as", "draining:"))
        .hasSize(2)
        .allSatisfy(row -> assertThat(row).contains("100"));
    assertThat(rows(swaps, "slab", "1.1.0", "draining")).hasSize(2);

    mca.write("go", "");
    job.awaitOut("checked 0").awaitOut("checked 1");
    job.awaitThat(
        "the old pool closed",
        () ->
            rows(mca.shell("j", "mca:components mpool").out(), "slab", "1.1.0", "standby").size()
                == 2);
    mca.write("stop", "");
    assertThat(job.awaitExit().assertSuccess().err()).isEmpty();
  }
}
