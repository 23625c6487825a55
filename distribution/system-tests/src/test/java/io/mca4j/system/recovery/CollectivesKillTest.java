package io.mca4j.system.recovery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.mca4j.system.Mca;
import io.mca4j.system.Result;
import io.mca4j.system.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Real kills in jobs that use communicators and collectives. */
final class CollectivesKillTest {
  private static final List<Object> RUN_LOGGED =
      List.of("run", "-n", 3, "--name", "j", "--mca", "vprotocol", "pessimist");

  @RegisterExtension final Mca mca = new Mca();

  private static Running awaitRound(Running job, int round) {
    IntStream.range(0, 3).forEach(rank -> job.awaitOut("rank " + rank + " round " + round));
    return job;
  }

  @Test
  void killsInASplitAStartedCollectiveAndASwapChangeNoResult() throws IOException {
    List<String> undisturbed = mca.run("run", "-n", 3, Regrouping.class).assertSuccess().lines();
    assertThat(undisturbed).hasSize(3 * 16);

    Path hold = mca.write("hold-10", "");
    List<String> kills =
        List.of("split-1-2", "reduce-0-4", "split-2-7", "reduce-1-11", "split-0-14");
    Running job = awaitRound(mca.start(RUN_LOGGED, Regrouping.class, kills), 10);
    assertThat(mca.shell("j", "mca:explain coll").assertSuccess().out())
        .containsPattern("coll latest allGather: \\w+, by tuned, for \\d+ bytes and \\d ranks");
    // It takes effect in later calls, so the last two kills come while the ranks change over.
    mca.shell("j", "mca:swap coll basic").assertSuccess();
    Files.delete(hold);
    Result result = job.awaitExit().assertSuccess();
    assertThat(result.lines()).containsExactlyInAnyOrderElementsOf(undisturbed);
    assertThat(result.err().lines()).filteredOn(line -> line.contains("restart")).hasSize(5);
  }

  @Test
  void aJobKilledUnderFormat1ResumesAndCanBeKilledAgain() throws Exception {
    Path fixture = Path.of(getClass().getResource("format-1").toURI());
    mca.startProgram("cp", "-r", fixture.resolve("logs"), "logs").awaitExit().assertSuccess();
    List<Object> command =
        List.of(RUN_LOGGED, "--mca", "vprotocol_pessimist_dir", "logs", Format1Program.class);

    Path hold = mca.write("hold-14", "");
    Running job = awaitRound(mca.start(command), 14);
    assertThat(job.out()).as("it goes on from a checkpoint").doesNotContain("rank 0 round 7");
    List<ProcessHandle> processes =
        Stream.concat(Stream.of(job.handle()), job.handle().descendants()).toList();
    processes.forEach(ProcessHandle::destroyForcibly);
    await()
        .atMost(Mca.DEADLINE)
        .until(() -> processes.stream().noneMatch(process -> Mca.isRunning(process.pid())));
    Files.delete(hold);

    hold = mca.write("hold-21", "");
    Running again = awaitRound(mca.start(command), 21);
    mca.kill("j", 2);
    again.awaitErr("restart");
    Files.delete(hold);
    assertThat(again.awaitExit().assertSuccess().lines())
        .filteredOn(line -> line.startsWith("result"))
        .containsExactlyInAnyOrderElementsOf(Files.readAllLines(fixture.resolve("results.txt")));
  }
}
