package io.mca4j.mpi.core.window;

import io.mca4j.job.Communicator;
import io.mca4j.mpi.core.ErrorClass;
import io.mca4j.mpi.core.Mpi;
import io.mca4j.mpi.core.MpiBuffer;
import io.mca4j.mpi.core.MpiGroup;
import io.mca4j.mpi.core.MpiOp;
import io.mca4j.mpi.core.MpiRequest;
import io.mca4j.mpi.core.MpiStatus;
import io.mca4j.mpi.core.MpiType;
import io.mca4j.mpi.core.window.Command.Kind;
import io.mca4j.mpi.core.window.Target.Epoch;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A window, and the rules of its epochs. Under {@code mca_thread_multiple} any thread may access,
 * lock and flush; the other calls are made by one at a time.
 */
public final class MpiWindow {
  public static final int MODE_NOCHECK = 1;
  public static final int MODE_NOPRECEDE = 2;
  public static final int MODE_NOPUT = 4;
  public static final int MODE_NOSTORE = 8;
  public static final int MODE_NOSUCCEED = 16;
  public static final int LOCK_EXCLUSIVE = 1;
  public static final int LOCK_SHARED = 2;

  private static final int ALL_MODES = 31;
  private static final int DESCRIPTION_LONGS = 4;

  private final Communicator ranks;
  private final NoticeChannel channel;
  private final Exposure exposure;
  private final List<Target> targets = new ArrayList<>();
  private volatile boolean fenced;
  private volatile boolean allLocked;
  private volatile boolean freed;
  private @Nullable List<Target> started;

  /** Those of an exposure epoch that have not completed yet. */
  private @Nullable List<Target> origins;

  /**
   * Makes a window. Every rank of {@code parent} calls it.
   *
   * @param memory null for a dynamic window
   * @param unit the bytes in one unit of a displacement
   */
  public MpiWindow(
      Communicator parent, @Nullable MemorySegment memory, long unit, boolean takesLocks) {
    channel = NoticeChannel.current();
    exposure = new Exposure(parent.size());
    if (memory != null) {
      exposure.attach(memory);
    }
    ranks = parent.duplicate();
    channel.expose(ranks.id(), exposure);
    long bytes = memory == null ? Target.DYNAMIC : memory.byteSize();
    long[] own = {ranks.id(), bytes, unit, takesLocks ? 1 : 0};
    long[] all = new long[DESCRIPTION_LONGS * ranks.size()];
    ranks.allGather(MemorySegment.ofArray(own), MemorySegment.ofArray(all));
    for (int rank = 0; rank < ranks.size(); rank++) {
      int at = DESCRIPTION_LONGS * rank;
      var description = new Target.Description(all[at], all[at + 1], all[at + 2], all[at + 3] != 0);
      targets.add(new Target(rank, ranks.jobRank(rank), description, channel, exposure));
    }
  }

  /** Returns this window, or throws if it was freed or MPI has ended. */
  public MpiWindow live() {
    Mpi.job();
    if (freed) {
      throw ErrorClass.WIN.error("the window was freed.");
    }
    return this;
  }

  /** Adds memory to a dynamic window, at the displacement where the last attached piece ends. */
  public void attach(MemorySegment memory) {
    dynamicExposure().attach(memory);
  }

  public void detach(MemorySegment memory) {
    dynamicExposure().detach(memory);
  }

  private Exposure dynamicExposure() {
    if (targets.get(ranks.rank()).bytes != Target.DYNAMIC) {
      throw ErrorClass.RMA_FLAVOR.error("the window is not dynamic.");
    }
    return exposure;
  }

  /** Updates the long at the start of a rank's memory, with no epoch, and returns its old value. */
  public long fetchAndUpdate(int rank, long operand, MpiOp op) {
    long[] old = new long[1];
    Access access =
        Access.getAccumulate(
            MpiBuffer.of(new long[] {operand}, 0, 1, MpiType.LONG, "origin"),
            MpiBuffer.of(old, 0, 1, MpiType.LONG, "result"),
            new Access.Place(rank, 0, 1, MpiType.LONG),
            op);
    Target target = target(rank);
    synchronized (target) {
      target.open(Epoch.UNCHECKED, false);
      access.issue(target);
      close(List.of(target));
    }
    return old[0];
  }

