package io.mca4j.vprotocol.pessimist;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.framework.Selected;
import io.mca4j.framework.testing.TestContext;
import io.mca4j.oob.Notices;
import io.mca4j.oob.intercept.Interception;
import io.mca4j.oob.testing.Cluster;
import io.mca4j.vprotocol.internal.VprotocolFramework;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/**
 * One seeded schedule of a job that saves all the time, while ranks are killed and upgraded. Now
 * and then every host is lost, with its logs and with all that the save folder has not synced. The
 * job is right if it resumes from a save no older than the last that was reported, finds none
 * damaged, and in the end has received exactly what it has sent.
 */
final class SaveSimulation {
  /** Mistakes to plant, to show that the schedules would find them. */
  enum Fault {
    NONE,
    RANKS_NOT_HELD,
    FILES_NOT_SYNCED,
    FOLDERS_NOT_SYNCED
  }

  private static final int MAX_TURNS = 300_000;
  private static final long TURN_NS = 50_000;
  private static final long CHUNK_BYTES = 64;

  private static final class Killed extends Error {
    Killed() {
      super("killed", null, false, false);
    }
  }

  /** What a loss has left, and the last save that had been reported by then. */
  private record Wreck(Path folder, long reported) {}

  private record Timer(long dueNs, long order, Runnable action) {}

  private final long seed;
  private final Fault fault;
  private final Map<String, Long> totals;
  private final Path scratch;
  private final SplittableRandom random;
  private final TestContext context;
  private final int size;
  private final Semaphore schedulersTurn = new Semaphore(0);

  /** By rank and checkpoint: the messages that the rank had sent and received by then. */
  private final Map<List<Long>, Map<String, Long>> checkpointed = new HashMap<>();

  /** By save and pair of ranks: how many more messages the snapshots have sent than received. */
  private final Map<String, Long> backlogs = new HashMap<>();

  private Cluster cluster;
  private CrashingDisk disk;
  private List<Rank> ranks = List.of();
  private Rank running;
  private Throwable failure;
  private Wreck wreck;
  private boolean starting;
  private long reported;
  private long nowNs;
  private long timersMade;
  private int lossesLeft;
  private int killsLeft;

  SaveSimulation(long seed, Fault fault, Map<String, Long> totals, Path scratch) {
    this.seed = seed;
    this.fault = fault;
    this.totals = totals;
    this.scratch = scratch;
    random = new SplittableRandom(seed);
    context =
        Cluster.defaults()
            .with("oob_base_credit", random.nextBoolean() ? 4096L : 1L << 20)
            .with(PessimistComponent.LIMIT, 1L << 20)
            .with(Saving.DIR, "simulated")
            .with(Saving.INTERVAL, Duration.ZERO)
            .with(Saving.TIMEOUT, Duration.ofMinutes(1))
            .with(Saving.LEASE, Duration.ZERO);
    size = 2 + random.nextInt(2);
    lossesLeft = 1 + random.nextInt(3);
    killsLeft = random.nextInt(3);
  }

  /** Runs the schedule, and returns what went wrong, if anything. */
  Optional<Throwable> run() {
    try {
      startJob(new Wreck(Files.createDirectory(scratch.resolve("first")), 0));
      for (int turn = 0;
          failure == null && !ranks.stream().allMatch(rank -> rank.finished);
          turn++) {
        assertThat(turn).as("the turns of a job that hangs").isLessThan(MAX_TURNS);
        nowNs += TURN_NS;
        act(ranks.get(random.nextInt(size)), random.nextInt(1000));
        if (wreck != null) {
          startJob(wreck);
        }
      }
      if (failure == null) {
        checkOutcome();
      }
    } catch (Exception | AssertionError e) {
      failure = failure == null ? e : failure;
    } finally {
      ranks.forEach(Rank::kill);
    }
    return Optional.ofNullable(failure);
  }

  private void checkOutcome() {
    Map<String, Long> sent = new TreeMap<>();
    Map<String, Long> received = new TreeMap<>();
    for (Rank rank : ranks) {
      rank.carried.forEach(
          (key, content) -> (key.startsWith("S") ? sent : received).put(key.substring(1), content));
    }
    assertThat(received).isEqualTo(sent);
    assertThat(cluster.aborts()).isEmpty();
    assertThat(context.warnings())
        .allMatch(line -> line.startsWith("resuming from save") || line.startsWith("waiting"));
  }

