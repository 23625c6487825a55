package io.mca4j.oob.internal.local;

import io.mca4j.framework.McaException;
import io.mca4j.framework.McaException.Kind;

/** Why something has failed, kept for the calls that are still to learn of it. */
public record Failure(Kind kind, String message) {

  public McaException exception() {
    return new McaException(kind, message);
  }
}
