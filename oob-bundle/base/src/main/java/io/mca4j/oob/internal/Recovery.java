package io.mca4j.oob.internal;

import io.mca4j.framework.McaException;
import io.mca4j.framework.McaException.Kind;
import io.mca4j.oob.inspect.Inspection;
import io.mca4j.oob.intercept.Interception;
import io.mca4j.oob.intercept.Interceptor;
import io.mca4j.oob.intercept.Journal;
import io.mca4j.oob.intercept.Positions;
import io.mca4j.oob.internal.channel.Channel;
import io.mca4j.oob.internal.channel.Channels;
import io.mca4j.oob.internal.link.Peer;
import io.mca4j.oob.internal.local.LocalRank;
import io.mca4j.oob.internal.local.ProtocolHooks;
import io.mca4j.oob.internal.match.Arrival;
import io.mca4j.oob.internal.match.Matchers;
import io.mca4j.oob.internal.match.Requests;
import io.mca4j.oob.internal.progress.Progress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Attaches a protocol, and saves and restores the channels' positions for it. */
final class Recovery implements Interception {
  private final LocalRank local;
  private final ProtocolHooks hooks;
  private final Matchers matchers;
  private final Requests requests;
  private final Channels channels;
  private final Progress progress;
  private Positions from = Positions.START;

  Recovery(
      LocalRank local,
      ProtocolHooks hooks,
      Matchers matchers,
      Requests requests,
      Channels channels,
      Progress progress) {
    this.local = local;
    this.hooks = hooks;
    this.matchers = matchers;
    this.requests = requests;
    this.channels = channels;
    this.progress = progress;
  }

  @Override
  public void intercept(@Nullable Interceptor interceptor) {
    progress.update(() -> hooks.interceptor = interceptor);
  }

  @Override
  public void recoverFrom(Positions positions, Journal journal) {
    if (local.hasJoined()) {
      throw new McaException(
          Kind.BAD_STATE, "Message logging cannot be turned on in a running job.");
    }
    progress.update(
        () -> {
          from = positions;
          hooks.journal = journal;
        });
  }

  @Override
  public void replaceJournal(Journal journal) {
    if (!exclusively(hooks::isLogged)) {
      throw new McaException(Kind.BAD_STATE, "This job does not log its messages.");
    }
    progress.update(() -> hooks.journal = journal);
  }

  /** Peers exist only once their cards do, so the positions are put in place as the rank joins. */
  void restore() {
    channels.nextOrdinal = from.receives();
    local.lastClock = from.clock();
    for (Positions.Channel saved : from.channels()) {
      if (saved.rank() == local.rank) {
        channels.self.next = saved.sent();
        for (long sequence : saved.undelivered()) {
          Journal.Entry entry = hooks.logged(local.rank, sequence);
          channels.self.hold(entry.context(), entry.tag(), sequence, entry.payload());
        }
      } else {
        Channel channel = channels.with(saved.rank());
        channel.out.next = saved.sent();
        channel.in.restore(saved);
        channel.peer.want();
      }
    }
  }

  @Override
  public Positions positions() {
    return exclusively(this::current);
  }

  private Positions current() {
    if (requests.unreported > 0) {
      throw new McaException(
          Kind.BAD_STATE,
          "Rank %s cannot take a checkpoint with %s requests pending."
                  .formatted(local.rank, requests.unreported)
              + " Wait for them or cancel them first.");
    }
    local.observers.forEach(Inspection.Observer::onCheckpoint);
    if (!local.hasJoined()) {
      return from;
    }
    Map<Integer, List<Long>> unmatched = new HashMap<>();
    for (Arrival arrival : matchers.arrivals()) {
      unmatched.computeIfAbsent(arrival.source, _ -> new ArrayList<>()).add(arrival.sequence);
    }
    List<Long> own = unmatched.getOrDefault(local.rank, List.of()).stream().sorted().toList();
    List<Positions.Channel> all = new ArrayList<>();
    all.add(new Positions.Channel(local.rank, channels.self.next, channels.self.next, own));
    for (Peer peer : channels.peers.known()) {
      Channel channel = channels.with(peer.rank);
      all.add(channel.in.position(channel.out.next, unmatched.getOrDefault(peer.rank, List.of())));
    }
    all.removeIf(channel -> channel.sent() == 0 && channel.arrived() == 0);
    return new Positions(channels.nextOrdinal, all, local.lastClock);
  }

  @Override
  public <T> T exclusively(Supplier<T> action) {
    return progress.exclusively(action);
  }

  @Override
  public void hold(Duration limit) {
    progress.update(() -> progress.hold(limit));
  }

  @Override
  public boolean release() {
    return exclusively(progress::release);
  }
}
