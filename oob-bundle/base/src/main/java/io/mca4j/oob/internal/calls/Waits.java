package io.mca4j.oob.internal.calls;

import io.mca4j.framework.McaException.Kind;
import io.mca4j.oob.Oob;
import io.mca4j.oob.Request;
import io.mca4j.oob.intercept.Interceptor;
import io.mca4j.oob.internal.channel.Channel;
import io.mca4j.oob.internal.channel.Channels;
import io.mca4j.oob.internal.link.Peer;
import io.mca4j.oob.internal.local.Failure;
import io.mca4j.oob.internal.local.LocalRank;
import io.mca4j.oob.internal.match.Arrival;
import io.mca4j.oob.internal.match.Group;
import io.mca4j.oob.internal.match.Op;
import io.mca4j.oob.internal.match.Requests;
import io.mca4j.oob.internal.progress.Progress;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The waiting side of the application's calls. A wait that can never end fails instead. */
public final class Waits {
  /** In place of a timeout. */
  static final long UNINTERRUPTIBLY = -1;

  static final int INTERRUPTED = -3;

  /** A longer timeout is meant never to end. */
  private static final long ENDLESS_NS = Duration.ofDays(1).toNanos();

  /** A wait this long may depend, through other ranks, on anyone's withheld messages. */
  private static final long DEMAND_ALL_NS = 100_000_000;

  private final LocalRank local;
  private final Requests requests;
  private final Channels channels;
  private final Progress progress;
  private final Sleepers sleepers;

  private long awakeNs;

  public Waits(
      LocalRank local, Requests requests, Channels channels, Progress progress, Sleepers sleepers) {
    this.sleepers = sleepers;
    this.local = local;

    this.requests = requests;
    this.channels = channels;
    this.progress = progress;
  }

  private long step(long idle, long maxSleepNs) {
    if (!channels.anyWithheld()) {
      return progress.step(idle, maxSleepNs);
    }
    if (!Progress.willSleep(idle)) {
      awakeNs = local.nowNs();
    } else if (local.nowNs() - awakeNs > DEMAND_ALL_NS) {
      awakeNs = local.nowNs();
      demandAll();
    }
    return progress.step(idle, Math.min(maxSleepNs, DEMAND_ALL_NS));
  }

  private void end(Sleepers.@Nullable Sleeper sleeper) {
    progress.endWait();
    if (sleeper != null) {
      sleepers.remove(sleeper);
    }
  }

  /** Has a receive's source send what it may be withholding. */
  private void demand(Op op) {
    if (channels.anyWithheld() && op.isUnmatched()) {
      channels.demand(op.rank);
    }
  }

  /**
   * For a long wait, or a poll that found nothing: either may depend, through other ranks, on
   * anyone's withheld messages. A poll that is not replayed comes after the replay, so few of those
   * are left.
   */
  void demandAll() {
    channels.demand(Oob.ANY_SOURCE);
  }

  void forOp(Op op) {
    if (op.done) {
      progress.flush();
    } else {
      untilDone(op);
    }
  }

  private void untilDone(Op op) {
    Sleepers.Sleeper sleeper = null;
    progress.beginWait();
    try {
      for (long idle = Progress.FRESH; !op.done; idle = step(idle, Long.MAX_VALUE)) {
        demand(op);
        if (Progress.willSleep(idle)) {
          sleeper = sleeper != null ? sleeper : sleepers.add(op, Sleepers.NONE, true);
          Failure reason = whyHopeless(op);
          if (reason != null) {
            requests.fail(op, reason);
            return;
          }
        }
      }
    } finally {
      end(sleeper);
    }
  }

  void andReport(Op request) {
    if (!request.done && local.failure != null) {
      requests.fail(request, local.failure); // A wait would idle for milliseconds before it looked.
    }
    forOp(request);
    requests.report(request);
  }

  /**
   * Returns the index of a request that is done but not reported, or -1 if all are reported. With a
   * timeout it may also return {@link Oob#TIMED_OUT} or {@link #INTERRUPTED}.
   */
  int forAny(Request[] among, long timeoutNs) {
    boolean timed = timeoutNs != UNINTERRUPTIBLY;
    long startNs = timed ? local.nowNs() : 0;
    long leftNs = Long.MAX_VALUE;
    Sleepers.Sleeper sleeper = null;
    progress.beginWait();
    try {
      long seen = -1;
      for (long idle = Progress.FRESH; ; idle = step(idle, leftNs)) {
        if (Progress.willSleep(idle)) {
          sleeper = sleeper != null ? sleeper : sleepers.add(null, among, !timed);
          failOneIfAllHopeless(among, timed && timeoutNs <= ENDLESS_NS);
        }
        if (seen != requests.completions || channels.anyWithheld()) {
          seen = requests.completions;
          boolean anyOpen = false;
          for (int i = 0; i < among.length; i++) {
            Op op = (Op) among[i];
            if (op.done && !op.reported) {
              return i;
            }
            anyOpen |= !op.done;
          }
          if (!anyOpen) {
            return -1;
          }
          for (int i = 0; i < among.length && channels.anyWithheld(); i++) {
            demand((Op) among[i]);
          }
        }
        if (timed) {
          if (progress.gate.takeInterrupt()) {
            return INTERRUPTED;
          }
          leftNs = timeoutNs - (local.nowNs() - startNs);
          if (leftNs <= 0) {
            demandAll();
            return Oob.TIMED_OUT;
          }
        }
      }
    } finally {
      end(sleeper);
    }
  }

