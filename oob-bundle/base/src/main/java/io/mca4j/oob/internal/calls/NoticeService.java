package io.mca4j.oob.internal.calls;

import io.mca4j.oob.Notices;
import io.mca4j.oob.internal.channel.Channels;
import io.mca4j.oob.internal.link.Peer;
import io.mca4j.oob.internal.local.LocalRank;
import io.mca4j.oob.internal.progress.Progress;
import io.mca4j.oob.internal.wire.Frame;
import java.lang.foreign.MemorySegment;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Carries {@link Notices}. */
public record NoticeService(LocalRank local, Channels channels, Progress progress, Waits waits)
    implements Notices {
  private static final int MAX_TOPIC_CHARS = 32;

  @Override
  public boolean trySend(int rank, String topic, byte[] bytes) {
    if (bytes.length > MAX_BYTES
        || topic.length() > MAX_TOPIC_CHARS
        || rank < 0
        || rank >= local.size) {
      throw new IllegalArgumentException(
          "A notice of %s bytes on \"%s\" to rank %s is out of bounds"
              .formatted(bytes.length, topic, rank));
    }
    boolean queued = progress.exclusively(() -> queue(rank, topic, bytes));
    progress.onCallerActive();
    return queued;
  }

  private static MemorySegment frame(String topic, byte[] bytes) {
    MemorySegment frame = MemorySegment.ofArray(new byte[topic.length() + bytes.length]);
    frame.copyFrom(Frame.of(topic)).asSlice(topic.length()).copyFrom(MemorySegment.ofArray(bytes));
    return frame;
  }

  static void send(Peer peer, String topic, byte[] bytes) {
    peer.control(Frame.NOTICE, 0, topic.length(), frame(topic, bytes));
  }

  private boolean queue(int rank, String topic, byte[] bytes) {
    if (rank == local.rank) {
      MemorySegment frame = frame(topic, bytes);
      channels.topics.onFrame(rank, topic.length(), frame, 0, (int) frame.byteSize());
      return true;
    }
    if (!local.hasJoined() || local.failure != null) {
      return false;
    }
    Peer peer = channels.peers.get(rank);
    if (peer.failure != null || peer.queuedControls() >= MAX_QUEUED) {
      return false;
    }
    send(peer, topic, bytes);
    return true;
  }

  @Override
  public void listen(String topic, @Nullable Handler handler) {
    // Under the gate, so that a handler that is removed is not running.
    progress.update(() -> channels.topics.listen(topic, handler));
  }

  @Override
  public void await(int rank, BooleanSupplier done) {
    progress.gate.enter();
    try {
      waits.until(done, rank);
    } finally {
      progress.gate.exit();
    }
  }
}
