package io.mca4j.oob.testing;

import io.mca4j.framework.testing.TestContext;
import io.mca4j.mpool.Block;
import io.mca4j.oob.Oob;
import io.mca4j.oob.internal.TestRank;
import io.mca4j.oob.transport.Transport;
import io.mca4j.wireup.Identity;
import io.mca4j.wireup.Supervisor;
import io.mca4j.wireup.Wireup;
import io.mca4j.wireup.Wiring;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A job of real engines in one JVM, with a launcher of its own.
 *
 * <p>A threaded cluster behaves like a real job. A stepped one has no threads and no real time:
 * frames move only when a rank is polled, by {@link #step} or by a call of its own, and a seed
 * decides how many. No rank has started: a test may first attach a protocol, then calls {@code
 * oob().start()} or just sends.
 */
public final class Cluster implements AutoCloseable {
  private static final long STEP_NS = 100_000;

  private final int size;
  private final TestContext context;
  private final @Nullable Runnable whileWaiting;
  private final @Nullable SplittableRandom random;
  private final MemoryNetwork network;
  private final Function<Identity, Transport> transports;
  private final Member[] members;
  private final String jobId = UUID.randomUUID().toString();
  private final AtomicLong steppedNs = new AtomicLong();
  private final List<String> aborts = new CopyOnWriteArrayList<>();
  private volatile boolean republishes = true;
  private final boolean leaveWaits;
  private volatile Runnable whileLeaving = () -> {};
  private volatile Function<MemorySegment, @Nullable Block> retain = _ -> null;

  private Cluster(
      int size,
      TestContext context,
      @Nullable Long seed,
      @Nullable Runnable whileWaiting,
      @Nullable Function<Identity, Transport> transports,
      boolean leaveWaitsForAll) {
    this.size = size;
    this.context = context;
    leaveWaits = leaveWaitsForAll;
    this.whileWaiting = whileWaiting;
    random = seed == null ? null : new SplittableRandom(seed);
    network = new MemoryNetwork(random);
    this.transports =
        transports != null ? transports : identity -> network.open("mem", identity.rank());
    members = new Member[size];
    for (int rank = 0; rank < size; rank++) {
      members[rank] = new Member(rank, 0);
    }
  }

  /** Returns parameters to change and pass to a factory method. */
  public static TestContext defaults() {
    return TestRank.defaults();
  }

  /** A job with threads, over transports in memory. */
  public static Cluster threaded(int size, TestContext context) {
    return new Cluster(size, context, null, null, null, true);
  }

  /** A job with threads, whose launcher leaves the last barrier to the base. */
  public static Cluster withoutLastBarrier(int size, TestContext context) {
    return new Cluster(size, context, null, null, null, false);
  }

  /** A job with threads, over the initialised transports that the function makes. */
  public static Cluster threaded(
      int size, TestContext context, Function<Identity, Transport> transports) {
    return new Cluster(size, context, null, null, transports, true);
  }

  /**
   * A job without threads.
   *
   * @param whileWaiting what a blocking call does, on its own thread, each time that its poll finds
   *     nothing: step the cluster, let another rank's program run, or throw to unwind a killed rank
   */
  public static Cluster stepped(int size, TestContext context, long seed, Runnable whileWaiting) {
    return new Cluster(size, context, seed, whileWaiting, null, true);
  }

  /** Returns a rank's present incarnation. */
  public TestRank rank(int rank) {
    return members[rank].engine;
  }

  public Oob oob(int rank) {
    return rank(rank).oob();
  }

  public Identity identity(int rank) {
    return members[rank].identity;
  }

  /** Returns a rank's wire-up service. It has no supervisor. */
  public Wiring wiring(int rank) {
    return members[rank];
  }

  /** Returns the messages of the aborts so far. */
  public List<String> aborts() {
    return List.copyOf(aborts);
  }

  /** Returns a new transport of the cluster's kind, to swap to. */
  public Transport newTransport(int rank) {
    return transports.apply(identity(rank));
  }

  /** Returns a new transport in memory with this name. It reaches only those of the same name. */
  public Transport newMemoryTransport(int rank, String name) {
    return network.open(name, rank);
  }

  /** Makes the launcher one that, like PMI, cannot pass on a changed card. */
  public void freezeCards() {
    republishes = false;
  }

  /** Sets what a rank that finishes does in place of waiting for the others. */
  public void whileLeaving(Runnable action) {
    whileLeaving = action;
  }

  /** Stands in for the pools. */
  public void retainWith(Function<MemorySegment, @Nullable Block> pools) {
    retain = pools;
  }

  /** Starts every rank. */
  public Cluster start() {
    for (Member member : members) {
      member.engine.oob().start();
    }
    return this;
  }

  /** Polls one live rank of a stepped cluster, chosen by the seed. Returns how much was done. */
  public int step() {
    steppedNs.addAndGet(STEP_NS);
    Member member = members[Objects.requireNonNull(random).nextInt(size)];
    return member.dead ? 0 : member.engine.poll();
  }

  /**
   * Ends a rank on the memory network as a kill would: frames may be lost, and a peer may or may
   * not see its links break.
   */
  public void kill(int rank) {
    members[rank].dead = true;
    network.cut(rank);
    members[rank].engine.close();
  }

  /** Breaks the links of a rank on the memory network, which goes on running. */
  public void breakLinks(int rank) {
    network.breakLinks(rank);
  }

  /** Replaces a killed rank by its next incarnation, which has not started. */
  public void restart(int rank) {
    Member dead = members[rank];
    members[rank] = new Member(rank, dead.identity.incarnation() + 1);
    members[rank].card = dead.card;
  }

  /** Tells the others that a killed rank stays dead. */
  public void reportDead(int rank) {
    tellOthers(rank, listener -> listener.onFailure(rank, "it was killed"));
  }

  private void tellOthers(int rank, Consumer<Wireup.Listener> news) {
    for (Member other : members) {
      if (other.identity.rank() != rank && !other.dead && other.listener != null) {
        news.accept(other.listener);
      }
    }
  }

  @Override
  public void close() {
    for (Member member : members) {
      if (!member.dead) {
        member.engine.close();
      }
    }
  }

  /**
   * Unlike a real launcher it never makes a rank wait: one that has not joined has a card without
   * contacts.
   */
  private final class Member implements Wireup, Wiring {
    final Identity identity;
    final TestRank engine;
    volatile String card = TestRank.NO_CONTACTS;
    volatile @Nullable Listener listener;
    volatile boolean dead;

    Member(int rank, int incarnation) {
      identity = new Identity(jobId, rank, size, size, incarnation, "test", "secret of " + jobId);
      engine =
          new TestRank(
              context,
              this,
              segment -> retain.apply(segment),
              random == null ? System::nanoTime : steppedNs::get,
              whileWaiting);
      engine.serve(false, transports.apply(identity));
    }

    @Override
    public Identity identity() {
      return identity;
    }

    @Override
    public void join(String first, Listener news) {
      listener = news;
      announce(first);
    }

    private void announce(String next) {
      card = next;
      tellOthers(identity.rank(), other -> other.onCard(identity.rank(), next));
    }

    @Override
    public String card(int rank) {
      return members[rank].card;
    }

    @Override
    public boolean republish(String next) {
      if (republishes) {
        announce(next);
      }
      return republishes;
    }

    @Override
    public void leave() {
      whileLeaving.run();
    }

    @Override
    public boolean leaveWaitsForAll() {
      return leaveWaits;
    }

    @Override
    public void abort(int status, String message) {
      aborts.add(message);
    }

    @Override
    public Optional<Supervisor> supervisor() {
      return Optional.empty();
    }
  }
}
