package io.mca4j.system.selection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.mca4j.framework.ComponentInfo;
import io.mca4j.framework.McaComponent;
import io.mca4j.framework.McaContext;
import io.mca4j.oob.transport.Transport;
import io.mca4j.system.Bundles;
import io.mca4j.system.Mca;
import io.mca4j.system.Result;
import io.mca4j.system.Running;
import io.mca4j.system.swap.Load;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.osgi.service.component.annotations.Component;

/** Selection as a user of the launcher meets it. */
class SelectionTest {
  @RegisterExtension final Mca mca = new Mca();

  @Test
  void anUnknownAnUnresolvableAndADecliningComponentEachGetTheirOwnMessage() {
    mca.run("run", "--mca", "oob", "ib", "ring", 1)
        .assertRefused(
            "oob on rank 0",
            "asks for ib",
            "no component of that name is installed",
            "Available: sm, tcp");

    Path deploy = mca.dir().resolve("deploy");
    Bundles.build(
        deploy.resolve("verbs.jar"), Map.of("Import-Package", "org.example.verbs, *"), Verbs.class);
    mca.run("run", "--deploy", deploy, "--mca", "oob", "verbs", "ring", 1)
        .assertRefused(
            "oob on rank 0",
            "verbs 1.0.0 cannot be loaded",
            "needs package org.example.verbs",
            "Available: sm, tcp");

    mca.run(
            "run",
            "--mca",
            "oob",
            "sm",
            "--mca",
            "oob_sm_backing_directory",
            mca.dir().resolve("none"),
            "ring",
            1)
        .assertRefused("oob on rank 0", "sm 1.1.0 declined", "is not a folder", "Available: tcp");
  }

  @Test
  void ranksThatDisagreeSettleOnWhatTheyShareOrStopAndSayWhy() throws IOException {
    Path copy = mca.copyInstallation();
    Bundles.build(
        copy.resolve("bundles/oob-sm.jar"),
        Map.of(
            "-includeresource",
            "@" + Bundles.shipped("oob-sm") + "!/io/*",
            "-dsannotations",
            PickySm.class.getName()),
        PickySm.class);
    Path script = copy.resolve("bin/mca");

    assertThat(
            mca.startProgram(script, "run", "-n", 4, "ring", 40)
                .closeInput()
                .awaitExit()
                .assertSuccess()
                .value("hops"))
        .isEqualTo("40");

    Result stranded =
        mca.startProgram(script, "run", "-n", 4, "--mca", "oob", "^tcp", "ring", 40)
            .closeInput()
            .awaitExit()
            .assertStatus(1);
    assertThat(stranded.err()).contains("rank 2", "this rank has no shared memory");
  }

  @Test
  void aRunningRankHoldsNoClassOfALoserOrAnExcludedComponent() {
    Running job =
        mca.start(
                "run",
                "--name",
                "j",
                "--mca",
                "oob",
                "^tcp",
                "--mca",
                "memory_arena_priority",
                99,
                Load.class)
            .awaitOut("running");
    long pid = mca.pid("j", 0);
    Path jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd");

    // Unloading follows the first selection, off the path of the program's start.
    await()
        .atMost(Mca.DEADLINE)
        .pollInSameThread()
        .untilAsserted(
            () -> {
              mca.startProgram(jcmd, pid, "GC.run").awaitExit().assertSuccess();
              List<String> classes =
                  mca.startProgram(jcmd, pid, "VM.class_hierarchy")
                      .awaitExit()
                      .assertSuccess()
                      .lines();
              assertThat(classes.stream().anyMatch(line -> line.contains("io.mca4j.oob.sm.")))
                  .as("a class of the winner")
                  .isTrue();
              assertThat(
                      classes.stream()
                          .filter(
                              line ->
                                  line.matches(
                                      ".*io\\.mca4j\\.(oob\\.tcp|memory\\.uffd|wireup\\.pmix?|vprotocol\\.(example|pessimist))\\..*")))
                  .isEmpty();
            });
    mca.write("stop", "");
    job.awaitExit().assertSuccess();
  }

  /** A transport whose library is missing. */
  @Component(service = McaComponent.class)
  @ComponentInfo(framework = "oob", name = "verbs")
  public static final class Verbs implements McaComponent<Transport> {
    @Override
    public Transport open(McaContext context) {
      throw new AssertionError("It cannot have been loaded");
    }
  }
}
