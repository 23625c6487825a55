package io.mca4j.coll.internal;

import io.mca4j.coll.Coll;
import io.mca4j.coll.Collectives;
import io.mca4j.coll.Operation;
import io.mca4j.framework.McaException;
import io.mca4j.mpool.Pools;
import io.mca4j.oob.Context;
import io.mca4j.oob.Oob;
import io.mca4j.oob.Request;
import io.mca4j.oob.Status;
import io.mca4j.wireup.Identity;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;

/** The stable service, and what its groups share. */
final class CollService implements Coll {
  private static final int MAX_SPARE_WORKSPACES = 4;

  final Planners planners;

  /** Positive. Two hosts that it takes for one cost only time. */
  final long host;

  private final Oob oob;
  private final Identity identity;
  private final Pools pools;
  private final Progress progress;
  private final Queue<Workspace> spare = new ArrayBlockingQueue<>(MAX_SPARE_WORKSPACES);

  CollService(Planners planners, Oob oob, Identity identity, Pools pools, boolean threadMultiple) {
    this.planners = planners;
    this.oob = oob;
    this.identity = identity;
    this.pools = pools;
    host = Integer.toUnsignedLong(identity.host().hashCode()) + 1;
    progress = new Progress(oob, threadMultiple);
  }

  @Override
  public Collectives open(Context context, int rank, int size) {
    return new CheckedCalls(new Group(this, context, context, rank, size), progress, rank, size);
  }

  @Override
  public Collectives restore(Context context, int rank, int size, byte[] state) {
    Group group = new Group(this, context, context, rank, size);
    group.restore(state);
    return new CheckedCalls(group, progress, rank, size);
  }

  @Override
  public Collectives openFormat1() {
    int rank = identity.rank();
    int size = identity.size();
    return new CheckedCalls(new Group(this, oob, null, rank, size), progress, rank, size);
  }

  Planners.Slot basic() {
    for (Planners.Slot slot : planners.serving()) {
      if (slot.name.equals("basic") && slot.revision == 1) {
        return slot;
      }
    }
    throw new McaException(
        McaException.Kind.UNSUPPORTED,
        "This job's message log has format 1, whose collectives only coll/basic can repeat. Add"
            + " basic to the coll list.");
  }

  Workspace takeWorkspace() {
    Workspace workspace = spare.poll();
    return workspace != null ? workspace : new Workspace(pools);
  }

  void giveBack(Workspace workspace) {
    boolean _ = spare.offer(workspace);
  }

  @Override
  public void combine(Operation operation, MemorySegment in, MemorySegment inOut) {
    long bytes = inOut.byteSize();
    if (in.byteSize() != bytes || bytes % operation.elementBytes() != 0 || inOut.isReadOnly()) {
      throw new McaException(
          McaException.Kind.BAD_ARGUMENT,
          "combine: in has "
              + in.byteSize()
              + " bytes and inOut has "
              + bytes
              + ". Both must hold the same number of whole elements of "
              + operation.elementBytes()
              + " bytes, and inOut must be writable.");
    }
    if (bytes > 0) {
      Workspace workspace = takeWorkspace();
      workspace.reducer.combine(operation, in, inOut, inOut);
      giveBack(workspace);
    }
  }

  @Override
  public boolean active() {
    return progress.active();
  }

  @Override
  public void poll() {
    progress.poll();
  }

  @Override
  public boolean test(Request request) {
    return progress.test(request);
  }

  @Override
  public void await(Request request, Status status) {
    progress.await(request, status);
  }

  @Override
  public int awaitAny(Request[] requests) {
    return progress.awaitAny(requests);
  }

  @Override
  public int awaitAny(Request[] requests, Duration timeout) throws InterruptedException {
    return progress.awaitAny(requests, timeout);
  }
}
