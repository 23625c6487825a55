package io.mca4j.selector;

import static io.mca4j.selector.ToyContainer.eventually;
import static io.mca4j.selector.ToyJar.base;
import static io.mca4j.selector.ToyJar.component;
import static io.mca4j.selector.ToyJar.library;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.mca4j.framework.McaException;
import io.mca4j.selector.toy.component.ToyComponent;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Map;
import java.util.jar.JarOutputStream;
import java.util.zip.ZipEntry;
import org.junit.jupiter.api.Test;

/** The deploy command and the deploy folder. */
class DeployTest extends ContainerFixture {
  @Test
  void theLastDeployedVersionServesBeItNewerEqualOrOlderAlsoAfterARestart() throws Exception {
    start("", base("toy"), component("a", 10).version("2.0.0", "shipped"));

    for (String[] each :
        new String[][] {
          {"3.0.0", "newer"}, {"3.0.0", "equal"}, {"2.0.0", "same"}, {"1.0.0", "older"}
        }) {
      felix.selector().deploy(jar(component("a", 10).version(each[0], each[1])));
      assertThat(felix.gate().call()).isEqualTo(each[1]);
      assertThat(felix.row("a").version()).isEqualTo(each[0]);
    }
    felix.awaitOnlyLoaded("older");
    assertThat(felix.bundles("toy.a")).as("the shipped one and the last two").hasSize(3);

    start("");
    assertThat(felix.journal()).contains("serve [older]").doesNotContain("activate shipped");
    felix.bundle("a").uninstall();
    assertThat(felix.gate().call()).isEqualTo("same");
  }

  @Test
  void aJarThatCannotServeLeavesTheOldVersionAsItWas() throws Exception {
    start("", base("toy"), component("a", 10));
    int bundles = felix.context().getBundles().length;
    Map<ToyJar, String> causes =
        Map.of(
            second().with("activate", "throw"),
                "its activation threw java.lang.IllegalStateException: boom in activate",
            second().with("query", "throw"), "boom in query",
            second().with("open", "throw"), "boom in open",
            second().with("decline", "no hardware"), "declined: no hardware",
            second().builtFor("[2,3)"),
                "built for version 2.0.0 of the toy API, and this job has version 1.2.0",
            second().importing("p.c;version=\"[2,3)\""),
                "toy.a 2.0.0 needs package p.c version 2.0.0 or later, below 3.0.0, but no"
                    + " installed bundle provides it",
            second()
                    .header(
                        "Require-Capability",
                        "osgi.ee;filter:=\"(&(osgi.ee=JavaSE)(version=99))\""),
                "needs the Java platform JavaSE version 99.0.0, but found only version",
            second().with("mca.name", "Base"), "its mca.name is \"Base\"",
            second().header("Bundle-Version", "two"), "is not of the form 1.2.3",
            base("toy"), "Only components can be replaced");

    for (Map.Entry<ToyJar, String> each : causes.entrySet()) {
      assertRefused(jar(each.getKey()), each.getValue());
    }

    assertThat(felix.context().getBundles()).hasSize(bundles);
    assertThat(felix.journal())
        .filteredOn(line -> line.startsWith("serve"))
        .containsExactly("serve [a]");
    felix.awaitOnlyLoaded("a");
  }

  @Test
  void aFileThatIsNoWholeBundleIsRefused() throws Exception {
    start("", base("toy"), component("a", 10));
    byte[] whole = second().bytes();
    Path file = folder.resolve("a b:%.jar");

    assertRefused(file, "no such file");
    assertRefused(folder, "not a regular file");
    assertRefused(Files.write(file, new byte[0]), "not a complete jar");
    assertRefused(Files.write(file, Arrays.copyOf(whole, whole.length / 2)), "half copied");
    byte[] holed = whole.clone();
    Arrays.fill(holed, whole.length / 3, whole.length / 2, (byte) 0);
    assertRefused(Files.write(file, holed), "half copied");
    try (JarOutputStream plain = new JarOutputStream(Files.newOutputStream(file))) {
      plain.putNextEntry(new ZipEntry("readme"));
    }
    assertRefused(file, "a plain jar, not a bundle");

    felix.selector().deploy(Files.write(file, whole));
    assertThat(felix.gate().call()).isEqualTo("a2");
  }

  @Test
  void anActivationThatHangsFailsTheCommand() throws Exception {
    start("", base("toy"), component("a", 10));
    felix.selector().set("mca_start_timeout", "1s");

    assertRefused(
        jar(second().with("activate", "hang")), "its activation did not return within 1000 ms");

    felix.stage.unhang.countDown();
    eventually(() -> assertThat(felix.bundles("toy.a")).hasSize(1));
    felix.selector().set("mca_start_timeout", "30s");
    felix.selector().deploy(jar(second()));
    assertThat(felix.gate().call()).isEqualTo("a2");
  }

  @Test
  void aBundleWhoseStartHangsHoldsUpNoLaterCommandAndGoesOnceItReturns() throws Exception {
    start("", base("toy"), component("a", 10), component("b", 5));
    felix.selector().set("mca_start_timeout", "500ms");

    assertRefused(
        jar(second().header("Bundle-Activator", ToyComponent.HangingActivator.class.getName())),
        "its bundle's start did not return within 500 ms");
    felix.selector().set("mca_start_timeout", "30s");
    felix.selector().swap("toy", "b");
    assertThat(felix.gate().call()).isEqualTo("b");
    assertThat(errors()).doesNotContain("Could not unload");

    felix.stage.unhang.countDown();
    eventually(() -> assertThat(felix.bundles("toy.a")).hasSize(1));
  }

