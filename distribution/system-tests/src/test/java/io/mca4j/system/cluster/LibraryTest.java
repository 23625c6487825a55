package io.mca4j.system.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.job.Job;
import io.mca4j.system.Mca;
import io.mca4j.system.Result;
import io.mca4j.system.Running;
import io.mca4j.system.cluster.Hosts.Launcher;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.logging.LogManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A plain java, with no flag, is a rank. */
class LibraryTest {
  @RegisterExtension final Mca mca = new Mca();

  /** The last rank sends more than a link holds, and then ends as the argument says. */
  public static final class Ends {
    public static void main(String[] args) {
      Job job = Job.current();
      job.barrier();
      int last = job.size() - 1;
      if (job.rank() < last) {
        for (int i = 0; i < 50; i++) {
          job.receive(new int[1000], last, 0);
        }
        System.out.println("all arrived");
        return;
      }
      System.out.println("last of " + job.size());
      LogManager.getLogManager().reset();
      if (args[0].equals("throw")) {
        throw new IllegalStateException("the program's own fault");
      }
      for (int i = 0; i < 50 && last > 0 && args[0].equals("0"); i++) {
        job.send(new int[1000], 0, 0);
      }
      if (!args[0].equals("return")) {
        System.exit(Integer.parseInt(args[0]));
      }
    }
  }

  @Test
  void aloneItEndsAsPlainJavaDoesAndLeavesNothing() {
    List<Object> java = mca.java(Mca.classPathOf(Ends.class));
    assertThat(java.toString()).doesNotContain("picocli", "gson", "jline");
    Map.of("return", 0, "7", 7, "throw", 1)
        .forEach(
            (how, status) -> {
              Result result = mca.startProgram(java, Ends.class.getName(), how).awaitExit();
              assertThat(result.assertStatus(status).out()).isEqualTo("last of 1\n");
              assertThat(result.err()).doesNotContain("mca: ", "mca4j: ");
              assertThat(mca.sessions()).isDirectoryNotContaining(Files::isDirectory);
            });
    assertThat(
            mca.startProgram(java, "-Dmca4j.params=--mca oob nosuch", Ends.class.getName(), 0)
                .awaitExit()
                .assertStatus(1)
                .err())
        .contains("ParameterException", "nosuch");
  }

  @Test
  void theReadmesProgramRunsUnderMpirun() throws IOException {
    String readme = Files.readString(Mca.PROJECT.resolve("README.md"));
    String program = readme.substring(readme.indexOf("```java\n") + "```java\n".length());
    mca.write("Hello.java", program.substring(0, program.indexOf("```")));
    List<Object> java = mca.java(mca.run("classpath", "openmpi").assertSuccess().out().strip());
    mca.startProgram(java, "Hello.java").awaitExit().assertSuccess();
    try (Hosts hosts = new Hosts(mca, 1)) {
      assertThat(readme)
          .contains(
              "Hello.java\n"
                  + hosts
                      .start(hosts.launcher(Launcher.MPIRUN, 2), java, "Hello.java")
                      .awaitExit()
                      .assertSuccess()
                      .out()
                  + "```");
    }
  }

  @Test
  void aFailingRankEndsTheJob() throws IOException {
    List<Object> java = mca.java(Mca.classPathOf(Ends.class));
    try (Hosts hosts = new Hosts(mca, 1)) {
      Running exits = hosts.start(hosts.launcher(Launcher.HYDRA, 2), java, Ends.class.getName(), 3);
      assertThat(exits.awaitExit().assertStatus(3).err()).contains("rank 1 exited with status 3");
      Running thrown =
          hosts.start(hosts.launcher(Launcher.HYDRA, 2), java, Ends.class.getName(), "throw");
      assertThat(thrown.awaitExit().assertStatus(1).err()).contains("the program's own fault");
    }
  }

  @Test
  void exitZeroDeliversTheLastMessagesWhateverTheLogging() throws IOException {
    try (Hosts hosts = new Hosts(mca, 2)) {
      hosts.throttle(2, "2mbit");
      assertThat(hosts.launch(Launcher.HYDRA, 1, Ends.class, 0).awaitExit().assertSuccess().lines())
          .contains("all arrived");
    }
  }
}
