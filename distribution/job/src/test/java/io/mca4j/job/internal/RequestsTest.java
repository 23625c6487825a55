package io.mca4j.job.internal;

import static io.mca4j.job.internal.Ranks.run;
import static java.lang.foreign.MemorySegment.NULL;
import static java.lang.foreign.MemorySegment.ofArray;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.mca4j.job.Communicator;
import io.mca4j.job.Job;
import io.mca4j.job.PersistentRequest;
import io.mca4j.job.Segments;
import io.mca4j.oob.Message;
import io.mca4j.oob.Request;
import io.mca4j.oob.Status;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

final class RequestsTest {
  @Test
  void partsOfArraysAndBuffersAreMessages() throws Exception {
    run(
        1,
        job -> {
          job.send(Segments.of(new float[] {1, 2, 3, 4}, 1, 2), 0, 0);
          float[] floats = new float[5];
          assertThat(job.receive(Segments.of(floats, 2, 3), 0, 0).count(JAVA_FLOAT)).isEqualTo(2);
          assertThat(floats).containsExactly(0, 0, 2, 3, 0);

          job.send(Segments.copyOf(new boolean[] {false, true, false}, 1, 2), 0, 0);
          ByteBuffer buffer = ByteBuffer.allocateDirect(4).position(2);
          job.receive(Segments.of(buffer), 0, 0);
          boolean[] flags = {true, true, true, true};
          Segments.copy(Segments.of(buffer, 1, 3), flags, 1);
          assertThat(flags).containsExactly(true, false, true, false);
          assertThatThrownBy(() -> Segments.of(floats, 4, 2))
              .hasMessageContaining("offset 4 and count 2");
        });
  }

  @Test
  void sendReceiveShiftsALongBufferInPlace() throws Exception {
    run(
        3,
        job -> {
          MemorySegment buffer = ofArray(new byte[300_000]).fill((byte) job.rank());
          int before = (job.rank() + 2) % 3;
          assertThatThrownBy(() -> job.sendReceive(buffer, 3, buffer, before, 0))
              .hasMessageContaining("3");
          assertThat(job.sendReceive(buffer, (job.rank() + 1) % 3, buffer, before, 0).source())
              .isEqualTo(before);
          assertThat(buffer.mismatch(ofArray(new byte[300_000]).fill((byte) before))).isEqualTo(-1);
        });
  }

  @Test
  void theNullRankCompletesAtOnce() throws Exception {
    run(
        1,
        job -> {
          job.send(new int[1], Job.NO_RANK, 0);
          Status claimed = new Status();
          Request[] requests = {
            job.startSynchronousSend(NULL, Job.NO_RANK, 0),
            job.startReceive(NULL, job.claim(Job.NO_RANK, 0, claimed))
          };
          assertThat(job.awaitSome(requests)).containsExactly(0, 1);
          assertThat(job.awaitAny(requests)).isEqualTo(-1);
          assertThat(
                  List.of(
                      claimed,
                      job.await(requests[1]),
                      job.receive(new int[1], Job.NO_RANK, 0),
                      job.tryProbe(Job.NO_RANK, 0).orElseThrow()))
              .allMatch(status -> status.source() == Job.NO_RANK && status.bytes() == 0);
        });
  }

  @Test
  void aSynchronousSendWaitsForItsReceiveAndAClaimHidesAMessage() throws Exception {
    run(
        2,
        job -> {
          if (job.rank() == 0) {
            Request send = job.startSynchronousSend(ofArray(new int[] {1}), 1, 0);
            job.send(new int[] {2}, 1, 0);
            job.barrier();
            assertThat(job.test(send)).isFalse();
            job.barrier();
            job.await(send);
          } else {
            job.barrier();
            job.barrier();
            Message first = job.claim(Job.ANY_SOURCE, 0, new Status());
            int[] got = new int[2];
            job.receive(Segments.of(got, 1, 1), 0, 0);
            assertThat(job.tryClaim(0, 0, new Status())).isEmpty();
            job.await(job.startReceive(Segments.of(got, 0, 1), first));
            assertThat(got).containsExactly(1, 2);
          }
        });
  }

