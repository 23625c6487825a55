package io.mca4j.launcher.profile;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.monitor.record.RecordFile;
import io.mca4j.monitor.record.RecordFile.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A made-up record of more ranks than a test can start. With -Dpage=FILE it keeps the page. */
final class ProfilePageTest {
  private static final int SIZE = 256;
  private static final int SLOW = 137;
  private static final long STEP_NS = 100_000_000;

  @TempDir Path folder;

  /**
   * Each step, a delay passes from the slow rank round a ring. Each host's clock has its own zero.
   */
  private void record(int rank) throws IOException {
    long zero = 1_000_000_000L * (1 + rank / 16);
    try (RecordFile file = new RecordFile(RecordFile.path(folder, rank, 0))) {
      file.add(Kind.BEGIN, file.text("host" + rank / 16), zero, 0, 0, 0);
      file.add(Kind.CLOCK, 0, 0, 1_000_000_000L - zero, 1000, 0);
      for (int step = 0; step < 40; step++) {
        long start = zero + step * STEP_NS;
        long waits = rank == SLOW ? STEP_NS / 50 : STEP_NS * (step < 10 ? 2 : 6 + rank % 2) / 10;
        file.add(Kind.PERIOD, 0, start, start + STEP_NS, waits, 0);
        file.add(
            Kind.WAIT,
            file.text("receive at Ring.java:9"),
            start + STEP_NS - waits,
            start + STEP_NS,
            (rank + SIZE - 1) % SIZE,
            waits);
        file.add(Kind.TRAFFIC, (rank + 1) % SIZE, 0, 1, 1 << 20, 0);
        file.add(Kind.TRAFFIC, (rank + 16) % SIZE, 0, 4, 4096, 0);
        file.add(Kind.SIZES, 21, 0, 1, 0, 0);
        file.add(Kind.SIZES, 11, 0, 4, 0, 0);
      }
      file.add(
          Kind.SWAP, file.text("oob: new work goes to tcp"), zero + 10 * STEP_NS + rank, 0, 0, 0);
    }
  }

  @Test
  void aDelayIsTracedToItsRankThroughThoseThatPassItOn() throws IOException {
    for (int rank = 0; rank < SIZE; rank++) {
      record(rank);
    }
    String page = ProfilePage.of(new Profile(new Recording(folder, SIZE)), "Ring.java", List.of());
    Files.writeString(Path.of(System.getProperty("page", folder.resolve("page").toString())), page);
    assertThat(page)
        .contains(
            "<h1>Rank 137 holds the job up",
            "rank 137 (100%)",
            "on 256 ranks, for 4.00 s",
            "At 1.00 s on ranks 0-255: oob")
        .hasSizeLessThan(500_000);
  }
}
