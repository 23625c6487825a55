package io.mca4j.vprotocol.pessimist;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

final class SaveSimulationTest {
  private static final long QUICK_SCHEDULES = 150;

  private final Map<String, Long> totals = new TreeMap<>();
  @TempDir Path scratch;

  private Optional<AssertionError> firstFailure(SaveSimulation.Fault fault, long schedules)
      throws Exception {
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      return threads.submit(() -> search(fault, schedules)).get();
    }
  }

  private Optional<AssertionError> search(SaveSimulation.Fault fault, long schedules)
      throws IOException {
    for (long seed = 0; seed < schedules; seed++) {
      Path folder = Files.createDirectory(scratch.resolve("schedule"));
      Optional<Throwable> failure = new SaveSimulation(seed, fault, totals, folder).run();
      if (failure.isPresent()) {
        return Optional.of(new AssertionError("seed " + seed, failure.get()));
      }
      try (Stream<Path> files = Files.walk(folder)) {
        files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
      }
    }
    return Optional.empty();
  }

  @Test
  void everyScheduleResumes() throws Exception {
    assertAllResume(QUICK_SCHEDULES);
  }

  @Test
  @Tag("soak")
  @Timeout(value = 30, unit = TimeUnit.MINUTES)
  void thousandsOfSchedulesResume() throws Exception {
    assertAllResume(Long.getLong("save.schedules", 3000));
  }

  private void assertAllResume(long schedules) throws Exception {
    firstFailure(SaveSimulation.Fault.NONE, schedules)
        .ifPresent(
            failure -> {
              throw failure;
            });
    for (String exercised :
        List.of(
            "resumes",
            "losses_during_a_sync",
            "kills",
            "upgrades",
            "restarted_from_checkpoint",
            "events_replayed")) {
      assertThat(totals.get(exercised))
          .as("%s in %s", exercised, totals)
          .isGreaterThan(schedules / 5);
    }
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NONE")
  void plantedFaultIsFound(SaveSimulation.Fault fault) throws Exception {
    assertThat(firstFailure(fault, QUICK_SCHEDULES)).isPresent();
  }
}
