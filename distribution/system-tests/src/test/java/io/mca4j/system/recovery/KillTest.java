package io.mca4j.system.recovery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.mca4j.system.Bundles;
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

/** Real kills at chosen points. */
final class KillTest {
  private static final List<String> LOGGED =
      List.of("--name", "j", "--mca", "vprotocol", "pessimist");
  private static final int ROUNDS = 30;

  @RegisterExtension final Mca mca = new Mca();

  private static void assertUndisturbed(Result result, int ranks, int restarts) {
    assertThat(result.assertSuccess().value("imbalance")).isEqualTo("0");
    for (int rank = 0; rank < ranks; rank++) {
      String prefix = "rank " + rank + " ";
      assertThat(result.lines())
          .filteredOn(line -> line.startsWith(prefix))
          .isEqualTo(Chatter.linesOf(rank, ROUNDS));
    }
    assertThat(result.err().lines())
        .as("one line for each restart")
        .filteredOn(line -> line.startsWith("mca:"))
        .hasSize(restarts)
        .allMatch(line -> line.contains("restart"));
  }

  private Running startHeldAt(int round, int ranks, Object... options) {
    mca.write("hold-" + round, "");
    Running job = mca.start("run", "-n", ranks, LOGGED, List.of(options), Chatter.class, ROUNDS);
    IntStream.range(0, ranks)
        .forEach(rank -> job.awaitOut("rank " + rank + " round " + round + "\n"));
    return job;
  }

  private void release(int round) throws IOException {
    Files.delete(mca.dir().resolve("hold-" + round));
  }

  private static void killAll(Running job) {
    List<ProcessHandle> processes =
        Stream.concat(Stream.of(job.handle()), job.handle().descendants()).toList();
    processes.forEach(ProcessHandle::destroyForcibly);
    await()
        .atMost(Mca.DEADLINE)
        .until(() -> processes.stream().noneMatch(process -> Mca.isRunning(process.pid())));
  }

  @Test
  void onlyTheDeadRankRestartsAndStatusShowsItsReplay() throws IOException {
    Running job = startHeldAt(14, 4);
    List<Mca.RankRow> before = mca.awaitJob("j").ranks();
    mca.kill("j", 0);
    job.awaitErr("checkpoint 1");
    List<Mca.RankRow> after = mca.awaitJob("j").ranks();
    assertThat(after.subList(1, 4)).isEqualTo(before.subList(1, 4));
    assertThat(after.getFirst().restarts()).isEqualTo(1);
    // Five rounds of three wildcards, three answers and a barrier's two sends.
    assertThat(after.getFirst().replay()).isEqualTo(new Mca.Replay(1, 15, 25));
    await()
        .atMost(Mca.DEADLINE)
        .untilAsserted(
            () ->
                assertThat(mca.shell("j", 0, "mca:stats vprotocol").out())
                    .containsPattern("events_replayed +15\\b")
                    .containsPattern("restarted_from_checkpoint +1\\b")
                    .contains("events_logged"));
    release(14);
    assertUndisturbed(job.awaitExit(), 4, 1);
  }

  @Test
  void killsAtTheStartInAReplayAndAroundFinalize() {
    killAtEveryStage("tcp");
  }

  @Test
  void allRanksAtOnce() throws IOException {
    killEveryRank("sm");
  }

  @Test
  void killsAtEveryStageOverSharedMemory() {
    killAtEveryStage("sm");
  }

  @Test
  void allRanksAtOnceOverTcp() throws IOException {
    killEveryRank("tcp");
  }

  private void killAtEveryStage(String oob) {
    List<String> kills = List.of("2@start", "0@17", "1@15", "1@12", "1@end", "2@finalize");
    assertUndisturbed(
        mca.run("run", "-n", 3, LOGGED, "--mca", "oob", oob, Chatter.class, ROUNDS, kills),
        3,
        kills.size());
  }

  private void killEveryRank(String oob) throws IOException {
    Running job = startHeldAt(25, 3, "--mca", "oob", oob);
    mca.awaitJob("j")
        .ranks()
        .forEach(rank -> ProcessHandle.of(rank.pid()).orElseThrow().destroyForcibly());
    release(25);
    assertUndisturbed(job.awaitExit(), 3, 3);
  }

