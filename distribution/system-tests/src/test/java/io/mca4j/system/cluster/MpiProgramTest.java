package io.mca4j.system.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.system.Mca;
import io.mca4j.system.Result;
import io.mca4j.system.cluster.Hosts.Launcher;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MpiProgramTest {
  @RegisterExtension final Mca mca = new Mca();

  @Test
  void theOldLaunchLineNeedsOnlyAnotherClassPath() throws IOException {
    String classPath = mca.run("classpath", "openmpi").assertSuccess().out().strip();
    Path java = Path.of(System.getProperty("java.home"), "bin", "java");
    Path program = Mca.classPathOf(getClass()).resolve("io/mca4j/system/openmpi/Habits.java");
    try (Hosts hosts = new Hosts(mca, 1)) {
      Result result =
          hosts
              .start(hosts.launcher(Launcher.MPIRUN, 2), java, "-cp", classPath, program, "sum")
              .awaitExit();
      assertThat(result.assertSuccess().value("sum")).isEqualTo("3");
    }
  }
}
