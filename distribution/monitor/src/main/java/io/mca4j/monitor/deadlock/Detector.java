package io.mca4j.monitor.deadlock;

import io.mca4j.framework.McaException;
import io.mca4j.monitor.stack.CallSite;
import io.mca4j.oob.Notices;
import io.mca4j.oob.Oob;
import io.mca4j.oob.PeerState;
import io.mca4j.oob.inspect.Inspection;
import io.mca4j.shell.wire.Codec;
import io.mca4j.wireup.Identity;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds a deadlock. Rank 0 is part of every one, so it alone asks, and only once it has waited a
 * while itself. The others answer from whichever thread drives their progress, and need no thread
 * for it.
 */
public final class Detector implements Notices.Handler, AutoCloseable {
  private static final String TOPIC = "monitor.deadlock";
  private static final Duration PERIOD = Duration.ofSeconds(1);

  private static final int CERTAIN_AFTER_PERIODS = 1;

  /** Longer, since a thread that only computes for a while should seldom cause a warning. */
  private static final int LIKELY_AFTER_PERIODS = 5;

  /** A rank that takes longer to answer is paused or restarting, and so not known to be stuck. */
  private static final Duration PATIENCE = Duration.ofSeconds(3);

  /** Of each kind in an answer, which must fit into a notice. */
  static final int MAX_ENVELOPES = 24;

  /** Asks for a {@link RankState}; with {@code details}, for its call and envelopes too. */
  public record Question(long round, boolean details) {}

  private final Identity identity;
  private final Oob oob;
  private final Notices notices;
  private final Inspection inspection;
  private final boolean threaded;
  private final BlockingQueue<RankState> answers = new LinkedBlockingQueue<>();
  private @Nullable Thread thread;

  /** Differs between incarnations, so that a late answer to an earlier one counts for nothing. */
  private long round;

  /** The rank that was last found at work. Asking it first spares the others, and links to them. */
  private int working = 1;

  /** Makes a detector that only answers. See {@link RankState#threaded}. */
  public Detector(
      Identity identity, Oob oob, Notices notices, Inspection inspection, boolean threaded) {
    this.threaded = threaded;
    this.identity = identity;
    this.oob = oob;
    this.notices = notices;
    this.inspection = inspection;
    round = (long) identity.incarnation() << 40;
    notices.listen(TOPIC, this);
  }

  /** On rank 0, gives each deadlock to {@code listener}, once, while that is {@code wanted}. */
  public void start(BooleanSupplier wanted, Consumer<List<RankState>> listener) {
    if (identity.rank() == 0 && identity.size() > 1) {
      thread =
          Thread.ofPlatform().daemon().name("mca-deadlock").start(() -> watch(wanted, listener));
    }
  }

  private void watch(BooleanSupplier wanted, Consumer<List<RankState>> listener) {
    List<RankState> earlier = List.of();
    for (long periods = 0; ; ) {
      try {
        Thread.sleep(PERIOD);
        Inspection.Activity own = inspection.activity();
        boolean idle = own.finished() || own.sleepNs() > PERIOD.toNanos() / 2;
        List<RankState> now = idle && wanted.getAsBoolean() ? askAll(false) : List.of();
        periods = isSameDeadlock(earlier, now) ? periods + 1 : 0;
        earlier = now;
        if (periods == (isCertain(now) ? CERTAIN_AFTER_PERIODS : LIKELY_AFTER_PERIODS)) {
          List<RankState> detailed = askAll(true);
          if (isSameDeadlock(now, detailed)) {
            listener.accept(detailed);
          } else {
            earlier = List.of();
          }
        }
      } catch (InterruptedException closed) {
        return;
      } catch (McaException unknownPeer) {
        earlier = List.of(); // The calls that need that peer report it.
      }
    }
  }

  /** Ranks may run different programs, so rank 0 cannot speak for the threads of the others. */
  public static boolean isCertain(List<RankState> ranks) {
    return ranks.stream().noneMatch(RankState::threaded);
  }

  private static boolean isSameDeadlock(List<RankState> earlier, List<RankState> later) {
    return !later.isEmpty()
        && later.stream().mapToLong(RankState::balance).sum() == 0
        && earlier.stream()
            .map(RankState::stamp)
            .toList()
            .equals(later.stream().map(RankState::stamp).toList());
  }

  /** Returns every rank's state in order, or none once one is found not to be stuck. */
  private List<RankState> askAll(boolean details) throws InterruptedException {
    Question question = new Question(++round, details);
    TreeMap<Integer, RankState> states = new TreeMap<>(Map.of(0, state(question)));
    List<PeerState> peers = new ArrayList<>(oob.peers());
    if (!states.firstEntry().getValue().stuck()
        || peers.stream().anyMatch(peer -> peer.transport().isEmpty())) {
      return List.of(); // Asking a rank that cannot be reached would have it given up.
    }
    Collections.rotate(peers, 1 - working);
    for (int from = 0; from < peers.size(); from = 4 * from + 1) {
      List<PeerState> batch = peers.subList(from, Math.min(peers.size(), 4 * from + 1));
      if (!ask(batch, question, states)) {
        return List.of();
      }
    }
    return List.copyOf(states.values());
  }

  private boolean ask(List<PeerState> batch, Question question, Map<Integer, RankState> states)
      throws InterruptedException {
    for (PeerState peer : batch) {
      working = peer.rank();
      if (!notices.trySend(peer.rank(), TOPIC, Codec.encode(question))) {
        return false;
      }
    }
    for (int goal = states.size() + batch.size(); states.size() < goal; ) {
      RankState answer = answers.poll(PATIENCE.toNanos(), TimeUnit.NANOSECONDS);
      if (answer == null) {
        return false;
      }
      if (answer.round() == question.round()) {
        working = answer.rank();
        if (!answer.stuck()) {
          return false;
        }
        states.put(answer.rank(), answer);
      }
    }
    return true;
  }

  private RankState state(Question question) {
    Inspection.Snapshot now = inspection.snapshot(question.details() ? MAX_ENVELOPES : 0);
    CallSite call = question.details() ? CallSite.of(now.waiter()).orElse(null) : null;
    return new RankState(
        question.round(),
        identity.rank(),
        now.stuck(),
        threaded,
        now.stamp(),
        now.balance(),
        call,
        now.envelopes());
  }

  @Override
  public void onNotice(int source, byte[] bytes) {
    try {
      Object message = Codec.read(new ByteArrayInputStream(bytes), Object.class, Notices.MAX_BYTES);
      if (message instanceof Question question) {
        boolean _ = notices.trySend(source, TOPIC, Codec.encode(state(question)));
      } else {
        answers.add((RankState) message);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    notices.listen(TOPIC, null);
    if (thread != null) {
      thread.interrupt();
    }
  }
}
