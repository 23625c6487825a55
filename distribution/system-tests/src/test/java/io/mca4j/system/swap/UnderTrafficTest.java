package io.mca4j.system.swap;

import static io.mca4j.system.swap.LoadedJob.rows;
import static io.mca4j.system.swap.LoadedJob.transports;
import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.system.Bundles;
import io.mca4j.system.Mca;
import io.mca4j.system.Result;
import io.mca4j.system.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Every kind of swap, in jobs whose ranks check each message. */
class UnderTrafficTest {
  @RegisterExtension final Mca mca = new Mca();

  @Test
  void transportsChangeOnAllRanksOrOneAndAreUpgraded() {
    LoadedJob job = LoadedJob.start(mca, 3);

    assertThat(transports(job.all("mca:swap oob tcp; mca:peers"))).hasSize(6).containsOnly("tcp");
    assertThat(transports(job.all("mca:swap oob sm; mca:peers"))).hasSize(6).containsOnly("sm");

    assertThat(mca.shell("j", 1, "mca:set oob tcp").assertSuccess().out())
        .contains("drained and closed sm");
    assertThat(transports(job.all("mca:peers")))
        .containsExactlyInAnyOrder("sm", "sm", "tcp", "tcp", "tcp", "tcp");

    Path tcp = Bundles.reversion(Bundles.shipped("oob-tcp"), "1.0.1", mca.dir().resolve("tcp.jar"));
    assertThat(rows(job.all("mca:deploy " + tcp), "drained", "and", "closed", "tcp")).hasSize(3);
    assertThat(
            rows(
                job.all("mca:set oob sm; mca:deploy '" + Bundles.shipped("oob-sm") + "'"),
                "drained",
                "and",
                "closed",
                "sm"))
        .hasSize(3);
    assertThat(transports(job.all("mca:peers"))).hasSize(6).containsOnly("sm");

    assertThat(job.finish().err()).isEmpty();
  }

  @Test
  void aProtocolGoesInAndOutAndFelixStopsAndUpdatesATransport() {
    LoadedJob job = LoadedJob.start(mca, 2);
    String sm =
        rows(job.all("mca:swap vprotocol example; mca:components oob"), "oob", "sm")
            .getFirst()
            .getLast();

    String counted =
        job.all("mca:stats vprotocol; mca:set vprotocol_example_priority -1; stop " + sm);
    assertThat(rows(counted, "example", "sends"))
        .hasSize(2)
        .allSatisfy(row -> assertThat(Long.parseLong(row.getLast())).isPositive());
    assertThat(rows(counted, "drained", "and", "closed", "example")).hasSize(2);
    assertThat(transports(job.all("mca:peers; start " + sm))).containsExactly("tcp", "tcp");

    Path update =
        Bundles.reversion(Bundles.shipped("oob-sm"), "1.0.1", mca.dir().resolve("sm.jar"));
    String updated =
        job.all(
            "mca:swap oob sm; update "
                + sm
                + " "
                + update.toUri()
                + "; mca:swap oob sm; mca:components oob");
    assertThat(rows(updated, "sm", "1.0.1", "active")).hasSize(2);
    assertThat(transports(job.all("uninstall " + sm + "; mca:peers")))
        .containsExactly("tcp", "tcp");
    assertThat(job.finish().err()).isEmpty();
  }

  @Test
  void aJobWithNoInputTakesCommandsAndRefusesOneThatWouldStrandAPeer() {
    List<String> options = List.of("--mca", "oob", "sm", "--mca", "oob_base_swap_timeout", "300ms");
    LoadedJob job =
        new LoadedJob(
            mca,
            mca.startProgram(
                "sh",
                "-c",
                "exec \"$@\" </dev/null",
                "sh",
                Mca.SCRIPT,
                "run",
                "-n",
                2,
                "--name",
                "j",
                options,
                Load.class));

    assertThat(mca.shell("j", 1, "mca:set oob tcp").assertStatus(1).err())
        .contains("would strand rank 0");

    String state = job.all("mca:peers; mca:components oob");
    assertThat(transports(state)).containsExactly("sm", "sm");
    assertThat(rows(state, "tcp", "1.1.0", "excluded")).hasSize(2);
    Result result = job.finish();
    assertThat(result.lines()).as("the program's lines, and no prompt").hasSize(2);
    assertThat(result.err()).isEmpty();
  }

  @Test
  void theStreamExampleGoesOnThroughSwapAfterSwap() throws IOException {
    Running stream = mca.start("run", "-n", 3, "--name", "j", "stream", 60);
    long pid = mca.pid("j", 0);
    stream.awaitThat(
        "every link, each made on first use",
        () -> !transports(mca.shell("j", "mca:peers").assertSuccess().out()).contains("-"));
    long end = System.nanoTime() + Duration.ofSeconds(45).toNanos();
    long[] written = new long[2];
    int swaps = 0;
    for (; System.nanoTime() < end; swaps++) {
      String name = swaps % 2 == 0 ? "tcp" : "sm";
      assertThat(
              transports(
                  mca.shell("j", "mca:swap oob " + name + "; mca:peers").assertSuccess().out()))
          .hasSize(6)
          .containsOnly(name);
      long before = written(pid);
      mca.shell("j", "mca:peers").assertSuccess();
      written[swaps % 2] += written(pid) - before;
    }

    Result result = stream.awaitExit().assertSuccess();
    System.out.printf(
        "swaps %d, bytes written under tcp %d, under sm %d%n%s",
        swaps, written[0], written[1], result.out());
    assertThat(swaps).isGreaterThan(2);
    assertThat(written[0]).isGreaterThan(10 * written[1]);
    assertThat(result.value("received")).isEqualTo(result.value("sent"));
    assertThat(List.of("lost", "duplicated", "reordered", "corrupt"))
        .extracting(result::value)
        .containsOnly("0");
  }

  /** What the kernel saw one process write. The loopback counter would count other tests too. */
  private static long written(long pid) throws IOException {
    return Long.parseLong(
        rows(Files.readString(Path.of("/proc/" + pid + "/io")), "wchar:").getFirst().get(1));
  }
}
