package io.mca4j.oob.internal.link;

import io.mca4j.oob.internal.local.Failure;
import io.mca4j.oob.transport.FrameSink;

/** The traffic with one peer, as the links see it: it takes their frames and gives them more. */
public interface PeerListener extends FrameSink {
  /** The first greeting of the peer's present incarnation grants this much credit. */
  void onGreeting(long creditBytes);

  /** The peer has restarted, and all links to its last incarnation are closed. */
  void onRestart();

  /** The present route is about to go, and must not keep a lent buffer. */
  void onRouteEnding();

  /** The peer cannot be reached: whatever waits for it fails. */
  void onUnreachable(Failure failure);

  /** Returns whether a message is half sent or half received. */
  boolean hasRendezvous();

  /** Sends what the route takes, and returns how much that was. */
  int pump(Connection route);

  /** Returns whether {@link #pump} has something to send. */
  boolean hasBacklog();
}