  @Test
  void aKillInsideACheckpointLeavesTheOneBefore() {
    Result result = mca.run("run", "-n", 2, LOGGED, Chatter.class, ROUNDS, "0@checkpoint");
    assertUndisturbed(result, 2, 1);
    assertThat(result.err()).contains("from checkpoint 1,");
  }

  @Test
  void aKillInTheMiddleOfASwap() throws IOException {
    Running job = startHeldAt(14, 2);
    long peer = mca.pid("j", 0);
    mca.signal("STOP", peer); // The swap now waits for this rank's answer.
    Running swap = mca.start("shell", "--job", "j", "--rank", 1, "-c", "mca:set oob tcp");
    await()
        .atMost(Mca.DEADLINE)
        .untilAsserted(
            () ->
                assertThat(mca.shell("j", 1, "mca:stats oob").out())
                    .containsPattern("(?s)links +1\\b.*links +1\\b"));
    mca.kill("j", 1);
    mca.signal("CONT", peer);
    swap.awaitExit();
    release(14);
    assertUndisturbed(job.awaitExit(), 2, 1);
  }

  @Test
  void upgradeKeepsTheLogAndLoggingCannotBeTurnedOff() throws IOException {
    Running job = startHeldAt(14, 2);
    mca.shell("j", "update io.mca4j.vprotocol.pessimist").assertSuccess();
    Path upgrade =
        Bundles.reversion(
            Bundles.shipped("vprotocol-pessimist"), "1.0.1", mca.dir().resolve("upgrade.jar"));
    mca.shell("j", "mca:deploy " + upgrade).assertSuccess();
    assertThat(mca.shell("j", "mca:set vprotocol example").assertStatus(1).err())
        .contains("cannot be turned off");
    mca.shell("j", "mca:swap oob tcp").assertSuccess();
    mca.kill("j", 0);
    job.awaitErr("checkpoint 1");
    await()
        .atMost(Mca.DEADLINE)
        .untilAsserted(
            () ->
                assertThat(mca.shell("j", 0, "mca:components; mca:peers").out())
                    .containsPattern("pessimist.*1\\.0\\.1")
                    .containsPattern("connected +tcp|tcp +connected"));
    release(14);
    assertUndisturbed(job.awaitExit(), 2, 1);
  }

  @Test
  void jobKilledAsAWholeResumesFromItsFolder() throws IOException {
    List<String> folder = List.of("--mca", "vprotocol_pessimist_dir", "my logs");
    List<Object> same =
        List.of("run", "-n", 2, "--mca", "vprotocol", "pessimist", folder, Chatter.class, ROUNDS);
    Running job = startHeldAt(24, 2, folder);
    mca.run(same).assertRefused("still running");

    killAll(job);
    release(24);
    mca.run("run", "-n", 2, LOGGED, folder, "ring", 5).assertRefused("Chatter 30", "ring 5");

    Result resumed = mca.run(same).assertSuccess();
    assertThat(resumed.value("imbalance")).isEqualTo("0");
    assertThat(resumed.lines())
        .contains("rank 1 round 25", "rank 0 round 29")
        .doesNotContain("rank 0 round 19")
        .doesNotHaveDuplicates();
    assertThat(mca.dir().resolve("my logs/rank-1")).isEmptyDirectory();
  }

  @Test
  void aLogThatIsBehindItsPeersIsRefused() throws IOException {
    List<String> folder = List.of("--mca", "vprotocol_pessimist_dir", "logs");
    mca.write("hold-14", "");
    Running job = startHeldAt(4, 2, folder);
    mca.startProgram("cp", "-r", "logs/rank-1", "old").awaitExit().assertSuccess();
    release(4);
    job.awaitOut("rank 0 round 14\n");
    killAll(job);
    release(14);
    mca.startProgram("sh", "-c", "rm -r logs/rank-1 && mv old logs/rank-1")
        .awaitExit()
        .assertSuccess();
    assertThat(mca.run("run", "-n", 2, LOGGED, folder, Chatter.class, ROUNDS).assertStatus(1).err())
        .contains("log of rank 1 is out of date");
  }
}
