package io.mca4j.oob.internal.calls;

import io.mca4j.oob.inspect.Inspection;
import io.mca4j.oob.internal.channel.Channel;
import io.mca4j.oob.internal.channel.Channels;
import io.mca4j.oob.internal.link.Peer;
import io.mca4j.oob.internal.local.LocalRank;
import io.mca4j.oob.internal.local.ProtocolHooks;
import io.mca4j.oob.internal.match.Arrival;
import io.mca4j.oob.internal.match.Matchers;
import io.mca4j.oob.internal.match.Op;
import io.mca4j.oob.internal.progress.Progress;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** Gives {@link Inspection}. */
public record Inspector(
    LocalRank local,
    ProtocolHooks hooks,
    Matchers matchers,
    Channels channels,
    Progress progress,
    Sleepers sleepers,
    int incarnation)
    implements Inspection {
  @Override
  public Activity activity() {
    return new Activity(
        progress.gate.latestCaller(),
        sleepers.longestSleepNs(),
        progress.waitedNs(),
        local.hasFinished());
  }

  @Override
  public boolean threadMultiple() {
    return local.settings.threadMultiple();
  }

  @Override
  public Snapshot snapshot(int limit) {
    return progress.exclusively(() -> describe(limit));
  }

  private Snapshot describe(int limit) {
    List<Sleepers.Sleeper> waiting = sleepers.all();
    boolean stuck = local.failure == null && (local.hasFinished() || !waiting.isEmpty());
    for (Sleepers.Sleeper sleeper : waiting) {
      stuck &= sleeper.endless && sleeper.ops().stream().noneMatch(Inspector::mayGoOn);
    }
    long balance = 0;
    long stamp = sleepers.count + ((long) incarnation << 48);
    for (Peer peer : channels.peers.known()) {
      Channel channel = channels.with(peer.rank);
      stuck &= !channel.in.hasRendezvous() && !channel.out.isStreaming() && peer.failure == null;
      balance +=
          weight(local.rank, peer.rank, 0) * channel.out.next
              + weight(local.rank, peer.rank, 1) * peer.answersSent;
      balance -=
          weight(peer.rank, local.rank, 0) * channel.in.expected
              + weight(peer.rank, local.rank, 1) * channel.answersReceived;
      stamp += channel.out.next + channel.in.expected + peer.answersSent + channel.answersReceived;
    }
    List<Envelope> envelopes = new ArrayList<>();
    if (limit > 0) {
      waiting.stream()
          .limit(1)
          .flatMap(first -> first.ops().stream())
          .map(Op::envelope)
          .distinct()
          .limit(limit)
          .forEach(envelopes::add);
      Set<List<Integer>> kinds = new HashSet<>();
      matchers.arrivals().stream()
          .filter(held -> kinds.add(List.of(held.source, held.context, held.tag)))
          .limit(limit)
          .map(Arrival::envelope)
          .forEach(envelopes::add);
    }
    Thread waiter = waiting.isEmpty() ? null : waiting.getFirst().thread;
    return new Snapshot(
        stuck, stamp, balance, waiter, envelopes, matchers.arrivalCount(), matchers.receiveCount());
  }

  /** The op of a probe is never posted, so its message may be there without completing it. */
  private static boolean mayGoOn(Op op) {
    return op.done || (!op.isSend && op.group.matcher.findArrival(op.rank, op.tag) != null);
  }

  /** The same at both ends, and so unlike any other that no two differences cancel out. */
  private static long weight(int source, int destination, int counter) {
    return new SplittableRandom(((long) source << 32 | destination) * 2 + counter).nextLong() | 1;
  }

  @Override
  public void addObserver(Observer observer) {
    progress.update(() -> local.observers.add(observer));
  }

  @Override
  public void removeObserver(Observer observer) {
    progress.update(() -> local.observers.remove(observer));
  }

  @Override
  public void observeMessages(@Nullable MessageObserver observer) {
    progress.update(() -> hooks.observer = observer);
  }
}
