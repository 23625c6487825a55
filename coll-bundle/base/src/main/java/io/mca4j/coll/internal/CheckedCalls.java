package io.mca4j.coll.internal;

import static io.mca4j.coll.internal.Arguments.NO_OPERATION;
import static io.mca4j.coll.internal.Shape.EQUAL_PARTS;
import static java.lang.foreign.MemorySegment.NULL;

import io.mca4j.coll.Coll;
import io.mca4j.coll.Collectives;
import io.mca4j.coll.Operation;
import io.mca4j.coll.spi.Collective;
import io.mca4j.framework.McaException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Locale;

/** Refuses bad arguments before anything is sent, and hands the rest to the group. */
@SuppressWarnings("MemorySegmentReferenceEquality") // IN_PLACE is known by its identity
final class CheckedCalls implements Collectives, Collectives.Invocation {
  private final Group group;
  private final Progress progress;
  private final int rank;
  private final int size;
  private final Shape shape = new Shape();
  private final Arguments arguments = new Arguments(shape);
  private boolean closed;

  /** Catches most uses by two threads, or by a combiner, without the cost of a lock. */
  private boolean running;

  CheckedCalls(Group group, Progress progress, int rank, int size) {
    this.group = group;
    this.progress = progress;
    this.rank = rank;
    this.size = size;
  }

  @Override
  public Invocation barrier() {
    begin(Collective.BARRIER, 0, NO_OPERATION);
    return accept(false, NULL, NULL);
  }

  @Override
  public Invocation broadcast(MemorySegment buffer, int root) {
    begin(Collective.BROADCAST, root, NO_OPERATION);
    return accept(true, NULL, rank == root ? readable("buffer", buffer) : writable(buffer));
  }

  @Override
  public Invocation gather(MemorySegment send, MemorySegment receive, int root) {
    begin(Collective.GATHER, root, NO_OPERATION);
    if (rank != root) {
      return accept(false, readable("send", send), NULL);
    }
    checkWhole(receive, send == IN_PLACE ? receive.byteSize() / size : send.byteSize());
    return acceptGather(send, receive, rank * send.byteSize());
  }

  @Override
  public Invocation gather(
      MemorySegment send, MemorySegment receive, long[] bytes, long[] offsets, int root) {
    begin(Collective.GATHER_V, root, NO_OPERATION);
    if (rank != root) {
      return accept(false, readable("send", send), NULL);
    }
    receiveParts(receive, bytes, offsets);
    checkOwnPart("send", send, bytes[rank]);
    return acceptGather(send, receive, offsets[rank]);
  }

  private Invocation acceptGather(MemorySegment send, MemorySegment receive, long ownOffset) {
    return acceptBoth(
        isAt(send, receive, ownOffset) ? send : copyIfOverlapping(send, receive), receive);
  }

  @Override
  public Invocation scatter(MemorySegment send, MemorySegment receive, int root) {
    begin(Collective.SCATTER, root, NO_OPERATION);
    if (rank == root) {
      checkWhole(send, receive == IN_PLACE ? send.byteSize() / size : receive.byteSize());
    }
    return acceptScatter(send, receive, rank * receive.byteSize());
  }

  @Override
  public Invocation scatter(
      MemorySegment send, long[] bytes, long[] offsets, MemorySegment receive, int root) {
    begin(Collective.SCATTER_V, root, NO_OPERATION);
    if (rank == root) {
      sendParts(send, bytes, offsets);
      checkOwnPart("receive", receive, bytes[rank]);
    }
    return acceptScatter(send, receive, rank == root ? offsets[rank] : 0);
  }

  private Invocation acceptScatter(MemorySegment send, MemorySegment receive, long ownOffset) {
    if (rank != shape.root) {
      return accept(false, NULL, writable(receive));
    }
    boolean inPlace = receive == IN_PLACE;
    MemorySegment input = isAt(receive, send, ownOffset) ? send : copyIfOverlapping(send, receive);
    return accept(inPlace, readable("send", input), inPlace ? NULL : writable(receive));
  }

  @Override
  public Invocation allGather(MemorySegment send, MemorySegment receive) {
    begin(Collective.ALL_GATHER, 0, NO_OPERATION);
    long part = send == IN_PLACE ? receive.byteSize() / size : send.byteSize();
    checkWhole(receive, part);
    return acceptBoth(apart(send, receive, rank * part), receive);
  }

  @Override
  public Invocation allGather(
      MemorySegment send, MemorySegment receive, long[] bytes, long[] offsets) {
    begin(Collective.ALL_GATHER_V, 0, NO_OPERATION);
    receiveParts(receive, bytes, offsets);
    checkOwnPart("send", send, bytes[rank]);
    return acceptGather(send, receive, offsets[rank]);
  }

  @Override
  public Invocation allToAll(MemorySegment send, MemorySegment receive) {
    begin(Collective.ALL_TO_ALL, 0, NO_OPERATION);
    checkWhole(receive, receive.byteSize() / size);
    return acceptAlike(send, receive);
  }

