package io.mca4j.system.params;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.mca4j.system.Mca;
import io.mca4j.system.Result;
import io.mca4j.system.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Parameters in real jobs. */
class JobParametersTest {
  private static final String KEY = "mpool_slab_priority";

  @RegisterExtension final Mca mca = new Mca();

  private void userFile(String text) throws IOException {
    Files.writeString(
        Files.createDirectories(mca.home().resolve(".mca4j")).resolve("mca-params.conf"), text);
  }

  private static List<String> rows(Result result, String key) {
    return result.assertSuccess().lines().stream()
        .map(line -> line.replaceAll(" +", " "))
        .filter(line -> line.contains("] " + key + " "))
        .toList();
  }

  @Test
  void eachUnknownKeyGetsOneWarningForTheJobAndAnUnselectedComponentsKeyNone() throws IOException {
    userFile("\nmpool_slab_prioirty = 5\n");
    Result result =
        mca.env("MCA4J_oob_sm_prority", "5")
            .run(
                "run",
                "-n",
                2,
                "--mca",
                "oob_tcp_prority",
                5,
                "--mca",
                "oob",
                "sm",
                "--mca",
                "oob_tcp_if_include",
                "lo",
                "ring",
                2)
            .assertSuccess();
    assertThat(result.err().lines())
        .satisfiesExactly(
            flag ->
                assertThat(flag)
                    .contains(
                        "oob_tcp_prority=5", "command line", "nearest name is oob_tcp_priority"),
            variable ->
                assertThat(variable)
                    .contains("MCA4J_oob_sm_prority", "nearest name is oob_sm_priority"),
            file -> assertThat(file).contains("mca-params.conf line 2", "nearest name is " + KEY));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "oob_tcp_prority = 5\nmca_base_strict = on",
        "oob_tcp_priority = high",
        "oob_tcp_port_range = 5000:5010"
      })
  void aBadParameterStopsTheJobBeforeItStartsAndIsShownOnce(String text) throws IOException {
    userFile(text);
    Result result = mca.run("run", "-n", 2, "ring", 2).assertRefused("mca-params.conf line 1");
    assertThat(result.err()).containsOnlyOnce("mca-params.conf line 1");
    assertThat(result.out()).isEmpty();
  }

  @Test
  void everyRankReportsTheStrongestSourceAndAllThatItHides() throws IOException {
    Path site = mca.copyInstallation();
    Files.writeString(site.resolve("etc/mca-params.conf"), KEY + " = 1\n");
    Path override =
        Files.writeString(site.resolve("etc/mca-params-override.conf"), "oob_tcp_priority = 8\n");
    userFile(KEY + " = 2\n");
    Path tune = mca.write("t.conf", "--mca " + KEY + " 3\n");
    Running job =
        mca.env("MCA4J_" + KEY, "4")
            .startProgram(
                site.resolve("bin/mca"),
                "run",
                "-n",
                2,
                "--name",
                "j",
                "--tune",
                tune,
                "--mca",
                KEY,
                5,
                "--mca",
                "oob_tcp_priority",
                99,
                Idle.class)
            .awaitOut("idle");

    // Configuration Admin delivers on a thread of its own.
    mca.shell(
            "j",
            """
            admin = ($.context service ($.context serviceReference org.osgi.service.cm.ConfigurationAdmin))
            ($admin getConfiguration io.mca4j '?') update [mpool_slab_priority=6]
            """)
        .assertSuccess();
    await()
        .atMost(Mca.DEADLINE)
        .until(
            () ->
                rows(mca.shell("j", "mca:params " + KEY), KEY + " 6 yes Configuration Admin;")
                        .size()
                    == 2);

    Result result = mca.shell("j", "mca:set " + KEY + " 7; mca:params priority");
    String weaker =
        "6 (Configuration Admin), 5 (command line), 4 (environment), 3 (tune file "
            + tune
            + " line 1), 2 (file "
            + mca.home()
            + "/.mca4j/mca-params.conf line 1), 1 (file "
            + site
            + "/etc/mca-params.conf line 1), 50 (default)";
    assertThat(rows(result, KEY + " 7"))
        .hasSize(2)
        .allMatch(row -> row.endsWith("live set; hides " + weaker));
    assertThat(rows(result, "oob_tcp_priority 8"))
        .hasSize(2)
        .allMatch(row -> row.contains("override file " + override + " line 1; hides 99"));
    assertThat(job.closeInput().awaitExit().assertSuccess().err())
        .containsOnlyOnce("has no effect");
  }

  @Test
  void explainAgreesWithALiveRun() {
    List<Object> flags =
        List.of(
            "--mca",
            "oob_tcp_priority",
            60,
            "--mca",
            "mpool",
            "^pinned",
            "--mca",
            "vprotocol",
            "pessimist");
    Running job = mca.start("run", "-n", 2, "--name", "j", flags, Idle.class).awaitOut("idle");
    Result live =
        mca.shell(
                "j",
                1,
                "explain memory; explain mpool; explain wireup; explain oob; explain vprotocol; explain coll")
            .assertSuccess();
    Result info = mca.run("info", flags, "--explain", "all").assertSuccess();
    assertThat(info.out().replace("\n\n", "\n"))
        .isEqualTo(live.out().replace("\n\n", "\n").replaceAll("coll latest .*\n", ""))
        .containsPattern(
            "tcp +\\S+ +active +60 +oob_tcp_priority=60 \\(set on the command line\\) +\\w")
        .containsPattern("sm +\\S+ +active +50 +service.ranking +\\w");
    job.closeInput().awaitExit().assertSuccess();
  }

  @Test
  void aRestartedRankHasTheJobsValuesThoughTheFileHasChanged() throws IOException {
    userFile(KEY + " = 2\n");
    Running job =
        mca.start("run", "-n", 2, "--name", "j", "--mca", "vprotocol", "pessimist", Idle.class)
            .awaitOut("idle");
    mca.shell("j", "mca:set oob_tcp_priority 7").assertSuccess();
    userFile("now broken\n");
    // The shell reads the user's file too, to find the session folder.
    mca.env("MCA4J_mca_base_param_files", "none").kill("j", 1);
    mca.awaitJob("j", row -> row.ranks().get(1).restarts() == 1);
    Result result = mca.shell("j", "mca:params priority");
    assertThat(rows(result, KEY + " 2 yes file")).hasSize(2);
    assertThat(rows(result, "oob_tcp_priority 7 yes live")).hasSize(2);
    job.closeInput().awaitExit().assertSuccess();
  }
}
