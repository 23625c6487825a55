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
import io.mca4j.oob.internal.match.Matcher;
import io.mca4j.oob.internal.match.Op;
import io.mca4j.oob.internal.match.Requests;
import io.mca4j.oob.internal.progress.Progress;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The waiting side of the application's calls. A wait that can never end fails instead. */
public final class Waits {
  private final LocalRank local;
  private final Matcher matcher;
  private final Requests requests;
  private final Channels channels;
  private final Progress progress;

  /** Ranks below it have finished, as far as a wait for any source has checked. */
  private int firstUnfinished;

  public Waits(
      LocalRank local, Matcher matcher, Requests requests, Channels channels, Progress progress) {
    this.local = local;
    this.matcher = matcher;
    this.requests = requests;
    this.channels = channels;
    this.progress = progress;
  }

  void forOp(Op op) {
    if (op.done) {
      progress.flush();
      return;
    }
    progress.beginWait();
    try {
      for (long idle = Progress.FRESH; !op.done; idle = progress.step(idle)) {
        Failure reason = Progress.willSleep(idle) ? whyHopeless(op) : null;
        if (reason != null) {
          requests.fail(op, reason);
          return;
        }
      }
    } finally {
      progress.endWait();
    }
  }

  void andReport(Op request) {
    if (!request.done && local.failure != null) {
      requests.fail(request, local.failure); // A wait would idle for milliseconds before it looked.
    }
    forOp(request);
    requests.report(request);
  }

  /** Returns the index of a request that is done but not reported, or -1 if all are reported. */
  int forAny(Request[] among) {
    progress.beginWait();
    try {
      long seen = -1;
      for (long idle = Progress.FRESH; ; idle = progress.step(idle)) {
        if (Progress.willSleep(idle)) {
          failOneIfAllHopeless(among);
        }
        if (seen != requests.completions) {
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
        }
      }
    } finally {
      progress.endWait();
    }
  }

  private void failOneIfAllHopeless(Request[] among) {
    List<Op> open = Stream.of(among).map(Op.class::cast).filter(op -> !op.reported).toList();
    if (!open.isEmpty() && open.stream().allMatch(op -> !op.done && whyHopeless(op) != null)) {
      requests.fail(open.getFirst(), Objects.requireNonNull(whyHopeless(open.getFirst())));
    }
  }

  /** Returns the message that a receive would match; without {@code wait}, perhaps none. */
  @Nullable Arrival forArrival(int source, int tag, boolean wait) {
    channels.expectFrom(source);
    Peer peer = local.isPeer(source) ? channels.peers.get(source) : null;
    Failure earlier = peer == null ? null : peer.lastGiveUp;
    progress.beginWait();
    try {
      for (long idle = Progress.FRESH; ; idle = progress.step(idle)) {
        Arrival arrival = matcher.findArrival(source, tag);
        if (arrival != null || !wait) {
          return arrival;
        }
        Failure reason = Progress.willSleep(idle) ? whyNoMessage(source) : null;
        reason = peer != null && peer.lastGiveUp != earlier ? peer.lastGiveUp : reason;
        if (reason != null) {
          throw reason.exception();
        }
      }
    } finally {
      progress.endWait();
    }
  }

  private @Nullable Failure whyHopeless(Op op) {
    if (local.failure != null) {
      return local.failure;
    }
    if (op.isSend && op.rank == local.rank && !local.settings.threadMultiple()) {
      return waitsFor("a long send to itself. Post the receive first");
    }
    return op.isUnmatched() ? whyNoMessage(op.rank) : null;
  }

  private @Nullable Failure whyNoMessage(int source) {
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
    for (; source == Oob.ANY_SOURCE && firstUnfinished < local.size; firstUnfinished++) {
      if (local.isPeer(firstUnfinished) && !channels.with(firstUnfinished).in.hasEnded()) {
        // One link at a time is enough to learn that not all have finished.
        channels.expectFrom(firstUnfinished);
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
