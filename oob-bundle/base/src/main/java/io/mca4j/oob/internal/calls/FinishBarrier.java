package io.mca4j.oob.internal.calls;

import io.mca4j.oob.Notices;
import io.mca4j.oob.internal.link.Peer;
import io.mca4j.oob.internal.local.Failure;
import io.mca4j.oob.internal.local.LocalRank;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a rank until all have finished, where its launcher does not. Word of that goes up a
 * binomial tree and comes down again. A parent stays until its children have answered, since its
 * exit could cut off a frame that is still on its way.
 */
final class FinishBarrier implements Notices.Handler {
  private static final String TOPIC = "oob.finish";
  private static final Duration UNLIMITED = Duration.ofDays(100_000);
  private static final long LOOK_NS = 100_000_000;

  private final NoticeService notices;
  private final LocalRank local;

  /** How many notices each neighbour has sent. */
  private final Map<Integer, Integer> heard = new HashMap<>();

  private volatile @Nullable Thread waiter;

  FinishBarrier(NoticeService notices) {
    this.notices = notices;
    local = notices.local();
    notices.listen(TOPIC, this);
  }

  @Override
  public void onNotice(int source, byte[] bytes) {
    heard.merge(source, 1, Integer::sum);
    LockSupport.unpark(waiter);
  }

  void pass() {
    waiter = Thread.currentThread();
    int span = local.rank == 0 ? local.size : Integer.lowestOneBit(local.rank);
    List<Integer> children = new ArrayList<>();
    for (int step = 1; step < span && local.rank + step < local.size; step <<= 1) {
      children.add(local.rank + step);
    }
    children.forEach(this::awaitFirstNotice);
    if (local.rank > 0) {
      tell(local.rank - span);
      awaitFirstNotice(local.rank - span);
      tell(local.rank - span);
    }
    children.forEach(this::tell);
    for (int child : children) {
      notices
          .progress()
          .pollUntilGone(
              () -> silent(child, 2).filter(Peer::isMet), local.settings.routeTimeout(), LOOK_NS);
    }
  }

  private void tell(int rank) {
    notices.progress().update(() -> NoticeService.send(peer(rank), TOPIC, new byte[0]));
  }

  private void awaitFirstNotice(int rank) {
    Failure earlier =
        notices
            .progress()
            .exclusively(() -> Optional.ofNullable(peer(rank).lastGiveUp))
            .orElse(null);
    notices.progress().update(() -> peer(rank).want());
    notices
        .progress()
        .pollUntilGone(() -> silent(rank, 1).map(peer -> alive(peer, earlier)), UNLIMITED, LOOK_NS);
  }

  private Peer alive(Peer peer, @Nullable Failure earlier) {
    local.throwIfFailed();
    peer.throwIfGivenUpSince(earlier);
    return peer;
  }

  private Optional<Peer> silent(int rank, int count) {
    return Optional.of(peer(rank)).filter(_ -> heard.getOrDefault(rank, 0) < count);
  }

  private Peer peer(int rank) {
    return notices.channels().peers.get(rank);
  }
}
