package io.mca4j.vprotocol.pessimist;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.framework.Selected;
import io.mca4j.framework.testing.TestContext;
import io.mca4j.oob.intercept.Choice;
import io.mca4j.oob.intercept.Positions;
import io.mca4j.oob.testing.Cluster;
import io.mca4j.vprotocol.LoggingProtocol;
import io.mca4j.vprotocol.internal.VprotocolFramework;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * One seeded schedule of a job of real engines and real logs, with kills, torn records, checkpoints
 * and upgrades. Each rank's program has a virtual thread, and only one runs at a time. The job is
 * right if it ends, every message arrives as it was first sent, and no incarnation shows anything
 * that an earlier one contradicts.
 */
final class Simulation {
  /** Mistakes to plant, to show that the schedules would find them. */
  enum Fault {
    NONE,
    WILDCARDS_NOT_LOGGED,
    CANCELS_NOT_LOGGED,
    MISSES_NOT_LOGGED,
    TRIM_PAST_UNDELIVERED
  }

  private static final int MAX_TURNS = 100_000;

  /** So small that chunks fill, and are trimmed and reused, within one schedule. */
  private static final long CHUNK_BYTES = 64;

  /** Unwinds a killed rank's thread. */
  private static final class Killed extends Error {
    Killed() {
      super("killed", null, false, false);
    }
  }

  private final long seed;
  private final Fault fault;
  private final Map<String, Long> totals;
  private final SplittableRandom random;
  private final TestContext context;
  private final Cluster cluster;
  private final List<Rank> ranks;
  private final Map<List<Integer>, Long> messages = new HashMap<>();
  private final Semaphore schedulersTurn = new Semaphore(0);
  private Rank running;
  private Throwable failure;
  private int killsLeft;

  Simulation(long seed, Fault fault, Map<String, Long> totals) {
    this.seed = seed;
    this.fault = fault;
    this.totals = totals;
    random = new SplittableRandom(seed);
    context =
        Cluster.defaults()
            .with("oob_base_credit", random.nextBoolean() ? 4096L : 1L << 20)
            .with(PessimistComponent.LIMIT, 1L << 20);
    int size = 2 + random.nextInt(2);
    cluster = Cluster.stepped(size, context, seed, () -> running.handBack());
    ranks = IntStream.range(0, size).mapToObj(Rank::new).toList();
    killsLeft = 1 + random.nextInt(5);
  }

  /** Runs the schedule, and returns what went wrong, if anything. */
  Optional<Throwable> run() {
    try {
      ranks.forEach(Rank::start);
      for (int turn = 0;
          failure == null && !ranks.stream().allMatch(rank -> rank.finished);
          turn++) {
        if (turn == MAX_TURNS) {
          throw new AssertionError("the job hangs");
        }
        act(ranks.get(random.nextInt(ranks.size())), random.nextInt(400));
      }
      assertThat(cluster.aborts()).isEmpty();
    } catch (RuntimeException | AssertionError e) {
      failure = failure == null ? e : failure;
    } finally {
      ranks.forEach(Rank::kill);
    }
    return Optional.ofNullable(failure);
  }

  private void act(Rank rank, int dice) {
    if (!rank.alive) {
      if (dice < 100) {
        cluster.restart(rank.number);
        rank.start();
      }
    } else if (dice < 6 && killsLeft > 0) {
      killsLeft--;
      count("kills", 1);
      (dice == 0 ? ranks : List.of(rank)).forEach(Rank::kill);
    } else if (dice == 6) {
      count("upgrades", 1);
      rank.serveNewModule();
    } else if (dice < 150) {
      cluster.step();
    } else {
      rank.takeTurn();
    }
  }

  private void count(String what, long amount) {
    totals.merge(what, amount, Long::sum);
  }

  private final class Rank implements SimulatedProgram.World {
    final int number;
    final MemoryStorage storage = new MemoryStorage();
    final Map<Long, Long> observed = new HashMap<>();
    final Semaphore turn = new Semaphore(0);
    VprotocolFramework framework;
    Pessimist module;
    boolean alive;
    boolean hasThread;
    boolean doomed;
    boolean finished;

    Rank(int number) {
      this.number = number;
    }

    void start() {
      alive = true;
      hasThread = true;
      doomed = false;
      module = null;
      framework = new VprotocolFramework();
      framework.attach(cluster.rank(number).interception());
      framework.open(context);
      Thread.startVirtualThread(this::live);
      serveNewModule();
    }

    private void live() {
      try {
        awaitTurn();
        cluster.oob(number).start();
        new SimulatedProgram(cluster.oob(number), framework, this, seed, number, ranks.size())
            .run();
        finished = true;
      } catch (Killed e) {
        doomed = true;
      } catch (RuntimeException | Error e) {
        failure = failure == null ? e : failure;
      } finally {
        hasThread = false;
        schedulersTurn.release();
      }
    }

