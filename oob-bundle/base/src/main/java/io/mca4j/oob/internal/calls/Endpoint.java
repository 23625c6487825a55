package io.mca4j.oob.internal.calls;

import io.mca4j.framework.McaException;
import io.mca4j.framework.McaException.Kind;
import io.mca4j.oob.Oob;
import io.mca4j.oob.PeerState;
import io.mca4j.oob.Request;
import io.mca4j.oob.Status;
import io.mca4j.oob.internal.channel.Channels;
import io.mca4j.oob.internal.channel.SendQueue;
import io.mca4j.oob.internal.local.LocalRank;
import io.mca4j.oob.internal.match.Op;
import io.mca4j.oob.internal.match.RequestBuffers;
import io.mca4j.oob.internal.match.Requests;
import io.mca4j.oob.internal.progress.Gate;
import io.mca4j.oob.internal.progress.Progress;
import java.lang.foreign.MemorySegment;
import java.net.URI;
import java.time.Duration;
import java.util.List;

/** The application's calls: each is checked, and runs inside the gate. */
public final class Endpoint implements Oob {

  private final LocalRank local;
  private final Membership membership;
  private final Progress progress;
  private final Gate gate;
  private final Channels channels;
  private final Requests requests;
  private final RequestBuffers buffers;
  private final Waits waits;
  private final Outcomes outcomes;
  private final Checks checks;

  /** Reused by blocking calls. */
  private final Op own = new Op();

  public Endpoint(
      LocalRank local,
      Membership membership,
      Progress progress,
      Channels channels,
      Requests requests,
      Waits waits,
      Outcomes outcomes) {
    this.local = local;
    this.membership = membership;
    this.progress = progress;
    this.channels = channels;
    this.requests = requests;
    this.waits = waits;
    this.outcomes = outcomes;
    gate = progress.gate;
    buffers = requests.buffers;
    checks = new Checks(local.size);
  }

  @Override
  public void start() {
    membership.join();
  }

  private void enter() {
    if (!local.hasJoined()) {
      start();
    }
    gate.enter();
    if (local.failure != null || local.hasFinished()) {
      gate.exit();
      refuse();
    }
  }

  private void refuse() {
    local.throwIfFailed();
    throw new McaException(
        Kind.BAD_STATE, "Rank " + local.rank + " has finished, and makes no more messaging calls.");
  }

  private Op blockingOp() {
    return local.settings.threadMultiple() ? new Op() : own;
  }

  @Override
  public void send(MemorySegment payload, int destination, int tag) {
    checks.send(payload, destination, tag);
    enter();
    try {
      if (destination == local.rank) {
        channels.self.send(blockingOp().begin(true, payload, destination, tag), true);
        return;
      }
      SendQueue out = number(payload, destination, tag);
      if (!out.trySendNow(payload, tag, false)) {
        sendSlowly(out, payload, destination, tag);
      }
    } finally {
      gate.exit();
    }
  }

  private void sendSlowly(SendQueue out, MemorySegment payload, int destination, int tag) {
    Op send = blockingOp().begin(true, buffers.viewForAnyThread(payload), destination, tag);
    out.enqueue(send);
    waits.forOp(send);
    send.buffer = MemorySegment.NULL;
    throwIfFailed(send);
  }

  private SendQueue number(MemorySegment payload, int destination, int tag) {
    SendQueue out = channels.with(destination).out;
    out.number(payload, tag);
    return out;
  }

  @Override
  public Request startSend(MemorySegment payload, int destination, int tag) {
    checks.send(payload, destination, tag);
    enter();
    try {
      Op send = requests.create().begin(true, payload, destination, tag);
      if (destination == local.rank) {
        channels.self.send(send, false);
        requests.keep(send);
      } else {
        SendQueue out = number(payload, destination, tag);
        if (out.trySendNow(payload, tag, true)) {
          send.done = true;
        } else {
          requests.keep(send);
          out.enqueue(send);
          progress.poll();
        }
      }
      requests.unreported++;
      return send;
    } finally {
      gate.exit();
    }
  }

