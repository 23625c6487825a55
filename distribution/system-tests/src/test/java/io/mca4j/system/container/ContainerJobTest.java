package io.mca4j.system.container;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.mca4j.system.Bundles;
import io.mca4j.system.Mca;
import io.mca4j.system.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A job of three real containers that nothing but a user starts. */
class ContainerJobTest {
  @RegisterExtension final Mca mca = new Mca();

  @ParameterizedTest(name = "{0}, with rank {1} killed")
  @CsvSource({"Felix, 0", "Equinox, 1", "Karaf, 2"})
  void swapsUpgradesAndAKillLoseNoMessage(String kind, int victim) throws IOException {
    Containers containers = new Containers(mca, kind);
    Running[] ranks = new Running[3];
    ranks[2] = containers.start(2);
    ranks[1] = containers.start(1).awaitErr("Rank 1 waits for rank 0 at 127.0.0.1");
    ranks[0] = containers.start(0);
    for (int rank = 0; rank < 3; rank++) {
      ranks[rank].awaitOut("rank " + rank + " of 3 runs version");
    }
    Running console = ranks[(victim + 1) % 3];

    assertOnAll(containers.type(console, "mca:all mca:swap oob tcp"), "oob: new work goes to tcp");
    Path tcp = Bundles.reversion(Bundles.shipped("oob-tcp"), "7.0.0", mca.dir().resolve("tcp.jar"));
    assertOnAll(
        containers.type(console, "mca:all mca:deploy " + tcp), "oob: drained and closed tcp");
    containers.type(console, "mca:all mca:deploy " + application("2.0.0", Long.MAX_VALUE));
    assertOneStep(ranks, "2.0.0");

    Containers.jvm(ranks[victim]).destroyForcibly();
    ranks[victim].awaitExit();
    ranks[victim] =
        containers.start(victim).awaitErr("rejoins from checkpoint").awaitOut("runs version 2.0.0");
    assertThat(containers.type(ranks[victim], "mca:components oob"))
        .containsPattern("tcp +7.0.0 +active +51");

    if (kind.equals("Karaf")) {
      Files.writeString(
          mca.dir().resolve("rank0/etc/io.mca4j.cfg"),
          "mpool_slab_priority=77\n",
          StandardOpenOption.APPEND);
      await()
          .atMost(Mca.DEADLINE)
          .until(() -> containers.type(ranks[0], "mca:params slab_priority").contains("77"));
    }
    // A refresh ends the rank inside its JVM, and it rejoins as after a kill.
    containers.type(console, "refresh io.mca4j.framework");
    awaitRejoin(console, 1);

    // A transport that comes back first must not keep the protocol from its waiting calls.
    String sm = id(containers, console, "oob.sm");
    String protocol = id(containers, console, "vprotocol.pessimist");
    containers.type(console, "stop " + sm + " " + protocol);
    containers.type(console, "start " + sm + " " + protocol);
    assertThat(containers.type(console, "mca:swap oob sm")).doesNotContain("refused");

    // The order in which a refresh may stop them, and in which the second must not wait.
    String selector = id(containers, console, "selector");
    String transport = id(containers, console, "oob.tcp");
    containers.type(console, "stop " + protocol);
    assertThat(containers.type(console, "mca:swap oob tcp") + console.err())
        .contains("refused while vprotocol waits for a component");
    containers.type(console, "stop " + transport);
    console.awaitErr("so this rank ends");
    containers.type(console, "stop " + selector);
    containers.type(console, "start " + protocol + " " + transport + " " + selector);
    awaitRejoin(console, 2);

    // This version has no steps left, so the job ends where it takes over.
    assertOnAll(
        containers.type(ranks[victim], "mca:all mca:deploy " + application("3.0.0", 0)), "Done");
    long steps = assertOneStep(ranks, "3.0.0");
    for (Running rank : ranks) {
      rank.awaitOut("steps " + steps + " sum " + 3 * steps * (steps + 1) / 2 + "\n")
          .awaitErr("has finished on every rank");
    }

    assertThat(Containers.traces(console)).isNotEmpty();
    containers.type(console, "stop io.mca4j.selector");
    await()
        .atMost(Mca.DEADLINE)
        .untilAsserted(() -> assertThat(Containers.traces(console)).isEmpty());
    for (Running rank : ranks) {
      rank.input("stop 0\n");
      if (kind.equals("Equinox")) {
        rank.closeInput();
      }
      rank.awaitExit();
      assertThat(rank.out() + rank.err()).doesNotContain("\tat io.mca4j");
    }
    assertThat(mca.sessions().resolve("direct")).isEmptyDirectory();
  }

  private static String id(Containers containers, Running console, String bundle) {
    return containers
        .type(console, "lb -s io.mca4j." + bundle)
        .replaceFirst("(?s).*?(\\d+)\\|Active.*", "$1");
  }

  private static void awaitRejoin(Running rank, int times) {
    rank.awaitErr("rejoins from checkpoint")
        .awaitThat(
            "the application again",
            () -> rank.out().split("runs version 2.0.0", -1).length > times + 1);
  }

  private Path application(String version, long steps) {
    return Bundles.withHeaders(
        Mca.INSTALLATION.resolve("share/example-application.jar"),
        Map.of("Bundle-Version", version, "Example-Steps", "" + steps),
        mca.dir().resolve("application-" + version + ".jar"));
  }

  private static void assertOnAll(String printed, String text) {
    assertThat(printed)
        .contains("[rank 0] " + text, "[rank 1] " + text, "[rank 2] " + text)
        .doesNotContain("failed");
  }

  /** Returns the step at which every rank changed to a version. */
  private static long assertOneStep(Running[] ranks, String version) {
    Pattern line = Pattern.compile("runs version " + version + " from step (\\d+)\n");
    long[] steps =
        Arrays.stream(ranks)
            .mapToLong(
                rank -> {
                  rank.awaitThat("version " + version, () -> line.matcher(rank.out()).find());
                  Matcher found = line.matcher(rank.out());
                  return Long.parseLong(found.results().findFirst().orElseThrow().group(1));
                })
            .distinct()
            .toArray();
    assertThat(steps).hasSize(1).doesNotContain(0);
    return steps[0];
  }
}
