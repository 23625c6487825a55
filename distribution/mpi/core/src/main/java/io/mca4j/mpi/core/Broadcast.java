package io.mca4j.mpi.core;

import io.mca4j.framework.McaException;
import io.mca4j.job.Communicator;
import io.mca4j.oob.Status;
import java.lang.foreign.MemorySegment;
import java.util.function.Supplier;

/**
 * A blocking broadcast in which a receiver's count is an upper bound, as programs expect of Open
 * MPI when they broadcast text. A binomial tree carries short data itself, so they cost no extra
 * round. For long data it only announces the job's own broadcast. Threads: one at a time.
 */
final class Broadcast {
  private static final long MAX_SHORT_BYTES = 4096;
  private static final MemorySegment NOTHING = MemorySegment.ofArray(new byte[0]);

  // A tag's low bits. An exchange on the same communicator has posted its receives by now.
  private static final int SHORT = 0;
  private static final int LONG = 1;
  private static final int FAILED = 2;
  private static final int KIND_BITS = 2;
  private static final int KIND_MASK = (1 << KIND_BITS) - 1;

  /** Set in every tag, and in none of an exchange's. */
  private static final int BROADCAST = 1 << 30;

  private final Communicator main;
  private final Supplier<Communicator> side;
  private final Status status = new Status();
  private final long[] length = new long[1];
  private final MemorySegment lengthView = MemorySegment.ofArray(length);
  private int calls;

  Broadcast(Communicator main, Supplier<Communicator> side) {
    this.main = main;
    this.side = side;
  }

  /** Returns the part of {@code buffer} that holds the root's data. */
  MemorySegment run(MemorySegment buffer, int root) {
    Communicator tree = side.get();
    int place = Math.floorMod(tree.rank() - root, tree.size());
    // The tree bypasses coll's checks, so the rest of the tag says which call and root it is of.
    int call = BROADCAST | (((calls++ * tree.size() + root) << KIND_BITS) & (BROADCAST - 1));
    int kind = buffer.byteSize() <= MAX_SHORT_BYTES ? SHORT : LONG;
    MemorySegment data = buffer;
    if (place > 0) {
      try {
        tree.receive(buffer, ((place & (place - 1)) + root) % tree.size(), Mpi.ANY_TAG, status);
      } catch (McaException e) {
        forward(tree, place, root, NOTHING, call | FAILED);
        throw e;
      }
      if ((status.tag() & ~KIND_MASK) != call) {
        forward(tree, place, root, NOTHING, call | FAILED);
        throw ErrorClass.NOT_SAME.error(
            "root is %d, but rank %d sent a message of another root or another collective call."
                .formatted(root, status.source()));
      }
      kind = status.tag() & KIND_MASK;
      data = kind == SHORT ? first(buffer, status.bytes()) : NOTHING;
    }
    forward(tree, place, root, kind == SHORT ? data : NOTHING, call | kind);
    if (kind == FAILED) {
      throw ErrorClass.NOT_SAME.error(
          "On another rank, count is less than the root's, or root is not the same.");
    }
    if (kind == LONG) {
      length[0] = buffer.byteSize();
      main.broadcast(lengthView, root);
      data = first(buffer, length[0]);
      main.broadcast(data, root);
    }
    return data;
  }

  private static MemorySegment first(MemorySegment buffer, long bytes) {
    return bytes < buffer.byteSize() ? buffer.asSlice(0, bytes) : buffer;
  }

  private static void forward(Communicator tree, int place, int root, MemorySegment data, int tag) {
    int reach = place == 0 ? Integer.highestOneBit(tree.size()) : Integer.lowestOneBit(place) / 2;
    for (int step = reach; step > 0; step /= 2) {
      if (place + step < tree.size()) {
        tree.send(data, (place + step + root) % tree.size(), tag);
      }
    }
  }
}
