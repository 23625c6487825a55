package io.mca4j.framework.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs the jcstress tests that are the public nested classes of one class. */
public abstract class Jcstress {
  @TempDir Path directory;

  /** Returns the class that holds the tests. */
  protected abstract Class<?> races();

  @Test
  void briefly() throws Exception {
    // Without tiers, the optimising compiler has the code within the first iteration.
    run("-m sanity -iters 3 -time 400 -sc false -jvmArgsPrepend -XX:-TieredCompilation");
  }

  @Test
  @Tag("soak")
  @Timeout(value = 30, unit = TimeUnit.MINUTES)
  void withEveryCompiler() throws Exception {
    run("-m quick");
  }

  private void run(String options) throws IOException, InterruptedException {
    assumeTrue(Runtime.getRuntime().availableProcessors() > 1, "a race needs two processors");
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    List<String> command =
        new ArrayList<>(List.of(java, "-cp", System.getProperty("java.class.path")));
    String common = "org.openjdk.jcstress.Main -v -strideSize 32 -strideCount 8 ";
    command.addAll(List.of((common + options).split(" ")));
    command.addAll(List.of("-jvmArgs", "-XX:+UseSerialGC", "-t", races().getName()));
    Path log = directory.resolve("log");
    Process jcstress =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      int status = jcstress.waitFor();
      assertThat(Files.readString(log))
          .contains(
              Stream.of(races().getClasses())
                  .map(test -> "[OK] " + test.getCanonicalName())
                  .toList());
      assertThat(status).isZero();
    } finally {
      jcstress.descendants().forEach(ProcessHandle::destroyForcibly);
      jcstress.destroyForcibly();
    }
  }
}
