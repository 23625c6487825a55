package io.mca4j.oob.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.mca4j.framework.McaException;
import io.mca4j.mpool.Block;
import io.mca4j.oob.Oob;
import io.mca4j.oob.Request;
import io.mca4j.oob.internal.match.Op;
import io.mca4j.oob.internal.wire.Frame;
import io.mca4j.oob.testing.Cluster;
import io.mca4j.oob.testing.Patterns;
import io.mca4j.oob.transport.Link;
import io.mca4j.oob.transport.Transport;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The contract of {@link Oob}, on three ranks that one thread steps. */
final class MessagingTest extends SteppedJob {
  @BeforeEach
  void start() {
    cluster.start();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 1023, 1024, 1025, 8191, 8192, 8193, 100_000})
  void aMessageArrivesWhetherItOrItsReceiveComesFirst(int length) {
    for (int destination = 0; destination < 2; destination++) {
      Request early = oob(0).startSend(Patterns.segment(1, length), destination, 5);
      settle();
      assertReceives(destination, 0, 5, 1, length);
      oob(0).await(early, status);

      byte[] into = new byte[length];
      Request posted =
          oob(destination).startReceive(MemorySegment.ofArray(into), Oob.ANY_SOURCE, Oob.ANY_TAG);
      oob(0).send(Patterns.segment(2, length), destination, 6);
      oob(destination).await(posted, status);
      assertThat(List.of(status.source(), status.tag())).containsExactly(0, 6);
      assertThat(into).isEqualTo(Patterns.bytes(2, length));
    }
  }

  @Test
  void aShortMessageDoesNotOvertakeALongOne() {
    oob(0).startSend(Patterns.segment(1, RENDEZVOUS), 1, 7);
    oob(0).startSend(Patterns.segment(2, 8), 1, 7);
    settle();
    assertReceives(1, 0, 7, 1, RENDEZVOUS);
    assertReceives(1, 0, 7, 2, 8);
  }

  @Test
  void theReceivePostedFirstWinsWhateverItsWildcards() {
    int[][] patterns = {
      {Oob.ANY_SOURCE, 3}, {0, 3}, {Oob.ANY_SOURCE, Oob.ANY_TAG}, {0, Oob.ANY_TAG}, {0, 3}
    };
    List<Request> receives =
        Stream.of(patterns).map(p -> oob(1).startReceive(buffer(9), p[0], p[1])).toList();
    for (int length = 0; length < patterns.length; length++) {
      oob(0).send(buffer(length), 1, 3);
    }
    for (int length = 0; length < patterns.length; length++) {
      oob(1).await(receives.get(length), status);
      assertThat(status.bytes()).isEqualTo(length);
    }
  }

  @Test
  void aReservedTagNeverMatchesTheWildcard() {
    oob(0).send(Patterns.segment(1, 4), 1, -7);
    oob(0).send(Patterns.segment(2, 4), 1, 0);
    assertReceives(1, Oob.ANY_SOURCE, Oob.ANY_TAG, 2, 4);
    assertThat(oob(1).tryProbe(0, Oob.ANY_TAG, status)).isFalse();
    assertReceives(1, Oob.ANY_SOURCE, -7, 1, 4);
  }

  @ParameterizedTest
  @ValueSource(ints = {100, RENDEZVOUS})
  void aBufferThatIsTooSmallFailsOnlyThatReceive(int length) {
    Request send = oob(0).startSend(buffer(length), 1, 0);
    assertThatThrownBy(() -> oob(1).receive(buffer(10), 0, 0, status))
        .isInstanceOf(McaException.class)
        .hasMessageContainingAll("too small", "10 bytes", "has " + length);
    oob(0).await(send, status);
    oob(0).send(Patterns.segment(3, 5), 1, 0);
    assertReceives(1, 0, 0, 3, 5);
  }

  @Test
  void withoutCreditASendWaitsButALaterTagCanStillBeReceivedFirst() {
    reopen(Cluster.defaults().with("oob_base_credit", 4096L));
    cluster.start();
    List<Request> sends =
        IntStream.range(0, 50)
            .mapToObj(tag -> oob(0).startSend(Patterns.segment(tag, 500), 1, tag))
            .toList();
    settle();
    assertThat(sends.stream().filter(oob(0)::test).count())
        .isEqualTo(4096 / (500 + Frame.ENVELOPE_COST));
    for (int tag = 49; tag >= 0; tag--) {
      assertReceives(1, 0, tag, tag, 500);
    }
    settle();
    assertThat(oob(0).test(oob(0).startSend(buffer(500), 1, 0))).as("credit came back").isTrue();
  }

  @Test
  void probeDescribesWithoutConsuming() {
    assertThat(oob(1).tryProbe(Oob.ANY_SOURCE, Oob.ANY_TAG, status)).isFalse();
    oob(2).startSend(List.of(buffer(RENDEZVOUS), Patterns.segment(1, 3)), 1, 9);
    oob(1).probe(Oob.ANY_SOURCE, Oob.ANY_TAG, status);
    assertThat(List.of((long) status.source(), (long) status.tag(), status.bytes()))
        .containsExactly(2L, 9L, RENDEZVOUS + 3L);
    byte[] into = new byte[RENDEZVOUS + 3];
    oob(1).receive(MemorySegment.ofArray(into), 2, 9, status);
    assertThat(into).endsWith(Patterns.bytes(1, 3));
  }

  @Test
  void aCancelledReceiveMatchesNothingAndAMatchedOneCannotBeCancelled() {
    Request first = oob(1).startReceive(buffer(8), 0, 1);
    Request second = oob(1).startReceive(buffer(8), 0, 1);
    assertThat(oob(1).cancel(first)).isTrue();
    oob(0).send(buffer(8), 1, 1);
    settle();
    assertThat(oob(1).cancel(second)).isFalse();
    assertThat(oob(1).awaitAny(new Request[] {first, second})).isEqualTo(1);
    assertThat(oob(1).awaitAny(new Request[] {first, second})).isEqualTo(-1);
  }

  @Test
  void aWaitThatCanNeverEndFails() {
    Request refused = oob(0).startSend(buffer(RENDEZVOUS), 1, 4);
    oob(1).send(Patterns.segment(1, 2), 0, 0);
    oob(1).finish();
    assertThatThrownBy(() -> oob(0).await(refused, status))
        .hasMessageContaining("finished without receiving");
    assertReceives(0, 1, 0, 1, 2);
    assertThatThrownBy(() -> oob(0).receive(buffer(1), 1, 0, status))
        .hasMessageContaining("rank 1 on test, which has finished");
    assertThatThrownBy(() -> oob(0).receive(buffer(1), 0, 0, status))
        .hasMessageContaining("itself");
    oob(2).finish();
    assertThatThrownBy(() -> oob(0).probe(Oob.ANY_SOURCE, 0, status))
        .hasMessageContaining("no other rank is still running");
    assertThatThrownBy(() -> oob(1).send(buffer(1), 0, 0)).hasMessageContaining("has finished");
  }

  @Test
  void aRankThatBreaksDownWhileItWaitsForTheOthersEndsTheJob() {
    try (Arena arena = Arena.ofShared()) {
      Request _ = oob(0).startSend(arena.allocate(RENDEZVOUS), 1, 0);
    }
    Request _ = oob(1).startReceive(buffer(RENDEZVOUS), 0, 0);
    cluster.whileLeaving(this::settle);
    oob(0).finish();
    assertThat(cluster.aborts()).singleElement().asString().contains("closed before the send");
  }

  @Test
  void aRankThatIsShutDownWhileItWaitsForTheOthersDoesNotAbort() {
    cluster.whileLeaving(() -> cluster.kill(0));
    oob(0).finish();
    assertThat(cluster.aborts()).isEmpty();
  }

  @Test
  void aDeadPeerFailsTheCallsThatNeedIt() {
    Request receive = oob(0).startReceive(buffer(1), 1, 0);
    cluster.kill(1);
    cluster.reportDead(1);
    assertThatThrownBy(() -> oob(0).await(receive, status))
        .hasMessageContainingAll("rank 1", "it was killed");
    assertThatThrownBy(() -> oob(0).receive(buffer(1), Oob.ANY_SOURCE, 0, status))
        .hasMessageContaining("rank 1");
    oob(0).send(Patterns.segment(1, 1), 2, 0);
    assertReceives(2, 0, 0, 1, 1);
  }

  @Test
  void withNoCommonTransportASendSaysWhyAndALaterOneCanSucceed() {
    cluster.rank(0).serve(true);
    assertThatThrownBy(() -> oob(0).send(buffer(1), 1, 0))
        .hasMessageContainingAll(
            "cannot reach rank 1", "rank 0 has no transport", "rank 1 has mem");
    cluster.rank(0).serve(false, cluster.newTransport(0));
    oob(0).send(Patterns.segment(4, 9), 1, 0);
    assertReceives(1, 0, 0, 4, 9);
  }

  @Test
  void aPendingRequestRetainsItsBlock() {
    MemorySegment memory = Arena.ofAuto().allocate(8);
    AtomicInteger held = new AtomicInteger();
    cluster.retainWith(
        _ -> {
          held.incrementAndGet();
          return (Block)
              Proxy.newProxyInstance(
                  getClass().getClassLoader(),
                  new Class<?>[] {Block.class},
                  (_, method, _) ->
                      method.getName().equals("close") ? held.decrementAndGet() : memory);
        });
    Request first = oob(1).startReceive(memory, 0, 0);
    Request second = oob(1).startReceive(memory.asSlice(4), 0, 0);
    oob(0).send(buffer(8), 1, 0);
    oob(1).await(first, status);
    assertThat(held).hasValue(1);
    oob(1).cancel(second);
    assertThat(held).hasValue(0);
  }

  @Test
  void badArgumentsAndLimitsAreNamed() {
    reopen(Cluster.defaults().with("oob_base_max_requests", 1));
    cluster.start();
    assertThatThrownBy(() -> oob(0).send(buffer(1), 3, 0)).hasMessageContaining("ranks 0 to 2");
    assertThatThrownBy(() -> oob(0).startReceive(buffer(1).asReadOnly(), 1, 0))
        .hasMessageContaining("read-only");
    oob(0).startReceive(buffer(1), 1, 0);
    assertThatThrownBy(() -> oob(0).startReceive(buffer(1), 1, 0))
        .hasMessageContaining("oob_base_max_requests");
    assertThatThrownBy(() -> cluster.rank(0).interception().positions())
        .hasMessageContaining("1 requests pending");
  }

  @Test
  void aMalformedFrameFailsItsLinkOnly() throws IOException {
    for (long seed = 0; seed < 300; seed++) {
      reopen(Cluster.defaults());
      cluster.start();
      Transport rogue = cluster.newTransport(1);
      Link link = rogue.connect(0, oob(0).contacts().getFirst());
      SplittableRandom random = new SplittableRandom(seed);
      String hello = rogue.contact() + " " + Frame.VERSION + " 0 0 false test ";
      link.trySend(
          Frame.word(Frame.HELLO, Frame.VERSION),
          1000,
          Frame.of(hello),
          0,
          seed % 5 == 0 ? random.nextInt(hello.length()) : hello.length(),
          false);
      for (int i = 0; i < 7; i++) {
        int length = random.nextInt(20);
        link.trySend(
            Frame.word(random.nextInt(Frame.LAST_ACK + 2), random.nextInt(3)),
            random.nextBoolean() ? random.nextLong() : random.nextInt(3),
            Patterns.segment(seed, length),
            0,
            length,
            false);
      }
      IntStream.range(0, 200).forEach(_ -> cluster.step());
      oob(2).send(Patterns.segment(seed, 4), 0, 77);
      assertReceives(0, 2, 77, seed, 4);
    }
  }

  @Test
  void thePollThatGivesUpOnAPeerCountsAsWorkSoThatTheWaitDoesNotSleep() {
    cluster.rank(0).serve(true);
    Op send = (Op) oob(0).startSend(buffer(1), 1, 0);
    int work = 0;
    for (int steps = 0; !send.done && steps < 2_000_000; steps++) {
      work = cluster.step();
    }
    assertThat(send.failure.message()).contains("cannot reach rank 1");
    assertThat(work).isPositive();
  }

  @Test
  void aSendWhosePiecesHaveLeftEndsWithoutIdlingThoughItsReceiverStalls() {
    MemorySegment message = Patterns.segment(1, RENDEZVOUS);
    byte[] into = new byte[RENDEZVOUS];
    Request send = oob(0).startSend(message, 1, 0);
    settle();
    Request receive = oob(1).startReceive(MemorySegment.ofArray(into), 0, 0);
    for (int polls = 0; cluster.rank(0).poll() == 0; polls++) {
      assertThat(polls).as("polls before the first piece").isLessThan(1000);
    }
    for (int polls = 0; cluster.rank(0).poll() > 0; polls++) {
      assertThat(polls).as("polls that claim to work").isLessThan(1000);
    }
    assertThat(((Op) send).done).isTrue();

    message.fill((byte) 0);
    oob(1).await(receive, status);
    assertThat(into).isEqualTo(Patterns.bytes(1, RENDEZVOUS));
  }

  @Test
  void awaitAllIdlesNoMoreOnceMessagingHasStopped() {
    cluster.close();
    cluster =
        Cluster.stepped(
                2,
                Cluster.defaults(),
                1,
                () -> {
                  idleSteps++;
                  cluster.rank(0).close();
                })
            .start();
    Request[] receives = new Request[10];
    Arrays.setAll(receives, tag -> oob(0).startReceive(buffer(1), 1, tag));
    assertThatThrownBy(() -> oob(0).awaitAll(receives)).hasMessageContaining("shut down");
    assertThat(idleSteps).isEqualTo(1);
  }
}