  @Override
  public Request startSend(List<MemorySegment> parts, int destination, int tag) {
    checks.rank("send to", destination);
    parts.forEach(Checks::buffer);
    MemorySegment whole =
        RequestBuffers.scratch(parts.stream().mapToLong(MemorySegment::byteSize).sum());
    long offset = 0;
    for (MemorySegment part : parts) {
      MemorySegment.copy(part, 0, whole, offset, part.byteSize());
      offset += part.byteSize();
    }
    return startSend(whole, destination, tag);
  }

  @Override
  public void receive(MemorySegment buffer, int source, int tag, Status status) {
    checks.receive(buffer, source);
    enter();
    try {
      Op receive = blockingOp().begin(false, buffers.viewForAnyThread(buffer), source, tag);
      channels.post(receive);
      waits.forOp(receive);
      receive.buffer = MemorySegment.NULL;
      throwIfFailed(receive);
      status.set(receive.rank, receive.tag, receive.bytes);
    } finally {
      gate.exit();
    }
  }

  @Override
  public Request startReceive(MemorySegment buffer, int source, int tag) {
    checks.receive(buffer, source);
    enter();
    try {
      Op receive = requests.create().begin(false, buffer, source, tag);
      requests.keep(receive);
      channels.post(receive);
      requests.unreported++;
      return receive;
    } finally {
      gate.exit();
    }
  }

  @Override
  public void await(Request request, Status status) {
    Op op = (Op) request;
    enter();
    try {
      waits.andReport(op);
      throwIfFailed(op);
      status.set(op.isSend ? local.rank : op.rank, op.tag, op.bytes);
    } finally {
      gate.exit();
    }
  }

  @Override
  public void awaitAll(Request[] among) {
    enter();
    try {
      Op failed = null;
      for (Request request : among) {
        Op op = (Op) request;

        waits.andReport(op);
        if (failed == null && op.failure != null) {
          failed = op;
        }
      }
      if (failed != null) {
        throwIfFailed(failed);
      }
    } finally {
      gate.exit();
    }
  }

  private static void throwIfFailed(Op op) {
    if (op.failure != null) {
      throw op.failure.exception();
    }
  }

  @Override
  public boolean test(Request request) {
    Op op = (Op) request;
    enter();
    try {
      return outcomes.test(op);
    } finally {
      gate.exit();
    }
  }

  @Override
  public int awaitAny(Request[] among) {
    enter();
    try {
      return outcomes.awaitAny(among);
    } finally {
      gate.exit();
    }
  }

  @Override
  public boolean cancel(Request receive) {
    Op op = (Op) receive;
    if (op.isSend) {
      throw Checks.bad("Only a receive can be cancelled, and this request is a send.");
    }
    enter();
    try {
      return outcomes.cancel(op);
    } finally {
      gate.exit();
    }
  }

  @Override
  public void probe(int source, int tag, Status status) {
    probe(source, tag, status, true);
  }

  @Override
  public boolean tryProbe(int source, int tag, Status status) {
    return probe(source, tag, status, false);
  }

  private boolean probe(int source, int tag, Status status, boolean wait) {
    checks.source(source);
    enter();
    try {
      return outcomes.probe(source, tag, status, wait);
    } finally {
      gate.exit();
    }
  }

  @Override
  public long clock() {
    enter();
    try {
      return outcomes.clock();
    } finally {
      gate.exit();
    }
  }

  @Override
  public Duration ping(int rank, Duration timeout) {
    checks.rank("ping", rank);
    start();
    return membership.ping(rank, timeout);
  }

  @Override
  public List<URI> contacts() {
    return membership.contacts().uris();
  }

  @Override
  public List<PeerState> peers() {
    return membership.peers();
  }

  @Override
  public void finish() {
    start();
    membership.leave();
  }
}
