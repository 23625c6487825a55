package io.mca4j.system.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.mca4j.system.Bundles;
import io.mca4j.system.Mca;
import io.mca4j.system.Result;
import io.mca4j.system.Running;
import java.nio.file.Path;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PoolJobTest {
  private static final Path JCMD = Path.of(System.getProperty("java.home"), "bin", "jcmd");

  @RegisterExtension final Mca mca = new Mca();

  @Test
  void blocksAndRegistrationsSurviveUpgradesSwapsAndFelixStopsThatLeaveNoClassBehind() {
    Running job = mca.start("run", "--name", "j", Holder.class).awaitOut("holding");
    long pid = mca.pid("j", 0);
    assertThat(loadedClasses(pid)).contains("SlabPool", "PinnedPool");

    Path upgrade =
        Bundles.reversion(Bundles.shipped("mpool-slab"), "1.2.3", mca.dir().resolve("slab.jar"));
    assertThat(shell("mca:deploy '" + upgrade + "'; mca:components mpool"))
        .contains("100 live blocks")
        .containsPattern("slab +1.1.0 +draining")
        .containsPattern("slab +1.2.3 +active");
    shell("mca:swap memory arena; mca:swap mpool hugepage");
    String stops =
        shell("lb -s")
            .lines()
            .filter(line -> line.matches(".*io.mca4j.mpool.(slab|pinned).*"))
            .map(line -> "stop " + line.substring(0, line.indexOf('|')).strip())
            .collect(Collectors.joining("; "));
    shell(stops);
    await()
        .atMost(Mca.DEADLINE)
        .untilAsserted(
            () ->
                assertThat(loadedClasses(pid))
                    .contains("HugepagePool")
                    .doesNotContain(
                        "io.mca4j.mpool.slab", "io.mca4j.mpool.pinned", "io.mca4j.memory.uffd"));

    Result result = job.closeInput().awaitExit().assertSuccess();
    assertThat(result.lines())
        .contains("intact 100", "locked_kb 64", "locked_kb_at_end 0", "reserved 0");
    // That warning goes to the shell, unless the selector's own thread sees the stop first.
    assertThat(result.err().lines())
        .allMatch(line -> line.contains("its bundle stops before it has drained"));
  }

  @Test
  void leakIsReportedWithItsSiteWhenTheJobEnds() {
    assertThat(
            mca.run("run", "--mca", "mpool_base_track_leaks", true, Leaker.class)
                .assertSuccess()
                .err())
        .contains("slab leaked 1 block, 1017 bytes", "Leaker.main(Leaker.java:");
  }

  private String shell(String command) {
    return mca.shell("j", command).assertSuccess().out();
  }

  private String loadedClasses(long pid) {
    mca.startProgram(JCMD, pid, "GC.run").awaitExit().assertSuccess();
    return mca
        .startProgram(JCMD, pid, "VM.class_hierarchy")
        .awaitExit()
        .assertSuccess()
        .lines()
        .stream()
        .filter(line -> line.contains("io.mca4j.m"))
        .collect(Collectors.joining("\n"));
  }
}
