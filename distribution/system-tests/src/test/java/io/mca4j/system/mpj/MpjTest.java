package io.mca4j.system.mpj;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.system.Mca;
import io.mca4j.system.Result;
import io.mca4j.system.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Programs written for MPJ Express, as class files that were compiled against its own jar. */
final class MpjTest {
  private static final Path ORIGINAL = Path.of("/usr/share/java/mpj.jar");
  private static final Path SOURCES = Mca.classPathOf(MpjTest.class).resolve("io/mca4j/system/mpj");

  @TempDir static Path classes;

  @RegisterExtension final Mca mca = new Mca();

  /** Where Debian's libmpj-java is missing, they are compiled against ours. */
  @BeforeAll
  static void compile() throws IOException {
    try (Mca mca = new Mca()) {
      String api = Files.exists(ORIGINAL) ? ORIGINAL.toString() : classPath(mca);
      for (String name : List.of("Calls", "Farm", "Arguments", "Listener")) {
        String source = SOURCES.resolve(name + ".java").toString();
        assertThat(
                ToolProvider.getSystemJavaCompiler()
                    .run(null, null, null, "-cp", api, "-d", classes.toString(), source))
            .isZero();
      }
    }
  }

  private static String classPath(Mca mca) {
    return mca.run("classpath", "mpj").assertSuccess().out().strip();
  }

  @Test
  void everyCallHabitAndBadArgument() {
    assertThat(mca.run("run", "-n", 3, "-cp", classes, "Calls", "first").assertSuccess().lines())
        .containsExactlyInAnyOrder(
            "rank 0 of 3 went on", "rank 1 of 3 went on", "rank 2 of 3 went on");
  }

  @Test
  void aProgramSurvivesASwapAndAKill() throws IOException {
    Path swapHold = mca.write("hold-3", "");
    Path killHold = mca.write("hold-6", "");
    Running job =
        mca.start(
            "run",
            "-n",
            3,
            "--name",
            "j",
            "--mca",
            "vprotocol",
            "pessimist",
            "-cp",
            classes,
            "Farm",
            10);
    job.awaitOut("round 3\n");
    assertThat(mca.shell("j", "mca:swap oob tcp; mca:peers").assertSuccess().out()).contains("tcp");
    Files.delete(swapHold);
    job.awaitOut("round 6\n");
    mca.kill("j", 0);
    job.awaitErr("restart");
    mca.kill("j", 2);
    Files.delete(killHold);
    Result result = job.awaitExit().assertSuccess();
    assertThat(result.value("total")).isEqualTo("" + (2 * 45 + 10 * 30_000));
    assertThat(result.lines().subList(0, 10))
        .isEqualTo(IntStream.range(0, 10).mapToObj(round -> "round " + round).toList());
  }

  @Test
  void sourceRunsAndAbortGivesItsStatus() {
    Result result = mca.run("run", "-n", 2, SOURCES.resolve("Arguments.java"), "abort");
    assertThat(result.assertStatus(42).lines()).contains("[1, 2, mca4j, abort] [abort]");
  }

  @Test
  void aRankMayEndWithoutFinalize() {
    assertThat(mca.run("run", "-n", 4, "-cp", classes, "Arguments", "leave").assertSuccess().err())
        .isEmpty();
  }

  @Test
  void finalizeEndsAnotherThreadsReceive() {
    assertThat(mca.run("run", "-n", 2, "-cp", classes, "Listener").assertSuccess().lines())
        .containsExactly("ended", "ended");
  }

  @Test
  void initLeavesOnlyTheProgramsArgumentsHoweverItIsStarted() {
    assertThat(mca.run("rank", "-cp", classes, "Arguments", "x").assertSuccess().lines())
        .containsExactly("[0, 1, mca4j, x] [x]");
    List<Object> java =
        List.of(
            Path.of(System.getProperty("java.home"), "bin/java"),
            "-cp",
            classPath(mca) + ":" + classes,
            "Arguments");
    assertThat(mca.startProgram(java, "a", "b", "c").awaitExit().assertSuccess().lines())
        .containsExactly("[a, b, c] [a, b, c]");
    assertThat(mca.startProgram(java, 0, 0, "native", "x").awaitExit().assertSuccess().lines())
        .containsExactly("[0, 0, native, x] [x]");
  }
}
