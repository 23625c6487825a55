package io.mca4j.system.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.system.Mca;
import io.mca4j.system.Result;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class OutputTest {
  @RegisterExtension final Mca mca = new Mca();

  @Test
  void linesStayWholeAndInOrderAndOnlyRankZeroHasInput() {
    Result result =
        mca.start("run", "-n", 3, "--tag-output", Programs.Chatter.class)
            .input("typed")
            .closeInput()
            .awaitExit()
            .assertSuccess();
    assertThat(result.lines()).hasSize(3 * (Programs.Chatter.LINES + 1));
    for (int rank = 0; rank < 3; rank++) {
      String tag = "[" + rank + "] ";
      String digits = Integer.toString(rank).repeat(20);
      List<String> expected =
          new ArrayList<>(
              IntStream.range(0, Programs.Chatter.LINES)
                  .mapToObj(line -> tag + digits + " " + line)
                  .toList());
      expected.add(tag + (rank == 0 ? "input <typed>" : "input <>"));
      assertThat(result.lines()).filteredOn(line -> line.startsWith(tag)).isEqualTo(expected);
    }
    assertThat(result.err().lines())
        .containsExactlyInAnyOrder("[0] error of 0", "[1] error of 1", "[2] error of 2");
  }

  @Test
  void theJobEndsWhenItsReaderHasGone() {
    Result result =
        mca.startProgram(
                "sh",
                "-c",
                "{ \"$@\"; echo $? >&2; } | head -n 1",
                "sh",
                Mca.SCRIPT,
                "run",
                "-n",
                2,
                Programs.Endless.class)
            .awaitExit();
    assertThat(result.out()).isEqualTo("more\n");
    assertThat(result.err()).isEqualTo("141\n");
  }

  @Test
  void aWarningComesOnceForTheJob() {
    Result result =
        mca.run("run", "-n", 3, "--mca", "oob_tcp_prority", "-5", Programs.Sum.class)
            .assertSuccess();
    assertThat(result.err().lines())
        .singleElement()
        .asString()
        .contains("oob_tcp_prority", "oob_tcp_priority");
  }

  @Test
  void anExclusionOfNothingIsReportedOnceForTheJob() {
    Result result =
        mca.run("run", "-n", 2, "--mca", "oob", "^nosuch", Programs.Sum.class).assertSuccess();
    assertThat(result.err().lines()).singleElement().asString().contains("nosuch");
  }

  @Test
  void theUsersJvmOptionsWinWithoutNoise() {
    Path tune = mca.write("job.tune", "-x GREETING=hello\n");
    Result result =
        mca.run(
                "run",
                "-J-Dcolour=blue",
                "--jvm",
                "-XX:+UseZGC",
                "-J-Xmx64m",
                "--tune",
                tune,
                Programs.Surroundings.class)
            .assertSuccess();
    assertThat(
            List.of(
                result.value("colour"),
                result.value("collector"),
                result.value("variable"),
                result.value("launcher")))
        .containsExactly("blue", "ZGC", "hello", "false");
    assertThat(result.lines()).hasSize(4);
    assertThat(result.err()).isEmpty();

    assertThat(
            mca.env("JAVA_TOOL_OPTIONS", "-XX:+UseG1GC")
                .run("run", Programs.Surroundings.class)
                .assertSuccess()
                .value("collector"))
        .isEqualTo("G1");
  }
}
