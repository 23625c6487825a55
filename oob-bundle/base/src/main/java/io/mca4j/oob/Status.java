package io.mca4j.oob;

import java.lang.foreign.ValueLayout;

/**
 * Describes a message. The caller owns it and may reuse it, so that a receive allocates nothing.
 * Threads: one at a time.
 */
public final class Status {
  private int source;
  private int tag;
  private long bytes;

  /** Returns the rank that sent the message. */
  public int source() {
    return source;
  }

  /** Returns the message's tag. */
  public int tag() {
    return tag;
  }

  /** Returns the message's length. */
  public long bytes() {
    return bytes;
  }

  /**
   * Returns the message's length in such elements, or -1 if that is no whole number.
   *
   * @since 1.1
   */
  public long count(ValueLayout element) {
    return bytes % element.byteSize() == 0 ? bytes / element.byteSize() : -1;
  }

  /** Replaces the description. */
  public void set(int source, int tag, long bytes) {
    this.source = source;
    this.tag = tag;
    this.bytes = bytes;
  }

  @Override
  public String toString() {
    return bytes + " bytes from rank " + source + " with tag " + tag;
  }
}
