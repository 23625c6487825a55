package io.mca4j.oob.internal.calls;

import io.mca4j.framework.McaException;
import io.mca4j.framework.McaException.Kind;
import io.mca4j.oob.Context;
import io.mca4j.oob.Message;
import io.mca4j.oob.Oob;
import io.mca4j.oob.PeerState;
import io.mca4j.oob.Request;
import io.mca4j.oob.Status;
import io.mca4j.oob.internal.local.LocalRank;
import io.mca4j.oob.internal.match.Arrival;
import io.mca4j.oob.internal.match.Group;
import io.mca4j.oob.internal.match.Op;
import io.mca4j.oob.internal.match.RequestBuffers;
import io.mca4j.oob.internal.progress.Gate;
import io.mca4j.oob.internal.progress.Progress;
import java.lang.foreign.MemorySegment;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The application's calls on one group: each is checked, and runs inside the gate. */
public sealed class Endpoint implements Oob {
  private final Membership membership;
  private final Transfers transfers;
  private final Outcomes outcomes;
  private final Group group;
  private final LocalRank local;
  private final Progress progress;
  private final Gate gate;

  public Endpoint(Membership membership, Transfers transfers, Outcomes outcomes, Group group) {
    this.membership = membership;
    this.transfers = transfers;
    this.outcomes = outcomes;
    this.group = group;
    local = transfers.local();
    progress = transfers.progress();
    gate = progress.gate;
  }

  /** Any group but the world. */
  private static final class View extends Endpoint implements Context {
    View(Endpoint parent, Group group) {
      super(parent.membership, parent.transfers, parent.outcomes, group);
    }

    @Override
    public void close() {
      super.closeGroup(false);
    }

    @Override
    public void discard() {
      super.closeGroup(true);
    }
  }

  @Override
  public Context context(int own, int[] ranks, int[] contexts) {
    int[] members = ranks.clone();
    int[] ids = contexts.clone();
    Checks.context(own, members, ids, local.size);
    enter();
    try {
      return new View(this, transfers.open(own, members, ids));
    } finally {
      gate.exit();
    }
  }

  private void closeGroup(boolean discarding) {
    gate.enter();
    try {
      transfers.close(group, discarding);
    } finally {
      gate.exit();
    }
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
    if (progress.isHeld()) {
      awaitRelease();
    }
    if (local.failure != null || local.hasFinished()) {
      gate.exit();
      local.throwIfFailed();
      throw new McaException(
          Kind.BAD_STATE,
          "Rank " + local.rank + " has finished, and makes no more messaging calls.");
    }
  }

  private void awaitRelease() {
    try {
      progress.awaitRelease();
    } catch (RuntimeException | Error e) {
      gate.exit();
      throw e;
    }
  }

  @Override
  public void send(MemorySegment payload, int destination, int tag) {
    Checks.send(group, payload, destination, tag);
    enter();
    try {
      Op send = transfers.beginSend(group, payload, destination, tag);
      if (send != null) {
        transfers.end(send);
        send.throwIfFailed();
      }
    } finally {
      gate.exit();
    }
  }

  @Override
  public Request startSend(MemorySegment payload, int destination, int tag) {
    return startSend(payload, destination, tag, false);
  }

  @Override
  public Request startSynchronousSend(MemorySegment payload, int destination, int tag) {
    return startSend(payload, destination, tag, true);
  }

  private Request startSend(MemorySegment payload, int destination, int tag, boolean synchronous) {
    Checks.send(group, payload, destination, tag);
    enter();
    try {
      return transfers.startSend(group, payload, destination, tag, synchronous);
    } finally {
      gate.exit();
    }
  }

  @Override
  public Request startSend(List<MemorySegment> parts, int destination, int tag) {
    Checks.rank("send to", destination, group.size());
    parts.forEach(Checks::buffer);
    return startSend(RequestBuffers.joined(parts), destination, tag);
  }