  @Override
  public Invocation allToAll(
      MemorySegment send,
      long[] sendBytes,
      long[] sendOffsets,
      MemorySegment receive,
      long[] receiveBytes,
      long[] receiveOffsets) {
    begin(Collective.ALL_TO_ALL_V, 0, NO_OPERATION);
    receiveParts(receive, receiveBytes, receiveOffsets);
    if (send != IN_PLACE) {
      sendParts(send, sendBytes, sendOffsets);
      if (sendBytes[rank] != receiveBytes[rank]) {
        throw bad(
            "this rank sends itself %d bytes but expects %d.", sendBytes[rank], receiveBytes[rank]);
      }
    }
    return acceptBoth(copyIfOverlapping(send, receive), receive);
  }

  @Override
  public Invocation reduce(
      MemorySegment send, MemorySegment receive, Operation operation, int root) {
    begin(Collective.REDUCE, root, operation);
    if (rank == root) {
      return acceptAlike(send, receive);
    }
    checkElements("send", send.byteSize());
    return accept(false, readable("send", send), NULL);
  }

  @Override
  public Invocation allReduce(MemorySegment send, MemorySegment receive, Operation operation) {
    begin(Collective.ALL_REDUCE, 0, operation);
    return acceptAlike(send, receive);
  }

  @Override
  public Invocation reduceScatter(MemorySegment send, MemorySegment receive, Operation operation) {
    begin(Collective.REDUCE_SCATTER, 0, operation);
    MemorySegment input = apart(send, receive, 0);
    long part = send == IN_PLACE ? receive.byteSize() / size : receive.byteSize();
    checkWhole(send == IN_PLACE ? receive : send, part);
    checkElements("a part", part);
    return acceptBoth(input, receive);
  }

  @Override
  public Invocation reduceScatter(
      MemorySegment send, MemorySegment receive, long[] bytes, Operation operation) {
    begin(Collective.REDUCE_SCATTER, 0, operation);
    MemorySegment input = apart(send, receive, 0);
    long rest = (send == IN_PLACE ? receive : send).byteSize();
    checkOnePerRank("counts", bytes);
    for (int i = 0; i < size && rest >= 0; i++) {
      checkNotNegative(bytes, i);
      checkElements("a part", bytes[i]);
      rest -= bytes[i];
    }
    if (rest != 0) {
      throw bad(
          "the counts add up to %s than the %d bytes of the input.",
          rest < 0 ? "more" : "less", (send == IN_PLACE ? receive : send).byteSize());
    }
    if (send != IN_PLACE) {
      checkOwnPart("receive", receive, bytes[rank]);
    }
    shape.sendBytes = bytes;
    return acceptBoth(input, receive);
  }

  @Override
  public Invocation scan(MemorySegment send, MemorySegment receive, Operation operation) {
    begin(Collective.SCAN, 0, operation);
    return acceptAlike(send, receive);
  }

  @Override
  public Invocation exclusiveScan(MemorySegment send, MemorySegment receive, Operation operation) {
    begin(Collective.EXCLUSIVE_SCAN, 0, operation);
    return acceptAlike(send, receive);
  }

  @Override
  public void run() {
    running = true;
    try {
      if (progress.active()) {
        progress.await(start(), null);
      } else {
        group.run(arguments);
      }
    } finally {
      running = false;
      arguments.clear();
    }
  }

  @Override
  public Coll.Pending start() {
    Arguments copy = arguments.copy();
    arguments.clear();
    return progress.start(group, copy);
  }

