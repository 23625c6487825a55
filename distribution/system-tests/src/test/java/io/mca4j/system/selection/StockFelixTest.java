package io.mca4j.system.selection;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.system.Bundles;
import io.mca4j.system.Mca;
import io.mca4j.system.Result;
import io.mca4j.system.Running;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Our bundles in the unmodified Felix launcher, driven through Gogo's own shell. */
class StockFelixTest {
  private static final String GREETING = "rank 0 of 1 received 42";

  @RegisterExtension final Mca mca = new Mca();
  private Path autoDeploy;
  private final List<Path> ours = new ArrayList<>();

  @BeforeEach
  void layOut() throws IOException {
    autoDeploy = Files.createDirectories(mca.dir().resolve("bundle"));
    copy(jars(Mca.INSTALLATION.resolve("bundles/osgi")));
    copy(List.of(onClassPath("org.apache.felix.gogo.shell")));
    ours.addAll(jars(Mca.INSTALLATION.resolve("bundles")));
    ours.add(Bundles.build(mca.dir().resolve("greeter.jar"), Map.of(), Greeter.class));
  }

  @Test
  void bundlesInTheAutoDeployFolderSelectSwapAndKeepADeploymentOverARestart() throws IOException {
    copy(ours);
    Running felix = start("-Dmca4j.params=--mca oob ^sm").awaitOut(GREETING);

    felix.input("mca:explain oob\n").awaitOut("left out by oob=^sm");
    felix
        .input("mca:deploy '" + Bundles.shipped("oob-tcp") + "'\n")
        .awaitOut("drained and closed tcp 1.1.0");
    stop(felix);

    felix = start().awaitOut(GREETING);
    felix.input("mca:explain oob\n").awaitOut("was deployed last");
    stop(felix);
  }

  @Test
  void bundlesMayArriveOneByOneInAnyOrder() throws InterruptedException {
    Running felix = start();
    Random random = new Random(Long.getLong("soak.seed", 1));
    Collections.shuffle(ours, random);
    ours.forEach(jar -> felix.input("install '" + jar.toUri() + "'\n"));
    Collections.shuffle(ours, random);
    for (Path jar : ours) {
      felix
          .input("start '" + jar.toUri() + "'; echo started " + jar.getFileName() + "\n")
          .awaitOut("started " + jar.getFileName());
      // At a typist's pace the selector sees each incomplete set; it takes a burst as one change.
      Thread.sleep(60);
    }
    felix.awaitOut(GREETING);

    felix.input("mca:swap oob tcp\n").awaitOut("new work goes to tcp 1.1.0 (priority 51), then sm");
    felix.input("mca:swap vprotocol example\n").awaitOut("new work goes to example");
    felix
        .input("mca:components mpool; inspect capability service io.mca4j.job\n")
        .awaitOut("io.mca4j.job.Job");
    assertThat(stop(felix).out())
        .containsPattern("mpool +slab +1.1.0 +active")
        .containsOnlyOnce(GREETING);
  }

  private Running start(String... options) {
    return mca.startProgram(
        Path.of(System.getProperty("java.home"), "bin", "java"),
        "--enable-native-access=ALL-UNNAMED",
        "--add-opens=java.base/java.net=ALL-UNNAMED",
        "--sun-misc-unsafe-memory-access=allow",
        "-Dfelix.auto.deploy.action=install,start",
        List.of(options),
        "-jar",
        onClassPath("org.apache.felix.main"));
  }

  private static Result stop(Running felix) {
    Result result = felix.input("stop 0\n").awaitExit().assertSuccess();
    assertThat(result.out() + result.err()).doesNotContain("\tat io.mca4j", "ERROR", "mca4j: ");
    return result;
  }

  private void copy(List<Path> jars) throws IOException {
    for (Path jar : jars) {
      Files.copy(jar, autoDeploy.resolve(jar.getFileName()));
    }
  }

  private static List<Path> jars(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.filter(file -> file.toString().endsWith(".jar")).sorted().toList();
    }
  }

  private static Path onClassPath(String artifactId) {
    return Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator, -1))
        .map(Path::of)
        .filter(jar -> jar.getFileName().toString().startsWith(artifactId + "-"))
        .findFirst()
        .orElseThrow();
  }
}
