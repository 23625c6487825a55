package io.mca4j.mpi.core.window;

import io.mca4j.mpi.core.ErrorClass;
import io.mca4j.mpi.core.Mpi;
import io.mca4j.mpi.core.window.Command.Kind;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One rank of a window as an origin sees it: the epoch that is open on it, and the commands on
 * their way there. Any thread may use it; a wait holds up only the calls on the same target.
 */
final class Target {
  /** The {@link #bytes} of a window whose memory comes and goes, so that only the target knows. */
  static final long DYNAMIC = -1;

  /** Under which rule this rank may be accessed. */
  enum Epoch {
    /** No rule of its own. Commands are kept for the next fence. */
    NONE,
    /** Started; its POST is awaited when the first packet is due. */
    AWAITING_POST,
    STARTED,
    /** Part of a lock on all; it is taken when the first packet is due. */
    AWAITING_LOCK,
    LOCKED,
    /** The program has promised that no lock is needed. */
    UNCHECKED;

    boolean isPassive() {
      return this == AWAITING_LOCK || this == LOCKED || this == UNCHECKED;
    }
  }

  final int rank;
  final int jobRank;
  final long bytes;
  final long unit;
  final boolean takesLocks;

  private final int window;
  private final NoticeChannel channel;
  private final Exposure own;
  private List<Packet> kept = new ArrayList<>();
  private @Nullable Packet filling;
  private @Nullable Packet lastSent;
  private volatile Epoch epoch = Epoch.NONE;
  private volatile boolean outOfRange;

  /** What each rank tells the others about its part of a window. */
  record Description(long window, long bytes, long unit, boolean takesLocks) {}

  Target(int rank, int jobRank, Description description, NoticeChannel channel, Exposure own) {
    this.rank = rank;
    this.jobRank = jobRank;
    this.channel = channel;
    this.own = own;
    window = (int) description.window;
    bytes = description.bytes;
    unit = description.unit;
    takesLocks = description.takesLocks;
  }

  Epoch epoch() {
    return epoch;
  }

  /** Opens an epoch. One that is LOCKED is open once the lock has been granted. */
  synchronized void open(Epoch next, boolean exclusive) {
    if (epoch != Epoch.NONE || filling != null || !kept.isEmpty()) {
      throw ErrorClass.RMA_SYNC.error(
          "rank " + rank + " is locked or started already, or has accesses that await a fence.");
    }
    if (next == Epoch.LOCKED) {
      lock(exclusive);
    }
    epoch = next;
  }

  private void lock(boolean exclusive) {
    Packet packet = signal(exclusive ? Kind.LOCK_EXCLUSIVE : Kind.LOCK_SHARED, 0);
    channel.await(jobRank, packet::isAnswered);
  }

  /** Sends a command by itself, whatever the epoch. */
  Packet signal(Kind kind, int sender) {
    Packet packet = newPacket();
    packet.add(Command.signal(kind, sender), MemorySegment.NULL, MemorySegment.NULL, 0);
    channel.send(jobRank, window, packet);
    return packet;
  }

  /** Adds a command, and returns its packet. The caller holds this object's monitor. */
  Packet add(Command command, MemorySegment operands, MemorySegment result, long at) {
    if (filling != null && !filling.hasRoomFor(command)) {
      dispatch();
    }
    if (filling == null) {
      filling = newPacket();
    }
    filling.add(command, operands, result, at);
    return filling;
  }

  private Packet newPacket() {
    return new Packet(() -> outOfRange = true);
  }

  /** Sends the commands that have gathered, or between fences keeps them. */
  synchronized void dispatch() {
    Packet packet = filling;
    if (packet == null) {
      return;
    }
    filling = null;
    switch (epoch) {
      case NONE -> {
        kept.add(packet);
        return;
      }
      case AWAITING_POST -> {
        channel.await(jobRank, () -> own.tryTake(Kind.POST, rank));
        epoch = Epoch.STARTED;
      }
      case AWAITING_LOCK -> {
        lock(false);
        epoch = Epoch.LOCKED;
      }
      default -> {}
    }
    send(packet);
  }

  /** Sends what ends the epoch. {@link #flush} waits for it to take effect. */
  synchronized void close(int ownRank) {
    if (!epoch.isPassive()) {
      add(Command.signal(Kind.COMPLETE, ownRank), MemorySegment.NULL, MemorySegment.NULL, 0);
    } else if (epoch == Epoch.LOCKED || (epoch == Epoch.AWAITING_LOCK && filling != null)) {
      add(Command.signal(Kind.UNLOCK, ownRank), MemorySegment.NULL, MemorySegment.NULL, 0);
    }
    dispatch();
    epoch = Epoch.NONE;
  }

  /** Returns once the target has carried out every command so far. */
  synchronized void flush() {
    dispatch();
    if (lastSent != null) {
      await(lastSent);
      lastSent = null;
    }
  }

  /** Waits for one packet's reply, also if the packet was being kept for a fence. */
  synchronized void fetch(Packet packet) {
    if (packet.isAnswered()) {
      return;
    }
    Mpi.refuseIfLogged("Waiting for Win.rGet or Win.rGetAccumulate before the fence");
    dispatch();
    kept.forEach(this::send);
    kept.clear();
    await(packet);
  }

  private void send(Packet packet) {
    channel.send(jobRank, window, packet);
    lastSent = packet;
  }

  private void await(Packet packet) {
    if (!packet.isAnswered()) {
      channel.await(jobRank, packet::isAnswered);
    }
  }

  /** Hands over the packets for a fence. */
  synchronized List<Packet> takeKept() {
    flush();
    List<Packet> packets = kept;
    kept = new ArrayList<>();
    return packets;
  }

  /** Throws, once, if the target has refused a command. */
  void checkOutcome() {
    if (outOfRange) {
      outOfRange = false;
      throw ErrorClass.RMA_RANGE.error(
          "targetDisp of an access lay outside the memory that rank " + rank + " has attached.");
    }
  }
}
