package io.mca4j.mpi.core;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import io.mca4j.job.Communicator;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Objects travel as two messages, since a receive cannot know their length. The head has the
 * nominal length of its objects and is matched, counted and truncated like any message. It starts
 * with the tag of the body, which goes first, on a communicator that the program never sees.
 */
final class ObjectMessages {
  private static final int MAGIC = 0x4a4f424a;

  /** Past this many bytes of pending bodies, a sender waits for its receives. */
  private static final long MAX_PENDING_BYTES = 32 << 20;

  private static final DetachedSends PENDING = new DetachedSends();
  private static final AtomicInteger NEXT_TAG = new AtomicInteger();
  private static volatile @Nullable Communicator bodies;

  private ObjectMessages() {}

  static void open(Communicator hidden) {
    ObjectCodec.programLoader = Thread.currentThread().getContextClassLoader();
    bodies = hidden;
  }

  /** Sends the body, and returns the head. */
  static MemorySegment send(MpiBuffer objects, byte[] body, int jobRank) {
    MemorySegment head = MemorySegment.ofArray(new byte[MpiBuffer.packable(objects.bytes())]);
    int tag = NEXT_TAG.getAndIncrement() & Integer.MAX_VALUE;
    head.setAtIndex(JAVA_INT_UNALIGNED, 0, MAGIC);
    head.setAtIndex(JAVA_INT_UNALIGNED, 1, tag);
    PENDING.add(bodies().startSend(MemorySegment.ofArray(body), jobRank, tag), body.length);
    return head;
  }

  static boolean isBacklogged() {
    return !PENDING.holdAtMost(MAX_PENDING_BYTES);
  }

  /** Receives the body that belongs to this head. */
  static void receive(MpiBuffer objects, MemorySegment head, int jobRank) {
    if (head.byteSize() < Element.OBJECT.bytes() || head.get(JAVA_INT_UNALIGNED, 0) != MAGIC) {
      throw ErrorClass.TYPE.error("datatype holds objects, but the message holds none.");
    }
    int tag = head.getAtIndex(JAVA_INT_UNALIGNED, 1);
    byte[] body = new byte[MpiBuffer.packable(bodies().probe(jobRank, tag).bytes())];
    bodies().receive(body, jobRank, tag);
    objects.store(ObjectCodec.decode(body));
  }

  private static Communicator bodies() {
    return ErrorClass.TYPE.nonNull(bodies, "The communicator for objects");
  }
}
