package io.mca4j.mpi.core;

import io.mca4j.job.Communicator;
import io.mca4j.job.Job;
import io.mca4j.job.PendingCommunicator;
import io.mca4j.oob.Request;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A communicator of either kind. An intercommunicator is one of the job's communicators over both
 * groups, in which each rank talks only to the other group. Threads: as for the job.
 */
public final class MpiComm {
  public static final MpiComm WORLD = new MpiComm("MPI_COMM_WORLD");
  public static final MpiComm SELF = new MpiComm("MPI_COMM_SELF");

  /** What a rank gets that is in no new communicator. */
  public static final MpiComm NULL = new MpiComm("MPI_COMM_NULL");

  /** Where a group lies among the ranks of the job's communicator. */
  private record Span(int first, int size) {
    MpiGroup in(Communicator communicator) {
      return new MpiGroup(
          IntStream.range(first, first + size).map(communicator::jobRank).toArray());
    }
  }

  /** What a communicator has between its creation and {@link #free}. */
  private final class Open {
    final Communicator main;
    final Span local;
    final Span remote;
    final Channel channel;
    final MpiCollectives blocking;
    final MpiCollectives nonBlocking;

    /**
     * For a {@link Broadcast} or an {@link Exchange}. Those that do not block need it made in
     * advance.
     */
    @Nullable Communicator side;

    Open(Communicator main, @Nullable Communicator side, Span local, Span remote) {
      this.main = main;
      this.side = side;
      this.local = local;
      this.remote = remote;
      channel = new Channel(main, remote.first, remote.size);
      blocking = collectives(true);
      nonBlocking = collectives(false);
    }

    /** The first call is collective. */
    Communicator side() {
      if (side == null) {
        side = main.duplicate();
      }
      return side;
    }

    private MpiCollectives collectives(boolean blocks) {
      MpiCollectives exchanges = new ExchangeCollectives(MpiComm.this, blocks);
      return local == remote
          ? new IntraCollectives(main, blocks, exchanges, new Broadcast(main, this::side))
          : exchanges;
    }
  }

  private final Attributes attributes = new Attributes(Attributes.Owner.COMMUNICATOR);
  private @Nullable Open open;
  private MpiRequest creation = MpiRequest.NULL;
  private @Nullable Topology topology;
  private ErrorHandler errorHandler = ErrorHandler.DEFAULT;
  private MpiInfo info = new MpiInfo();
  private String name;

  private MpiComm(String name) {
    this.name = name;
  }

  static void open(Job job) {
    WORLD.open(job, null);
    SELF.open(job.self(), null);
  }

  private void open(Communicator main, @Nullable Communicator side) {
    Span all = new Span(0, main.size());
    open = new Open(main, side, all, all);
  }

  private Open live() {
    Mpi.job();
    Open current = open;
    if (current == null) {
      throw ErrorClass.COMM.error(
          creation.isNull()
              ? "comm is null: it was freed, or this rank is not in it."
              : "comm is not ready. Wait for the request of its duplication first.");
    }
    return current;
  }

  public boolean isNull() {
    return open == null && creation.isNull() && this != WORLD && this != SELF;
  }

  public int rank() {
    Open current = live();
    return current.main.rank() - current.local.first;
  }

  public int size() {
    return live().local.size;
  }

  public MpiGroup group() {
    return live().local.in(live().main);
  }

  public boolean isInter() {
    return live().local != live().remote;
  }

  /** Returns the group that sources and destinations count in. */
  public MpiGroup remoteGroup() {
    return live().remote.in(live().main);
  }

  public Channel channel() {
    return live().channel;
  }

  public MpiCollectives blocking() {
    return live().blocking;
  }

  public MpiCollectives nonBlocking() {
    return live().nonBlocking;
  }

  /**
   * Returns blocking collectives, linear in the ranks, whose receives may be longer than needed.
   */
  public MpiCollectives linear() {
    live();
    return new ExchangeCollectives(this, true);
  }

  /** Returns the job's communicator behind this one, or throws for an intercommunicator. */
  public Communicator intra() {
    if (isInter()) {
      throw ErrorClass.COMM.error("comm is an intercommunicator, which this call does not take.");
    }
    return live().main;
  }

  Channel sideChannel() {
    Open current = live();
    return new Channel(current.side(), current.remote.first, current.remote.size);
  }

  public MpiGroup.Likeness compare(MpiComm other) {
    MpiGroup.Likeness local = group().compare(other.group());
    MpiGroup.Likeness remote = remoteGroup().compare(other.remoteGroup());
    MpiGroup.Likeness worse = local.compareTo(remote) > 0 ? local : remote;
    return this != other && worse == MpiGroup.Likeness.IDENT ? MpiGroup.Likeness.CONGRUENT : worse;
  }

  public MpiComm duplicate() {
    MpiComm copy = startDuplicate();
    copy.creation.await();
    return copy;
  }

  /** Returns a communicator that can be used once its {@link #creation} has completed. */
  public MpiComm startDuplicate() {
    Open from = live();
    MpiComm copy = child();
    copy.topology = topology;
    copy.attributes.copyFrom(attributes);
    PendingCommunicator main = from.main.startDuplicate();
    PendingCommunicator side = isInter() || topology != null ? from.main.startDuplicate() : null;
    copy.creation =
        MpiRequest.of(
            () -> {
              Communicator made = main.get();
              copy.open =
                  copy.new Open(made, side == null ? null : side.get(), from.local, from.remote);
              return MpiStatus.EMPTY;
            },
            side == null ? new Request[] {main} : new Request[] {main, side});
    return copy;
  }

