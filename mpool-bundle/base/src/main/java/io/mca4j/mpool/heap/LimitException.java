package io.mca4j.mpool.heap;

import io.mca4j.framework.McaException;

/** The limit that all pools share has been reached, so trying another pool is of no use. */
public final class LimitException extends McaException {
  LimitException(String message) {
    super(Kind.LIMIT, message);
  }
}
