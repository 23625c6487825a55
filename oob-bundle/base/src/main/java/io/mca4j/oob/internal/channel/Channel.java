package io.mca4j.oob.internal.channel;

import io.mca4j.oob.internal.link.Connection;
import io.mca4j.oob.internal.link.Peer;
import io.mca4j.oob.internal.link.PeerListener;
import io.mca4j.oob.internal.local.Failure;
import io.mca4j.oob.internal.wire.Frame;
import io.mca4j.oob.internal.wire.MalformedFrame;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** The traffic with one peer: it gives each frame to the half that it concerns. */
public final class Channel implements PeerListener {
  public final Peer peer;
  public final SendQueue out;
  public final ReceiveQueue in;
  public long lastPong;
  public long answersReceived;
  private final Channels channels;

  Channel(Channels channels, Peer peer, SendQueue out, ReceiveQueue in) {
    this.channels = channels;
    this.peer = peer;
    this.out = out;
    this.in = in;
  }

  @Override
  public void onFrame(long word0, long word1, MemorySegment payload, long offset, int length) {
    if (Frame.kind(word0) == Frame.EAGER) {
      in.onEager(Frame.number(word0), word1, payload, offset, length);
    } else {
      dispatch(Frame.kind(word0), Frame.number(word0), word1, payload, offset, length);
    }
  }

  private void dispatch(
      int kind, long number, long word1, MemorySegment payload, long offset, int length) {
    answersReceived += Frame.isAnswer(kind) ? 1 : 0;
    switch (kind) {
      case Frame.DATA -> in.onData(number, word1, payload, offset, length);
      case Frame.OFFER ->
          in.onOffer(number, word1, length == Long.BYTES ? payload.get(Frame.LENGTH, offset) : -1);
      case Frame.BYE -> in.onBye(number);
      case Frame.QUERY -> in.onQuery(number);
      case Frame.WITHHELD -> channels.onWithheld(peer);
      case Frame.DEMAND -> out.onDemand();
      case Frame.ACCEPT -> out.onAccept(number);
      case Frame.TAKEN, Frame.REFUSED -> out.onDeclined(number, kind == Frame.REFUSED);
      case Frame.CREDIT -> out.onCredit(word1);
      case Frame.RESUME -> out.onResume(number, word1);
      case Frame.PING -> peer.control(Frame.PONG, 0, word1);
      case Frame.PONG -> lastPong = Math.max(lastPong, word1);
      case Frame.NOTICE -> channels.topics.onFrame(peer.rank, word1, payload, offset, length);
      default -> throw new MalformedFrame("a frame is of unknown kind " + kind);
    }
  }

  @Override
  public @Nullable MemorySegment target(long word0, long word1, int length) {
    return Frame.kind(word0) == Frame.DATA ? in.target(Frame.number(word0), word1, length) : null;
  }

  @Override
  public void onFilled(long word0, long word1, int length) {
    in.onFilled(Frame.number(word0), word1, length);
  }

  @Override
  public void onGreeting(long creditBytes) {
    out.onGreeting(creditBytes);
    channels.onGreeting(this);
  }

  @Override
  public void onRestart() {
    answersReceived = 0;
    out.reset();
    in.reset();
  }

  @Override
  public void onRouteEnding() {
    out.reclaim();
  }

  @Override
  public void onUnreachable(Failure failure) {
    out.failAll(failure);
    in.failAll(failure);
    if (peer.failure != null && !in.hasEnded()) {
      channels.peerFailure = failure;
    }
  }

  @Override
  public boolean hasRendezvous() {
    return out.hasRendezvous() || in.hasRendezvous();
  }

  @Override
  public int pump(Connection route) {
    return out.pump(route);
  }

  @Override
  public boolean hasBacklog() {
    return out.hasBacklog();
  }
}