  @Test
  void aSettingKeptForANewComponentIsCheckedWhenItComes() throws Exception {
    start("toy_b_size = big", base("toy"), component("a", 10));

    assertRefused(jar(component("b", 50).watching("toy_b_size")), "toy_b_size=big");
    assertThat(felix.selector().deploy(jar(component("c", 5))).steps())
        .contains("toy: c 1.0.0 does not serve: lost to a, whose priority is 10");
  }

  @Test
  void aBadSettingThatComesToLightInTheFolderIsReportedAndBlocksNoCommand() throws Exception {
    start("toy_b_size = big", base("toy"), component("a", 10));

    component("b", 50).watching("toy_b_size").write(folder.resolve("deploy/b.jar"));
    felix.awaitServing("b");
    felix.selector().swap("toy", "a");

    assertThat(felix.gate().call()).isEqualTo("a");
    assertThat(errors().lines())
        .singleElement()
        .asString()
        .contains("toy_b_size=big", "default is in force");
  }

  @Test
  void aJarInTheFolderServesOnceItIsWholeAndUntilItIsRemoved() throws Exception {
    start("", base("toy"), component("a", 10));
    Path file = folder.resolve("deploy/a.jar");
    byte[] whole = second().bytes();

    Files.write(file, Arrays.copyOf(whole, whole.length / 2));
    eventually(() -> assertThat(errors()).contains("half copied"));
    assertThat(felix.gate().call()).isEqualTo("a");
    Files.write(
        file, Arrays.copyOfRange(whole, whole.length / 2, whole.length), StandardOpenOption.APPEND);
    felix.awaitServing("a2");

    component("a", 10).version("3.0.0", "a3").with("init", "throw").write(file);
    eventually(() -> assertThat(errors()).contains("a 3.0.0 failed to start", "boom in init"));
    assertThat(felix.gate().call()).isEqualTo("a2");
    assertThat(felix.journal()).containsOnlyOnce("activate a2");

    start("");
    assertThat(felix.gate().call()).isEqualTo("a2");
    assertThat(felix.bundles("toy.a")).hasSize(3);

    Files.delete(file);
    felix.awaitServing("a");
    eventually(() -> assertThat(felix.bundles("toy.a")).hasSize(1));
    assertThat(felix.journal()).containsSubsequence("serve [a]", "drained a2", "finish a2");
    felix.awaitOnlyLoaded("a");
  }

  @Test
  void theFolderCountsInTheFirstSelectionAndMayHoldAWholeFramework() throws Exception {
    Path deploy = Files.createDirectories(folder.resolve("deploy"));
    component("a", 10).importing("p.lib").write(deploy.resolve("a.jar"));
    library("lib").header("Export-Package", "p.lib").write(deploy.resolve("lib.jar"));
    base("toy").write(deploy.resolve("z.jar"));
    Files.writeString(deploy.resolve("notes.txt"), "not a jar");

    assertThat(launch("toy = a").ready()).isEmpty();
    assertThat(felix.gate().call()).isEqualTo("a");

    Files.delete(deploy.resolve("z.jar"));
    eventually(() -> assertThat(felix.bundles("toy.base")).isEmpty());
    assertThat(felix.journal()).containsSubsequence("close toy", "finish a");
  }

  private static ToyJar second() {
    return component("a", 10).version("2.0.0", "a2");
  }

  @Test
  void aBundleThatIsOfNoUseIsAnError() throws Exception {
    start("", base("toy"), component("a", 10));

    assertRefused(jar(library("lib")), "it holds no component");
    assertRefused(
        jar(component("b", 50).with("mca.framework", "toys")),
        "no framework named toys. Available: toy.");
    assertRefused(
        jar(component("b", 50).header("Import-Package", "io.mca4j.framework,org.osgi.framework")),
        "Import-Package probably lacks io.mca4j.selector.toy.");
    assertThat(felix.bundles("toy.b")).isEmpty();
    assertThat(felix.bundles("lib")).isEmpty();
  }

  @Test
  void undeployBringsBackWhatServedBeforeUnlessTheListAsksForIt() throws Exception {
    start("", base("toy"), component("a", 10));
    felix.selector().deploy(jar(second()));
    felix.selector().deploy(jar(component("b", 50)));
    felix.selector().set("toy", "b");

    assertThatThrownBy(() -> felix.selector().undeploy("b")).hasMessageContaining("asks for b");
    assertThat(felix.gate().call()).isEqualTo("b");
    assertThatThrownBy(() -> felix.selector().undeploy("new.jar"))
        .hasMessageContaining("More than one");
    felix.selector().set("toy", "");
    felix.selector().undeploy("toy/b");
    felix.selector().undeploy("toy.a");

    assertThat(felix.gate().call()).isEqualTo("a");
    assertThat(felix.bundles("toy.b")).isEmpty();
    assertThat(felix.bundles("toy.a")).hasSize(1);
    assertThatThrownBy(() -> felix.selector().undeploy("a"))
        .hasMessageContaining("nothing named a. Deployed: none.");
  }

  private void assertRefused(Path jar, String cause) {
    assertThatThrownBy(() -> felix.selector().deploy(jar))
        .isInstanceOf(McaException.class)
        .hasMessageContainingAll("Cannot deploy " + jar, cause)
        .hasMessageNotContaining("(&")
        .hasMessageNotContaining("\n");
    assertThat(felix.gate().call()).isEqualTo("a");
  }
}
