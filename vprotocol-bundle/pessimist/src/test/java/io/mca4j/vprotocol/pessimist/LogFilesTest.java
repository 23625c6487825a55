package io.mca4j.vprotocol.pessimist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.mca4j.framework.McaException;
import io.mca4j.oob.Oob;
import io.mca4j.oob.intercept.Choice;
import io.mca4j.oob.intercept.Interceptor;
import io.mca4j.oob.intercept.Positions;
import io.mca4j.oob.testing.Patterns;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The files of a log: what a later version must still read, and what damage does. */
final class LogFilesTest {
  private static final Positions POSITIONS =
      new Positions(5, List.of(new Positions.Channel(1, 1, 7, List.of(3L, 5L))));

  private static final Positions LATER_POSITIONS = new Positions(5, List.of(), 4321);

  @TempDir Path folder;
  private final LoneRank rank = new LoneRank();
  private Pessimist module;

  @AfterEach
  void unmap() {
    module.finish();
  }

  private Positions begin() {
    module = rank.module(() -> FileStorage.in(folder), 64);
    return module.begin();
  }

  /** The files in version-1 were written by these calls. */
  private void writeSample() {
    begin();
    module.restore(_ -> {});
    module.onSend(1, 9, 0, Patterns.segment(0, 3));
    module.onChoice(Choice.CLOCK, 11);
    module.checkpoint(POSITIONS, List.of(Patterns.segment(7, 20)));
    module.onSend(1, -4, 1, Patterns.segment(1, 70));
    module.onSend(1, 2, 2, MemorySegment.NULL);
    module.onMatch(6, true, 1, 3, 0);
    module.onCancel(5);
    module.onChoice(Choice.TEST, 0);
    module.onChoice(Choice.CLOCK, 1234);
    module.onChoice(Choice.AWAIT_ANY, 2);
    module.onChoice(Choice.CANCEL, 1);
    module.onChoice(Choice.PROBE, 1);
    module.onChoice(Choice.PROBE, -1);
    module.finish();
  }

  private void replaySample() {
    assertThat(begin()).isEqualTo(POSITIONS);
    assertThat(
            module.restore(
                state -> assertThat(state.mismatch(Patterns.segment(7, 20))).isEqualTo(-1)))
        .isTrue();
    assertThat(module.read(1, 0).tag()).isEqualTo(9);
    assertThat(module.read(1, 0).payload().mismatch(Patterns.segment(0, 3))).isEqualTo(-1);
    module.onSend(1, -4, 1, Patterns.segment(1, 70));
    module.onSend(1, 2, 2, MemorySegment.NULL);
    assertThat(module.onPost(5, 1, 0)).isEqualTo(Interceptor.NO_SOURCE);
    assertThat(module.onPost(6, Oob.ANY_SOURCE, 0)).isEqualTo(1);
    assertThat(
            Stream.of(
                    Choice.TEST,
                    Choice.CLOCK,
                    Choice.AWAIT_ANY,
                    Choice.CANCEL,
                    Choice.PROBE,
                    Choice.PROBE,
                    Choice.TEST)
                .map(module::replay)
                .toList())
        .containsExactly(0L, 1234L, 2L, 1L, 1L, -1L, Interceptor.LIVE);
    assertThat(module.counters()).containsEntry("sends_replayed", 2L);
    module.onFinish();
  }

  private static List<Path> files(Path in) throws IOException {
    try (Stream<Path> files = Files.list(in)) {
      return files.sorted().toList();
    }
  }

  private void copyFixture(String name) throws Exception {
    for (Path file : files(Path.of(getClass().getResource(name).toURI()))) {
      Files.copy(file, folder.resolve(file.getFileName()));
    }
  }

  @Test
  void readsVersion1() throws Exception {
    copyFixture("version-1");
    replaySample();
    assertThat(module.read(1, 1).context()).isZero();
    module.onSend(1, 0, 3, MemorySegment.NULL);
    module.finish();
    begin();
    assertThat(module.logVersion()).isEqualTo(1);
  }

  /** The files in version-2 were written by these calls. */
  private void writeSampleOfVersion2() {
    begin();
    module.restore(_ -> {});
    module.checkpoint(LATER_POSITIONS, List.of(Patterns.segment(7, 20)));
    module.onSend(1, Integer.MAX_VALUE, 9, 0, Patterns.segment(0, 3));
    module.onSend(1, 0, 9, 1, Patterns.segment(1, 5));
    module.onSend(1, 5, -2, 2, MemorySegment.NULL);
    module.onChoice(Choice.DECISION, 0);
    module.onChoice(Choice.AWAIT_ANY, Oob.TIMED_OUT);
    module.onChoice(Choice.DECISION, -77);
    module.finish();
  }

