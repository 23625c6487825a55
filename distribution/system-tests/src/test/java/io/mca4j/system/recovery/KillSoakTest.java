package io.mca4j.system.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.system.Mca;
import io.mca4j.system.Result;
import io.mca4j.system.Running;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * The examples under kills at random moments, which also hit start-ups, replays, checkpoints and
 * swaps.
 */
final class KillSoakTest {
  private static final long SEED = Long.getLong("seed", 1);
  private static final Duration LONG_RUN = Duration.ofMinutes(10);

  @RegisterExtension final Mca mca = new Mca();
  private final SplittableRandom random = new SplittableRandom(SEED);
  private final Map<List<?>, List<String>> undisturbed = new HashMap<>();
  private int swaps;

  @Test
  void aFewKills() throws InterruptedException {
    assertThat(
            run(3, List.of("heat", 64, 3_000), "tcp", 2)
                + run(2, List.of("stream", 10), "sm,tcp", 3))
        .isGreaterThanOrEqualTo(2);
    assertThat(swaps).isPositive();
  }

  @Test
  @Tag("soak")
  @Timeout(value = 1, unit = TimeUnit.HOURS)
  void twoHundredKills() throws InterruptedException {
    List<List<?>> programs =
        List.of(List.of("heat", 512, 100_000), List.of("stream", 12), List.of("ep", "B"));
    int kills = 0;
    for (int job = 0; kills < 200; job++) {
      kills += run(4, programs.get(job % 3), job % 2 == 0 ? "sm,tcp" : "tcp", 12);
      System.out.println("seed " + SEED + ": " + kills + " kills in " + (job + 1) + " jobs");
    }
    assertThat(swaps).isPositive();
  }

  /** Runs one job, checks its result, and returns how many restarts it took. */
  private int run(int ranks, List<?> program, String oob, int maxKills)
      throws InterruptedException {
    Running job =
        mca.start(
            "run",
            "-n",
            ranks,
            "--name",
            "j",
            "--mca",
            "vprotocol",
            "pessimist",
            "--mca",
            "oob",
            oob,
            "--mca",
            "mca_max_restarts",
            100,
            program);
    job.awaitThat("a first record in a log", this::hasLogged);
    int swapsHere = 0;
    for (int kill = 0; kill < maxKills && job.isAlive(); kill++) {
      String transport = swapsHere % 2 == 0 ? "tcp" : "sm";
      Running swap = null;
      if (oob.contains(",") && (kill == 0 || random.nextInt(3) == 0)) {
        swap = startSwap(transport);
        swapsHere++;
      }
      Thread.sleep(random.nextInt(kill == 0 ? 100 : 1500));
      List<ProcessHandle> victims = job.handle().children().sorted().toList();
      if (!victims.isEmpty()) {
        (random.nextInt(12) == 0 ? victims : List.of(victims.get(random.nextInt(victims.size()))))
            .forEach(ProcessHandle::destroyForcibly);
      }
      if (swap != null) {
        finishSwap(job, swap, transport);
      }
    }
    Result result = job.awaitExit(LONG_RUN).assertSuccess();
    if (program.getFirst().equals("stream")) {
      assertThat(result.value("received")).isEqualTo(result.value("sent"));
      assertThat(result.lines())
          .hasSize(7)
          .contains("lost 0", "duplicated 0", "reordered 0", "corrupt 0");
    } else {
      assertThat(withoutTime(result))
          .as("seed %d: %s", SEED, result)
          .isEqualTo(
              undisturbed.computeIfAbsent(
                  program,
                  _ ->
                      withoutTime(
                          mca.start("run", "-n", 2, program).awaitExit(LONG_RUN).assertSuccess())));
    }
    return (int) result.err().lines().filter(line -> line.contains("restart")).count();
  }

  private Running startSwap(String transport) {
    return mca.start("shell", "--job", "j", "-c", "mca:swap oob " + transport);
  }

  /**
   * A swap that a kill has cut short must succeed when it is repeated, unless the job is ending.
   */
  private void finishSwap(Running job, Running swap, String transport) {
    Result result = swap.awaitExit();
    if (result.status() != 0) {
      result = startSwap(transport).awaitExit();
    }
    if (result.status() == 0) {
      swaps++;
    } else {
      assertThat(job.out()).as("the results of a job that refused %s", result).isNotEmpty();
    }
  }

  private boolean hasLogged() {
    try (Stream<Path> files = Files.walk(mca.sessions())) {
      return files.anyMatch(file -> file.endsWith("chunk-0"));
    } catch (IOException | UncheckedIOException stillBeingMade) {
      return false;
    }
  }

  private static List<String> withoutTime(Result result) {
    return result.lines().stream().filter(line -> !line.startsWith("seconds ")).toList();
  }
}