  @Test
  void persistentRequestsRepeat() throws Exception {
    run(
        2,
        job -> {
          int[] out = new int[1];
          int[] in = new int[1];
          PersistentRequest send = job.prepareSend(ofArray(out), 1 - job.rank(), 0);
          PersistentRequest receive = job.prepareReceive(ofArray(in), 1 - job.rank(), 0);
          assertThat(job.awaitAny(send, receive)).isEqualTo(-1);
          for (out[0] = 1; out[0] < 4; out[0]++) {
            receive.start();
            send.start();
            assertThatThrownBy(receive::start).hasMessageContaining("still active");
            assertThat(List.of(job.awaitAny(send, receive), job.awaitAny(send, receive)))
                .containsExactlyInAnyOrder(0, 1);
            assertThat(in).isEqualTo(out);
          }
          receive.start();
          assertThat(job.cancel(receive)).isTrue();
          assertThat(job.testAny(receive)).isEqualTo(-1);
          assertThatThrownBy(() -> job.prepareSend(NULL, 2, 0))
              .hasMessageContaining("bad destination 2");
        });
  }

  @Test
  void timeoutsAndInterruptsLeaveEveryKindOfRequestPending() throws Exception {
    run(
        2,
        job -> {
          if (job.rank() == 1) {
            job.receive(NULL, 0, 0);
            job.send(NULL, 0, 0);
            job.await(job.startBarrier());
            return;
          }
          Request receive = job.startReceive(NULL, 1, 0);
          assertStaysPending(job, receive);
          Request barrier = job.startBarrier();
          assertStaysPending(job, barrier);
          assertThat(job.testSome(receive, barrier)).isEmpty();
          assertThat(job.testAll(receive, barrier)).isFalse();
          assertThatThrownBy(() -> job.cancel(barrier)).hasMessageContaining("a collective");
          job.send(NULL, 1, 0);
          job.await(receive);
          assertThat(job.awaitSome(receive, barrier)).containsExactly(1);
          assertThat(job.awaitSome(receive, barrier)).isEmpty();
        });
  }

  private static void assertStaysPending(Job job, Request request) {
    try {
      assertThat(job.await(request, Duration.ofMillis(2))).isEmpty();
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
    Thread.currentThread().interrupt();
    assertThat(job.testAny(request)).isEqualTo(Job.TIMED_OUT);
    assertThatThrownBy(() -> job.await(request, Duration.ofDays(1)))
        .isInstanceOf(InterruptedException.class);
  }

  /** Rank 0 blocks until rank 1 has finished a barrier, whose later rounds need rank 0. */
  @Test
  void aStartedCollectiveAdvancesInEveryBlockingCall() throws Exception {
    run(
        4,
        job -> {
          Communicator pair = job.split(job.rank() / 2, 0);
          MemorySegment big = ofArray(new byte[1 << 20]);
          Runnable send = () -> pair.send(NULL, 0, 0);
          Runnable receive = () -> pair.receive(NULL, 1, 0);
          Consumer<Runnable> whileRank1Sends = call -> blockOn(job, call, send);
          whileRank1Sends.accept(receive);
          whileRank1Sends.accept(() -> job.await(pair.startReceive(NULL, 1, 0)));
          whileRank1Sends.accept(() -> job.awaitAll(pair.startReceive(NULL, 1, 0)));
          whileRank1Sends.accept(
              () -> {
                Request seen = pair.startSend(NULL, 0, 9);
                pair.receive(NULL, 0, 9);
                job.await(seen);
                assertThat(job.awaitAny(seen, pair.startReceive(NULL, 1, 0))).isEqualTo(1);
              });
          whileRank1Sends.accept(() -> pair.receive(NULL, pair.probe(1, 0).source(), 0));
          whileRank1Sends.accept(
              () -> job.await(pair.startReceive(NULL, pair.claim(1, 0, new Status()))));
          blockOn(job, () -> pair.send(big, 1, 0), () -> pair.receive(big, 0, 0));
          blockOn(job, () -> pair.synchronousSend(NULL, 1, 0), () -> pair.receive(NULL, 0, 0));
          blockOn(
              job,
              () -> pair.sendReceive(NULL, 1, NULL, 1, 0),
              () -> pair.sendReceive(NULL, 0, NULL, 0, 0));
          blockOn(job, pair::barrier, pair::barrier);
        });
  }

  private static void blockOn(Job job, Runnable onRank0, Runnable laterOnRank1) {
    // Rank 0 starts first, so that it cannot get through the barrier in its start call.
    if (job.rank() == 0) {
      Request barrier = job.startBarrier();
      for (int other = 1; other < job.size(); other++) {
        job.send(NULL, other, 1);
      }
      onRank0.run();
      job.await(barrier);
      return;
    }
    job.receive(NULL, 0, 1);
    job.await(job.startBarrier());
    if (job.rank() == 1) {
      job.receive(NULL, 2, 2);
      laterOnRank1.run();
    } else if (job.rank() == 2) {
      job.send(NULL, 1, 2);
    }
  }
}