  /** Returns the request of {@link #startDuplicate}. */
  public MpiRequest creation() {
    return creation;
  }

  public MpiComm split(int color, int key) {
    if (color != Mpi.UNDEFINED) {
      ErrorClass.ARG.nonNegative(color, "colour");
    }
    MpiComm made = splitByAnyColor(color, key);
    if (color == Mpi.UNDEFINED) {
      made.free();
      return NULL;
    }
    return made;
  }

  /** Like {@link #split}, but every number is a colour. */
  public MpiComm splitByAnyColor(int color, int key) {
    return child(intra().split(color, key), null);
  }

  /** Makes a communicator for each host, of the ranks that {@code join}. */
  public MpiComm splitByHost(boolean join, int key) {
    MpiComm host = child(intra().splitByHost(), null);
    try {
      return host.split(join ? 0 : Mpi.UNDEFINED, key);
    } finally {
      host.free();
    }
  }

  /** Makes a communicator of a group. Only its members need call this. */
  public MpiComm create(MpiGroup members) {
    MpiGroup own = group();
    if (!own.contains(members)) {
      throw ErrorClass.GROUP.error("group has ranks that are not in the communicator.");
    }
    return members.rank() == Mpi.UNDEFINED
        ? NULL
        : child(intra().subset(members.members().map(own::rankOf).toArray()), null);
  }

  /** Joins this group to another, whose leader the local one reaches through {@code peer}. */
  public MpiComm connect(int localLeader, MpiComm peer, int remoteLeader, int tag) {
    Communicator local = intra();
    Job job = Mpi.job();
    int[] own = group().members().toArray();
    int[] other = new int[job.size() + 1]; // the count, then the members
    if (rank() == ErrorClass.RANK.index(localLeader, size(), "localLeader")) {
      ErrorClass.RANK.index(remoteLeader, peer.channel().size(), "remoteLeader");
      MpiBuffer out = MpiBuffer.of(own, 0, own.length, MpiType.INT, "group");
      MpiBuffer in = MpiBuffer.of(other, 1, job.size(), MpiType.INT, "group");
      MpiStatus status = peer.channel().sendReceive(out, remoteLeader, tag, in, remoteLeader, tag);
      other[0] = MpiType.INT.count(status.bytes());
    }
    local.broadcast(other, localLeader);
    MpiGroup remote = new MpiGroup(IntStream.of(other).skip(1).limit(other[0]).toArray());
    if (remote.intersection(group()).size() > 0) {
      throw ErrorClass.COMM.error("remoteLeader's group has ranks in common with this one.");
    }
    boolean low = own[0] < remote.jobRank(0);
    MpiGroup both = low ? group().union(remote) : remote.union(group());
    Communicator main = job.subset(both.members().toArray());
    MpiComm made = child();
    made.open =
        made
        .new Open(
            main,
            main.duplicate(),
            new Span(low ? 0 : remote.size(), own.length),
            new Span(low ? own.length : 0, remote.size()));
    return made;
  }

  /** Makes one group of an intercommunicator's two, with the {@code high} one last. */
  public MpiComm merge(boolean high) {
    return child(live().main.split(0, high ? 1 : 0), null);
  }

  /** Makes a communicator of the first {@code size} ranks, with a topology. */
  MpiComm withTopology(int size, Topology shape) {
    return rank() < size ? child(intra().subset(IntStream.range(0, size).toArray()), shape) : NULL;
  }

  MpiComm child(Communicator main, @Nullable Topology shape) {
    MpiComm child = child();
    child.topology = shape;
    child.open(main, shape == null ? null : main.duplicate());
    return child;
  }

  private MpiComm child() {
    MpiComm child = new MpiComm("");
    child.errorHandler = errorHandler;
    return child;
  }

  /** Pending requests still complete. */
  public void free() {
    Open current = live();
    if (this == WORLD || this == SELF) {
      throw ErrorClass.COMM.error("comm is " + name + ", which cannot be freed.");
    }
    open = null;
    current.main.close();
    if (current.side != null) {
      current.side.close();
    }
  }

  public @Nullable Topology topology() {
    live();
    return topology;
  }

  /** Returns the topology, or throws unless it is of this kind. */
  public <T extends Topology> T topology(Class<T> kind) {
    if (!kind.isInstance(topology())) {
      throw ErrorClass.TOPOLOGY.error("comm does not have the topology that this call needs.");
    }
    return kind.cast(Objects.requireNonNull(topology));
  }

  /** Returns an attribute's value, which for the predefined keys is the same on every one. */
  public @Nullable Object attribute(int key) {
    return switch (key) {
      case Attributes.TAG_UB -> Integer.MAX_VALUE;
      case Attributes.HOST -> Mpi.PROC_NULL;
      case Attributes.IO -> Mpi.ANY_SOURCE;
      case Attributes.WTIME_IS_GLOBAL, Attributes.APPNUM -> 0;
      case Attributes.LASTUSEDCODE -> Mpi.LAST_ERROR_CODE;
      case Attributes.UNIVERSE_SIZE -> Mpi.job().size();
      default -> attributes().get(key);
    };
  }

  public Attributes attributes() {
    live();
    return attributes;
  }

  public ErrorHandler errorHandler() {
    return errorHandler;
  }

  public void errorHandler(ErrorHandler handler) {
    live();
    errorHandler = handler;
  }

  /** Returns a copy of the hints. None of them has an effect. */
  public MpiInfo info() {
    live();
    return info.duplicate();
  }

  public void info(MpiInfo hints) {
    info = info().setAll(hints);
  }

  public String name() {
    live();
    return name;
  }

  public void name(String name) {
    live();
    this.name = Mpi.objectName(name);
  }
}
