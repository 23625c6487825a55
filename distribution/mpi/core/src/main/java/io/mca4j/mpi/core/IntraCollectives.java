package io.mca4j.mpi.core;

import io.mca4j.coll.Operation;
import io.mca4j.job.Communicator;
import io.mca4j.job.Parts;
import io.mca4j.oob.Request;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Collectives of one group: the job's own, on packed data. Objects go by {@link Exchange}. */
final class IntraCollectives implements MpiCollectives {
  private static final MemorySegment UNUSED = MemorySegment.NULL;

  private final Communicator job;
  private final boolean blocking;
  private final MpiCollectives objects;
  private final Broadcast broadcast;
  private final int rank;
  private final int size;

  IntraCollectives(
      Communicator job, boolean blocking, MpiCollectives objects, Broadcast broadcast) {
    this.broadcast = broadcast;
    this.job = job;
    this.blocking = blocking;
    this.objects = objects;
    rank = job.rank();
    size = job.size();
  }

  @Override
  public MpiRequest barrier() {
    if (!blocking) {
      return MpiRequest.after(job.startBarrier(), () -> {});
    }
    job.barrier();
    return done();
  }

  @Override
  public MpiRequest broadcast(
      @Nullable Object buffer, int offset, int count, @Nullable MpiType type, int root) {
    MpiBuffer data = MpiBuffer.of(buffer, offset, count, type, "buf");
    if (data.type().holdsObjects()) {
      return objects.broadcast(buffer, offset, count, type, root);
    }
    MpiBuffer target = isRoot(root) ? MpiBuffer.EMPTY : data;
    MemorySegment packed = root == rank ? data.packed() : data.room();
    if (!blocking) {
      return storing(job.startBroadcast(packed, root), target, packed);
    }
    return stored(target, broadcast.run(packed, root));
  }

  @Override
  public MpiRequest gather(Blocks send, Blocks receive, boolean varying, int root) {
    if (send.holdsObjects() || receive.holdsObjects()) {
      return objects.gather(send, receive, varying, root);
    }
    boolean inPlace = send == Blocks.IN_PLACE;
    MemorySegment whole = isRoot(root) ? receive.write(size, inPlace) : UNUSED;
    MemorySegment part =
        inPlace && root == rank
            ? Communicator.IN_PLACE
            : apart((inPlace ? receive : send).one(), whole);
    if (!blocking) {
      return MpiRequest.after(
          varying
              ? job.startGather(part, whole, receive.parts(), root)
              : job.startGather(part, whole, root),
          receive::store);
    } else if (varying) {
      job.gather(part, whole, receive.parts(), root);
    } else {
      job.gather(part, whole, root);
    }
    receive.store();
    return done();
  }

  @Override
  public MpiRequest scatter(Blocks send, Blocks receive, boolean varying, int root) {
    if (send.holdsObjects() || receive.holdsObjects()) {
      return objects.scatter(send, receive, varying, root);
    }
    boolean inPlace = receive == Blocks.IN_PLACE;
    boolean stays = isRoot(root) && inPlace;
    MpiBuffer target = stays ? MpiBuffer.EMPTY : (inPlace ? send : receive).one();
    MemorySegment part = stays ? Communicator.IN_PLACE : target.room();
    MemorySegment whole = root == rank ? apart(send.read(size), part) : UNUSED;
    if (!blocking) {
      return storing(
          varying
              ? job.startScatter(whole, send.parts(), part, root)
              : job.startScatter(whole, part, root),
          target,
          part);
    } else if (varying) {
      job.scatter(whole, send.parts(), part, root);
    } else {
      job.scatter(whole, part, root);
    }
    return stored(target, part);
  }

  @Override
  public MpiRequest allGather(Blocks send, Blocks receive) {
    if (receive.holdsObjects()) {
      return objects.allGather(send, receive);
    }
    MemorySegment whole = receive.write(size, send == Blocks.IN_PLACE);
    MemorySegment part = send == Blocks.IN_PLACE ? Communicator.IN_PLACE : apart(send.one(), whole);
    if (!blocking) {
      return MpiRequest.after(
          receive.varies()
              ? job.startAllGather(part, whole, receive.parts())
              : job.startAllGather(part, whole),
          receive::store);
    } else if (receive.varies()) {
      job.allGather(part, whole, receive.parts());
    } else {
      job.allGather(part, whole);
    }
    receive.store();
    return done();
  }

  @Override
  public MpiRequest allToAll(Blocks send, Blocks receive) {
    if (receive.holdsObjects()) {
      return objects.allToAll(send, receive);
    }
    MemorySegment output = receive.write(size, false);
    MemorySegment input = apart(send.read(size), output);
    if (!blocking) {
      return MpiRequest.after(
          receive.varies()
              ? job.startAllToAll(input, send.parts(), output, receive.parts())
              : job.startAllToAll(input, output),
          receive::store);
    } else if (receive.varies()) {
      job.allToAll(input, send.parts(), output, receive.parts());
    } else {
      job.allToAll(input, output);
    }
    receive.store();
    return done();
  }

