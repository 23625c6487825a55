package io.mca4j.vprotocol.internal;

import io.mca4j.framework.McaException;
import io.mca4j.oob.intercept.Choice;
import io.mca4j.oob.intercept.Positions;
import io.mca4j.vprotocol.LoggingProtocol;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Stands in for a logging protocol whose bundle was stopped. Each call waits for a successor and
 * goes to it, or fails.
 */
final class WaitingProtocol implements LoggingProtocol {
  private volatile CompletableFuture<Optional<LoggingProtocol>> filled = new CompletableFuture<>();
  private final String logFormat;
  private final byte[] handedOver;
  private final Duration timeout;
  private final String failure;

  /** Guarded, like every call, by oob's exclusion. */
  private boolean takenOver;

  WaitingProtocol(String logFormat, byte[] handedOver, Duration timeout, String failure) {
    this.logFormat = logFormat;
    this.handedOver = handedOver;
    this.timeout = timeout;
    this.failure = failure;
  }

  /**
   * Needs no exclusion, which a waiting call holds. The next {@link #successor} call hands the log
   * over.
   */
  void offer(LoggingProtocol successor) {
    filled.complete(Optional.of(successor));
  }

  void giveUp() {
    filled.complete(Optional.empty());
  }

  LoggingProtocol successor() {
    LoggingProtocol successor =
        filled
            .completeOnTimeout(Optional.empty(), timeout.toNanos(), TimeUnit.NANOSECONDS)
            .join()
            .orElseThrow(() -> new McaException(failure));
    if (!takenOver) {
      try {
        successor.takeOver(handedOver);
      } catch (RuntimeException e) {
        filled = new CompletableFuture<>();
        throw e;
      }
      takenOver = true;
    }
    return successor;
  }

  @Override
  public String logFormat() {
    return logFormat;
  }

  @Override
  public Positions begin() {
    return successor().begin();
  }

  @Override
  public byte[] handOver() {
    return successor().handOver();
  }

  @Override
  public void takeOver(byte[] state) {
    successor().takeOver(state);
  }

  @Override
  public boolean restore(Consumer<MemorySegment> reader) {
    return successor().restore(reader);
  }

  @Override
  public void checkpoint(Positions positions, List<MemorySegment> state) {
    successor().checkpoint(positions, state);
  }

  @Override
  public CompletableFuture<String> saveJob(boolean stop) {
    return successor().saveJob(stop);
  }

  @Override
  public void discard() {
    if (filled.getNow(Optional.empty()).isPresent()) {
      successor().discard();
    }
  }

  @Override
  public long end(int destination) {
    return successor().end(destination);
  }

  @Override
  public Entry read(int destination, long sequence) {
    return successor().read(destination, sequence);
  }

  @Override
  public void onSend(int destination, int context, int tag, long sequence, MemorySegment payload) {
    successor().onSend(destination, context, tag, sequence, payload);
  }

  @Override
  public int onPost(long ordinal, int source, int tag) {
    return successor().onPost(ordinal, source, tag);
  }

  @Override
  public void onMatch(long ordinal, boolean anySource, int source, long sequence, long bytes) {
    successor().onMatch(ordinal, anySource, source, sequence, bytes);
  }

  @Override
  public void onCancel(long ordinal) {
    successor().onCancel(ordinal);
  }

  @Override
  public long replay(Choice choice) {
    return successor().replay(choice);
  }

  @Override
  public void onChoice(Choice choice, long outcome) {
    successor().onChoice(choice, outcome);
  }

  @Override
  public void onReconnect(int rank) {
    successor().onReconnect(rank);
  }

  @Override
  public void onFinish() {
    successor().onFinish();
  }
}
