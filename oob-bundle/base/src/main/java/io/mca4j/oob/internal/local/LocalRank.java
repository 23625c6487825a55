package io.mca4j.oob.internal.local;

import io.mca4j.framework.McaContext;
import io.mca4j.framework.McaException;
import io.mca4j.framework.McaException.Kind;
import io.mca4j.oob.inspect.Inspection;
import io.mca4j.wireup.Wireup;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** This rank: who it is, how far it has come, and whether it can still be trusted. */
public final class LocalRank {
  /** A rank passes through these in order. */
  public enum Phase {
    JOINING,
    RUNNING,
    /** It has finished and waits for the others, so no call is left to report a failure. */
    LEAVING,
    LEFT
  }

  public final int rank;
  public final int size;
  public final Settings settings;
  public final Counters counters = new Counters();
  public final McaContext context;
  public volatile Phase phase = Phase.JOINING;

  /** Why all messaging has ended. */
  public @Nullable Failure failure;

  /** The last reading of the application's clock. */
  public long lastClock;

  public final List<Inspection.Observer> observers = new ArrayList<>();

  private final Wireup wireup;
  private final LongSupplier clockNs;

  public LocalRank(McaContext context, Wireup wireup, LongSupplier clockNs) {
    this.context = context;
    this.wireup = wireup;
    this.clockNs = clockNs;
    settings = Settings.read(context);
    rank = wireup.identity().rank();
    size = wireup.identity().size();
  }

  public long nowNs() {
    return clockNs.getAsLong();
  }

  public boolean isPeer(int other) {
    return other >= 0 && other < size && other != rank;
  }

  public boolean hasJoined() {
    return phase != Phase.JOINING;
  }

  public boolean hasFinished() {
    return phase == Phase.LEAVING || phase == Phase.LEFT;
  }

  public void onLeftover(Inspection.Envelope envelope) {
    observers.forEach(observer -> observer.onLeftover(envelope));
  }

  public void throwIfFailed() {
    if (failure != null) {
      throw failure.exception();
    }
  }

  /** Ends all messaging on this rank, since its state can no longer be trusted. */
  @SuppressWarnings("CanIgnoreReturnValueSuggester")
  public McaException breakDown(Throwable cause) {
    if (failure == null) {
      if (cause instanceof McaException known) {
        failure = new Failure(known.kind(), String.valueOf(known.getMessage()));
      } else {
        failure = new Failure(Kind.OTHER, "Messaging on rank " + rank + " has stopped: " + cause);
        context.warn(
            failure.message() + " at " + Stream.of(cause.getStackTrace()).limit(3).toList());
      }
      if (phase == Phase.LEAVING) {
        wireup.abort(1, failure.message()); // A peer may wait for this rank, which waits for it.
      }
    }
    return new McaException(failure.kind(), failure.message(), cause);
  }
}
