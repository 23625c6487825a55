package io.mca4j.job.internal;

import io.mca4j.oob.Request;
import org.jspecify.annotations.Nullable;

/**
 * A request that is not oob's own, so that {@link Completions} must note when it has been reported.
 */
class TrackedRequest implements Request {
  /** Oob's or coll's request; null if there is nothing to wait for. */
  @Nullable Request inner;

  boolean reported;

  TrackedRequest(@Nullable Request inner) {
    this.inner = inner;
  }
}
