package io.mca4j.system.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.system.Mca;
import io.mca4j.system.Result;
import io.mca4j.system.Running;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class DeadlockTest {
  private static final String SEND_FIRST = "job.send(new byte[1 << 20], 1 - rank, 5);";

  @RegisterExtension final Mca mca = new Mca();

  /** The first of the lines is line 6. */
  private Path program(String... lines) {
    return mca.write(
        "Stuck.java",
        """
        import io.mca4j.job.*;
        void main() throws Exception {
          Job job = Job.current();
          int rank = job.rank();
          int[] one = new int[1];
        """
            + String.join("\n", lines)
            + "\n}");
  }

  private String report(int ranks, String... lines) {
    Result result = mca.run("run", "-n", ranks, program(lines)).assertStatus(1);
    assertThat(result.err()).containsOnlyOnce("deadlock").doesNotContain("\tat ");
    return result.err();
  }

  @ParameterizedTest
  @ValueSource(strings = {"--mca oob sm", "--mca oob tcp --mca vprotocol pessimist"})
  void twoLongSends(String options) {
    Result result = mca.run("run", "-n", 2, List.of(options.split(" ")), program(SEND_FIRST));
    assertThat(result.assertStatus(1).err())
        .contains(
            "rank 0: send at Stuck.java:6 waits for a send of 1048576 bytes to rank 1 with tag 5 on the world",
            "rank 1: send at Stuck.java:6 waits for a send of 1048576 bytes to rank 0",
            "Cycle: rank 0 -> rank 1 -> rank 0",
            "Start the receive first");
  }

  @Test
  void aWrongTagIsANearMissThoughRankZeroHasFinished() {
    assertThat(
            report(
                3,
                "if (rank == 2) job.send(one, 1, 7);",
                "if (rank == 1) job.receive(one, 2, 8);",
                "if (rank == 2) job.probe(1, 0);"))
        .contains(
            "rank 0: finished",
            "rank 1: receive at Stuck.java:7",
            "rank 2: probe at Stuck.java:8",
            "rank 1 holds a message from rank 2 with tag 7; it waits for tag 8");
  }

  @Test
  void wildcardsOnACommunicatorShareALine() {
    assertThat(
            report(
                3,
                "Communicator other = job.duplicate();",
                "other.awaitAny(other.startReceive(java.lang.foreign.MemorySegment.ofArray(one), Job.ANY_SOURCE, Job.ANY_TAG));"))
        .contains(
            "ranks 0-2: awaitAny at Stuck.java:7 waits for a receive from any rank with any tag on communicator 2",
            "No cycle");
  }

  @Test
  void collectivesThatDoNotMatch() {
    assertThat(
            report(
                3,
                "job.barrier();",
                "if (rank == 0) job.broadcast(one, 1);",
                "else job.broadcast(one, 0);"))
        .contains(
            "rank 0: broadcast at Stuck.java:7 waits for a collective on the world",
            "ranks 1-2: broadcast at Stuck.java:8",
            "the same collective calls");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      getRank | send | recv | data
      Rank    | Send | Recv | data, 0
      """)
  void aProgramForEitherMpiApiIsEndedWithItsOwnCallsAndLines(
      String rank, String send, String receive, String buffer) {
    Path program =
        mca.write(
            "Stuck.java",
            """
        import mpi.*;
        public class Stuck {
          public static void main(String[] args) throws Exception {
            MPI.Init(args);
            int rank = MPI.COMM_WORLD.%s();
            int[] data = new int[1 << 18];
            if (rank == 0) MPI.COMM_WORLD.%s(%s, data.length, MPI.INT, 1, 5);
            else MPI.COMM_WORLD.%s(%s, data.length, MPI.INT, 0, 6);
            MPI.Finalize();
          }
        }
        """
                .formatted(rank, send, buffer, receive, buffer));
    assertThat(mca.run("run", "-n", 2, program).assertStatus(1).err())
        .contains(
            "rank 0: " + send + " at Stuck.java:7 waits for a send of 1048576 bytes to rank 1",
            "rank 1: " + receive + " at Stuck.java:8 waits for a receive from rank 0",
            "with tag 5; it waits for tag 6")
        .doesNotContain("warning");
  }

  @Test
  void aWaitForARankThatHasFinishedFailsAtOnce() {
    Result result = mca.run("run", "-n", 2, program("if (rank == 0) job.receive(one, 1, 0);"));
    assertThat(result.assertStatus(1).err()).contains("which has finished", "Stuck.java:6");
  }

  @ParameterizedTest
  @ValueSource(strings = {"mca_deadlock warn", "mca_thread_multiple true"})
  void aWarningLeavesTheJobRunning(String setting) {
    Running job =
        mca.start(
            "run",
            "-n",
            2,
            "--name",
            "j",
            "--mca",
            List.of(setting.split(" ")),
            program(SEND_FIRST));
    assertThat(job.awaitErr("Start the receive first").err()).contains("mca: warning:");
    assertThat(mca.run("top").assertSuccess().out())
        .containsPattern("(?m)^1 +send .* Stuck.java:6$");
  }

  @Test
  void whatIsLeftAtTheEndGetsOneWarning() {
    Path program =
        program(
            "for (int i = 0; i < 5 && rank == 0; i++) job.send(one, 1, 7);",
            "if (rank == 1) job.startReceive(java.lang.foreign.MemorySegment.ofArray(one), 0, 8);",
            "job.barrier();");
    assertThat(mca.run("run", "-n", 2, program).assertSuccess().err().lines())
        .singleElement()
        .asString()
        .contains(
            "rank 1 finished with 5 messages never received and 1 request never completed",
            "from rank 0 with tag 7");
  }
}
