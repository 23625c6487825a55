package io.mca4j.oob.internal.wire;

/** A peer broke the protocol. That fails the link, never the process. */
public final class MalformedFrame extends RuntimeException {
  public MalformedFrame(String problem) {
    super(problem);
  }
}