    void takeTurn() {
      if (hasThread) {
        running = this;
        turn.release();
        schedulersTurn.acquireUninterruptibly();
      }
      if (doomed && alive) {
        alive = false;
        finished = false;
        module.counters().forEach(Simulation.this::count);
        cluster.kill(number);
      }
    }

    void kill() {
      doomed = true;
      takeTurn();
    }

    void handBack() {
      schedulersTurn.release();
      awaitTurn();
    }

    private void awaitTurn() {
      turn.acquireUninterruptibly();
      if (doomed) {
        throw new Killed();
      }
    }

    void serveNewModule() {
      Pessimist old = module;
      module =
          new Pessimist(
              cluster.wiring(number),
              cluster.rank(number).notices(),
              context,
              () -> storage,
              CHUNK_BYTES,
              null);
      framework.serve(List.of(new Selected<>("pessimist", 0, new Meddler(module))), false);
      if (old != null) {
        old.finish();
      }
    }

    @Override
    public void observe(long step, long history) {
      if (observed.computeIfAbsent(step, _ -> history) != history) {
        throw new AssertionError("rank " + number + " replays step " + step + " differently");
      }
    }

    @Override
    public void carry(int source, int destination, int tag, int index, long content) {
      List<Integer> message = List.of(source, destination, tag, index);
      if (source == number) {
        messages.putIfAbsent(message, content);
      }
      if (!Long.valueOf(content).equals(messages.get(message))) {
        throw new AssertionError("rank " + number + " has a wrong message " + message);
      }
    }

    @Override
    public void pause() {
      if (random.nextInt(3) == 0) {
        handBack();
      }
    }

    /** Not deterministic, so that a checkpoint may also fall in the middle of a replay. */
    @Override
    public boolean wantsCheckpoint() {
      return random.nextInt(5) < 2;
    }

    /** Passes each call on, except to tear a record or to make the planted mistake. */
    private final class Meddler implements LoggingProtocol {
      private final Pessimist real;

      Meddler(Pessimist real) {
        this.real = real;
      }

      @Override
      public void onSend(int destination, int tag, long sequence, MemorySegment payload) {
        if (killsLeft == 0 || random.nextInt(150) > 0) {
          real.onSend(destination, tag, sequence, payload);
          return;
        }
        MemorySegment head = storage.open(Head.NAME);
        long committed = head.get(CheckedWord.LONG, Head.endAt(destination));
        real.onSend(destination, tag, sequence, payload);
        head.set(CheckedWord.LONG, Head.endAt(destination), committed);
        killsLeft--;
        count("torn", 1);
        throw new Killed();
      }

      @Override
      public void onMatch(long ordinal, boolean anySource, int source, long sequence, long bytes) {
        real.onMatch(
            ordinal, anySource && fault != Fault.WILDCARDS_NOT_LOGGED, source, sequence, bytes);
      }

      @Override
      public void onCancel(long ordinal) {
        if (fault != Fault.CANCELS_NOT_LOGGED) {
          real.onCancel(ordinal);
        }
      }

      @Override
      public void onChoice(Choice choice, long outcome) {
        if (fault != Fault.MISSES_NOT_LOGGED || choice != Choice.TEST || outcome != 0) {
          real.onChoice(choice, outcome);
        }
      }

      @Override
      public void checkpoint(Positions positions, List<MemorySegment> state) {
        real.checkpoint(positions, state);
        for (Positions.Channel channel : positions.channels()) {
          count("undelivered_at_checkpoints", channel.undelivered().size());
          if (fault == Fault.TRIM_PAST_UNDELIVERED && channel.rank() != number) {
            byte[] notice = new byte[Long.BYTES];
            Mark.words(notice).put(channel.arrived());
            cluster.rank(number).notices().trySend(channel.rank(), Trimmer.TOPIC, notice);
          }
        }
      }

      @Override
      public String logFormat() {
        return real.logFormat();
      }

      @Override
      public Positions begin() {
        return real.begin();
      }

      @Override
      public byte[] handOver() {
        return real.handOver();
      }

      @Override
      public void takeOver(byte[] state) {
        real.takeOver(state);
      }

      @Override
      public boolean restore(Consumer<MemorySegment> reader) {
        return real.restore(reader);
      }

      @Override
      public void discard() {
        real.discard();
      }

      @Override
      public long end(int destination) {
        return real.end(destination);
      }

      @Override
      public Entry read(int destination, long sequence) {
        return real.read(destination, sequence);
      }

      @Override
      public int onPost(long ordinal, int source, int tag) {
        return real.onPost(ordinal, source, tag);
      }

      @Override
      public long replay(Choice choice) {
        return real.replay(choice);
      }

      @Override
      public void onReconnect(int peer) {
        real.onReconnect(peer);
      }

      @Override
      public void onFinish() {
        real.onFinish();
      }
    }
  }
}
