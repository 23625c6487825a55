package io.mca4j.system.onesided;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.system.Mca;
import io.mca4j.system.Result;
import io.mca4j.system.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Runs programs for Open MPI's bindings that check their own results. */
final class WindowsAndFilesTest {
  @TempDir static Path classes;

  @RegisterExtension final Mca mca = new Mca();

  @BeforeAll
  static void compile() throws IOException {
    Path sources = Mca.classPathOf(WindowsAndFilesTest.class).resolve("io/mca4j/system/onesided");
    try (Mca mca = new Mca()) {
      String api = mca.run("classpath", "openmpi").assertSuccess().out().strip();
      String[] arguments =
          Stream.concat(
                  Stream.of("-cp", api, "-d", classes.toString()),
                  Stream.of("Check", "Windows", "FileCalls", "Logged")
                      .map(name -> sources.resolve(name + ".java").toString()))
              .toArray(String[]::new);
      assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments)).isZero();
    }
  }

  @Test
  void everyEpochAndAccessAlsoAcrossSwaps() throws IOException {
    Path hold = mca.write("hold", "");
    Running job = mca.start("run", "-n", 3, "--name", "j", "-cp", classes, "Windows");
    job.awaitOut("rank 0 ready");
    mca.shell("j", "mca:swap oob tcp; mca:swap oob sm").assertSuccess();
    Files.delete(hold);
    assertThat(job.awaitExit().assertSuccess().lines()).hasSize(3);
  }

  @Test
  void everyWayToReadAndWriteAFile() {
    assertThat(mca.run("run", "-n", 3, "-cp", classes, "FileCalls").assertSuccess().lines())
        .hasSize(3);
  }

  @Test
  void recoveryCoversFencesAndReadsAndRefusesTheRestByName() {
    mca.write("input", "\2\3");
    mca.write("kill", "");
    Result result =
        mca.run("run", "-n", 2, "--mca", "vprotocol", "pessimist", "-cp", classes, "Logged");
    assertThat(result.assertSuccess().lines())
        .containsExactlyInAnyOrder("rank 0 holds 30 and saw 90", "rank 1 holds 20 and saw 135");
    assertThat(result.err()).contains("restart");
  }
}
