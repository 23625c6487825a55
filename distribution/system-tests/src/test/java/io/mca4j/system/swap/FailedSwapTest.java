package io.mca4j.system.swap;

import static io.mca4j.system.swap.LoadedJob.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.system.Bundles;
import io.mca4j.system.Mca;
import io.mca4j.system.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A new version that cannot serve never disturbs the one that does. */
class FailedSwapTest {
  @RegisterExtension final Mca mca = new Mca();

  @Test
  void aDeploymentFailsWithItsCauseAndEachRankSaysWhatItRuns() {
    LoadedJob job = LoadedJob.start(mca, 2);

    Result everywhere = mca.shell("j", "mca:deploy " + slab("01")).assertStatus(1);
    assertThat(everywhere.err())
        .contains("no licence for this rank", "failed on rank 0, rank 1")
        .doesNotContain("\tat ");

    Path future =
        Bundles.withHeaders(
            Bundles.shipped("oob-tcp"),
            Map.of("Import-Package", "io.mca4j.oob.transport;version=\"[2,3)\""),
            mca.dir().resolve("future.jar"));
    assertThat(mca.shell("j", 0, "mca:deploy " + future).assertStatus(1).err())
        .contains("built for version 2.0.0 of the oob API, and this job has version 1.1.0");

    Path b =
        Bundles.build(
            mca.dir().resolve("b.jar"),
            Map.of(
                "Bundle-SymbolicName",
                "lib.b",
                "Export-Package",
                "",
                "-exportcontents",
                Load.class.getPackageName(),
                "Import-Package",
                "io.mca4j.mpool;version=\"[7,8)\""),
            Load.class);
    Path a =
        Bundles.withHeaders(
            Bundles.shipped("oob-tcp"),
            Map.of("Import-Package", Load.class.getPackageName()),
            mca.dir().resolve("a.jar"));
    String unresolved =
        mca.shell("j", 0, "install " + b.toUri() + "; mca:deploy " + a).assertStatus(1).err();
    assertThat(unresolved.lines().findFirst().orElseThrow())
        .contains(
            "lib.b 1.0.0 needs package io.mca4j.mpool version 7.0.0", "found only version 1.0.0")
        .doesNotContain("(&", "osgi.wiring");

    assertThat(
            mca.shell("j", 0, "mca:deploy '" + Bundles.shipped("oob-bundle") + "'")
                .assertStatus(1)
                .out())
        .as("what serves, and not the module that is built into the base")
        .contains("oob/sm 1.1.0 (active)")
        .doesNotContain("wireup/single");

    Result onOne = mca.shell("j", "mca:deploy " + slab("1")).assertStatus(1);
    assertThat(onOne.err())
        .contains("no licence for this rank", "failed on rank 1")
        .doesNotContain("rank 0,");
    assertThat(onOne.out())
        .containsPattern("\\[rank 0\\] This rank has .*slab 2.0.0 \\(active\\)")
        .containsPattern("\\[rank 1\\] This rank has .*slab 1.1.0 \\(active\\)");
    assertThat(job.finish().err().lines())
        .containsExactly("mpool/slab on rank 0: the new version starts");
  }

  @Test
  void aHalfCopiedJarWaitsAndThenStartsOnce() throws IOException {
    Path file = Files.createDirectories(mca.dir().resolve("deploy")).resolve("slab.jar");
    byte[] whole = Files.readAllBytes(slab("none"));
    LoadedJob job = LoadedJob.start(mca, 2, "--deploy", file.getParent());

    Files.write(file, Arrays.copyOf(whole, whole.length / 2));
    job.process.awaitErr("half copied");
    assertThat(rows(job.all("mca:components mpool"), "slab"))
        .hasSize(2)
        .allSatisfy(row -> assertThat(row).contains("1.1.0", "active"));
    Files.write(
        file, Arrays.copyOfRange(whole, whole.length / 2, whole.length), StandardOpenOption.APPEND);
    job.process.awaitThat(
        "the new version",
        () -> rows(job.all("mca:components mpool"), "slab", "2.0.0", "active").size() == 2);
    Files.delete(file);
    job.process.awaitThat(
        "the old version",
        () -> rows(job.all("mca:components mpool"), "slab", "1.1.0", "active").size() == 2);

    assertThat(job.finish().err().lines().filter(line -> !line.contains("half copied")))
        .containsExactlyInAnyOrder(
            "mpool/slab on rank 0: the new version starts",
            "mpool/slab on rank 1: the new version starts");
  }

  private Path slab(String failingRanks) {
    return Bundles.build(
        mca.dir().resolve("slab-" + failingRanks + ".jar"),
        Map.of("Bundle-Version", "2.0.0", FaultySlab.FAILS_ON, failingRanks),
        FaultySlab.class);
  }
}