  /** Starts an access. What it sends is copied; what it fetches is there once the epoch ends. */
  public void access(Access access) {
    if (access.place.rank() != Mpi.PROC_NULL) {
      access.issue(accessible(access.place.rank()));
    }
  }

  /**
   * Starts an access, and returns a request that ends when its buffers are free. MPI allows that
   * only under a lock, and Open MPI in any epoch.
   */
  public MpiRequest startAccess(Access access) {
    if (access.place.rank() == Mpi.PROC_NULL) {
      return MpiRequest.completed(MpiStatus.EMPTY);
    }
    Target target = accessible(access.place.rank());
    Packet fetching = access.issue(target);
    if (target.epoch().isPassive()) {
      target.dispatch();
    }
    // The target answers whatever it is doing, so even a test may wait for the reply.
    return MpiRequest.of(
        () -> {
          if (fetching != null) {
            target.fetch(fetching);
            target.checkOutcome();
          }
          return MpiStatus.EMPTY;
        });
  }

  public void fence(int modes) {
    checkModes(modes);
    checkNoEpoch("fence");
    fenced = (modes & MODE_NOSUCCEED) == 0;
    Fence.run(ranks, targets, exposure);
  }

  public void post(MpiGroup group, int modes) {
    Mpi.refuseIfLogged("Win.post");
    checkModes(modes);
    if (origins != null) {
      throw outOfTurn("the window is posted already. Call waitFor first.");
    }
    origins = members(group);
    origins.forEach(origin -> origin.signal(Kind.POST, ranks.rank()));
  }

  public void start(MpiGroup group, int modes) {
    Mpi.refuseIfLogged("Win.start");
    checkModes(modes);
    if (started != null) {
      throw outOfTurn("the window is started already. Call complete first.");
    }
    started = members(group);
    started.forEach(target -> target.open(Epoch.AWAITING_POST, false));
  }

  public void complete() {
    List<Target> ending = started;
    if (ending == null) {
      throw outOfTurn("complete needs a start before it.");
    }
    started = null;
    close(ending);
  }

  /** Ends an exposure epoch, once every origin has completed. */
  public void await() {
    for (Target origin : posted()) {
      channel.await(origin.jobRank, () -> exposure.tryTake(Kind.COMPLETE, origin.rank));
    }
    origins = null;
  }

  /** Like {@link #await}, but returns false instead of waiting. */
  public boolean test() {
    List<Target> left = posted();
    poll();
    left.removeIf(origin -> exposure.tryTake(Kind.COMPLETE, origin.rank));
    origins = left.isEmpty() ? null : left;
    return left.isEmpty();
  }

  private List<Target> posted() {
    if (origins == null) {
      throw outOfTurn("waitFor and test need a post before them.");
    }
    return origins;
  }

  /** Returns once the lock is held. */
  public void lock(int type, int rank, int modes) {
    Mpi.refuseIfLogged("Win.lock");
    if (type != LOCK_EXCLUSIVE && type != LOCK_SHARED) {
      throw ErrorClass.LOCKTYPE.error(
          "lockType is " + type + ". Use LOCK_EXCLUSIVE or LOCK_SHARED.");
    }
    Epoch epoch = (checkModes(modes) & MODE_NOCHECK) != 0 ? Epoch.UNCHECKED : Epoch.LOCKED;
    if (rank != Mpi.PROC_NULL) {
      lockable(target(rank)).open(epoch, type == LOCK_EXCLUSIVE);
      fenced = false;
    }
  }

  public void unlock(int rank) {
    if (allLocked) {
      throw outOfTurn("after lockAll, call unlockAll.");
    }
    if (rank != Mpi.PROC_NULL) {
      close(List.of(locked(rank)));
    }
  }