  @Override
  public void receive(MemorySegment buffer, int source, int tag, Status status) {
    Checks.receive(group, buffer, source);
    enter();
    try {
      Op receive = transfers.beginReceive(group, buffer, source, tag);
      transfers.end(receive);
      receive.describe(local.rank, status);
    } finally {
      gate.exit();
    }
  }

  @Override
  public void sendReceive(
      MemorySegment payload,
      int destination,
      int sendTag,
      MemorySegment buffer,
      int source,
      int receiveTag,
      Status status) {
    Checks.send(group, payload, destination, sendTag);
    Checks.receive(group, buffer, source);
    enter();
    try {
      Op send = transfers.beginSend(group, payload, destination, sendTag);
      Op receive = transfers.beginReceive(group, buffer, source, receiveTag);
      transfers.end(receive);
      if (send != null) {
        transfers.end(send);
        send.throwIfFailed();
      }
      receive.describe(local.rank, status);
    } finally {
      gate.exit();
    }
  }

  @Override
  public Request startReceive(MemorySegment buffer, int source, int tag) {
    Checks.receive(group, buffer, source);
    enter();
    try {
      return transfers.startReceive(group, buffer, source, tag);
    } finally {
      gate.exit();
    }
  }

  @Override
  public Request startReceive(MemorySegment buffer, Message message) {
    Checks.target(buffer);
    enter();
    try {
      return transfers.startReceive(buffer, (Transfers.Claim) message);
    } finally {
      gate.exit();
    }
  }

  @Override
  public void await(Request request, Status status) {
    Op op = (Op) request;
    enter();
    try {
      transfers.waits().andReport(op);
      op.describe(local.rank, status);
    } finally {
      gate.exit();
    }
  }

  @Override
  public void awaitAll(Request[] requests) {
    enter();
    try {
      for (Request request : requests) {
        transfers.waits().andReport((Op) request);
      }
      for (Request request : requests) {
        ((Op) request).throwIfFailed();
      }
    } finally {
      gate.exit();
    }
  }

  @Override
  public boolean test(Request request) {
    enter();
    try {
      return outcomes.test((Op) request);
    } finally {
      gate.exit();
    }
  }

  @Override
  public int awaitAny(Request[] requests) {
    return awaitAny(requests, Waits.UNINTERRUPTIBLY);
  }

  @Override
  public int awaitAny(Request[] requests, Duration timeout) throws InterruptedException {
    int index = awaitAny(requests, Math.max(0, TimeUnit.NANOSECONDS.convert(timeout)));
    if (index == Waits.INTERRUPTED) {
      throw new InterruptedException("The wait was interrupted; its requests are still pending.");
    }
    return index;
  }

  private int awaitAny(Request[] requests, long timeoutNs) {
    enter();
    try {
      return outcomes.awaitAny(requests, timeoutNs);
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
    Checks.source(group, source);
    enter();
    try {
      return outcomes.probe(group, source, tag, status, wait) != null;
    } finally {
      gate.exit();
    }
  }

  @Override
  public Message claim(int source, int tag, Status status) {
    return Objects.requireNonNull(claim(source, tag, status, true));
  }

  @Override
  public @Nullable Message tryClaim(int source, int tag, Status status) {
    return claim(source, tag, status, false);
  }

  private @Nullable Message claim(int source, int tag, Status status, boolean wait) {
    Checks.source(group, source);
    enter();
    try {
      Arrival arrival = outcomes.probe(group, source, tag, status, wait);
      return arrival == null ? null : transfers.claim(group, arrival);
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
  public long decide(long outcome) {
    enter();
    try {
      return outcomes.decide(outcome);
    } finally {
      gate.exit();
    }
  }

  @Override
  public Duration ping(int rank, Duration timeout) {
    Checks.rank("ping", rank, group.size());
    start();
    return membership.ping(group.rank(rank), timeout);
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
