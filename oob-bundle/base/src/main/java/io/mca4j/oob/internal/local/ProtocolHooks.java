package io.mca4j.oob.internal.local;

import io.mca4j.oob.inspect.Inspection;
import io.mca4j.oob.intercept.Choice;
import io.mca4j.oob.intercept.Interceptor;
import io.mca4j.oob.intercept.Journal;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Calls the protocol, if there is one. One that throws may have missed a step, which ends all
 * messaging.
 */
public final class ProtocolHooks {
  private final LocalRank local;
  public @Nullable Interceptor interceptor;
  public @Nullable Journal journal;
  public Inspection.@Nullable MessageObserver observer;

  public ProtocolHooks(LocalRank local) {
    this.local = local;
  }

  public boolean isLogged() {
    return journal != null;
  }

  public void onSend(int destination, int context, int tag, long sequence, MemorySegment payload) {
    local.counters.sent++;
    local.counters.sentBytes += payload.byteSize();
    try {
      if (observer != null) {
        observer.onSend(destination, sequence, payload.byteSize());
      }
      if (interceptor != null) {
        interceptor.onSend(destination, context, tag, sequence, payload);
      }
    } catch (RuntimeException e) {
      throw local.breakDown(e);
    }
  }

  public int onPost(long ordinal, int source, int tag) {
    try {
      return interceptor == null ? source : interceptor.onPost(ordinal, source, tag);
    } catch (RuntimeException e) {
      throw local.breakDown(e);
    }
  }

  public void onMatch(long ordinal, boolean anySource, int source, long sequence, long bytes) {
    local.counters.received++;
    local.counters.receivedBytes += bytes;
    try {
      if (observer != null) {
        observer.onMatch(source, sequence);
      }
      if (interceptor != null) {
        interceptor.onMatch(ordinal, anySource, source, sequence, bytes);
      }
    } catch (RuntimeException e) {
      throw local.breakDown(e);
    }
  }

  public long replay(Choice choice) {
    try {
      return interceptor == null ? Interceptor.LIVE : interceptor.replay(choice);
    } catch (RuntimeException e) {
      throw local.breakDown(e);
    }
  }

  public long chosen(Choice choice, long outcome) {
    try {
      if (interceptor != null) {
        interceptor.onChoice(choice, outcome);
      }
      return outcome;
    } catch (RuntimeException e) {
      throw local.breakDown(e);
    }
  }

  /** For the rare steps, where a lambda costs nothing that matters. */
  public void tell(Consumer<Interceptor> step) {
    try {
      if (interceptor != null) {
        step.accept(interceptor);
      }
    } catch (RuntimeException e) {
      throw local.breakDown(e);
    }
  }

  public Journal.Entry logged(int destination, long sequence) {
    try {
      return Objects.requireNonNull(journal).read(destination, sequence);
    } catch (RuntimeException e) {
      throw local.breakDown(e);
    }
  }
}