  /** Takes this rank's own lock at once, for its loads and stores, and the others' when needed. */
  public void lockAll(int modes) {
    Mpi.refuseIfLogged("Win.lockAll");
    boolean unchecked = (checkModes(modes) & MODE_NOCHECK) != 0;
    checkNoEpoch("lockAll");
    targets.forEach(MpiWindow::lockable);
    for (Target target : targets) {
      Epoch checked = target.rank == ranks.rank() ? Epoch.LOCKED : Epoch.AWAITING_LOCK;
      target.open(unchecked ? Epoch.UNCHECKED : checked, false);
    }
    allLocked = true;
    fenced = false;
  }

  public void unlockAll() {
    if (!allLocked) {
      throw outOfTurn("unlockAll needs a lockAll before it.");
    }
    allLocked = false;
    close(targets);
  }

  /** Returns once the accesses to a locked rank have taken effect at both ends. */
  public void flush(int rank) {
    if (rank != Mpi.PROC_NULL) {
      flush(List.of(locked(rank)));
    }
  }

  public void flushAll() {
    List<Target> locked = targets.stream().filter(target -> target.epoch().isPassive()).toList();
    if (locked.isEmpty()) {
      throw outOfTurn("no rank is locked. Call lock or lockAll first.");
    }
    locked.forEach(Target::dispatch);
    flush(locked);
  }

  /**
   * Makes the updates that have been carried out here visible to this thread, and its stores to
   * later ones.
   */
  public void sync() {
    poll();
    synchronized (exposure) {
      // The monitor is the one that every command runs under.
    }
  }

  private void poll() {
    var _ = ranks.tryProbe(Communicator.ANY_SOURCE, Communicator.ANY_TAG);
  }

  /** Every rank calls it. Accesses that await a fence are carried out, as one would. */
  public void free() {
    checkNoEpoch("free");
    freed = true;
    try {
      Fence.run(ranks, targets, exposure);
    } finally {
      channel.withdraw(ranks.id());
      ranks.close();
    }
  }

  private void close(List<Target> ending) {
    ending.forEach(target -> target.close(ranks.rank()));
    flush(ending);
  }

  private static void flush(List<Target> flushed) {
    flushed.forEach(Target::flush);
    flushed.forEach(Target::checkOutcome);
  }

  private Target target(int rank) {
    return targets.get(ErrorClass.RANK.index(rank, targets.size(), "targetRank"));
  }

  private Target accessible(int rank) {
    Target target = target(rank);
    if (target.epoch() == Epoch.NONE && !fenced) {
      throw outOfTurn("no epoch is open on rank " + rank + ". Call fence, start or lock first.");
    }
    return target;
  }

  private Target locked(int rank) {
    Target target = target(rank);
    if (!target.epoch().isPassive()) {
      throw outOfTurn("rank " + rank + " is not locked. Call lock or lockAll first.");
    }
    return target;
  }

  private static Target lockable(Target target) {
    if (!target.takesLocks) {
      throw outOfTurn("rank " + target.rank + " made its window with no_locks.");
    }
    return target;
  }

  private List<Target> members(MpiGroup group) {
    List<Target> members = new ArrayList<>(targets);
    members.removeIf(target -> group.rankOf(target.jobRank) == Mpi.UNDEFINED);
    if (members.size() != group.size()) {
      throw ErrorClass.GROUP.error("group has ranks that are not in the window.");
    }
    return members;
  }

  private void checkNoEpoch(String call) {
    if (started != null
        || origins != null
        || targets.stream().anyMatch(t -> t.epoch() != Epoch.NONE)) {
      throw outOfTurn("end the open lock, start or post before " + call + ".");
    }
  }

  private static int checkModes(int modes) {
    if ((modes & ~ALL_MODES) != 0) {
      throw ErrorClass.ASSERT.error(
          "assertion is " + modes + ". Use 0, or MODE_NO... joined by |.");
    }
    return modes;
  }

  private static RuntimeException outOfTurn(String message) {
    return ErrorClass.RMA_SYNC.error(message);
  }
}