  private void replaySampleOfVersion2() {
    assertThat(begin()).isEqualTo(LATER_POSITIONS);
    assertThat(module.logVersion()).isEqualTo(2);
    module.restore(state -> assertThat(state.mismatch(Patterns.segment(7, 20))).isEqualTo(-1));
    assertThat(module.read(1, 0).context()).isEqualTo(Integer.MAX_VALUE);
    module.onSend(1, Integer.MAX_VALUE, 9, 0, Patterns.segment(0, 3));
    module.onSend(1, 0, 9, 1, Patterns.segment(1, 5));
    module.onSend(1, 5, -2, 2, MemorySegment.NULL);
    assertThat(
            Stream.of(Choice.DECISION, Choice.AWAIT_ANY, Choice.DECISION, Choice.DECISION)
                .map(module::replay)
                .toList())
        .containsExactly(0L, (long) Oob.TIMED_OUT, -77L, Interceptor.LIVE);
    module.onFinish();
  }

  @Test
  void writesVersion2() {
    writeSampleOfVersion2();
    replaySampleOfVersion2();
  }

  @Test
  void readsVersion2() throws Exception {
    copyFixture("version-2");
    replaySampleOfVersion2();
  }

  @Test
  void unknownVersionIsRefused() throws IOException {
    writeSample();
    byte[] head = Files.readAllBytes(folder.resolve(Head.NAME));
    head[8] = 3;
    Files.write(folder.resolve(Head.NAME), head);
    assertThatThrownBy(this::begin)
        .isInstanceOf(McaException.class)
        .hasMessageContainingAll("format version 3", "reads version 1 to 2", folder.toString());
  }

  @Test
  void damageIsRefusedOrDoesNotMatter() throws IOException {
    writeSample();
    Map<Path, byte[]> sample = new TreeMap<>();
    for (Path file : files(folder)) {
      sample.put(file, Files.readAllBytes(file));
    }
    SplittableRandom random = new SplittableRandom(1);
    int refused = 0;
    for (Map.Entry<Path, byte[]> file : sample.entrySet()) {
      byte[] bytes = file.getValue();
      for (int at = 0; at < bytes.length; at += 4) {
        byte[] flipped = bytes.clone();
        flipped[at + random.nextInt(4)] ^= (byte) (1 << random.nextInt(8));
        refused += isRefused(sample, file.getKey(), flipped) ? 1 : 0;
      }
      assertThat(isRefused(sample, file.getKey(), Arrays.copyOf(bytes, 20)))
          .as("%s cut short", file.getKey())
          .isTrue();
      assertThat(isRefused(sample, file.getKey(), new byte[bytes.length]) || isTrimmed(bytes))
          .as("%s zeroed", file.getKey())
          .isTrue();
    }
    assertThat(refused).isGreaterThan(100);
  }

  private static boolean isTrimmed(byte[] chunk) {
    return CheckedWord.read(MemorySegment.ofArray(chunk), 0) == 0;
  }

  /** Returns false if the replay is right all the same. A wrong one fails the test. */
  private boolean isRefused(Map<Path, byte[]> sample, Path damaged, byte[] content)
      throws IOException {
    for (Map.Entry<Path, byte[]> file : sample.entrySet()) {
      Files.write(file.getKey(), file.getKey().equals(damaged) ? content : file.getValue());
    }
    try {
      replaySample();
      return false;
    } catch (McaException e) {
      assertThat(e.getMessage()).containsAnyOf("is damaged", "format version");
      return true;
    } finally {
      module.finish();
    }
  }

  @Test
  void tornRecordAndTornCheckpointAreDropped() throws IOException {
    writeSample();
    byte[] committed = Files.readAllBytes(folder.resolve(Head.NAME));
    Storage storage = FileStorage.in(folder);
    Log log = new Log(storage, 0, 2, rank.context, 64);
    log.sends(1).append(0, Patterns.segment(5, 50));
    log.checkpoints().append(0, Patterns.segment(6, 50));
    storage.close();
    Files.write(folder.resolve(Head.NAME), committed);

    replaySample();
    module.onSend(1, 8, 3, Patterns.segment(9, 10));
    assertThat(module.read(1, 3).tag()).isEqualTo(8);
  }

  @Test
  void anInterruptedThreadCanGrowTheLog() {
    begin();
    Thread.currentThread().interrupt();
    module.onSend(1, 0, 0, Patterns.segment(0, 100));
    assertThat(Thread.interrupted()).isTrue();
  }
}
