package io.mca4j.oob.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.mca4j.framework.McaException.Kind;
import io.mca4j.mpool.Block;
import io.mca4j.oob.Message;
import io.mca4j.oob.Oob;
import io.mca4j.oob.Request;
import io.mca4j.oob.testing.Patterns;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Synchronous sends, exchanges, claimed messages, and waits with a timeout. */
final class CallsTest extends SteppedJob {
  @BeforeEach
  void start() {
    cluster.start();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 8, RENDEZVOUS})
  void aSynchronousSendWaitsForItsReceive(int length) {
    for (int destination = 0; destination < 2; destination++) {
      Request send = oob(0).startSynchronousSend(Patterns.segment(1, length), destination, 0);
      settle();
      assertThat(oob(0).test(send)).isFalse();
      assertReceives(destination, 0, 0, 1, length);
      oob(0).await(send, status);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {8, RENDEZVOUS})
  void anExchangeDoesNotWaitForItsSendBeforeItReceives(int length) {
    Request theirs = oob(1).startSend(Patterns.segment(1, length), 0, 4);
    MemorySegment there = buffer(length);
    Request _ = oob(1).startReceive(there, 0, 3);
    MemorySegment here = buffer(length);
    oob(0).sendReceive(Patterns.segment(2, length), 1, 3, here, 1, Oob.ANY_TAG, status);
    assertThat(status.tag()).isEqualTo(4);
    assertThat(status.count(ValueLayout.JAVA_INT)).isEqualTo(length / 4);
    oob(1).await(theirs, status);
    settle();
    assertThat(here.mismatch(Patterns.segment(1, length))).isEqualTo(-1);
    assertThat(there.mismatch(Patterns.segment(2, length))).isEqualTo(-1);
  }

  @Test
  void aMessageThatDoesNotFitIsStillDescribed() {
    oob(1).send(buffer(9), 0, 6);
    assertFails(
        Kind.TRUNCATED, "too small", () -> oob(0).receive(buffer(1), 1, Oob.ANY_TAG, status));
    assertThat(status).hasToString("9 bytes from rank 1 with tag 6");
  }

  @ParameterizedTest
  @ValueSource(ints = {8, RENDEZVOUS})
  void aClaimedMessageGoesToItsOwnReceiveAlone(int length) {
    assertThat(oob(1).tryClaim(0, 0, status)).isNull();
    Request _ = oob(0).startSend(Patterns.segment(1, length), 1, 0);
    oob(0).send(Patterns.segment(2, 4), 1, 0);
    Message first = oob(1).claim(Oob.ANY_SOURCE, 0, status);
    assertReceives(1, 0, 0, 2, 4);
    assertFails(Kind.BAD_STATE, "pending", () -> cluster.rank(1).interception().positions());
    MemorySegment into = buffer(length);
    oob(1).await(oob(1).startReceive(into, first), status);
    assertThat(into.mismatch(Patterns.segment(1, length))).isEqualTo(-1);
    assertFails(Kind.BAD_STATE, "already", () -> oob(1).startReceive(into, first));
  }

  @Test
  void aWaitThatTimesOutOrIsInterruptedLeavesItsRequestPending() throws InterruptedException {
    Request[] receive = {oob(0).startReceive(buffer(1), 0, 0)};
    assertThat(oob(0).awaitAny(receive, Duration.ofMillis(20))).isEqualTo(Oob.TIMED_OUT);
    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> oob(0).awaitAny(receive, Duration.ofHours(1)))
        .isInstanceOf(InterruptedException.class);
    assertThat(Thread.interrupted()).isFalse();
    oob(0).send(buffer(1), 0, 0);
    assertThat(oob(0).awaitAny(receive, Duration.ZERO)).isZero();
  }

  @Test
  void aLongSendToOneselfThatFailedMatchesNothing() {
    Request send = oob(0).startSend(buffer(100_000), 0, 0);
    assertFails(Kind.DEADLOCK, "to itself", () -> oob(0).await(send, status));
    assertFails(Kind.DEADLOCK, "has not sent", () -> oob(0).receive(buffer(100_000), 0, 0, status));
  }

  @Test
  void aFaultOfThisRankIsNotBlamedOnThePeer() {
    MemorySegment unusable = Arena.ofAuto().allocate(8);
    cluster.retainWith(
        _ ->
            (Block)
                Proxy.newProxyInstance(
                    getClass().getClassLoader(),
                    new Class<?>[] {Block.class},
                    (_, method, _) -> {
                      if (method.getName().equals("close")) {
                        throw new IllegalStateException("a broken pool");
                      }
                      return unusable;
                    }));
    Request _ = oob(0).startReceive(unusable, 1, 0);
    oob(1).send(buffer(8), 0, 0);
    settle();
    assertFails(Kind.OTHER, "Messaging on rank 0 has stopped", () -> oob(0).send(buffer(1), 2, 0));
    assertThat(oob(0).peers()).allSatisfy(peer -> assertThat(peer.notes()).isEmpty());
  }

  @Test
  void aNoticeCanBeWaitedForUnlessItsSenderHasDied() {
    List<Integer> heard = new ArrayList<>();
    cluster.rank(0).notices().listen("topic", (source, _) -> heard.add(source));
    assertThat(cluster.rank(1).notices().trySend(0, "topic", new byte[1])).isTrue();
    cluster.rank(0).notices().await(1, () -> !heard.isEmpty());
    assertThat(heard).containsExactly(1);
    cluster.kill(2);
    cluster.reportDead(2);
    assertFails(Kind.PEER_FAILED, "killed", () -> cluster.rank(0).notices().await(2, () -> false));
  }
}
