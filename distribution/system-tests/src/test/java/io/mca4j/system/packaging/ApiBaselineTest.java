package io.mca4j.system.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import aQute.bnd.osgi.Builder;
import io.mca4j.system.Mca;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The exported packages keep what the last release had. */
class ApiBaselineTest {
  private static final Path BASELINE =
      Mca.PROJECT.resolve("distribution/system-tests/api-baseline.txt");

  private static final String SAMPLE =
      """
      package p;
      public class Api {
        public static final int LIMIT = 1;
        public int size() { return 0; }
        public enum Kind { ONE }
        public record Pair(int a) {}
        public interface Consumed { void run(); }
        public interface Sub extends Super { int ANY = 1; } public interface Super {}
        @org.osgi.annotation.versioning.ProviderType public interface Provided { void call(); }
      }
      """;

  @TempDir Path folder;

  /** Takes the project's bundles from the class path, which has all that an installation has. */
  private static ExportedApi built() throws Exception {
    return ExportedApi.of(
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .map(Path::of)
            .filter(entry -> entry.toString().matches(".*/(io/mca4j|target)/.*(\\.jar|/classes)"))
            .filter(Files::exists)
            .toList());
  }

  @Test
  void noExportedPackageOfTheLastReleaseIsBroken() throws Exception {
    ExportedApi built = built();
    if (Boolean.getBoolean("moveBaseline")) {
      Files.writeString(BASELINE, built.text());
    }
    ExportedApi release = ExportedApi.parse(Files.readString(BASELINE));
    assertThat(release.packages()).containsKeys("io.mca4j.job", "io.mca4j.launch");
    String latest = Files.readString(Mca.PROJECT.resolve("CHANGELOG.md")).split("\n## ", -1)[1];
    assertThat(built.faultsSince(release, latest)).as("see CONTRIBUTING.md").isEmpty();
  }

  @Test
  void aMethodThatTheReleaseHadAndJobLacksIsFound() throws Exception {
    String release = Files.readString(BASELINE).replace("METHOD barrier()", "METHOD gone()");
    assertThat(built().faultsSince(ExportedApi.parse(release), ""))
        .anySatisfy(fault -> assertThat(fault).contains("io.mca4j.job.Job", "gone() removed"));
    assertThat(new ExportedApi(new TreeMap<>()).faultsSince(built(), ""))
        .contains("io.mca4j.job is no longer exported");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          int size()       | int count()               | 1.1.0 | size() removed
          int size()       | long size()               | 1.1.0 | RETURN int removed
          public int size  | int size                  | 1.1.0 | size() removed
          public int size  | public static int size    | 1.1.0 | static added
          public class     | public final class        | 1.1.0 | final added
          LIMIT = 1        | LIMIT = 2                 | 1.1.0 | CONSTANT 1 removed
          ONE              | TWO                       | 1.1.0 | ONE removed
          Pair(int a)      | Pair(int a, int b)        | 1.1.0 | <init>(int) removed
          void run();      | void run(); void stop();  | 1.1.0 | stop() added
          int size()       | int count()               | 2.0.0 | size() removed
          ONE              | ONE, TWO                  | 1.0.0 | needs a @Version above 1.0.0
          ONE              | ONE                       | 2.0.0 | new major version
          ONE              | ONE                       | 1.0.0 |
          int ANY = 1; } public interface Super { | } public interface Super { int ANY = 1; | 1.1.0 |
          ONE              | ONE, TWO                  | 1.1.0 |
          void call();     | void call(); void more(); | 1.1.0 |
          void run();      | void run(); default void stop() {} | 1.1.0 |
          """)
  void aChangeIsJudgedByWhatItBreaks(String from, String to, String version, String fault)
      throws Exception {
    ExportedApi release = ExportedApi.parse(compile(SAMPLE, "1.0.0").text());
    List<String> faults = compile(SAMPLE.replace(from, to), version).faultsSince(release, "");
    if (fault == null) {
      assertThat(faults).isEmpty();
    } else {
      assertThat(faults).singleElement().asString().contains(fault);
    }
  }

  @Test
  void aBreakPassesWithAMajorVersionAndAnUpgradeStep() throws Exception {
    ExportedApi release = compile(SAMPLE, "1.0.0");
    String changed = SAMPLE.replace("size", "count");
    assertThat(compile(changed, "2.0.0").faultsSince(release, "In `p`, call count.")).isEmpty();
    assertThat(compile(changed, "1.1.0").faultsSince(release, "In `p`, call count.")).hasSize(1);
  }

  private ExportedApi compile(String source, String version) throws Exception {
    Path classes = Files.createTempDirectory(folder, "classes");
    String file = Files.writeString(folder.resolve("Api.java"), source).toString();
    String annotations =
        Mca.classPathOf(org.osgi.annotation.versioning.ProviderType.class).toString();
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-cp", annotations, "-d", classes.toString(), file))
        .isZero();
    Path jar = folder.resolve("p.jar");
    try (var builder = new Builder()) {
      builder.addClasspath(classes.toFile());
      builder.setExportPackage("p;version=" + version);
      builder.build().write(jar.toFile());
    }
    return ExportedApi.of(List.of(jar));
  }
}