  /** With {@code mayTimeOut}, a message that will never come is no reason. */
  private void failOneIfAllHopeless(Request[] among, boolean mayTimeOut) {
    Op first = null;
    Failure reason = null;
    for (Request request : among) {
      Op op = (Op) request;
      if (!op.reported) {
        Failure found = op.done ? null : whyHopeless(op);
        if (found == null || (mayTimeOut && found.kind() == Kind.DEADLOCK)) {
          return;
        }
        if (first == null) {
          first = op;
          reason = found;
        }
      }
    }
    if (first != null && reason != null) {
      requests.fail(first, reason);
    }
  }

  /** Returns the message that a receive would match; without {@code wait}, perhaps none. */
  @Nullable Arrival forArrival(Group group, int source, int tag, boolean wait) {
    channels.expectFrom(source);
    Peer peer = local.isPeer(source) ? channels.peers.get(source) : null;
    Failure earlier = peer == null ? null : peer.lastGiveUp;
    Sleepers.Sleeper sleeper = null;
    progress.beginWait();
    try {
      for (long idle = Progress.FRESH; ; idle = step(idle, Long.MAX_VALUE)) {
        Arrival arrival = group.matcher.findArrival(source, tag);
        if (arrival != null) {
          return arrival;
        }
        if (!wait) {
          demandAll();
          return null;
        }
        channels.demand(source);
        if (sleeper == null && Progress.willSleep(idle)) {
          Op probe = new Op().beginReceive(group, MemorySegment.NULL, group.member(source), tag);
          sleeper = sleepers.add(probe, Sleepers.NONE, true);
        }
        Failure reason = Progress.willSleep(idle) ? whyNoMessage(group, source) : null;
        if (reason != null) {
          throw reason.exception();
        }
        if (peer != null && peer.failure == null) {
          peer.throwIfGivenUpSince(earlier);
        }
      }
    } finally {
      end(sleeper);
    }
  }

  /** Waits until a notice's handler has made {@code done} hold. */
  void until(BooleanSupplier done, int rank) {
    channels.expectFrom(rank);
    Peer peer = local.isPeer(rank) ? channels.peers.get(rank) : null;
    Failure earlier = peer == null ? null : peer.lastGiveUp;
    Sleepers.Sleeper sleeper = null;
    progress.beginWait();
    try {
      for (long idle = Progress.FRESH; !done.getAsBoolean(); idle = step(idle, Long.MAX_VALUE)) {
        if (sleeper == null && Progress.willSleep(idle)) {
          sleeper = sleepers.add(null, Sleepers.NONE, false);
        }
        local.throwIfFailed();
        if (peer != null) {
          peer.throwIfGivenUpSince(earlier);
        } else if (rank == Oob.ANY_SOURCE && channels.peerFailure != null) {
          throw channels.peerFailure.exception();
        }
      }
    } finally {
      end(sleeper);
    }
  }

  private @Nullable Failure whyHopeless(Op op) {
    if (local.failure != null) {
      return local.failure;
    }
    if (op.isSend && op.rank == local.rank && !local.settings.threadMultiple()) {
      return waitsFor("a long or synchronous send to itself. Post the receive first");
    }
    return op.isUnmatched() ? whyNoMessage(op.group, op.rank) : null;
  }

  private @Nullable Failure whyNoMessage(Group group, int source) {
    if (local.failure != null) {
      return local.failure;
    }
    if (source == Interceptor.NO_SOURCE) {
      return waitsFor("a receive that was cancelled before the restart: it is not deterministic");
    }
    if (local.isPeer(source)) {
      Channel channel = channels.with(source);
      return channel.in.hasEnded()
          ? waitsFor("a message from " + channel.peer + ", which has finished without sending it")
          : channel.peer.failure;
    }
    for (;
        source == Oob.ANY_SOURCE && group.firstUnfinished < group.size();
        group.firstUnfinished++) {
      int rank = group.rank(group.firstUnfinished);
      if (local.isPeer(rank) && !channels.with(rank).in.hasEnded()) {
        // One link at a time is enough to learn that not all have finished.
        channels.expectFrom(rank);
        return channels.peerFailure;
      }
    }
    if (local.settings.threadMultiple()) {
      return null; // Another thread may yet send it.
    }
    return waitsFor(
        source == local.rank
            ? "a message from itself that it has not sent"
            : "a message from any rank, but no other rank is still running");
  }

  private Failure waitsFor(String what) {
    return new Failure(Kind.DEADLOCK, "Rank " + local.rank + " waits for " + what + ".");
  }
}
