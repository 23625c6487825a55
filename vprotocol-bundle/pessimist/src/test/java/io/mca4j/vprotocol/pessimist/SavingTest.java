package io.mca4j.vprotocol.pessimist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.mca4j.framework.ParameterException;
import io.mca4j.framework.testing.TestContext;
import io.mca4j.oob.Oob;
import io.mca4j.oob.Status;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
final class SavingTest {
  private static final int MIB = 1 << 20;

  private Path saves;

  @BeforeEach
  void nameFolder(@TempDir Path scratch) {
    saves = scratch.resolve("saves");
  }

  private static byte[] bytes(int length, int seed) {
    byte[] bytes = new byte[length];
    new SplittableRandom(seed).nextBytes(bytes);
    return bytes;
  }

  private SavedJob start(SaveFolder.Sync sync, TestContext context) throws Exception {
    SavedJob job = new SavedJob(saves, context, "program", 2, sync);
    job.restore(0);
    job.restore(1);
    return job;
  }

  private SavedJob start() throws Exception {
    return start(SaveFolder.FSYNC, SavedJob.defaults());
  }

  /** Leaves saves 1 and 2, in which each rank's checkpoint is made from that number. */
  private void saveTwice() throws Exception {
    try (SavedJob job = start()) {
      for (int number = 1; number <= 2; number++) {
        job.checkpoint(0, bytes(100, number));
        job.checkpoint(1, bytes(100, number));
        assertThat(job.save()).startsWith("Made save " + number + " in " + saves);
      }
    }
  }

  private void assertResumes(int rank, byte[] state) throws Exception {
    try (SavedJob job = new SavedJob(saves)) {
      assertThat(job.restore(rank)).isEqualTo(state);
    }
  }

  private List<Path> files(String pattern) throws IOException {
    try (Stream<Path> all = Files.walk(saves)) {
      return all.filter(file -> saves.relativize(file).toString().matches(pattern)).toList();
    }
  }

  /** Stops the first sync of a path that matches, until {@link #proceed} opens. */
  private static final class SlowDisk implements SaveFolder.Sync {
    final CountDownLatch reached = new CountDownLatch(1);
    final CountDownLatch proceed = new CountDownLatch(1);
    private final String pattern;

    SlowDisk(String pattern) {
      this.pattern = pattern;
    }

    @Override
    public void force(FileChannel channel, Path path) throws IOException {
      if (path.toString().matches(pattern) && reached.getCount() > 0) {
        reached.countDown();
        try {
          proceed.await();
        } catch (InterruptedException e) {
          throw new IOException(e);
        }
      }
    }
  }

  private static Future<String> saveInBackground(SavedJob job) {
    var answer = new FutureTask<>(job::save);
    Thread.ofPlatform().daemon().start(answer);
    return answer;
  }

  @Test
  void aSaveCopiesOnlyWhatIsNewAlsoAfterAResume() throws Exception {
    try (SavedJob job = start()) {
      job.checkpoint(0, bytes(4 * MIB, 1));
      job.save();
      long first = job.counter(0, "saved_bytes");
      assertThat(first).isBetween(4L * MIB, 4L * MIB + 1000);
      job.cluster.oob(0).send(MemorySegment.ofArray(bytes(800, 2)), 1, 7);
      job.upgrade(0);
      job.save();
      assertThat(job.counter(0, "saved_bytes")).isBetween(800L, 2 * Log.MIN_CHUNK_BYTES);
    }
    try (SavedJob job = new SavedJob(saves)) {
      job.save();
      assertThat(job.counter(0, "saved_bytes")).isLessThan(2 * Log.MIN_CHUNK_BYTES);
    }
    assertResumes(0, bytes(4 * MIB, 1));
  }

  @Test
  void aResumedJobLeavesNoFileMapped() throws Exception {
    try (SavedJob job = start()) {
      job.checkpoint(0, bytes(MIB, 1));
      job.save();
    }
    assertResumes(0, bytes(MIB, 1));
    assertThat(Files.readAllLines(Path.of("/proc/self/maps")))
        .noneMatch(mapping -> mapping.contains(saves.getParent() + "/"));
  }

  @Test
  void theFolderHoldsTwoSavesHoweverManyAreMade() throws Exception {
    try (SavedJob job = start()) {
      // It is never received, so every save needs its bytes from the first.
      job.cluster.oob(0).send(MemorySegment.ofArray(bytes(8, 0)), 1, 7);
      for (int number = 1; number <= 8; number++) {
        job.checkpoint(0, bytes(2 * MIB, number));
        job.save();
      }
      job.save();
      assertThat(files("mca4j-save-.*")).hasSize(2);
      assertThat(files(".*\\.data").stream().mapToLong(file -> file.toFile().length()).sum())
          .isLessThan(5L * MIB);
    }
    assertResumes(0, bytes(2 * MIB, 8));
  }

