package io.mca4j.system.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.job.Job;
import io.mca4j.system.Mca;
import io.mca4j.system.Result;
import io.mca4j.system.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A job that cannot be protected stops, and says why. */
final class RefusalTest {
  private static final List<String> LOGGED =
      List.of("--name", "j", "--mca", "vprotocol", "pessimist");

  @RegisterExtension final Mca mca = new Mca();

  /** Sends its pid, which a replay cannot repeat. */
  public static final class SendsItsPid {
    private SendsItsPid() {}

    public static void main(String[] args) throws InterruptedException {
      Job.current().send(new long[] {ProcessHandle.current().pid()}, 0, 5);
      System.out.println("sent");
      Thread.sleep(Duration.ofMinutes(5));
    }
  }

  /** Receives on two threads at once. */
  public static final class TwoThreads {
    private TwoThreads() {}

    public static void main(String[] args) {
      Job job = Job.current();
      Runnable receive = () -> job.receive(new int[1], 1 - job.rank(), 0);
      CompletableFuture.anyOf(
              Stream.of(receive, receive)
                  .map(
                      task -> CompletableFuture.runAsync(task, Thread.ofPlatform().daemon()::start))
                  .toArray(CompletableFuture<?>[]::new))
          .join();
    }
  }

  @Test
  void programThatIsNotDeterministicIsCaught() {
    Running job = mca.start("run", "-n", 1, LOGGED, SendsItsPid.class).awaitOut("sent");
    mca.kill("j", 0);
    assertThat(job.awaitExit().assertStatus(1).err())
        .contains("not deterministic", "message 0 to rank 0", "tag 5");
  }

  @Test
  void twoMessagingThreadsNeverRunUnprotected() {
    mca.run("run", "-n", 2, LOGGED, "--mca", "mca_thread_multiple", true, TwoThreads.class)
        .assertRefused("pessimist", "mca_thread_multiple");
    assertThat(mca.run("run", "-n", 2, LOGGED, TwoThreads.class).assertStatus(1).err())
        .contains("at the same time");
  }

  @Test
  void protectionAskedForByPriorityHoldsOrTheJobStops() {
    List<Object> run = List.of("run", "-n", 2, "--mca", "vprotocol_pessimist_priority", 10);
    mca.run(run, "--mca", "mca_thread_multiple", true, "ring", 1)
        .assertRefused("vprotocol_pessimist_priority=10", "mca_thread_multiple");
    mca.run("run", "-n", 1, "--mca", "vprotocol_pesimist_priority", 10, "ring", 1)
        .assertRefused("asks for pesimist", "no component of that name");
  }

  @Test
  void fullLogStopsTheJob() {
    Result result =
        mca.run("run", "-n", 2, LOGGED, "--mca", "vprotocol_pessimist_limit", "1M", "stream", 60)
            .assertStatus(1);
    assertThat(result.err())
        .contains("log is full", "vprotocol_pessimist_limit")
        .doesNotContain("\tat ");
  }

  @Test
  void loggingCannotBeTurnedOn() {
    mca.write("hold-0", "");
    mca.start("run", "-n", 1, "--name", "j", Chatter.class, 5).awaitOut("round 0");
    assertThat(mca.shell("j", "mca:set vprotocol pessimist").assertStatus(1).err())
        .contains("cannot be turned on");
  }

  @Test
  void stoppingTheBundleNeverLeavesTheJobUnprotected() throws IOException {
    Path hold = mca.write("hold-0", "");
    Running job =
        mca.start(
                "run",
                "-n",
                1,
                LOGGED,
                "--mca",
                "vprotocol_base_replacement_timeout",
                "100ms",
                Chatter.class,
                50)
            .awaitOut("round 0");
    mca.shell("j", "stop io.mca4j.vprotocol.pessimist").assertSuccess();
    Files.delete(hold);
    assertThat(job.awaitExit().assertStatus(1).err()).contains("never runs unprotected");
  }
}
