package io.mca4j.system.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.mca4j.system.Mca;
import io.mca4j.system.Result;
import io.mca4j.system.Running;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class CollectiveExamplesTest {
  private static final int KEYS = 10_000_000;

  @RegisterExtension final Mca mca = new Mca();

  private static void assertZeta(Result result, double published) {
    assertThat(Double.parseDouble(result.value("zeta"))).isCloseTo(published, within(1e-10));
  }

  @ParameterizedTest
  @CsvSource({"1,S,8.5971775078648", "6,S,8.5971775078648", "3,W,10.362595087124"})
  void cgGivesThePublishedZeta(int ranks, String problem, double zeta) {
    assertZeta(mca.run("run", "-n", ranks, "cg", problem).assertSuccess(), zeta);
  }

  @Test
  void cgSurvivesAKillAfterACheckpoint() {
    Result result = runWithAKill(CollectiveExamplesTest::hasCheckpoint, "cg", "A");
    assertZeta(result, 17.130235054029);
    assertThat(result.err()).containsPattern("checkpoint [1-9]");
  }

  @Test
  void sortIsRightOnAnyNumberOfRanksAndAfterAKill() {
    String checksum = checksum(KEYS);
    for (int ranks : new int[] {1, 3, 4, 7}) {
      assertThat(mca.run("run", "-n", ranks, "sort", KEYS).assertSuccess().lines())
          .contains("keys " + KEYS, "checksum " + checksum);
    }
    assertThat(
            runWithAKill(log -> Files.exists(log.resolve("chunk-0")), "sort", KEYS)
                .value("checksum"))
        .isEqualTo(checksum);
    assertThat(mca.run("run", "-n", 3, "sort", 2).assertSuccess().value("checksum"))
        .as("with more ranks than keys")
        .isEqualTo(checksum(2));
  }

  /** The example's keys are the JDK's from seed 0. */
  private static String checksum(int count) {
    long[] keys = LongStream.generate(new SplittableRandom(0)::nextLong).limit(count).toArray();
    Arrays.sort(keys);
    return "%016x".formatted(LongStream.range(0, count).map(i -> keys[(int) i] * (i + 1)).sum());
  }

  /** Reads the count of committed checkpoints in the head of a log of 4 ranks. */
  private static boolean hasCheckpoint(Path log) {
    try {
      ByteBuffer head = ByteBuffer.wrap(Files.readAllBytes(log.resolve("head")));
      int countAt = 40 + 24 * (4 + 2) + 8;
      return head.limit() > countAt + Long.BYTES
          && head.order(ByteOrder.LITTLE_ENDIAN).getLong(countAt) >>> 16 > 0;
    } catch (IOException notYet) {
      return false;
    }
  }

  /** Runs on 4 ranks, and kills one once every rank's log shows that it is midway. */
  private Result runWithAKill(Predicate<Path> midway, Object... example) {
    Running job =
        mca.start(
            "run",
            "-n",
            4,
            "--mca",
            "vprotocol",
            "pessimist",
            "--mca",
            "vprotocol_pessimist_dir",
            "logs",
            Arrays.asList(example));
    job.awaitThat(
        "the logs to grow",
        () ->
            LongStream.range(0, 4)
                .mapToObj(rank -> mca.dir().resolve("logs/rank-" + rank))
                .allMatch(midway));
    job.handle().children().findAny().orElseThrow().destroyForcibly();
    Result result = job.awaitExit().assertSuccess();
    assertThat(result.err()).contains("restart");
    return result;
  }

  @Test
  void collectivesPrintsItsEightLines() {
    Result result = mca.run("run", "-n", 2, "collectives").assertSuccess();
    assertThat(result.out().replaceAll(" [0-9]+\\.[0-9]{3} us", "").lines())
        .containsExactly(
            "barrier",
            "allreduce_8B",
            "allreduce_64KiB",
            "allreduce_8MiB",
            "broadcast_1MiB",
            "allgather_64KiB",
            "alltoall_1KiB",
            "alltoall_1MiB");
  }
}
