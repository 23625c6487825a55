package io.mca4j.job.internal;

import static java.lang.foreign.MemorySegment.ofArray;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.coll.ElementType;
import io.mca4j.coll.Operation;
import io.mca4j.coll.Operator;
import io.mca4j.job.Communicator;
import io.mca4j.job.Job;
import io.mca4j.job.Reduction;
import io.mca4j.oob.Request;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Several threads of each rank, under mca_thread_multiple. */
final class ThreadsTest {
  private static final Operation SUM = Operation.of(Operator.SUM, ElementType.INT64);
  private static final int RANKS = 3;
  private static final int ROUNDS = 40;

  @Test
  void threadsMakeUseAndCloseCommunicatorsAtOnce() throws Exception {
    Ranks.runThreadMultiple(
        RANKS,
        job -> {
          List<Communicator> copies = Stream.generate(job::duplicate).limit(3).toList();
          copies.stream()
              .map(
                  copy ->
                      CompletableFuture.runAsync(
                          () -> work(copy, copies.indexOf(copy)),
                          Thread.ofPlatform().daemon()::start))
              .toList()
              .forEach(CompletableFuture::join);
        });
  }

  private static void work(Communicator parent, int thread) {
    for (long round = 0; round < ROUNDS; round++) {
      long value = 1000L * thread + round;
      try (Arena arena = thread == 0 ? Arena.ofConfined() : Arena.ofShared();
          Communicator own =
              round % 2 == 0 ? parent.split(0, -parent.rank()) : parent.startDuplicate().get()) {
        MemorySegment total = arena.allocateFrom(JAVA_LONG, value);
        Request sum = own.startAllReduce(Job.IN_PLACE, total, SUM);
        long[] received = new long[1];
        Request send =
            own.startSynchronousSend(ofArray(new long[] {value}), (own.rank() + 1) % RANKS, 0);
        int source = own.probe(Job.ANY_SOURCE, 0).source();
        Request[] requests = {sum, send, own.startReceive(ofArray(received), source, 0)};
        assertThat(parent.allReduce(value, Reduction.SUM)).isEqualTo(RANKS * value);
        assertThat(Stream.generate(() -> own.awaitAny(requests)).limit(4).toList())
            .containsExactlyInAnyOrder(0, 1, 2, -1);
        assertThat(received).containsExactly(value);
        assertThat(total.get(JAVA_LONG, 0)).isEqualTo(RANKS * value);
      }
    }
  }
}
