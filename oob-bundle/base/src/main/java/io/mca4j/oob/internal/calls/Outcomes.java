package io.mca4j.oob.internal.calls;

import io.mca4j.framework.McaException;
import io.mca4j.oob.Oob;
import io.mca4j.oob.Request;
import io.mca4j.oob.Status;
import io.mca4j.oob.intercept.Choice;
import io.mca4j.oob.intercept.Interceptor;
import io.mca4j.oob.internal.local.LocalRank;
import io.mca4j.oob.internal.local.ProtocolHooks;
import io.mca4j.oob.internal.match.Arrival;
import io.mca4j.oob.internal.match.Group;
import io.mca4j.oob.internal.match.Op;
import io.mca4j.oob.internal.match.Requests;
import io.mca4j.oob.internal.progress.Progress;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** The calls whose outcome timing decides. A protocol records each outcome, or replays it. */
public final class Outcomes {
  private final LocalRank local;
  private final ProtocolHooks hooks;
  private final Requests requests;
  private final Progress progress;
  private final Waits waits;
  private long epochNs = ChronoUnit.NANOS.between(Instant.EPOCH, Instant.now()) - System.nanoTime();

  public Outcomes(
      LocalRank local, ProtocolHooks hooks, Requests requests, Progress progress, Waits waits) {
    this.local = local;
    this.hooks = hooks;
    this.requests = requests;
    this.progress = progress;
    this.waits = waits;
  }

  boolean test(Op op) {
    pollForTest();
    long outcome = hooks.replay(Choice.TEST);
    if (outcome == Interceptor.LIVE) {
      outcome = hooks.chosen(Choice.TEST, op.done ? 1 : 0);
      if (!op.done) {
        waits.demandAll();
      }
    }
    if (outcome == 0) {
      return false;
    }
    waits.andReport(op);
    return true;
  }

  int awaitAny(Request[] among, long timeoutNs) {
    if (timeoutNs != Waits.UNINTERRUPTIBLY) {
      pollForTest(); // Even the shortest wait makes progress.
    }
    long index = hooks.replay(Choice.AWAIT_ANY);
    if (index == Interceptor.LIVE) {
      index = hooks.chosen(Choice.AWAIT_ANY, waits.forAny(among, timeoutNs));
    }
    if (index >= among.length) {
      throw new McaException(
          "The replay waits for fewer requests than before the restart: the program is not"
              + " deterministic.");
    }
    if (index >= 0) {
      Op op = (Op) among[(int) index];
      waits.andReport(op);
    }
    return (int) index;
  }

  boolean cancel(Op op) {
    long outcome = hooks.replay(Choice.CANCEL);
    boolean cancels = op.isUnmatched() && outcome != 0;
    if (cancels) {
      if (op.rank != Interceptor.NO_SOURCE) {
        hooks.tell(interceptor -> interceptor.onCancel(op.number));
      }
      op.withdraw();
      requests.complete(op);
      op.rank = Oob.ANY_SOURCE;
      requests.report(op);
    }
    if (outcome == Interceptor.LIVE) {
      hooks.chosen(Choice.CANCEL, cancels ? 1 : 0);
    }
    return cancels;
  }

  @Nullable Arrival probe(Group group, int member, int tag, Status status, boolean wait) {

    pollForTest();
    long found = hooks.replay(Choice.PROBE);
    Arrival arrival;
    if (found == Interceptor.LIVE) {
      arrival = waits.forArrival(group, group.rank(member), tag, wait);
      hooks.chosen(Choice.PROBE, arrival == null ? -1 : arrival.source);
    } else {
      arrival = found < 0 ? null : waits.forArrival(group, (int) found, tag, true);
    }
    if (arrival != null) {
      status.set(group.member(arrival.source), arrival.tag, arrival.bytes);
    }
    return arrival;
  }

  long clock() {
    long now = hooks.replay(Choice.CLOCK);
    if (now == Interceptor.LIVE) {
      long ticks = System.nanoTime();
      epochNs = Math.max(epochNs, local.lastClock - ticks); // An earlier host's clock may be ahead.
      now = hooks.chosen(Choice.CLOCK, epochNs + ticks);
    }
    local.lastClock = now;
    return now;
  }

  long decide(long outcome) {
    long logged = hooks.replay(Choice.DECISION);
    return logged != Interceptor.LIVE ? logged : hooks.chosen(Choice.DECISION, outcome);
  }

  private void pollForTest() {
    progress.poll();
    if (progress.isHeld()) {
      progress.awaitRelease();
    }
    local.throwIfFailed();
  }
}
