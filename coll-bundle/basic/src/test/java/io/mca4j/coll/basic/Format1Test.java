package io.mca4j.coll.basic;

import static io.mca4j.coll.Collectives.IN_PLACE;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.coll.Collectives;
import io.mca4j.coll.ElementType;
import io.mca4j.coll.Operation;
import io.mca4j.coll.Operator;
import io.mca4j.coll.testing.TestGroup;
import io.mca4j.oob.intercept.Interceptor;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A replay of a log of format 1 must send what release 1.0 did: the hashes are of its messages. */
final class Format1Test {
  @ParameterizedTest
  @CsvSource({"2, 1509524898", "3, 84706145", "4, -1267730870", "7, -1604119455"})
  void everyMessageIsAsInRelease1(int size, int expected) {
    int[] hashes = new int[size];
    try (TestGroup job = TestGroup.threaded(size, new BasicPlanner())) {
      job.onEachRank(
          rank -> {
            job.cluster()
                .rank(rank)
                .interception()
                .intercept(
                    new Interceptor() {
                      @Override
                      public void onSend(int to, int tag, long sequence, MemorySegment payload) {
                        int content = Arrays.hashCode(payload.toArray(JAVA_BYTE));
                        hashes[rank] = Arrays.hashCode(new int[] {hashes[rank], to, tag, content});
                      }
                    });
            callAll(job.coll(rank).openFormat1(), rank, size);
          });
    }
    assertThat(Arrays.hashCode(hashes)).isEqualTo(expected);
  }

  private static void callAll(Collectives world, int rank, int size) {
    Random random = new Random(rank);
    for (int root = 0; root < size; root++) {
      for (int count : new int[] {0, 3, 100}) {
        world.barrier().run();
        world.broadcast(doubles(random, count), root).run();
        world.gather(doubles(random, count), doubles(random, count * size), root).run();
        world.scatter(doubles(random, count * size), doubles(random, count), root).run();
        for (Operator operator : Arrays.copyOf(Operator.values(), 4)) {
          Operation operation = Operation.of(operator, ElementType.DOUBLE);
          MemorySegment values = doubles(random, count);
          world.reduce(rank == root ? IN_PLACE : values, values, operation, root).run();
          world.allReduce(IN_PLACE, doubles(random, count), operation).run();
        }
      }
    }
  }

  private static MemorySegment doubles(Random random, int count) {
    double odd = Double.longBitsToDouble(0xFFF8_0000_0000_0123L);
    return MemorySegment.ofArray(random.doubles(count).map(x -> x < 0.05 ? odd : x).toArray());
  }
}