  @Test
  void aSlowCopyKeepsWhatTheLogHasTrimmedMeanwhile() throws Exception {
    // Its folder is made after the snapshot, and before the first byte is copied.
    SlowDisk disk = new SlowDisk(".*/mca4j-ranks");
    AtomicBoolean armed = new AtomicBoolean();
    try (SavedJob job =
        startAlone(
            (channel, path) -> disk.force(channel, armed.get() ? path : saves), armed, 1L << 30)) {
      Future<String> answer = saveInBackground(job);
      disk.reached.await();
      for (int number = 2; number <= 6; number++) {
        job.checkpoint(0, bytes(MIB, number));
      }
      disk.proceed.countDown();
      answer.get();
    }
    try (SavedJob job = new SavedJob(saves, SavedJob.defaults(), "program", 1, SaveFolder.FSYNC)) {
      assertThat(job.restore(0)).isEqualTo(bytes(MIB, 1));
    }
  }

  @Test
  void aLogAtItsLimitFailsTheSaveAndNotTheJob() throws Exception {
    SlowDisk disk = new SlowDisk(".*/mca4j-ranks");
    AtomicBoolean armed = new AtomicBoolean();
    try (SavedJob job =
        startAlone(
            (channel, path) -> disk.force(channel, armed.get() ? path : saves),
            armed,
            5L * MIB / 2)) {
      Future<String> answer = saveInBackground(job);
      disk.reached.await();
      job.checkpoint(0, bytes(MIB, 2));
      job.checkpoint(0, bytes(MIB, 3));
      disk.proceed.countDown();
      assertThatThrownBy(answer::get).hasMessageContaining("Raise vprotocol_pessimist_limit");
      assertThat(job.cluster.aborts()).isEmpty();
      assertThat(job.save()).startsWith("Made save 1");
    }
  }