  /** The ranks load their save at the same time, since they wait for each other's votes. */
  private void startJob(Wreck from) throws Exception {
    ranks.forEach(Rank::kill);
    wreck = null;
    starting = true;
    disk = new CrashingDisk(from.folder());
    cluster = Cluster.stepped(size, context, random.nextLong(), () -> running.handBack());
    ranks = IntStream.range(0, size).mapToObj(Rank::new).toList();
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      for (Future<?> start : ranks.stream().map(rank -> threads.submit(rank::start)).toList()) {
        start.get();
      }
    }
    starting = false;
    reported = ranks.getFirst().module.counters().get("resumed_from_save");
    assertThat(reported).as("the save resumed from").isGreaterThanOrEqualTo(from.reported());
    count("resumes", reported > 0 ? 1 : 0);
  }

  private void act(Rank rank, int dice) throws IOException {
    if (!rank.alive) {
      if (dice < 100) {
        cluster.restart(rank.number);
        rank.start();
      }
    } else if (dice < 1) {
      loseAllHosts(reported > 0 ? 2 : 20);
    } else if (dice < 3 && killsLeft > 0) {
      killsLeft--;
      count("kills", 1);
      rank.kill();
    } else if (dice == 3 && random.nextInt(3) == 0) {
      count("upgrades", 1);
      rank.serveNewModule();
    } else if (dice < 20) {
      rank.askForSave();
    } else if (dice < 100) {
      rank.scheduler.runWork();
    } else if (dice < 500) {
      rank.scheduler.runTimer();
    } else if (dice < 920) {
      cluster.step();
    } else {
      rank.takeTurn();
    }
  }

  private void loseAllHosts(int oneIn) throws IOException {
    if (lossesLeft > 0 && wreck == null && random.nextInt(oneIn) == 0) {
      lossesLeft--;
      wreck =
          new Wreck(
              disk.crash(scratch.resolve("after-" + lossesLeft), random.nextLong()), reported);
    }
  }

  private void sync(FileChannel channel, Path path) throws IOException {
    if (!starting && wreck == null) {
      loseAllHosts(reported > 0 ? 15 : 60);
      count("losses_during_a_sync", wreck == null ? 0 : 1);
    }
    if (fault != (Files.isDirectory(path) ? Fault.FOLDERS_NOT_SYNCED : Fault.FILES_NOT_SYNCED)) {
      disk.force(channel, path);
    }
  }

  private void count(String what, long amount) {
    totals.merge(what, amount, Long::sum);
  }

  /** Runs one thing at a time, when the schedule says so. */
  private final class Turns implements Scheduler {
    private final Interception gate;
    private final ArrayDeque<Runnable> work = new ArrayDeque<>();
    private final PriorityQueue<Timer> timers =
        new PriorityQueue<>(Comparator.comparingLong(Timer::dueNs).thenComparingLong(Timer::order));

    Turns(Interception gate) {
      this.gate = gate;
    }

    void runWork() {
      Optional.ofNullable(work.poll()).ifPresent(Runnable::run);
    }

    void runTimer() {
      if (!timers.isEmpty() && timers.peek().dueNs() <= nowNs) {
        gate.exclusively(
            () -> {
              timers.poll().action().run();
              return true;
            });
      }
    }

    @Override
    public long nowNs() {
      return nowNs;
    }

    @Override
    public void after(Duration delay, Runnable action) {
      timers.add(new Timer(nowNs + delay.toNanos(), timersMade++, action));
    }

    @Override
    public void inBackground(Runnable more) {
      work.add(more);
    }

    @Override
    public void every(Duration period, Runnable renewal) {
      // No other job watches the lease.
    }

    @Override
    public boolean runAndWait(Runnable last, Duration timeout) {
      throw new UnsupportedOperationException("the simulated job never discards its saves");
    }

    @Override
    public void close() {
      work.clear();
      timers.clear();
    }
  }

  private final class Rank implements SimulatedProgram.World {
    final int number;
    final MemoryStorage storage = new MemoryStorage();
    final Map<Long, Long> observed = new HashMap<>();
    final Semaphore turn = new Semaphore(0);
    Map<String, Long> carried;
    VprotocolFramework framework;
    Pessimist module;
    Turns scheduler;
    CompletableFuture<String> request;
    boolean alive;
    boolean hasThread;
    boolean doomed;
    boolean finished;

    Rank(int number) {
      this.number = number;
    }

    void start() {
      doomed = false;
      module = null;
      request = CompletableFuture.completedFuture("");
      framework = new VprotocolFramework();
      framework.attach(cluster.rank(number).interception());
      framework.open(context);
      serveNewModule();
      carried = new HashMap<>(checkpointed.getOrDefault(checkpoint(0), Map.of()));
      alive = true;
      hasThread = true;
      Thread.startVirtualThread(this::live);
    }

    private List<Long> checkpoint(int ahead) {
      return List.of((long) number, module.counters().get("checkpoints") + ahead);
    }

    void serveNewModule() {
      Pessimist old = module;
      Interception gate = cluster.rank(number).interception();
      Turns turns = new Turns(gate);
      Notices notices = cluster.rank(number).notices();
      var surroundings =
          new Saving.Surroundings(
              cluster.wiring(number),
              delayed(notices, turns),
              fault == Fault.RANKS_NOT_HELD ? withoutHolds(gate) : gate,
              context);
      var folder =
          new SaveFolder(
              disk.root(), cluster.identity(number), "simulated", SaveSimulation.this::sync);
      scheduler = turns;
      module =
          new Pessimist(
              surroundings.wiring(),
              notices,
              context,
              () -> storage,
              CHUNK_BYTES,
              new Saving(surroundings, folder, () -> turns));
      framework.serve(List.of(new Selected<>("pessimist", 0, module)), false);
      if (old != null) {
        old.finish();
      }
    }

    /** So that the program's messages overtake the steps of a save, and those each other. */
    private Notices delayed(Notices real, Turns turns) {
      return new Notices() {
        @Override
        public boolean trySend(int to, String topic, byte[] bytes) {
          checkSnapshots(SaveNotice.decode(bytes));
          long delayNs = random.nextInt(4) == 0 ? random.nextInt(200) * TURN_NS : 0;
          turns.after(Duration.ofNanos(delayNs), () -> real.trySend(to, topic, bytes));
          return true;
        }

        @Override
        public void listen(String topic, Handler handler) {
          real.listen(topic, handler);
        }

        @Override
        public void await(int from, BooleanSupplier done) {
          real.await(from, done);
        }
      };
    }

    /** A wrong result needs bad luck as well, so each save is also checked as it is made. */
    private void checkSnapshots(SaveNotice sent) {
      if (sent.text().equals("SNAPSHOT")) {
        for (int peer = 0; peer < size; peer++) {
          String from = "R[" + peer + ",";
          long received = carried.keySet().stream().filter(key -> key.startsWith(from)).count();
          backlogs.merge(sent.id() + " " + peer + " to " + number, -received, Long::sum);
          backlogs.merge(sent.id() + " " + number + " to " + peer, module.end(peer), Long::sum);
        }
      } else if (sent.purpose() == SaveNotice.Purpose.END && sent.number() == 1) {
        backlogs.forEach(
            (pair, backlog) -> {
              if (pair.startsWith(sent.id()) && backlog < 0 && failure == null) {
                failure = new AssertionError("save " + pair + " has received more than was sent");
              }
            });
      }
    }

    private static Interception withoutHolds(Interception real) {
      return (Interception)
          Proxy.newProxyInstance(
              Interception.class.getClassLoader(),
              new Class<?>[] {Interception.class},
              (_, method, arguments) ->
                  Set.of("hold", "release").contains(method.getName())
                      ? true
                      : method.invoke(real, arguments));
    }

    void askForSave() {
      if (request.isDone()) {
        request = cluster.rank(number).interception().exclusively(() -> module.saveJob(false));
        var _ =
            request.thenAccept(
                line -> {
                  count("saves", 1);
                  reported = Math.max(reported, Long.parseLong(line.split(" ", -1)[2]));
                });
      }
    }

    private void live() {
      try {
        awaitTurn();
        cluster.oob(number).start();
        new SimulatedProgram(cluster.oob(number), framework, this, seed, number, size).run();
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
    }

    void kill() {
      doomed = true;
      takeTurn();
      if (alive) {
        alive = false;
        finished = false;
        module.counters().forEach(SaveSimulation.this::count);
        cluster.kill(number);
      }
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

    @Override
    public void observe(long step, long history) {
      if (observed.computeIfAbsent(step, _ -> history) != history) {
        throw new AssertionError("rank " + number + " replays step " + step + " differently");
      }
    }

    @Override
    public void carry(int source, int destination, int tag, int index, long content) {
      String message = List.of(source, destination, tag, index).toString();
      boolean sends = source == number && !carried.containsKey("S" + message);
      carried.put((sends ? "S" : "R") + message, content);
    }

    @Override
    public void pause() {
      if (random.nextInt(3) == 0) {
        handBack();
      }
    }

    @Override
    public boolean wantsCheckpoint() {
      boolean wanted = random.nextInt(5) < 3;
      if (wanted) {
        checkpointed.put(checkpoint(1), Map.copyOf(carried));
      }
      return wanted;
    }
  }
}
