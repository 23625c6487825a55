package io.mca4j.system.shell;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.launcher.session.JobStatus;
import io.mca4j.launcher.session.Sessions;
import io.mca4j.shell.wire.Codec;
import io.mca4j.system.Bundles;
import io.mca4j.system.Mca;
import io.mca4j.system.Result;
import io.mca4j.system.Running;
import io.mca4j.system.params.Idle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AttachedShellTest {
  @RegisterExtension final Mca mca = new Mca();

  private Running idleJob(int ranks) {
    return mca.start("run", "-n", ranks, "--name", "j", Idle.class).awaitOut("idle");
  }

  @Test
  void aCommandRunsOnEveryRankUnlessOneIsNamedAndFailuresAreNamed() {
    Running job = idleJob(2);
    assertThat(
            mca.shell("j", "mca:peers; mca:swap oob tcp; mca:peers; mca:stats oob")
                .assertSuccess()
                .out())
        .containsPattern(
            "(?s)\\[rank 0] 1 [^\n]* sm .*\\[rank 0] Done in [0-9.]+ ms.*\\[rank 0] 1 [^\n]* tcp ")
        .containsPattern("\\[rank 1] 0 .* tcp ")
        .containsPattern("\\[rank 1] oob +base +messages_sent +[1-9]");

    assertThat(mca.shell("j", 1, "mca:set memory arena").assertSuccess().out())
        .startsWith("memory = arena (live set)");
    Result partial = mca.shell("j", "mca:swap memory empty").assertStatus(1);
    assertThat(partial.err())
        .contains("memory=arena", "failed on rank 1.")
        .doesNotContain("rank 0", "\tat ");
    assertThat(partial.out()).contains("[rank 0] Done");

    mca.run("shell", "--job", "j", "--rank", 2, "-c", "lb").assertRefused("0 to 1");
    mca.run("shell", "--job", "j", "--mca", "oob", "tcp", "-c", "lb").assertRefused("mca:set");
    mca.run("shell", "--job", "k", "-c", "lb").assertRefused("Running: j");
    job.closeInput().awaitExit().assertSuccess();
  }

  @Test
  void ranksWithNoLocalSocketAreReachedThroughAnotherAlsoWhileItsTransportIsReplaced()
      throws IOException {
    Running job =
        mca.start("run", "-n", 3, "--name", "j", "--mca", "oob", "tcp", Idle.class)
            .awaitOut("idle");
    listOnlyRank(1);
    Bundles.reversion(Bundles.shipped("oob-tcp"), "1.2.3", mca.dir().resolve("new tcp.jar"));

    // The shell runs in another folder than the ranks.
    Files.createDirectory(mca.dir().resolve("elsewhere"));
    Result deployed =
        mca.startProgram(
                "sh",
                "-c",
                "cd elsewhere && exec \"$0\" shell --job j -c \"mca:deploy '../new tcp.jar'\"",
                Mca.SCRIPT)
            .awaitExit()
            .assertSuccess();
    for (int rank = 0; rank < 3; rank++) {
      assertThat(deployed.out())
          .contains("[rank " + rank + "] This rank has oob/tcp 1.2.3 (active)");
    }

    assertThat(mca.shell("j", "mca:set oob sm; mca:peers").assertSuccess().out())
        .containsPattern("\\[rank 2] 1 .* sm ");
    Result missing = mca.shell("j", 2, "mca:deploy absent.jar").assertStatus(1);
    assertThat(missing.err()).contains("absent.jar from the shell's host", "failed on rank 2");
    job.closeInput().awaitExit().assertSuccess();
  }

  /** Makes the job look as it does on a host that has only one of its ranks. */
  private void listOnlyRank(int rank) throws IOException {
    JobStatus job = new Sessions(mca.sessions()).find("j");
    var kept = job.ranks().stream().filter(row -> row.rank() == rank).toList();
    Files.write(
        mca.sessions().resolve(job.id()).resolve("status.2"),
        Codec.encode(new JobStatus(job.name(), job.label(), job.id(), job.size(), kept)));
    assertThat(mca.awaitJob("j").ranks()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"exec \"$0\" \"$@\" </dev/null", "echo closing | \"$0\" \"$@\""})
  void aJobWithoutATerminalShowsNoPromptAndTakesCommands(String script) {
    Path gate = mca.dir().resolve("go");
    Running job =
        mca.startProgram(
                "sh",
                "-c",
                script,
                Mca.SCRIPT,
                "run",
                "-n",
                2,
                "--name",
                "j",
                UntilFile.class,
                gate)
            .awaitOut("waiting");
    assertThat(
            mca.start("shell", "--job", "j")
                .input("mca:frameworks\n")
                .closeInput()
                .awaitExit()
                .assertSuccess()
                .out())
        .contains("[rank 0] oob", "[rank 1] oob");
    mca.write("go", "");
    Result result = job.awaitExit().assertSuccess();
    assertThat(result.out() + result.err()).isEqualTo("waiting\n");
  }

  @Test
  void aShellThatOutlivesItsJobSaysSo() {
    Running job = idleJob(1);
    Running shell = mca.start("shell", "--job", "j").input("mca:peers\n").awaitOut("no peers");
    job.closeInput().awaitExit().assertSuccess();
    assertThat(shell.input("mca:peers\n").closeInput().awaitExit().assertStatus(1).err())
        .contains("the job has ended");
  }
}
