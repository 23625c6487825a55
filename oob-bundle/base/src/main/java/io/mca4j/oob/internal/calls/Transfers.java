package io.mca4j.oob.internal.calls;

import io.mca4j.framework.McaException;
import io.mca4j.framework.McaException.Kind;
import io.mca4j.oob.Message;
import io.mca4j.oob.internal.channel.Channels;
import io.mca4j.oob.internal.channel.SendQueue;
import io.mca4j.oob.internal.local.LocalRank;
import io.mca4j.oob.internal.match.Arrival;
import io.mca4j.oob.internal.match.Group;
import io.mca4j.oob.internal.match.Matcher;
import io.mca4j.oob.internal.match.Matchers;
import io.mca4j.oob.internal.match.Op;
import io.mca4j.oob.internal.match.Requests;
import io.mca4j.oob.internal.progress.Progress;
import io.mca4j.oob.internal.wire.Frame;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Starts sends and receives, and sees the blocking ones through. It runs inside the gate. */
public record Transfers(
    LocalRank local,
    Matchers matchers,
    Requests requests,
    Channels channels,
    Progress progress,
    Waits waits,
    Op ownSend,
    Op ownReceive) {
  /** A message that a probe took out of matching; it holds none once it is received. */
  static final class Claim implements Message {
    private final Group group;
    private @Nullable Arrival arrival;

    private Claim(Group group, Arrival arrival) {
      this.group = group;
      this.arrival = arrival;
    }
  }

  /** Returns an op for a blocking call: the same one each time, unless threads share the rank. */
  private Op reuse(Op own) {
    return local.settings.threadMultiple() ? new Op() : own;
  }

  /** Begins a blocking send. Returns what is left to wait for, or null if the message has left. */
  @Nullable Op beginSend(Group group, MemorySegment payload, int member, int tag) {
    int rank = group.rank(member);
    if (rank == local.rank) {
      channels.self.send(reuse(ownSend).beginSend(group, payload, member, tag), true);
      return null;
    }
    SendQueue out = channels.with(rank).out;
    out.number(payload, group.context(member), tag);
    if (out.trySendNow(payload, group.context(member), tag, false)) {
      return null;
    }
    Op send =
        reuse(ownSend).beginSend(group, requests.buffers.viewForAnyThread(payload), member, tag);
    out.enqueue(send);
    return send;
  }

  Op beginReceive(Group group, MemorySegment buffer, int member, int tag) {
    MemorySegment view = requests.buffers.viewForAnyThread(buffer);
    Op receive = reuse(ownReceive).beginReceive(group, view, member, tag);
    channels.post(receive, null);
    return receive;
  }

  /** Waits for the op of a blocking call, and lets go of its buffer. */
  void end(Op op) {
    waits.forOp(op);
    op.buffer = MemorySegment.NULL;
  }

  Op startSend(Group group, MemorySegment payload, int member, int tag, boolean synchronous) {
    Op send = requests.create().beginSend(group, payload, member, tag);
    send.synchronous = synchronous;
    if (send.rank == local.rank) {
      channels.self.send(send, false);
      requests.keep(send);
    } else {
      SendQueue out = channels.with(send.rank).out;
      out.number(payload, send.context, tag);
      if (!synchronous && out.trySendNow(payload, send.context, tag, true)) {
        send.done = true;
      } else {
        requests.keep(send);
        out.enqueue(send);
        progress.poll();
      }
    }
    requests.unreported++;
    progress.onRequest();
    return send;
  }

  Op startReceive(Group group, MemorySegment buffer, int member, int tag) {
    return start(requests.create().beginReceive(group, buffer, member, tag), null);
  }

  private Op start(Op receive, @Nullable Arrival claimed) {
    requests.keep(receive);
    channels.post(receive, claimed);
    requests.unreported++;
    progress.onRequest();
    return receive;
  }

  /** Until it is received it counts as a pending request, since no checkpoint could hold it. */
  Claim claim(Group group, Arrival arrival) {
    arrival.withdraw();
    matchers.claimed.hold(arrival);
    requests.unreported++;
    return new Claim(group, arrival);
  }

  Op startReceive(MemorySegment buffer, Claim claim) {
    Arrival arrival = claim.arrival;
    if (arrival == null) {
      throw new McaException(Kind.BAD_STATE, "This message has been received already.");
    }
    Op receive = requests.create();
    claim.arrival = null;
    requests.unreported--;
    Group group = claim.group;
    return start(
        receive.beginReceive(group, buffer, group.member(arrival.source), arrival.tag), arrival);
  }

  Group open(int own, int[] ranks, int[] contexts) {
    Matcher matcher = matchers.of(own);
    if (!matcher.open()) {
      throw Checks.bad("Context " + own + " has been opened before. Give each group a new id.");
    }
    return new Group(matcher, ranks, contexts);
  }

  void close(Group group, boolean discarding) {
    if (!local.hasFinished()) {
      channels.drop(group.matcher.arrivals(), Frame.TAKEN);
    }
    group.matcher.close(discarding);
  }
}
