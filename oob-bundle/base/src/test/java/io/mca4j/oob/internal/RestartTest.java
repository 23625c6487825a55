package io.mca4j.oob.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.framework.McaException.Kind;
import io.mca4j.oob.Oob;
import io.mca4j.oob.Request;
import io.mca4j.oob.intercept.Interceptor;
import io.mca4j.oob.intercept.Journal;
import io.mca4j.oob.intercept.Positions;
import io.mca4j.oob.testing.Cluster;
import io.mca4j.oob.testing.Patterns;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the base does for a logged job, with journals that are plain lists. */
final class RestartTest extends SteppedJob {
  private final List<ListJournal> journals = Stream.generate(ListJournal::new).limit(3).toList();

  private static final class ListJournal implements Interceptor, Journal {
    private final List<List<Entry>> sent =
        Stream.<List<Entry>>generate(ArrayList::new).limit(3).toList();

    @Override
    public void onSend(
        int destination, int context, int tag, long sequence, MemorySegment payload) {
      if (sequence == end(destination)) {
        sent.get(destination)
            .add(new Entry(context, tag, buffer((int) payload.byteSize()).copyFrom(payload)));
      }
    }

    @Override
    public long end(int destination) {
      return sent.get(destination).size();
    }

    @Override
    public Entry read(int destination, long sequence) {
      return sent.get(destination).get((int) sequence);
    }
  }

  @BeforeEach
  void start() {
    reopen(Cluster.defaults().with("oob_base_credit", 8192L));
    IntStream.range(0, 3).forEach(rank -> log(rank, Positions.START));
    cluster.start();
  }

  private void log(int rank, Positions from) {
    cluster.rank(rank).interception().recoverFrom(from, journals.get(rank));
    cluster.rank(rank).interception().intercept(journals.get(rank));
  }

  private void restart(int rank, Positions from) {
    cluster.kill(rank);
    cluster.restart(rank);
    log(rank, from);
    oob(rank).start();
  }

  @ParameterizedTest
  @ValueSource(ints = {8, 2000})
  void aLongJournalDoesNotFloodTheRestartedRank(int length) {
    int messages = 5000;
    for (int id = 0; id < messages; id++) {
      Request _ = oob(0).startSend(Patterns.segment(id, length), 1, 0);
      assertReceives(1, 0, 0, id, length);
    }
    restart(1, Positions.START);
    for (int id = 0; id < messages; id++) {
      assertReceives(1, 0, 0, id, length);
      if (id % 1000 == 0) {
        IntStream.range(0, 20).forEach(_ -> settle());
        assertThat(oob(1).peers().getFirst().received() - id).as("messages held").isLessThan(2200);
      }
    }
  }

  @Test
  void aWithheldMessageComesWhenItIsWaitedFor() {
    for (int tag = 0; tag < 3000; tag++) {
      Request _ = oob(0).startSend(Patterns.segment(tag, 8), 1, tag);
    }
    restart(1, Positions.START);
    assertReceives(1, 0, 2999, 2999, 8);
    assertReceives(1, 0, 0, 0, 8);
  }

  @ParameterizedTest
  @ValueSource(strings = {"test", "tryProbe", "awaitAny"})
  void pollingForOneRankFreesAnotherThatWaitsBehindAWithheldMessage(String poll)
      throws InterruptedException {
    Request _ = oob(0).startSend(buffer(RENDEZVOUS), 1, 0);
    settle();
    restart(1, Positions.START);
    Request behind = oob(0).startSend(buffer(8), 1, 1);
    Request other = oob(1).startReceive(buffer(8), 2, 0);
    settle();
    assertThat(oob(0).test(behind)).isFalse();
    switch (poll) {
      case "test" -> assertThat(oob(1).test(other)).isFalse();
      case "tryProbe" -> assertThat(oob(1).tryProbe(2, 1, status)).isFalse();
      default ->
          assertThat(oob(1).awaitAny(new Request[] {other}, Duration.ZERO))
              .isEqualTo(Oob.TIMED_OUT);
    }
    settle();
    assertThat(oob(0).test(behind)).isTrue();
  }

  @Test
  void aResentMessageKeepsItsContext() {
    int[] ranks = {0, 1};
    int[] ids = {4, 9};
    oob(0).context(4, ranks, ids).send(Patterns.segment(1, 8), 1, 0);
    restart(1, Positions.START);
    assertReceives(oob(1).context(9, ranks, ids), 0, 0, 1, 8);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void aSynchronousSendStillWaitsAfterARestartOfEitherEnd(int killed) {
    Request send = oob(0).startSynchronousSend(Patterns.segment(1, 8), 1, 0);
    settle();
    restart(killed, Positions.START);
    if (killed == 0) {
      send = oob(0).startSynchronousSend(Patterns.segment(1, 8), 1, 0);
    }
    settle();
    assertThat(oob(0).test(send)).isFalse();
    assertReceives(1, 0, 0, 1, 8);
    oob(0).await(send, status);

    restart(0, Positions.START);
    oob(0).await(oob(0).startSynchronousSend(Patterns.segment(1, 8), 1, 0), status);
  }

  @Test
  void theClockGoesOnFromItsReadingInTheCheckpoint() {
    long ahead = oob(0).clock() + Duration.ofHours(1).toNanos();
    restart(0, new Positions(0, List.of(), ahead));
    long first = oob(0).clock();
    assertThat(first).isGreaterThanOrEqualTo(ahead);
    assertThat(cluster.rank(0).interception().positions().clock()).isEqualTo(first);
  }

  @Test
  void aLinkThatBreaksBetweenLivingRanksIsReportedBeforeTheRestartTimeout() {
    oob(0).send(buffer(1), 1, 0);
    settle();
    cluster.breakLinks(1);
    assertFails(
        Kind.PEER_FAILED, "while both were running", () -> oob(0).receive(buffer(1), 1, 0, status));
    assertFails(
        Kind.PEER_FAILED, "while both were running", () -> oob(1).receive(buffer(1), 0, 1, status));
  }
}
