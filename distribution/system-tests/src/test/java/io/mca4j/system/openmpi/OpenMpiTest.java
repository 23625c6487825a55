package io.mca4j.system.openmpi;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.system.Mca;
import io.mca4j.system.Result;
import io.mca4j.system.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The programs are resources, since two jars here have a package named mpi. */
final class OpenMpiTest {
  private static final Path SOURCES =
      Mca.classPathOf(OpenMpiTest.class).resolve("io/mca4j/system/openmpi");
  private static final Path JAVA = Path.of(System.getProperty("java.home"), "bin", "java");

  @TempDir static Path classes;
  private static String classPath;

  @RegisterExtension final Mca mca = new Mca();

  @BeforeAll
  static void compile() throws IOException {
    try (Mca once = new Mca();
        Stream<Path> files = Files.list(SOURCES)) {
      classPath = once.run("classpath", "openmpi").assertSuccess().out().strip();
      List<String> arguments = new ArrayList<>(List.of("-d", classes.toString(), "-cp", classPath));
      files.map(Path::toString).filter(name -> name.endsWith(".java")).forEach(arguments::add);
      tool("javac", arguments.toArray(String[]::new));
    }
  }

  private static void tool(String name, String... arguments) {
    assertThat(ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, arguments))
        .isZero();
  }

  @Test
  void everyKindOfCallWorksAndBadInputIsRefusedByName() {
    assertThat(mca.run("run", "-n", 4, "-cp", classes, "Tour", "one").assertSuccess().lines())
        .hasSize(4)
        .allMatch(line -> line.endsWith("is done"));
  }

  @Test
  void aJarRunsOnOurClassesThoughItBringsTheOriginalsAndItsThreadsMayCallAtOnce() {
    Path original = mca.write("original/mpi/MPI.class", "needs a native library");
    String jar = mca.dir().resolve("app.jar").toString();
    tool(
        "jar",
        "cfe",
        jar,
        "Habits",
        "-C",
        classes.toString(),
        ".",
        "-C",
        original.getParent().getParent().toString(),
        "mpi");
    assertThat(mca.run("run", "-n", 2, jar, "threads").assertSuccess().value("sum")).isEqualTo("3");
  }

  @Test
  void aBundleImportsThePackage() {
    Path manifest =
        mca.write(
            "manifest",
            """
        Bundle-ManifestVersion: 2
        Bundle-SymbolicName: app
        Bundle-Activator: InBundle
        Import-Package: mpi,org.osgi.framework
        """);
    String jar = mca.dir().resolve("app.jar").toString();
    tool("jar", "cfm", jar, manifest.toString(), "-C", classes.toString(), ".");
    assertThat(mca.run("run", "-n", 2, jar).assertSuccess().value("sum")).isEqualTo("3");
  }

  @Test
  void abortEndsTheJobWithItsStatusAndAFatalHandlerWithTheErrorClass() {
    mca.run("run", "-n", 2, "-cp", classes, "Habits", "abort").assertStatus(7);
    Result fatal = mca.run("run", "-cp", classes, "Habits", "fatal").assertStatus(6);
    assertThat(fatal.err()).contains("MPI_ERR_RANK: dest is 99");
    assertThat(fatal.out()).isEmpty();
  }

  @Test
  void theFlagOutranksWhatTheProgramWasWrittenFor() {
    mca.run("run", "--mpi", "mpj", SOURCES.resolve("Habits.java")).assertRefused("getRank");
    mca.run("run", "--mpi", "mpich", "ring").assertRefused("--mpi", "openmpi");
  }

  @Test
  void aPlainJavaRunsAlone() {
    String all = classPath + ":" + classes;
    Result alone = mca.startProgram(JAVA, "-cp", all, "Habits", "sum").awaitExit();
    assertThat(alone.assertSuccess().value("sum")).isEqualTo("1");
  }

  @Test
  void anUnchangedProgramSurvivesASwapAndAKilledRank() {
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
            "Survivor");
    job.awaitOut("round 50\n");
    mca.shell("j", "mca:swap oob tcp").assertSuccess();
    int swapped = job.out().length();
    job.awaitThat("rounds go on", () -> job.out().length() > swapped);
    mca.kill("j", 1);
    job.awaitErr("restart 1");
    mca.write("stop", "");
    assertThat(job.awaitExit().assertSuccess().lines())
        .doesNotHaveDuplicates()
        .contains("rank 0 is done", "rank 1 is done", "rank 2 is done");
  }
}
