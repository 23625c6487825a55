package io.mca4j.system.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.system.Mca;
import io.mca4j.system.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What an author can do with nothing of mca4j's but the installation. */
class NewComponentTest {
  private static final Pattern COMMAND = Pattern.compile("(?m)^\\$ (.*)\n((?:[^$`].*\n)*)");

  @RegisterExtension final Mca mca = new Mca();

  @Test
  void everyTemplatePassesItsContractAndTheTutorialsTwoServeInAJob() throws IOException {
    mca.env("PATH", Mca.SCRIPT.getParent() + ":" + System.getenv("PATH"));
    List<MatchResult> commands =
        COMMAND
            .matcher(Files.readString(Mca.PROJECT.resolve("docs/components.md")))
            .results()
            .toList();
    commands.subList(0, 2).forEach(command -> type(command).awaitExit().assertSuccess());
    StringBuilder modules = new StringBuilder("<module>unix</module><module>sizes</module>");
    for (String framework : List.of("memory", "mpool", "wireup", "coll")) {
      mca.run("new", "component", framework, "my" + framework).assertSuccess();
      modules.append("<module>my").append(framework).append("</module>");
    }
    // One Maven for all, in place of the tutorial's two.
    mca.write(
        "pom.xml",
        "<project><modelVersion>4.0.0</modelVersion><groupId>example</groupId><artifactId>all</artifactId><version>1</version><packaging>pom</packaging><modules>"
            + modules
            + "</modules></project>");
    assertThat(
            new OutsideMaven(mca)
                .runWithoutThisBuild("package")
                .out()
                .lines()
                .filter(
                    line ->
                        line.matches(
                            ".*Tests run: [1-9]\\d*, Failures: 0, Errors: 0.* in example.*")))
        .hasSize(6);

    Running job = type(commands.get(4));
    for (MatchResult command : commands.subList(5, commands.size())) {
      String out = type(command).awaitExit().assertSuccess().out();
      command.group(2).lines().forEach(line -> assertThat(out).contains(line));
    }
    assertThat(job.isAlive()).isTrue();
    assertThat(job.err()).isEmpty();
  }

  @Test
  void badUsageWritesNothing() {
    mca.write("taken/file", "");
    assertThat(mca.run("new", "component", "btl", "x").assertStatus(2).err())
        .contains("Available: coll, memory");
    assertThat(mca.run("new", "component", "oob", "../x").assertStatus(2).err())
        .contains("cannot name");
    assertThat(mca.run("new", "component", "oob", "taken").assertStatus(2).err())
        .contains("exists already");
    mca.run("help", "--bogus").assertStatus(2);
    assertThat(mca.dir().toFile().list()).containsExactly("taken");
  }

  private Running type(MatchResult command) {
    return mca.startProgram("sh", "-c", "exec " + command.group(1).replaceFirst(" &$", ""));
  }
}
