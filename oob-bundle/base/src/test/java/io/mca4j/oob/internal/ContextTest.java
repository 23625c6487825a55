package io.mca4j.oob.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.framework.McaException.Kind;
import io.mca4j.oob.Context;
import io.mca4j.oob.Oob;
import io.mca4j.oob.Request;
import io.mca4j.oob.testing.Patterns;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Groups of ranks with their own matching. */
final class ContextTest extends SteppedJob {
  private static final int[] RANKS = {2, 0};
  private static final int[] IDS = {7, 5};

  @BeforeEach
  void start() {
    cluster.start();
  }

  private Context member(int member) {
    return oob(RANKS[member]).context(IDS[member], RANKS, IDS);
  }

  @ParameterizedTest
  @ValueSource(ints = {8, RENDEZVOUS})
  void aMessageWaitsForItsContextAndMatchesNoOther(int length) {
    Context first = member(0);
    Request send = first.startSend(Patterns.segment(1, length), 1, 3);
    settle();
    assertThat(oob(0).tryProbe(Oob.ANY_SOURCE, Oob.ANY_TAG, status)).isFalse();
    Context second = member(1);
    assertReceives(second, Oob.ANY_SOURCE, Oob.ANY_TAG, 1, length);
    assertThat(status.source()).isZero();
    oob(2).await(send, status);

    second.send(Patterns.segment(2, 4), 1, 0);
    oob(0).send(Patterns.segment(3, 4), 0, 0);
    assertReceives(0, 0, 0, 3, 4);
    assertReceives(second, 1, 0, 2, 4);
    assertThat(status.source()).isOne();
  }

  @Test
  void aWaitForAnyMemberFailsOnceTheMembersHaveFinished() {
    Context second = member(1);
    oob(2).finish();
    assertFails(
        Kind.DEADLOCK, "no other rank", () -> second.receive(buffer(1), Oob.ANY_SOURCE, 0, status));
  }

  @Test
  void closingKeepsPendingReceivesAndReleasesOtherSenders() {
    Context first = member(0);
    Context second = member(1);
    Request pending = second.startReceive(buffer(4), 0, 1);
    Request unwanted = first.startSend(buffer(RENDEZVOUS), 1, 2);
    settle();
    second.close();
    second.close();
    first.await(unwanted, status);
    first.send(buffer(4), 1, 1);
    oob(0).await(pending, status);
    assertThat(status.bytes()).isEqualTo(4);
    assertFails(Kind.BAD_STATE, "closed", () -> second.send(buffer(1), 0, 0));
  }

  @Test
  void aDiscardedContextHoldsNoLaterSender() {
    member(1).discard();
    member(0).send(buffer(RENDEZVOUS), 1, 0);
    assertThat(cluster.rank(0).counters()).containsEntry("unexpected_messages", 0L);
  }

  @Test
  void badGroupsAreRefused() {
    member(1);
    assertFails(Kind.BAD_ARGUMENT, "opened before", () -> member(1));
    assertFails(Kind.BAD_ARGUMENT, "1 or more", () -> oob(0).context(0, RANKS, IDS));
    assertFails(Kind.BAD_ARGUMENT, "rank 3", () -> oob(0).context(9, new int[] {3, 0}, IDS));
    assertFails(Kind.BAD_ARGUMENT, "ranks 0 to 1", () -> member(0).send(buffer(1), 2, 0));
  }
}
