package io.mca4j.coll.internal;

import io.mca4j.coll.Coll;
import org.jspecify.annotations.Nullable;

/** A non-blocking call. */
final class Started implements Coll.Pending {
  final Arguments arguments;
  private @Nullable Throwable failure;
  private volatile boolean done;

  Started(Arguments arguments) {
    this.arguments = arguments;
  }

  boolean isDone() {
    return done;
  }

  void complete(@Nullable Throwable outcome) {
    arguments.clear();
    failure = outcome;
    done = true;
  }

  void throwIfFailed() {
    if (failure != null) {
      throw unchecked(failure);
    }
  }

  static RuntimeException unchecked(Throwable failure) {
    if (failure instanceof Error error) {
      throw error;
    }
    return (RuntimeException) failure;
  }
}
