package io.mca4j.oob.internal.calls;

import io.mca4j.framework.McaException;
import io.mca4j.framework.McaException.Kind;
import io.mca4j.oob.PeerState;
import io.mca4j.oob.inspect.Inspection;
import io.mca4j.oob.intercept.Interceptor;
import io.mca4j.oob.internal.channel.Channel;
import io.mca4j.oob.internal.channel.Channels;
import io.mca4j.oob.internal.link.Peer;
import io.mca4j.oob.internal.link.Routes;
import io.mca4j.oob.internal.local.LocalRank;
import io.mca4j.oob.internal.local.ProtocolHooks;
import io.mca4j.oob.internal.progress.Progress;
import io.mca4j.oob.internal.wire.Contacts;
import io.mca4j.oob.internal.wire.Frame;
import io.mca4j.wireup.Wireup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Joins and leaves the job, and passes contacts to and from the launcher. */
public final class Membership implements Wireup.Listener {
  private static final long PING_CHECK_NS = 50_000;
  private static final int MAX_ABSENT_CHARS = 400;

  private final LocalRank local;
  private final Wireup wireup;
  private final ProtocolHooks hooks;
  private final Channels channels;
  private final Routes routes;
  private final Progress progress;
  private final Supplier<String> absentTransports;
  private final @Nullable FinishBarrier barrier;

  /** Held while publishing, so that the launcher gets cards in order. */
  private final ReentrantLock publishing = new ReentrantLock();

  /** What must wait until the rank has joined, in order. */
  private final List<Runnable> onJoin = new ArrayList<>();

  private final AtomicBoolean joining = new AtomicBoolean();

  /** Completes with the failure to join, if any. */
  private final CompletableFuture<Optional<RuntimeException>> joined = new CompletableFuture<>();

  private final AtomicLong pings = new AtomicLong();

  public Membership(
      LocalRank local,
      Wireup wireup,
      ProtocolHooks hooks,
      Routes routes,
      NoticeService notices,
      Runnable restore,
      Supplier<String> absentTransports) {
    this.local = local;
    this.wireup = wireup;
    this.hooks = hooks;

    this.routes = routes;

    this.absentTransports = absentTransports;
    channels = notices.channels();
    progress = notices.progress();
    barrier = wireup.leaveWaitsForAll() ? null : new FinishBarrier(notices);
    onJoin.add(restore);
  }

  void join() {
    if (joining.compareAndSet(false, true)) {
      try {
        joinNow();
        joined.complete(Optional.empty());
      } catch (RuntimeException e) {
        joined.complete(Optional.of(e));
      }
    }
    RuntimeException failure = joined.join().orElse(null);
    if (failure != null) {
      throw failure;
    }
  }

  private void joinNow() {
    String reasons = local.size == 1 ? "" : absentTransports.get();
    String absent = reasons.substring(0, Math.min(reasons.length(), MAX_ABSENT_CHARS));
    Contacts first = progress.exclusively(() -> routes.introduce(hooks.isLogged(), absent));
    wireup.join(first.text(), this);
    progress.update(
        () -> {
          local.phase = LocalRank.Phase.RUNNING;
          onJoin.forEach(Runnable::run);
          onJoin.clear();
          if (first.incarnation() > 0) { // Any peer may hold messages for the one that died.
            channels.peers.all().forEach(Peer::want);
          }
        });
    progress.start();
    if (contacts() != first) {
      publish();
    }
  }

  Contacts contacts() {
    return progress.exclusively(routes::contacts);
  }

  /**
   * Tells every rank this one's contacts: through the launcher if it can, else by a link to each.
   */
  public void publish() {
    publishing.lock();
    try {
      if (local.hasJoined() && !wireup.republish(contacts().text())) {
        progress.update(() -> channels.peers.all().forEach(Peer::want));
      }
    } finally {
      publishing.unlock();
    }
  }

  @Override
  public void onCard(int rank, String card) {
    onNews(rank, () -> routes.onCard(rank, card));
  }

  @Override
  public void onFailure(int rank, String reason) {
    onNews(
        rank,
        () -> {
          Peer peer = channels.peers.getFailed(rank);
          Routes.fail(peer, peer + " has failed: " + reason);
        });
  }

  private void onNews(int rank, Runnable news) {
    if (local.isPeer(rank)) {
      progress.update(
          () -> {
            if (local.hasJoined()) {
              news.run();
            } else {
              onJoin.add(news);
            }
          });
    }
  }

  synchronized void leave() {
    if (local.hasFinished()) {
      return;
    }
    progress.update(
        () -> {
          local.throwIfFailed();
          hooks.tell(Interceptor::onFinish);
          local.phase = LocalRank.Phase.LEAVING;
          channels.finish();
          local.observers.forEach(Inspection.Observer::onFinish);
          progress.poll();
        });
    try {
      if (barrier != null) {
        barrier.pass();
      }
      wireup.leave();
    } finally {
      local.phase = LocalRank.Phase.LEFT;
    }
    progress.update(progress::poll); // What the last rank sent to no receive is a leftover too.
  }

  Duration ping(int rank, Duration timeout) {
    if (rank == local.rank) {
      return Duration.ZERO;
    }
    long token = pings.incrementAndGet();
    long start = System.nanoTime();
    progress.update(() -> channels.peers.get(rank).control(Frame.PING, 0, token));
    if (progress.pollUntilGone(() -> silent(rank, token), timeout, PING_CHECK_NS).isPresent()) {
      String text = "Rank " + rank + " did not answer a ping within " + timeout.toMillis() + " ms.";
      throw new McaException(Kind.PEER_FAILED, text);
    }
    return Duration.ofNanos(System.nanoTime() - start);
  }

  private Optional<Peer> silent(int rank, long token) {
    Channel channel = channels.with(rank);
    if (channel.peer.failure != null) {
      throw channel.peer.failure.exception();
    }
    return Optional.of(channel.peer).filter(_ -> channel.lastPong < token);
  }

  /** One at a time, so that a large job's messaging is not held up. */
  List<PeerState> peers() {
    IntStream others = IntStream.range(0, local.size).filter(local::isPeer);
    return others.mapToObj(rank -> progress.exclusively(() -> describe(rank))).toList();
  }

  private PeerState describe(int rank) {
    if (!local.hasJoined()) {
      return new PeerState(rank, "", 0, "idle", "", 0, 0, List.of());
    }
    Channel channel = channels.with(rank);
    return routes.describe(
        channel.peer, channel.in.hasEnded(), channel.out.next, channel.in.expected);
  }
}
