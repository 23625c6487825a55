package io.mca4j.vprotocol.pessimist;

import io.mca4j.framework.testing.TestContext;
import io.mca4j.oob.Notices;
import io.mca4j.wireup.Identity;
import io.mca4j.wireup.Supervisor;
import io.mca4j.wireup.Wiring;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** What a module needs around it when a test makes oob's calls by hand. */
final class LoneRank implements Wiring, Notices {
  final TestContext context = new TestContext().with(PessimistComponent.LIMIT, 1L << 30);
  final List<String> aborts = new ArrayList<>();
  final List<Long> noticesSent = new ArrayList<>();
  private final Identity identity;
  private Handler handler;

  LoneRank() {
    this("run", 0, 2);
  }

  LoneRank(String run, int rank, int size) {
    identity = new Identity(run, rank, size, size, 0, "host", "secret");
  }

  Pessimist module(LogHome home, long chunkBytes) {
    return new Pessimist(this, this, context, home, chunkBytes, null);
  }

  /** Says that rank 1 has made a checkpoint with every message below {@code sequence}. */
  void acknowledge(long sequence) {
    byte[] notice = new byte[Long.BYTES];
    Mark.words(notice).put(sequence);
    handler.onNotice(1, notice);
  }

  @Override
  public Identity identity() {
    return identity;
  }

  @Override
  public Optional<Supervisor> supervisor() {
    return Optional.empty();
  }

  @Override
  public void abort(int status, String message) {
    aborts.add(message);
  }

  @Override
  public boolean trySend(int rank, String topic, byte[] bytes) {
    return noticesSent.add(Mark.words(bytes).get());
  }

  @Override
  public void listen(String topic, Handler listener) {
    handler = listener;
  }

  @Override
  public void await(int rank, BooleanSupplier done) {
    throw new UnsupportedOperationException("a protocol never waits for a notice");
  }
}
