package io.mca4j.system.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.system.Mca;
import io.mca4j.system.Result;
import io.mca4j.system.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

@Timeout(600)
class SaveTest {
  private static final List<String> SAVED =
      List.of("--mca", "vprotocol", "pessimist", "--mca", "vprotocol_pessimist_save_dir", "saves");

  @RegisterExtension final Mca mca = new Mca();

  private Running start() {
    return mca.start("run", "-n", 2, "--name", "j", SAVED, Circle.class).closeInput();
  }

  private Result save(String... options) {
    return mca.run("save", "--job", "j", List.of(options));
  }

  @Test
  void aJobIsSavedStoppedAndResumed() throws IOException {
    Running job = start().awaitOut("under way");
    assertThat(save().assertSuccess().out())
        .startsWith("Made save 1 in " + mca.dir().resolve("saves"));
    mca.run("run", "-n", 2, SAVED, Circle.class).assertRefused("is in use: another job");

    // Neither a rank that is down nor the loss of the coordinator loses the request.
    mca.kill("j", 0);
    assertThat(mca.shell("j", 1, "mca:save").assertSuccess().out()).startsWith("Made save 2");
    assertThat(mca.shell("j", 1, "mca:save now").assertStatus(1).err()).contains("Usage: mca:save");
    assertThat(mca.shell("j", 1, "mca:stats vprotocol").out()).containsPattern("saves +2\\s");
    assertThat(save("--stop").assertSuccess().out())
        .startsWith("Made save 3")
        .contains("The job stops");
    assertThat(job.awaitExit().assertStatus(75).err())
        .contains("mca: the job stops after save 3")
        .doesNotContain("\tat ", "failed");

    mca.run("run", "-n", 3, SAVED, Circle.class).assertRefused("on 2 ranks, not of");
    job = start().awaitOut("from ");
    assertThat(job.err()).containsOnlyOnce("resuming from save 3").doesNotContain("waiting");
    // A batch system signals every process.
    mca.signal("USR1", mca.pid("j", 1));
    mca.signal("USR1", job.pid());
    assertThat(job.awaitExit().assertStatus(75).err())
        .contains("after save 4")
        .doesNotContain("killed");

    mca.write("go", "");
    Result result = start().awaitExit().assertSuccess();
    assertThat(Long.parseLong(result.value("from"))).isGreaterThanOrEqualTo(14);
    assertThat(result.value("sum")).isEqualTo(Circle.sum(2));
    try (Stream<Path> left = Files.list(mca.dir().resolve("saves"))) {
      assertThat(left).isEmpty();
    }
  }

  @Test
  void aJobWithoutAFolderSaysWhatItLacks() {
    Running job =
        mca.start("run", "--name", "j", "--mca", "vprotocol", "pessimist", Circle.class)
            .awaitOut("under way");
    assertThat(save("--stop").assertStatus(1).err()).contains("--mca vprotocol_pessimist_save_dir");
    mca.write("go", "");
    job.awaitExit().assertSuccess();
    mca.run("run", SAVED, "--mca", "vprotocol_pessimist_dir", "logs", Circle.class)
        .assertRefused("cannot be combined with vprotocol_pessimist_dir");
  }
}