  @Override
  public MpiRequest reduce(
      @Nullable Object send,
      int sendOffset,
      @Nullable Object receive,
      int receiveOffset,
      int count,
      @Nullable MpiType type,
      @Nullable MpiOp op,
      int root) {
    if (MpiType.given(type).holdsObjects()) {
      return objects.reduce(send, sendOffset, receive, receiveOffset, count, type, op, root);
    }
    MpiBuffer source =
        send == MpiCollectives.IN_PLACE
            ? MpiBuffer.of(receive, receiveOffset, count, type, "buf")
            : MpiBuffer.of(send, sendOffset, count, type, "sendbuf");
    MpiBuffer target =
        !isRoot(root)
            ? MpiBuffer.EMPTY
            : send == MpiCollectives.IN_PLACE
                ? source
                : MpiBuffer.of(receive, receiveOffset, count, type, "recvbuf");
    Operation operation = MpiOp.given(op).on(source.type());
    MemorySegment output = output(source, target);
    MemorySegment input = input(source, target, output);
    if (!blocking) {
      return storing(job.startReduce(input, output, operation, root), target, output);
    }
    job.reduce(input, output, operation, root);
    return stored(target, output);
  }

  @Override
  public MpiRequest allReduce(MpiBuffer send, MpiBuffer receive, MpiOp op) {
    if (send.type().holdsObjects()) {
      return objects.allReduce(send, receive, op);
    }
    Operation operation = op.on(send.type());
    MemorySegment output = output(send, receive);
    MemorySegment input = input(send, receive, output);
    if (!blocking) {
      return storing(job.startAllReduce(input, output, operation), receive, output);
    }
    job.allReduce(input, output, operation);
    return stored(receive, output);
  }

  @Override
  public MpiRequest scan(MpiBuffer send, MpiBuffer receive, MpiOp op, boolean exclusive) {
    if (send.type().holdsObjects()) {
      return objects.scan(send, receive, op, exclusive);
    }
    Operation operation = op.on(send.type());
    MemorySegment output = output(send, receive);
    MemorySegment input = input(send, receive, output);
    MpiBuffer target = exclusive && rank == 0 ? MpiBuffer.EMPTY : receive;
    if (!blocking) {
      return storing(
          exclusive
              ? job.startExclusiveScan(input, output, operation)
              : job.startScan(input, output, operation),
          target,
          output);
    } else if (exclusive) {
      job.exclusiveScan(input, output, operation);
    } else {
      job.scan(input, output, operation);
    }
    return stored(target, output);
  }

  @Override
  public MpiRequest reduceScatter(
      @Nullable Object send,
      int sendOffset,
      @Nullable Object receive,
      int receiveOffset,
      int[] counts,
      @Nullable MpiType type,
      MpiOp op) {
    MpiType item = MpiType.given(type);
    if (item.holdsObjects()) {
      return objects.reduceScatter(send, sendOffset, receive, receiveOffset, counts, type, op);
    }
    MpiBuffer source = MpiBuffer.of(send, sendOffset, total(counts, size), item, "sendbuf");
    MpiBuffer target = MpiBuffer.of(receive, receiveOffset, counts[rank], item, "recvbuf");
    Parts parts = new Parts(size);
    long end = 0;
    for (int i = 0; i < size; i++) {
      parts.set(i, end, counts[i] * item.size());
      end += parts.bytes(i);
    }
    Operation operation = op.on(item);
    MemorySegment output = target.room();
    MemorySegment input = apart(source, output);
    if (!blocking) {
      return storing(job.startReduceScatter(input, parts, output, operation), target, output);
    }
    job.reduceScatter(input, parts, output, operation);
    return stored(target, output);
  }

  static int total(int[] counts, int size) {
    ErrorClass.COUNT.atLeast(counts, size, "recvcounts");
    long total = 0;
    for (int i = 0; i < size; i++) {
      total += ErrorClass.COUNT.nonNegative(counts[i], "an entry of recvcounts");
    }
    if (total > Integer.MAX_VALUE) {
      throw ErrorClass.COUNT.error("recvcounts adds up to more than sendbuf can hold.");
    }
    return (int) total;
  }

  private boolean isRoot(int root) {
    return ErrorClass.ROOT.index(root, size, "root") == rank;
  }

  private static MemorySegment output(MpiBuffer send, MpiBuffer receive) {
    return send == receive ? receive.writable().packed() : receive.room();
  }

  private static MemorySegment input(MpiBuffer send, MpiBuffer receive, MemorySegment output) {
    return send == receive ? Communicator.IN_PLACE : apart(send, output);
  }

  private static MemorySegment apart(MpiBuffer input, MemorySegment output) {
    return apart(input.packed(), output);
  }

  /** MPI forbids overlapping buffers, but both peers take them and programs pass them. */
  private static MemorySegment apart(MemorySegment input, MemorySegment output) {
    return input.asOverlappingSlice(output).isEmpty()
        ? input
        : MemorySegment.ofArray(new byte[MpiBuffer.packable(input.byteSize())]).copyFrom(input);
  }

  private static MpiRequest storing(Request request, MpiBuffer target, MemorySegment packed) {
    return MpiRequest.after(request, () -> store(target, packed));
  }

  private static MpiRequest stored(MpiBuffer target, MemorySegment packed) {
    store(target, packed);
    return done();
  }

  private static void store(MpiBuffer target, MemorySegment packed) {
    if (target.contiguous() == null) {
      target.unpack(packed);
    }
  }

  private static MpiRequest done() {
    MpiRequest.finishFreed();
    return MpiRequest.NULL;
  }
}
