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
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class PessimistTest {
  private static final MemorySegment MESSAGE = Patterns.segment(1, 5000);

  private final LoneRank rank = new LoneRank();
  private final Storage storage = new MemoryStorage();
  private Pessimist module = restart();

  private Pessimist restart() {
    module = rank.module(() -> storage, Log.MIN_CHUNK_BYTES);
    module.begin();
    return module;
  }

  private void checkpoint(long sent, long arrived, Long... undelivered) {
    module.checkpoint(
        new Positions(0, List.of(new Positions.Channel(1, sent, arrived, List.of(undelivered)))),
        List.of(MESSAGE));
  }

  private long counter(String name) {
    return module.counters().get(name);
  }

  private void assertStops(Runnable step, String... texts) {
    assertThatThrownBy(step::run).isInstanceOf(McaException.class).hasMessageContainingAll(texts);
    assertThat(rank.aborts.getLast()).contains(texts).startsWith("vprotocol/pessimist on rank 0");
  }

  @Test
  void pollingDoesNotGrowTheLog() {
    for (int i = 0; i < 100_000; i++) {
      module.onChoice(i % 2 == 0 ? Choice.TEST : Choice.PROBE, -(i % 2));
    }
    assertThat(counter("reserved_bytes")).isZero();
    assertThat(restart().counters()).containsEntry("events_to_replay", 100_000L);
  }

  @Test
  void spaceIsReusedOnceBothHaveMadeACheckpoint() {
    module.restore(_ -> {});
    for (int sent = 1; sent <= 5000; sent++) {
      module.onSend(1, 0, sent - 1, MESSAGE);
      module.onMatch(sent, true, 1, sent, 0);
      module.onChoice(Choice.CLOCK, sent);
      if (sent % 50 == 0) {
        checkpoint(sent, 0);
        rank.acknowledge(sent);
      }
    }
    assertThat(counter("reserved_bytes"))
        .as("after 25 MB, in rounds of 250 kB")
        .isLessThan(1_000_000);
  }

  @Test
  void messageIsKeptUntilTheSendersOwnCheckpointHasPassedIt() {
    module.restore(_ -> {});
    module.onSend(1, 0, 0, MESSAGE);
    rank.acknowledge(1);
    assertThat(module.read(1, 0).payload().mismatch(MESSAGE)).isEqualTo(-1);
    checkpoint(1, 0);
    assertStops(() -> module.read(1, 0), "message 0, which was freed");
  }

  @Test
  void noticeStopsAtTheOldestUndeliveredAndIsRepeatedAfterARestart() {
    module.restore(_ -> {});
    checkpoint(0, 9, 4L, 6L);
    restart().onReconnect(1);
    assertThat(rank.noticesSent).containsExactly(4L, 4L);
  }

  @Test
  void aPeerKeepsWhatItMayStillBeResending() {
    module.restore(_ -> {});
    checkpoint(0, 9, 4L);
    restart().restore(_ -> {});
    checkpoint(0, 9);
    assertThat(rank.noticesSent).as("5 to 8 may be yet to come again").containsExactly(4L, 4L);
    checkpoint(0, 10);
    assertThat(rank.noticesSent).endsWith(10L);
  }

  @Test
  void limitStopsTheJobAndNamesTheParameter() {
    rank.context.with(PessimistComponent.LIMIT, 1L << 20);
    assertStops(
        () -> LongStream.range(0, 300).forEach(sequence -> module.onSend(1, 0, sequence, MESSAGE)),
        "log is full",
        "vprotocol_pessimist_limit=1048576");
    assertThat(counter("reserved_bytes")).isLessThanOrEqualTo(1 << 20);
    assertThat(counter("sends_logged") * MESSAGE.byteSize()).isGreaterThan(900_000);
  }

  @Test
  void freeChunksMakeWayForALargerMessage() {
    rank.context.with(PessimistComponent.LIMIT, 1L << 20);
    module.restore(_ -> {});
    LongStream.range(0, 150).forEach(sequence -> module.onSend(1, 0, sequence, MESSAGE));
    checkpoint(150, 0);
    rank.acknowledge(150);
    module.onSend(1, 0, 150, Patterns.segment(2, 900_000));
    assertThat(counter("reserved_bytes")).isBetween(900_000L, 1L << 20);
  }

  @Test
  void fullDiskStopsTheJobAndNamesTheParameter(@TempDir Path folder) throws IOException {
    module = rank.module(() -> FileStorage.in(folder), Log.MIN_CHUNK_BYTES);
    module.begin();
    Files.createSymbolicLink(folder.resolve("chunk-0"), Path.of("/dev/full"));
    assertStops(
        () -> module.onSend(1, 0, 0, MESSAGE),
        "cannot write the log in " + folder,
        "No space left",
        "vprotocol_pessimist_dir");
    module.finish();
  }

  @Test
  void aFileInPlaceOfTheFolderIsNamedWithTheReason(@TempDir Path folder) throws IOException {
    Path file = Files.createFile(folder.resolve("rank-0"));
    assertThatThrownBy(() -> rank.module(() -> FileStorage.in(file), Log.MIN_CHUNK_BYTES).begin())
        .isInstanceOf(McaException.class)
        .hasMessageContainingAll(file.toString(), "AlreadyExists", "vprotocol_pessimist_dir");
  }

  @Test
  void everyKindOfDivergenceIsCaught() {
    module.onSend(1, 3, 0, MESSAGE);
    module.onChoice(Choice.CLOCK, 1);
    module.onMatch(0, true, 1, 0, 0);
    MemorySegment changed = Patterns.segment(1, 5000);
    changed.set(ValueLayout.JAVA_BYTE, 4321, (byte) ~changed.get(ValueLayout.JAVA_BYTE, 4321));

    assertStops(
        () -> restart().onSend(1, 3, 0, changed),
        "not deterministic",
        "message 0 to rank 1",
        "at byte 4321");
    assertStops(() -> restart().onSend(1, 4, 0, MESSAGE), "has tag 4", "had tag 3");
    assertStops(() -> restart().onSend(1, 3, 0, MemorySegment.NULL), "0 bytes in the replay");
    assertStops(() -> restart().onSend(0, 3, 0, MESSAGE), "sends message 0 to rank 0");
    assertStops(
        () -> restart().replay(Choice.TEST),
        "is a test in the replay, but was a reading of the clock");
    assertStops(() -> restart().onPost(0, 1, 0), "was from any source");
    assertStops(() -> restart().onFinish(), "the replay ends");
    assertThat(restart().replay(Choice.CLOCK)).isEqualTo(1);
    assertStops(() -> module.replay(Choice.CLOCK), "still has 1 other sends");
  }

  @Test
  void aMessageOfAnyLengthKeepsItsContext() {
    MemorySegment longer = Patterns.segment(2, 100_001);
    module.onSend(1, 7, 3, 0, longer);
    module.onSend(1, 8, 3, 1, MESSAGE);
    assertThat(restart().read(1, 0).context()).isEqualTo(7);
    assertThat(module.read(1, 0).payload().mismatch(longer)).isEqualTo(-1);
    module.onSend(1, 7, 3, 0, longer);
    assertStops(() -> module.onSend(1, 7, 3, 1, MESSAGE), "message 1", "another communicator");
  }

  @Test
  void aCheckpointKeepsTheClock() {
    module.restore(_ -> {});
    module.checkpoint(new Positions(0, List.of(), 1234), List.of());
    assertThat(rank.module(() -> storage, Log.MIN_CHUNK_BYTES).begin().clock()).isEqualTo(1234);
  }

  @Test
  void aRecordIsCheckedOnceForRepeatedReadsUntilItsChunkIsReused() {
    module.restore(_ -> {});
    for (int sequence = 0; sequence < 3; sequence++) {
      MemorySegment message = Patterns.segment(sequence, 100_000);
      module.onSend(1, 0, sequence, message);
      assertThat(module.read(1, sequence)).isSameAs(module.read(1, sequence));
      assertThat(module.read(1, sequence).payload().mismatch(message)).isEqualTo(-1);
      checkpoint(sequence + 1, 0);
      rank.acknowledge(sequence + 1);
    }
  }

  @Test
  void cancelInAReplayOverridesAMatchThatTheProgramNeverSaw() {
    module.onMatch(0, true, 1, 0, 0);
    assertThat(restart().onPost(0, Oob.ANY_SOURCE, 0)).isEqualTo(1);
    module.onCancel(0);
    assertThat(restart().onPost(0, Oob.ANY_SOURCE, 0)).isEqualTo(Interceptor.NO_SOURCE);
    module.onFinish();
  }

  @Test
  void checkpointsNeedARestoreBeforeAnyMessage() {
    assertThatThrownBy(() -> checkpoint(0, 0)).hasMessageContaining("needs a call of restore");
    module.onPost(0, 1, 0);
    assertThatThrownBy(() -> module.restore(_ -> {})).hasMessageContaining("before any message");

    restart().restore(_ -> {});
    checkpoint(0, 0);
    assertStops(() -> restart().onPost(0, 1, 0), "does not begin with restore");
  }

  @Test
  void loggingAllocatesNothingOnceWarm() {
    var threads =
        (com.sun.management.ThreadMXBean) java.lang.management.ManagementFactory.getThreadMXBean();
    MemorySegment small = Patterns.segment(1, 8);
    long before = 0;
    for (int i = 0; i < 400_000; i++) {
      before = i == 200_000 ? threads.getCurrentThreadAllocatedBytes() : before;
      module.onSend(1, 0, i, small);
      module.onPost(i, Oob.ANY_SOURCE, 0);
      module.onMatch(i, true, 1, i, 8);
    }
    assertThat(threads.getCurrentThreadAllocatedBytes() - before)
        .as("bytes for 200,000 messages")
        .isLessThan(100_000);
  }
}
