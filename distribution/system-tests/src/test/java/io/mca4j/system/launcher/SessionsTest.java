package io.mca4j.system.launcher;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.mca4j.system.Mca;
import io.mca4j.system.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SessionsTest {
  @RegisterExtension final Mca mca = new Mca();

  @Test
  void theNextRunRemovesAKilledJobsFilesAndNoOthers() throws IOException {
    Running a = mca.start("run", "-n", 2, "--name", "a", Programs.Waits.class);
    Running b = mca.start("run", "-n", 2, "--name", "b", Programs.Waits.class);
    a.awaitOut("ready");
    b.awaitOut("ready");
    Mca.JobRow jobA = mca.awaitJob("a");
    String idB = mca.awaitJob("b").id();
    List<Path> filesOfB = files(idB);
    Path bystander = Files.createDirectory(mca.sessions().resolve("notes"));

    // Stopped first, so that none of them can clean up after the others.
    List<ProcessHandle> processes =
        Stream.concat(Stream.of(a.handle()), a.handle().descendants()).toList();
    processes.forEach(process -> mca.signal("STOP", process.pid()));
    processes.forEach(ProcessHandle::destroyForcibly);
    await()
        .atMost(Mca.DEADLINE)
        .until(() -> processes.stream().noneMatch(process -> Mca.isRunning(process.pid())));
    assertThat(files(jobA.id())).isNotEmpty();
    assertThat(mca.ps()).extracting(Mca.JobRow::name).containsExactly("b");

    assertThat(
            mca.run("run", "-n", 2, "--name", "a", Programs.Sum.class).assertSuccess().value("sum"))
        .isEqualTo("1");
    assertThat(files(jobA.id())).isEmpty();
    assertThat(files(idB)).isNotEmpty().containsAll(filesOfB);
    assertThat(bystander).exists();
    assertThat(b.isAlive()).isTrue();
  }

  @Test
  void aShellWaitsForAJobThatIsStartingAndForNoOther() {
    Path slow = mca.write("mca", "until [ -e go ]; do sleep 0.1; done; exec \"$REAL\" \"$@\"");
    mca.env("REAL", Mca.SCRIPT.toString())
        .startProgram("sh", slow, "run", "--name", "late", "stream", 60);
    Running shell = mca.start("shell", "--job", "late", "-c", "mca:components");
    mca.shell("lost", "mca:components").assertRefused("No job is named 'lost'");
    mca.write("go", "");
    assertThat(shell.awaitExit().assertSuccess().out()).contains("slab");
  }

  @Test
  void aRunningJobIsListedAndPrivate() throws IOException {
    String label = "say \"hi\" <\\>";
    mca.start(
            "run",
            "-n",
            2,
            "--name",
            "my job",
            "--mca",
            "mca_job_label",
            label,
            Programs.Waits.class)
        .awaitOut("ready");
    Mca.JobRow job = mca.awaitJob("my job");
    assertThat(job.label()).isEqualTo(label);
    assertThat(job.ranks()).extracting(Mca.RankRow::rank).containsExactly(0, 1);
    long pid = job.ranks().getLast().pid();
    assertThat(mca.run("ps").assertSuccess().lines())
        .hasSize(3)
        .last()
        .asString()
        .matches("my job +1 +" + pid + " +0 .*")
        .endsWith(label);
    mca.run("run", "--name", "my job", "ep", "S").assertRefused("'my job' is running");

    for (Path folder : List.of(mca.sessions(), mca.sessions().resolve(job.id()))) {
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(folder)))
          .isEqualTo("rwx------");
    }
    assertThat(Files.readString(Path.of("/proc/" + pid + "/cmdline")))
        .as("no secret")
        .doesNotContainPattern("[0-9a-f]{64}");
    String status = Files.readString(Path.of("/proc/" + pid + "/status"));
    assertThat(Long.parseLong(status.replaceAll("(?s).*VmRSS:\\s*(\\d+) kB.*", "$1")) * 1024)
        .as("resident bytes")
        .isLessThan(150_000_000);
    assertThat(
            mca.startProgram(
                    Path.of(System.getProperty("java.home"), "bin", "jcmd"), pid, "VM.version")
                .awaitExit()
                .assertSuccess()
                .out())
        .contains("JDK");
  }

  @Test
  void aRootThatOthersControlIsRefused() throws IOException {
    Files.setPosixFilePermissions(
        Files.createDirectory(mca.sessions()), PosixFilePermissions.fromString("rwxrwxrwx"));
    mca.run("run", "ep", "S").assertRefused("Other users can write", "mca_session_dir");
    mca.run("run", "--mca", "mca_session_dir", mca.dir().resolve("x".repeat(80)), "ep", "S")
        .assertRefused("too long", "mca_session_dir");
    mca.run("run", "--mca", "mca_session_dir", "~/jobs", "ep", "S")
        .assertRefused("whole path", "mca_session_dir");
  }

  @Test
  void aSessionFolderOfAnotherUserIsRefused() throws IOException {
    assumeTrue(
        Files.getAttribute(mca.dir(), "unix:uid").equals(0), "only root can give a folder away");
    Files.createDirectories(mca.sessions());
    Files.setPosixFilePermissions(mca.sessions(), PosixFilePermissions.fromString("rwx------"));
    Files.setAttribute(mca.sessions(), "unix:uid", 65534);
    mca.run("run", "ep", "S").assertRefused("another user");
    mca.run("ps").assertRefused("another user");
  }

  private List<Path> files(String jobId) throws IOException {
    try (Stream<Path> session = Files.walk(mca.sessions());
        Stream<Path> shared = Files.list(Path.of("/dev/shm"))) {
      return Stream.concat(session, shared)
          .filter(file -> file.toString().contains(jobId))
          .toList();
    }
  }
}
