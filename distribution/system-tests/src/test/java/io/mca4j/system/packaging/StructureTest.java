package io.mca4j.system.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.system.Bundles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.jar.JarFile;
import java.util.stream.Collectors;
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
