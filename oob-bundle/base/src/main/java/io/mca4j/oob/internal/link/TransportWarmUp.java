package io.mca4j.oob.internal.link;

import io.mca4j.oob.transport.FrameSink;
import io.mca4j.oob.transport.Link;
import io.mca4j.oob.transport.LinkEvents;
import io.mca4j.oob.transport.Transport;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Has a new transport link to itself and pass a few frames before it serves. Its classes are then
 * loaded on the selector's thread, instead of under the gate where the application would wait for
 * them.
 */
public final class TransportWarmUp implements LinkEvents, FrameSink {
  /** The sink of a link that is closed as it opens, such as one that a warm-up left behind. */
  static final FrameSink NOBODY = new TransportWarmUp();

  private static final long LIMIT_NS = 500_000_000;
  private static final long PAUSE_NS = 100_000;
  private static final int ENDS = 2;

  private final List<Link> links = new ArrayList<>();
  private int frames;
  private boolean failed;

  private TransportWarmUp() {}

  /** A transport that cannot link to itself loses only the head start. */
  public static void run(Transport transport, int rank) {
    TransportWarmUp warmUp = new TransportWarmUp();
    try {
      Link link = transport.connect(rank, transport.contact());
      long deadline = System.nanoTime() + LIMIT_NS;
      while (warmUp.frames < ENDS && !warmUp.failed && System.nanoTime() - deadline < 0) {
        if (transport.poll(warmUp) == 0) {
          LockSupport.parkNanos(PAUSE_NS);
        }
      }
      link.close();
      warmUp.links.forEach(Link::close);
      transport.poll(warmUp);
      warmUp.links.forEach(Link::close);
    } catch (IOException _) {
      // Real links will say what is wrong.
    }
  }

  @Override
  public FrameSink onOpen(Link link, int rank) {
    links.add(link);
    failed |=
        !link.trySend(
            0,
            0,
            MemorySegment.ofArray(new byte[Link.MIN_PAYLOAD_BYTES]),
            0,
            Link.MIN_PAYLOAD_BYTES,
            false);
    return this;
  }

  @Override
  public void onFailure(Link link, String reason) {
    failed = true;
    link.close();
  }

  @Override
  public void onNote(int rank, String note) {}

  @Override
  public void onFrame(long word0, long word1, MemorySegment payload, long offset, int length) {
    frames++;
  }

  @Override
  public @Nullable MemorySegment target(long word0, long word1, int length) {
    return null;
  }

  @Override
  public void onFilled(long word0, long word1, int length) {
    frames++;
  }
}
