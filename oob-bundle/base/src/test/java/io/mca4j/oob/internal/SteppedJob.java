package io.mca4j.oob.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.mca4j.framework.McaException;
import io.mca4j.framework.McaException.Kind;
import io.mca4j.framework.testing.TestContext;
import io.mca4j.oob.Oob;
import io.mca4j.oob.Status;
import io.mca4j.oob.testing.Cluster;
import io.mca4j.oob.testing.Patterns;
import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;

/** Three ranks that one thread steps, for the tests that extend it. */
abstract class SteppedJob {
  static final int RENDEZVOUS = 30_000;

  final Status status = new Status();
  Cluster cluster = open(Cluster.defaults());
  int idleSteps;

  /** No rank has started. */
  final Cluster open(TestContext context) {
    return Cluster.stepped(
        3,
        context,
        1,
        () -> {
          assertThat(idleSteps++).as("steps of a call that hangs").isLessThan(2_000_000);
          cluster.step();
        });
  }

  final void reopen(TestContext context) {
    cluster.close();
    cluster = open(context);
  }

  @AfterEach
  final void close() {
    cluster.close();
  }

  final Oob oob(int rank) {
    return cluster.oob(rank);
  }

  final void settle() {
    IntStream.range(0, 2000).forEach(_ -> cluster.step());
  }

  static MemorySegment buffer(int bytes) {
    return MemorySegment.ofArray(new byte[bytes]);
  }

  final void assertReceives(int rank, int source, int tag, long id, int length) {
    assertReceives(oob(rank), source, tag, id, length);
  }

  final void assertReceives(Oob oob, int source, int tag, long id, int length) {
    byte[] into = new byte[length];
    oob.receive(MemorySegment.ofArray(into), source, tag, status);
    assertThat(status.bytes()).isEqualTo(length);
    assertThat(into).isEqualTo(Patterns.bytes(id, length));
  }

  static void assertFails(Kind kind, String text, ThrowingCallable call) {
    assertThatExceptionOfType(McaException.class)
        .isThrownBy(call)
        .withMessageContaining(text)
        .extracting(McaException::kind)
        .isEqualTo(kind);
  }
}
