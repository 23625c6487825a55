package io.mca4j.selector;

import static io.mca4j.selector.ToyJar.base;
import static io.mca4j.selector.ToyJar.component;
import static io.mca4j.selector.ToyJar.library;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.mca4j.framework.McaException;
import io.mca4j.framework.ParameterException;
import io.mca4j.framework.admin.ComponentState;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.osgi.framework.Bundle;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceReference;

class FirstSelectionTest extends ContainerFixture {
  @Test
  void onlyTheWinnerIsOpenedAndTheRestAreUnloaded() throws Exception {
    start(
        "toy = ^d",
        base("toy"),
        component("a", 10),
        component("b", 30),
        component("c", 50).with("decline", "no hardware"),
        component("d", 90));

    assertThat(felix.states()).containsExactly("b ACTIVE", "a STANDBY", "c DECLINED", "d EXCLUDED");
    assertThat(felix.journal())
        .containsSubsequence("open toy", "query b", "open b", "init b", "serve [b]")
        .contains("query a")
        .doesNotContain("open a", "activate d");
    assertThat(felix.row("a").reason()).isEqualTo("lost to b, whose priority is 30");
    assertThat(felix.row("c").reason()).isEqualTo("declined: no hardware");
    assertThat(felix.row("b").counters()).containsEntry("plays", 7L);
    assertThat(felix.row("b").apiVersion()).isEqualTo("1.2.0");
    felix.awaitOnlyLoaded("b");
    assertThat(felix.bundle("d").getState()).isNotEqualTo(Bundle.ACTIVE);
    assertThat(felix.value("toy_a_priority")).isEqualTo("10");
    assertThat(felix.ready()).isEmpty();
    assertThat(errors()).isEmpty();
  }

  @Test
  void manyKeepsAllThatStart() throws Exception {
    start(
        "",
        base("toy").with("many"),
        component("a", 10),
        component("b", 30).with("init", "throw"),
        component("c", 50),
        component("d", 70).with("idle"),
        component("e", 80).with("query", "throw"));

    assertThat(felix.states())
        .containsExactly("c ACTIVE", "a ACTIVE", "e DECLINED", "d DECLINED", "b DECLINED");
    assertThat(felix.journal())
        .containsSubsequence("init b", "close b", "serve [c, a]")
        .doesNotContain("finish b");
    assertThat(felix.row("d").reason()).contains("offers no module");
    assertThat(felix.row("e").reason()).contains("declined", "boom in query");
    assertThat(felix.ready())
        .singleElement()
        .asString()
        .contains("b 1.0.0 failed to start", "boom in init");
    felix.awaitOnlyLoaded("a", "c");
  }

  @Test
  void theNextServesWhenTheWinnerFailsAndTheFallbackWhenAllDo() throws Exception {
    start(
        "",
        base("toy").with("fallback"),
        component("a", 0),
        component("b", 30).with("open", "throw"),
        component("c", 50).with("activate", "throw"));
    assertThat(felix.gate().call()).isEqualTo("a");
    assertThat(felix.row("none").reason()).contains("a built-in fallback loses ties");
    assertThat(felix.row("c").reason()).contains("boom in activate");

    start("toy = ^a");
    assertThat(felix.gate().call()).isEqualTo("none");
  }

  @Test
  void aParameterBeatsTheQueryWhichBeatsTheRanking() throws Exception {
    start(
        "toy_c_priority = 60",
        base("toy"),
        component("a", 50),
        component("b", 1).with("priority", "55"),
        component("c", 1).with("priority", "2"));

    assertThat(felix.rows()).extracting(ComponentState::priority).containsExactly(60, 55, 50);
    assertThat(felix.row("c").prioritySource()).contains("toy_c_priority=60");
    assertThat(felix.row("b").prioritySource()).isEqualTo("its query");
    assertThat(felix.row("a").prioritySource()).isEqualTo("service.ranking");
  }

  @Test
  void theSameOfTwoTiedComponentsWinsInAll24InstallOrders() throws Exception {
    for (int order = 0; order < 24; order++) {
      List<ToyJar> left =
          new ArrayList<>(
              List.of(
                  component("a", 10), component("b", 50), component("c", 50), component("d", 20)));
      ToyContainer container = new ToyContainer(folder.resolve("order" + order), "");
      try {
        for (int digits = order; !left.isEmpty(); digits /= left.size() + 1) {
          container.add(left.remove(digits % left.size()));
        }
        container.launch(base("toy")).ready();
        assertThat(container.states())
            .containsExactly("c ACTIVE", "b STANDBY", "d STANDBY", "a STANDBY");
        assertThat(container.row("b").reason())
            .contains("on a tie the later name in alphabetical order wins");
      } finally {
        container.close();
      }
    }
  }

