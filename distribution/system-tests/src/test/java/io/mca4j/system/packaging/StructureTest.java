package io.mca4j.system.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.system.Bundles;
import io.mca4j.system.Mca;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.Test;

/**
 * Dependencies point one way. A module compiles against its pom's dependencies alone, so the poms
 * tell all.
 */
class StructureTest {
  private static final List<String> LAYERS =
      List.of(
          "framework-api",
          "memory-bundle",
          "mpool-bundle",
          "oob-bundle",
          "vprotocol-bundle",
          "coll-bundle",
          "distribution");
  private static final Pattern NOT_CODE =
      Pattern.compile("(?s)/\\*.*?\\*/|\"[^\"\\n]*\"|//[^\\n]*");
  private static final Pattern TYPE = Pattern.compile("\\b([a-z]\\w*(?:\\.[a-z]\\w*)*)\\.[A-Z]");
  private static final String SELECTOR = "selector-bundle";

  @Test
  void everyDependencyPointsDownAndAtAnApi() {
    Map<String, String> folders =
        Pom.modules().stream().collect(Collectors.toMap(Pom::artifactId, Pom::folder));
    for (Pom module : Pom.modules()) {
      for (String id :
          module.texts(
              "/project/dependencies/dependency[groupId='io.mca4j' and"
                  + " not(scope='test')]/artifactId")) {
        assertThat(mayUse(module.folder(), folders.get(id)))
            .as("%s may depend on %s", module.folder(), folders.get(id))
            .isTrue();
      }
    }
  }

  /** The JVM says nothing of a command that matches no method. */
  @Test
  void everyCompileCommandNamesAMethod() throws IOException {
    List<String> commands =
        Files.readAllLines(Mca.INSTALLATION.resolve("libexec/compile-commands")).stream()
            .filter(line -> line.contains("::"))
            .toList();
    assertThat(commands).isNotEmpty();
    for (String command : commands) {
      String[] words = command.split(" |::", -1);
      String file = "src/main/java/" + words[1].replace('.', '/') + ".java";
      assertThat(
              Pom.modules().stream()
                  .map(module -> Mca.PROJECT.resolve(module.folder()).resolve(file))
                  .filter(Files::exists))
          .as(command)
          .singleElement(InstanceOfAssertFactories.PATH)
          .content()
          .containsPattern("\\w " + words[2].replace("*", "\\w*") + "\\(");
    }
  }

  @Test
  void theRuleRefusesWhatTheDesignForbids() {
    assertThat(mayUse("mpool-bundle/base", "oob-bundle/base")).isFalse();
    assertThat(mayUse("oob-bundle/tcp", "oob-bundle/sm")).isFalse();
    assertThat(mayUse("oob-bundle/base", "mpool-bundle/slab")).isFalse();
    assertThat(mayUse("oob-bundle/sm", SELECTOR)).isFalse();
    assertThat(mayUse(SELECTOR, "memory-bundle/base")).isFalse();
    assertThat(mayUse("distribution/job", "oob-bundle/sm")).isFalse();
  }

  @Test
  void componentsExportNothing() throws IOException {
    List<Pom> components =
        Pom.modules().stream().filter(module -> isComponent(module.folder())).toList();
    assertThat(components).isNotEmpty();
    for (Pom component : components) {
      try (var jar = new JarFile(Bundles.shipped(component.artifactId()).toFile())) {
        assertThat(jar.getManifest().getMainAttributes().getValue("Export-Package"))
            .as(component.folder())
            .isNull();
      }
    }
  }

  @Test
  void theBomListsEveryBundleAtThisVersion() {
    Pom bom = new Pom("distribution/bom");
    assertThat(bom.texts("/project/version")).containsExactly(System.getProperty("mca4j.version"));
    assertThat(bom.texts("//dependency[not(type)]/artifactId"))
        .containsAll(
            Pom.modules().stream()
                .filter(module -> !module.folder().startsWith("distribution"))
                .map(Pom::artifactId)
                .toList());
    assertThat(bom.texts("//dependency[type='test-jar']/artifactId"))
        .containsExactlyInAnyOrderElementsOf(
            Pom.modules().stream()
                .filter(
                    module ->
                        module.texts("/project/properties/contract.phase").contains("package"))
                .map(Pom::artifactId)
                .toList());
  }

  @Test
  void noPackagesDependOnEachOtherInACircle() throws IOException {
    Map<String, Set<String>> uses = new TreeMap<>();
    for (Pom module : Pom.modules()) {
      Path root = Mca.PROJECT.resolve(module.folder()).resolve("src/main/java");
      try (Stream<Path> files = Files.isDirectory(root) ? Files.walk(root) : Stream.empty()) {
        for (Path file : files.filter(each -> each.toString().endsWith(".java")).toList()) {
          String from = root.relativize(file.getParent()).toString().replace('/', '.');
          String code = NOT_CODE.matcher(Files.readString(file)).replaceAll("");
          TYPE.matcher(code)
              .results()
              .map(type -> type.group(1))
              .filter(to -> !to.equals(from))
              .forEach(uses.computeIfAbsent(from, _ -> new TreeSet<>())::add);
        }
      }
    }
    assertThat(uses.get("io.mca4j.launcher")).contains("io.mca4j.launcher.supervise");
    assertThat(circles(uses)).isEmpty();
  }

  @Test
  void theSearchFindsACircleAndOnlyThat() {
    assertThat(circles(Map.of("a", Set.of("b"), "b", Set.of("c"), "c", Set.of("b", "d"))))
        .containsExactly("b -> c", "c -> b");
  }

  /** Returns each dependency that lies on a circle. */
  private static Set<String> circles(Map<String, Set<String>> uses) {
    Set<String> found = new TreeSet<>();
    uses.forEach(
        (from, used) -> {
          for (String to : used) {
            List<String> reached = new ArrayList<>(List.of(to));
            for (int i = 0; i < reached.size(); i++) {
              for (String next : uses.getOrDefault(reached.get(i), Set.of())) {
                if (!reached.contains(next)) {
                  reached.add(next);
                }
              }
            }
            if (reached.contains(from)) {
              found.add(from + " -> " + to);
            }
          }
        });
    return found;
  }

  private static boolean mayUse(String from, String to) {
    if (isComponent(to)) {
      return from.equals("distribution/assembly") || from.equals("distribution/benchmarks");
    }
    if (from.equals(SELECTOR)) {
      return to.equals("framework-api");
    }
    if (to.equals(SELECTOR)) {
      return from.startsWith("distribution/");
    }
    return layer(to) >= 0 && layer(to) <= layer(from);
  }

  private static int layer(String folder) {
    return LAYERS.indexOf(Path.of(folder).getName(0).toString());
  }

  private static boolean isComponent(String folder) {
    return folder.contains("-bundle/") && !folder.endsWith("/base") && !folder.endsWith("/posix");
  }
}