  @Override
  public byte[] state() {
    return progress.stateOf(group);
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      progress.close(group);
    }
  }

  @SuppressWarnings("EnumOrdinal") // ranks with different numbers only report a mismatch
  private void begin(Collective collective, int root, Operation operation) {
    if (closed || running) {
      throw new McaException(
          McaException.Kind.BAD_STATE,
          Group.where(collective, rank)
              + (closed
                  ? "the communicator is closed."
                  : "another collective of this communicator is running. Let threads take turns,"
                      + " or give each its own communicator and set mca_thread_multiple."));
    }
    shape.collective = collective;
    if (root < 0 || root >= size) {
      throw bad("bad root %d. The communicator has ranks 0 to %d.", root, size - 1);
    }
    shape.root = root;
    shape.elementBytes = operation.elementBytes();
    shape.commutative = operation.commutative();
    shape.operationCode =
        operation instanceof Operation.BuiltIn builtIn
            ? 1 + builtIn.operator().ordinal() + (builtIn.type().ordinal() << 8)
            : 0;
    if (shape.sendBytes.length + shape.receiveBytes.length > 0) {
      shape.sendBytes = EQUAL_PARTS;
      shape.sendOffsets = EQUAL_PARTS;
      shape.receiveBytes = EQUAL_PARTS;
      shape.receiveOffsets = EQUAL_PARTS;
    }
    arguments.operation = operation;
  }

  private Invocation acceptAlike(MemorySegment send, MemorySegment receive) {
    if (send != IN_PLACE && send.byteSize() != receive.byteSize()) {
      throw bad(
          "send has %d bytes and receive has %d. They must have the same length.",
          send.byteSize(), receive.byteSize());
    }
    checkElements("receive", receive.byteSize());
    return acceptBoth(apart(send, receive, 0), receive);
  }

  private Invocation acceptBoth(MemorySegment send, MemorySegment receive) {
    boolean inPlace = send == IN_PLACE;
    return accept(inPlace, inPlace ? NULL : readable("send", send), writable(receive));
  }

  private Invocation accept(boolean inPlace, MemorySegment send, MemorySegment receive) {
    shape.inPlace = inPlace;
    shape.sendLength = send.byteSize();
    shape.receiveLength = receive.byteSize();
    arguments.send = send;
    arguments.receive = receive;
    return this;
  }

  /** Returns {@code send}, or IN_PLACE if it is just the bytes that IN_PLACE would stand for. */
  private MemorySegment apart(MemorySegment send, MemorySegment receive, long ownOffset) {
    if (send == IN_PLACE || send.asOverlappingSlice(receive).isEmpty()) {
      return send;
    }
    if (send.address() == receive.address() + ownOffset && send.byteSize() <= receive.byteSize()) {
      return IN_PLACE;
    }
    throw bad("send and receive overlap. Use separate buffers, or IN_PLACE.");
  }

  /** Returns whether a part starts at this offset of a whole, provided that the two overlap. */
  private static boolean isAt(MemorySegment part, MemorySegment whole, long offset) {
    return part.address() == whole.address() + offset;
  }

  /** A step could overwrite what a later one sends. To refuse would bar parts that interleave. */
  private MemorySegment copyIfOverlapping(MemorySegment send, MemorySegment receive) {
    return send.asOverlappingSlice(receive).isEmpty()
        ? send
        : Arena.ofAuto().allocate(send.byteSize()).copyFrom(readable("send", send));
  }

  private MemorySegment readable(String name, MemorySegment buffer) {
    if (buffer == IN_PLACE) {
      throw bad("%s cannot be IN_PLACE on this rank.", name);
    }
    if (!buffer.scope().isAlive() || !buffer.isAccessibleBy(Thread.currentThread())) {
      throw bad("the arena of %s is closed, or confined to another thread.", name);
    }
    return buffer;
  }

  private MemorySegment writable(MemorySegment buffer) {
    if (readable("receive", buffer).isReadOnly()) {
      throw bad("cannot receive into a read-only segment.");
    }
    return buffer;
  }

  private void checkWhole(MemorySegment whole, long partBytes) {
    if (whole.byteSize() != partBytes * size) {
      throw bad(
          "the whole has %d bytes, but %d parts of %d make %d.",
          whole.byteSize(), size, partBytes, partBytes * size);
    }
  }

  private void checkOwnPart(String name, MemorySegment part, long bytes) {
    if (part != IN_PLACE && part.byteSize() != bytes) {
      throw bad("%s has %d bytes, but this rank's count is %d.", name, part.byteSize(), bytes);
    }
  }

  private void checkElements(String name, long bytes) {
    long element = shape.elementBytes;
    // A division takes longer than all the other checks.
    if ((Long.bitCount(element) == 1 ? bytes & (element - 1) : bytes % element) != 0) {
      throw bad(
          "%s has %d bytes, which is no whole number of elements of %d.", name, bytes, element);
    }
  }

  private void sendParts(MemorySegment send, long[] bytes, long[] offsets) {
    checkParts("send", send, bytes, offsets);
    shape.sendBytes = bytes;
    shape.sendOffsets = offsets;
  }

  private void receiveParts(MemorySegment receive, long[] bytes, long[] offsets) {
    checkParts("receive", receive, bytes, offsets);
    shape.receiveBytes = bytes;
    shape.receiveOffsets = offsets;
  }

  private void checkParts(String name, MemorySegment whole, long[] bytes, long[] offsets) {
    checkOnePerRank("counts", bytes);
    checkOnePerRank("offsets", offsets);
    for (int i = 0; i < size; i++) {
      checkNotNegative(bytes, i);
      if (bytes[i] > 0 && (offsets[i] < 0 || offsets[i] > whole.byteSize() - bytes[i])) {
        throw bad(
            "the part for rank %d, a count of %d bytes at offset %d, is not within the %d of %s.",
            i, bytes[i], offsets[i], whole.byteSize(), name);
      }
    }
  }

  private void checkOnePerRank(String name, long[] values) {
    if (values.length != size) {
      throw bad("there are %d %s for %d ranks.", values.length, name, size);
    }
  }

  private void checkNotNegative(long[] bytes, int index) {
    if (bytes[index] < 0) {
      throw bad("the count for rank %d is %d bytes. Use 0 or more.", index, bytes[index]);
    }
  }

  @SuppressWarnings("AnnotateFormatMethod") // its annotation is not on the class path
  private McaException bad(String problem, Object... values) {
    return new McaException(
        McaException.Kind.BAD_ARGUMENT,
        Group.where(shape.collective, rank) + String.format(Locale.ROOT, problem, values));
  }
}