  @Test
  void anOptInComponentRunsOnlyWhenNamed() throws Exception {
    start("", base("toy"), component("a", -1));
    assertThat(felix.journal()).contains("serve []");

    start("toy = a");
    assertThat(felix.gate().call()).isEqualTo("a");
  }

  @Test
  void aPriorityThatCannotBeHonouredGetsAWarning() throws Exception {
    launch(
        "mca_thread_multiple = true\ntoy_guard_priority = 10",
        base("toy"),
        component("plain", 1),
        component("guard", -1).with("mca.threadSafe", "false"),
        component("solo", 5).with("mca.threadSafe", "false"),
        component("shy", 5).with("decline", "no hardware"));
    assertThat(felix.ready())
        .singleElement()
        .asString()
        .contains("running without guard", "toy_guard_priority=10", "is not thread-safe");

    assertThat(
            launch("mca_thread_multiple = true\ntoy_solo_priority = 9\ntoy_shy_priority = 9")
                .ready())
        .satisfiesExactlyInAnyOrder(
            line -> assertThat(line).contains("toy_solo_priority=9", "is not thread-safe"),
            line -> assertThat(line).contains("toy_shy_priority=9", "no hardware"));
    assertThat(felix.gate().call()).isEqualTo("plain");

    // Left out by the list, outranked, and not asked for.
    assertThat(
            launch(
                    "mca_thread_multiple = true\ntoy = ^guard\ntoy_guard_priority = 10\n"
                        + "toy_solo_priority = 0")
                .ready())
        .isEmpty();
  }

  @Test
  void eachKindOfUnusableIncludeHasItsOwnDiagnosis() throws Exception {
    felix = new ToyContainer(folder, "");
    felix
        .launch(
            base("toy"),
            component("good", 1),
            component("shy", 2).with("decline", "no hardware"),
            component("old", 3).builtFor("[0.9,1)"),
            component("lost", 4).importing("not.there"),
            component("solo", 5).with("mca.threadSafe", "false"),
            component("needy", 6).needing(Runnable.class),
            component("broken", 0).with("init", "throw"))
        .ready();

    Map<String, String> causes =
        Map.of(
            "nosuch", "no component of that name is installed",
            "shy", "shy 1.0.0 declined: no hardware",
            "old", "built for version 0.9.0 of the toy API, and this job has version 1.2.0",
            "lost", "toy.lost 1.0.0 needs package not.there, but no installed bundle provides it",
            "solo", "is not thread-safe, and mca_thread_multiple is true",
            "needy", "needs the service java.lang.Runnable",
            "broken", "failed to start: java.lang.IllegalStateException: boom in init");
    for (Map.Entry<String, String> cause : causes.entrySet()) {
      launch("mca_thread_multiple = true\ntoy = " + cause.getKey());
      assertThatThrownBy(felix::ready)
          .isInstanceOf(ParameterException.class)
          .hasMessageContainingAll(
              "toy on rank 3: toy=" + cause.getKey(), cause.getValue(), "Available: ", "good")
          .hasMessageNotContaining("(&");
      assertThat(readyCondition()).isNull();
      assertThat(felix.states()).contains("good EXCLUDED");
      assertThat(felix.journal()).noneMatch(line -> line.startsWith("serve"));
    }
  }

  @Test
  void theFirstLineNamesTheBundleAtTheRootOfAResolutionFailure() throws Exception {
    launch(
        "toy = a",
        base("toy"),
        library("lib.c").header("Export-Package", "p.c;version=1.5"),
        library("lib.b")
            .header("Export-Package", "p.b")
            .header("Import-Package", "p.c;version=\"[2,3)\""),
        component("a", 1).importing("p.b"));

    assertThatThrownBy(felix::ready)
        .hasMessageContaining(
            "lib.b 1.0.0 needs package p.c version 2.0.0 or later, below 3.0.0, but found only"
                + " version 1.5.0 (in lib.c); toy.a 1.0.0 depends on it for package p.b")
        .hasMessageNotContaining("\n");
  }

  @Test
  void aRejectedParameterStopsTheJobInsteadOfLettingTheNextServe() throws Exception {
    launch("", base("toy"), component("a", 1), component("b", 2).with("open", "reject"));

    assertThatThrownBy(felix::ready)
        .isInstanceOf(ParameterException.class)
        .hasMessageContaining("not a power of two");
    assertThat(felix.journal()).doesNotContain("open a");
  }