  private SavedJob startAlone(SaveFolder.Sync sync, AtomicBoolean armed, long limit)
      throws Exception {
    SavedJob job =
        new SavedJob(
            saves, SavedJob.defaults().with(PessimistComponent.LIMIT, limit), "program", 1, sync);
    job.restore(0);
    job.checkpoint(0, bytes(MIB, 1));
    Files.delete(saves.resolve("mca4j-ranks/0"));
    armed.set(true);
    return job;
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void aSaveOutlivesAnUpgradeOf(int rank) throws Exception {
    SlowDisk disk = new SlowDisk(".*/1/.*\\.data");
    try (SavedJob job = start(disk, SavedJob.defaults())) {
      job.checkpoint(1, bytes(100, 1));
      Future<String> answer = saveInBackground(job);
      disk.reached.await();
      job.upgrade(rank);
      disk.proceed.countDown();
      assertThat(answer.get()).startsWith("Made save");
      assertThat(job.context.warnings()).isEmpty();
    }
    assertResumes(1, bytes(100, 1));
  }

  @Test
  void aHungFolderFailsTheSaveWhileMessagesFlow() throws Exception {
    SlowDisk disk = new SlowDisk(".*/1/.*\\.data");
    try (SavedJob job =
        start(disk, SavedJob.defaults().with(Saving.TIMEOUT, Duration.ofSeconds(2)))) {
      Future<String> answer = saveInBackground(job);
      disk.reached.await();
      job.cluster.oob(0).send(MemorySegment.ofArray(new byte[8]), 1, 7);
      job.cluster.oob(1).receive(MemorySegment.ofArray(new byte[8]), 0, 7, new Status());
      assertThatThrownBy(answer::get)
          .hasMessageContaining("rank 1 did not copy its log within " + Saving.TIMEOUT);
      disk.proceed.countDown();
      job.context.with(Saving.TIMEOUT, Duration.ofMinutes(1));
      assertThat(job.save()).startsWith("Made save 1");
    }
  }

  @Test
  void aVanishedFolderIsCountedAndWarnedOfOnce() throws Exception {
    try (SavedJob job = start()) {
      job.checkpoint(1, bytes(100, 1));
      job.save();
      Files.move(saves, saves.resolveSibling("gone"));
      for (int tries = 0; tries < 3; tries++) {
        assertThatThrownBy(job::save).hasMessageContaining(saves + " is missing");
      }
      assertThat(saves).doesNotExist();
      assertThat(job.counter(0, "saves_failed")).isEqualTo(3);
      assertThat(job.context.warnings()).singleElement().asString().contains("The job goes on");
      Files.createDirectory(saves);
      job.save();
      assertThat(job.context.warnings().getLast()).contains("works again");
    }
    assertResumes(1, bytes(100, 1));
  }

  @ParameterizedTest
  @CsvSource({
    "mca4j-save-2-.*, cut",
    "mca4j-save-2-.*, flipped",
    ".*/1/2-.*index, cut",
    ".*/1/2-.*index, flipped",
    ".*/0/2-.*index, deleted",
    ".*/1/2-.*data, cut",
    ".*/0/2-.*data, flipped",
    ".*/1/2-.*data, deleted"
  })
  void allRanksFallBackFromADamagedSave(String pattern, String damage) throws Exception {
    saveTwice();
    Path file = files(pattern).getFirst();
    byte[] bytes = Files.readAllBytes(file);
    switch (damage) {
      case "cut" -> Files.write(file, Arrays.copyOf(bytes, bytes.length / 2));
      case "flipped" -> {
        bytes[bytes.length - 15] ^= 1;
        Files.write(file, bytes);
      }
      default -> Files.delete(file);
    }
    try (SavedJob job = new SavedJob(saves)) {
      assertThat(job.restore(0)).isEqualTo(bytes(100, 1));
      assertThat(job.restore(1)).isEqualTo(bytes(100, 1));
      assertThat(String.join("\n", job.context.warnings()))
          .contains("passing over save 2", file.toString(), "resuming from save 1");
      // This is checkpoint 2 again, with other bytes than the damaged save has.
      job.checkpoint(1, bytes(100, 3));
      assertThat(job.save()).startsWith("Made save 3");
    }
    assertResumes(1, bytes(100, 3));
  }

  @Test
  void aFolderWithNoWholeSaveIsRefusedAndKept() throws Exception {
    saveTwice();
    for (Path index : files(".*/1/.*index")) {
      Files.delete(index);
    }
    assertThatThrownBy(this::start)
        .isInstanceOf(ParameterException.class)
        .hasMessageContaining("holds no save that is whole");
    assertThat(files("mca4j-save-.*")).hasSize(2);
  }

  @Test
  void anotherProgramSizeOrFormatIsRefusedByName() throws Exception {
    saveTwice();
    assertThatThrownBy(() -> new SavedJob(saves, SavedJob.defaults(), "other", 2, SaveFolder.FSYNC))
        .isInstanceOf(ParameterException.class)
        .hasMessageContaining("a save of `program` on 2 ranks, not of `other` on 2");
    assertThatThrownBy(
            () -> new SavedJob(saves, SavedJob.defaults(), "program", 3, SaveFolder.FSYNC))
        .hasMessageContaining("on 2 ranks, not of `program` on 3");
    assertResumes(1, bytes(100, 2));
    Path manifest = files("mca4j-save-2-.*").getFirst();
    Files.writeString(manifest, Files.readString(manifest).replace("version=1", "version=7"));
    assertThatThrownBy(this::start)
        .hasMessageContaining("has format version 7, and this pessimist reads version 1");
  }

  @Test
  void aSecondJobIsRefusedAndOneThatLostTheFolderWritesNoMore() throws Exception {
    try (SavedJob first = start()) {
      assertThatThrownBy(
              () ->
                  start(
                      SaveFolder.FSYNC,
                      SavedJob.defaults().with(Saving.LEASE, Duration.ofSeconds(10))))
          .isInstanceOf(ParameterException.class)
          .hasMessageContaining("is in use: another job (" + first.cluster.identity(0).jobId());
      first.save();
    }
    Files.delete(files("mca4j-owner-.*").getFirst());
    // To the second job, this one looks as if it were paused.
    try (SavedJob paused =
            start(SaveFolder.FSYNC, SavedJob.defaults().with(Saving.LEASE, Duration.ofHours(1)));
        SavedJob second = start()) {
      second.checkpoint(1, bytes(100, 2));
      second.save();
      assertThatThrownBy(paused::save).hasMessageContaining("is using the folder");
      paused.checkpoints(0).discard();
    }
    assertResumes(1, bytes(100, 2));
  }

  @Test
  void aFinishedJobLeavesOnlyTheUsersFiles() throws Exception {
    try (SavedJob job = start()) {
      Path notes = Files.writeString(saves.resolve("notes"), "mine");
      job.save();
      job.checkpoints(1).discard();
      job.checkpoints(0).discard();
      assertThat(files("mca4j-(save|owner|run).*|notes")).containsExactly(notes);
    }
  }

  @Test
  void aFileInTheFoldersPlaceIsRefused() throws Exception {
    Files.createFile(saves);
    assertThatThrownBy(this::start)
        .isInstanceOf(ParameterException.class)
        .hasMessageContaining("is not a folder that can be written");
  }

  /** Its second save adds a message, a match and a reading of the clock to two checkpoints. */
  @Test
  void aSaveOfVersion1Resumes() throws Exception {
    Path fixture = Path.of(SavingTest.class.getResource("save-1").toURI());
    try (Stream<Path> all = Files.walk(fixture)) {
      for (Path file : all.toList()) {
        Files.copy(file, saves.resolve(fixture.relativize(file).toString()));
      }
    }
    try (SavedJob job = new SavedJob(saves)) {
      assertThat(job.counter(0, "resumed_from_save")).isEqualTo(2);
      assertThat(job.restore(0)).isEqualTo(bytes(100, 1));
      assertThat(job.restore(1)).isEqualTo(bytes(100, 2));
      job.cluster.oob(0).send(MemorySegment.ofArray(bytes(40, 3)), 1, 7);
      byte[] got = new byte[40];
      job.cluster.oob(1).receive(MemorySegment.ofArray(got), Oob.ANY_SOURCE, 7, new Status());
      assertThat(got).isEqualTo(bytes(40, 3));
      assertThat(job.cluster.oob(1).clock()).isEqualTo(1798542613503467385L);
      assertThat(job.counter(0, "sends_replayed")).isEqualTo(1);
      assertThat(job.counter(1, "events_replayed")).isEqualTo(2);
    }
  }
}
