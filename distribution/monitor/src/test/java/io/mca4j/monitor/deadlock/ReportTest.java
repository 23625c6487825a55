package io.mca4j.monitor.deadlock;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.monitor.stack.CallSite;
import io.mca4j.oob.Notices;
import io.mca4j.oob.Oob;
import io.mca4j.oob.inspect.Inspection.Envelope;
import io.mca4j.oob.inspect.Inspection.Role;
import io.mca4j.shell.wire.Codec;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class ReportTest {
  private static RankState waiting(int rank, String call, Envelope... envelopes) {
    return new RankState(
        0, rank, true, false, 0, 0, new CallSite(call, "A.java:7"), List.of(envelopes));
  }

  private static Envelope receive(int source, int context, int tag) {
    return new Envelope(Role.RECEIVE, source, context, tag, 0);
  }

  private static Envelope held(int source, int context, int tag) {
    return new Envelope(Role.HELD, source, context, tag, 8);
  }

  @Test
  void aLargeRingTakesOneLineAndAShortCycle() {
    List<String> lines =
        Report.of(
            IntStream.range(0, 256)
                .mapToObj(r -> waiting(r, "receive", receive((r + 255) % 256, 0, 1)))
                .toList());
    assertThat(lines).hasSize(2);
    assertThat(lines.getFirst())
        .isEqualTo(
            "ranks 0-255: receive at A.java:7 waits for a receive from (own rank - 1) mod 256 with tag 1 on the world");
    assertThat(lines.getLast())
        .startsWith("Cycle: rank 0 -> rank 255 -> rank 254")
        .endsWith("and 244 more ranks -> rank 0");
  }

  @Test
  void ranksThatWaitForTheSameRankShareALineAndAreNotInItsCycle() {
    List<String> lines =
        Report.of(
            IntStream.range(0, 6)
                .mapToObj(r -> waiting(r, "receive", receive(r == 5 ? 4 : 5, 4, 0)))
                .toList());
    assertThat(lines)
        .containsExactly(
            "ranks 0-4: receive at A.java:7 waits for a receive from rank 5 with tag 0 on communicator 2",
            "rank 5: receive at A.java:7 waits for a receive from rank 4 with tag 0 on communicator 2",
            "Cycle: rank 5 -> rank 4 -> rank 5");
  }

  @Test
  void aNearMissDiffersInOneThing() {
    RankState first =
        waiting(
            0,
            "receive",
            receive(1, 0, 8),
            held(1, 0, 7),
            held(2, 0, 8),
            held(1, 6, 8),
            held(2, 0, 7),
            held(1, 1, 8));
    RankState finished = new RankState(0, 2, true, false, 0, 0, null, List.of());
    assertThat(
            Report.of(
                List.of(
                    first, waiting(1, "probe", receive(Oob.ANY_SOURCE, 0, Oob.ANY_TAG)), finished)))
        .contains(
            "rank 1: probe at A.java:7 waits for a receive from any rank with any tag on the world",
            "rank 2: finished")
        .filteredOn(line -> line.startsWith("Near miss"))
        .containsExactly(
            "Near miss: rank 0 holds a message from rank 1 with tag 7; it waits for tag 8",
            "Near miss: rank 0 holds a message from rank 2 with tag 8; it waits for rank 1",
            "Near miss: rank 0 holds a message from rank 1 with tag 8 on communicator 3; it waits on the world");
  }

  @Test
  void theLongestAnswerFitsIntoANotice() {
    List<Envelope> most = Collections.nCopies(2 * Detector.MAX_ENVELOPES, held(1, 1, 1));
    CallSite call = new CallSite("startSynchronousSend", "\uFFFD".repeat(200));
    assertThat(Codec.encode(new RankState(0, 0, true, false, 0, 0, call, most)).length)
        .isLessThanOrEqualTo(Notices.MAX_BYTES);
  }

  @Test
  void ranksThatHaveAllFinishedAreNoDeadlock() {
    assertThat(
            Report.of(
                List.of(new RankState(0, 0, true, false, 0, 0, null, List.of(held(1, 0, 0))))))
        .isEmpty();
  }
}