  @Test
  void anExcludedNameThatIsUnknownGetsAWarning() throws Exception {
    assertThat(launch("toy = ^typo", base("toy"), component("a", 1)).ready())
        .singleElement()
        .asString()
        .contains("leaves out typo", "Installed: a.");
  }

  @Test
  void frameworksOpenAfterWhatTheyNeedAndCloseInReverse() throws Exception {
    start(
        "",
        base("apex").with("needs", "toy"),
        component("x", 1).with("mca.framework", "apex"),
        base("toy").with("needs", "zero"),
        component("a", 1),
        base("zero"));
    assertThat((String[]) readyCondition().getProperty("mca.selected"))
        .containsExactly("zero", "toy", "apex");
    assertThat((String[]) readyCondition().getProperty("mca.equipped"))
        .containsExactly("toy", "apex");
    felix
        .context()
        .addServiceListener(
            _ -> felix.stage.journal.add("condition gone"), "(osgi.condition.id=mca4j.ready)");
    felix.close();

    assertThat(felix.journal())
        .containsSubsequence(
            "open zero",
            "open toy",
            "serve [a]",
            "open apex",
            "serve [x]",
            "condition gone",
            "close apex",
            "finish x",
            "close x",
            "deactivate x",
            "close toy",
            "finish a",
            "close a",
            "close zero");
  }

  @Test
  void frameworksThatNeedEachOtherAreNamed() throws Exception {
    launch("", base("toy").with("needs", "other"), base("other").with("needs", "toy"));

    assertThatThrownBy(felix::ready)
        .isInstanceOf(McaException.class)
        .hasMessageContainingAll("toy", "other", "in turn");
  }

  @Test
  void verbosityTenTracesEachStep() throws Exception {
    start("toy_base_verbose = 10", base("toy"), component("a", 1), component("b", 2));
    felix.close();

    assertThat(errors().lines())
        .containsSubsequence(
            "toy on rank 3: register parameters and open",
            "toy/b on rank 3: query b 1.0.0",
            "toy on rank 3: select b 1.0.0, priority 2: the highest priority",
            "toy/b on rank 3: open",
            "toy/b on rank 3: init",
            "toy/a on rank 3: unload a 1.0.0",
            "toy/b on rank 3: finish",
            "toy/b on rank 3: close");
  }

  @Test
  void configurationAdminCountsInTheFirstSelectionAndLater() throws Exception {
    felix = new ToyContainer(folder, "");
    felix.install("org.apache.felix.cm.impl.Activator");
    felix.launch(base("toy"), component("a", 1), component("b", 2), component("c", 3)).ready();
    configure(Map.of("toy", new String[] {"a", "b"}));
    felix.awaitServing("b");

    start("");
    assertThat(felix.journal()).contains("serve [b]").doesNotContain("activate c");
    configure(Map.of("toy", "nosuch"));
    ToyContainer.eventually(
        () -> assertThat(errors()).contains("io.mca4j was not applied", "nosuch"));
    assertThat(felix.gate().call()).isEqualTo("b");
    configure(Map.of("toy_a_priority", 9));
    felix.awaitServing("a");

    configure(Map.of("toy_a_priority", "high"));
    assertThatThrownBy(() -> start(""))
        .isInstanceOf(ParameterException.class)
        .hasMessageContaining("toy_a_priority=high");
    configure(Map.of());
    felix.awaitServing("c");
  }

  @Test
  void aLiveConfigurationGetsTheWarningsThatAFlagWould() throws Exception {
    felix = new ToyContainer(folder, "");
    felix.install("org.apache.felix.cm.impl.Activator");
    felix.launch(base("toy"), component("a", 1)).ready();

    configure(Map.of("toy_a_prority", 9));
    ToyContainer.eventually(
        () -> assertThat(errors()).contains("toy_a_prority=9", "nearest name is toy_a_priority"));
    configure(Map.of("toy_a_prority", 9, "toy_a_priority", "010"));
    ToyContainer.eventually(() -> assertThat(errors()).contains("read as octal: 8"));
    assertThat(errors()).containsOnlyOnce("toy_a_prority");
  }

  private void configure(Map<String, Object> settings) throws IOException {
    felix
        .context()
        .getService(
            felix.context().getServiceReference(org.osgi.service.cm.ConfigurationAdmin.class))
        .getConfiguration("io.mca4j", "?")
        .update(FrameworkUtil.asDictionary(settings));
  }

  private ServiceReference<?> readyCondition() throws Exception {
    ServiceReference<?>[] found =
        felix.context().getAllServiceReferences(null, "(osgi.condition.id=mca4j.ready)");
    return found == null ? null : found[0];
  }
}
