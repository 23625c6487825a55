package io.mca4j.coll.tuned;

import static io.mca4j.coll.tuned.Algorithm.BINARY;
import static io.mca4j.coll.tuned.Algorithm.BINOMIAL;
import static io.mca4j.coll.tuned.Algorithm.BRUCK;
import static io.mca4j.coll.tuned.Algorithm.CHAIN;
import static io.mca4j.coll.tuned.Algorithm.DISSEMINATION;
import static io.mca4j.coll.tuned.Algorithm.LINEAR;
import static io.mca4j.coll.tuned.Algorithm.PAIRWISE;
import static io.mca4j.coll.tuned.Algorithm.RECURSIVE_DOUBLING;
import static io.mca4j.coll.tuned.Algorithm.REDUCE_SCATTER_ALLGATHER;
import static io.mca4j.coll.tuned.Algorithm.RING;

import io.mca4j.coll.spi.Call;
import io.mca4j.coll.spi.Collective;
import io.mca4j.coll.spi.Planner;
import io.mca4j.coll.spi.Range;
import io.mca4j.coll.spi.Schedule;
import io.mca4j.framework.McaContext;
import java.util.HashSet;
import java.util.Optional;

/**
 * Picks algorithms with few rounds for short calls, and those that move few bytes for long ones. A
 * choice rests only on what every rank knows.
 */
public final class TunedPlanner implements Planner {
  /** Below it, a message costs more than its bytes do. */
  static final long SHORT_BYTES = 8 << 10;

  /** Bruck's all-to-all sends each part several times, which pays only for these. */
  static final long TINY_BYTES = 256;

  /** With fewer ranks, a logarithmic number of rounds saves too little to copy for. */
  static final int MANY_RANKS = 8;

  /** The longest message that sm sends without waiting. It fits in the second-level cache. */
  static final long LOCAL_PIECE_BYTES = 32 << 10;

  static final long REMOTE_PIECE_BYTES = 256 << 10;

  private volatile int settings;

  /** Reads the parameters, now and whenever they change. */
  public TunedPlanner(McaContext context) {
    Runnable read = () -> settings = Setting.pack(context.parameters());
    read.run();
    for (Setting setting : Setting.values()) {
      context.watch(setting.key(), read);
    }
  }

  @Override
  public int revision() {
    return 1;
  }

  @Override
  public int settings() {
    return settings;
  }

  @Override
  public Optional<Schedule> plan(Call call, int agreed) {
    Schedule schedule = new Planning(call, agreed).schedule();
    if (call.size() <= 2 || call.collective() == Collective.ALL_TO_ALL_V) {
      return Optional.of(schedule);
    }
    Schedule shortest = new Planning(LengthCheck.withoutBytes(call), agreed).schedule();
    return Optional.of(LengthCheck.precede(call, schedule, shortest));
  }

  private static final class Planning {
    private final Schedule.Builder steps = new Schedule.Builder();
    private final Call call;
    private final int settings;
    private final int size;
    private final long pieceBytes;

    /** Whether there are several hosts, and ranks that share one. */
    private final boolean clustered;

    Planning(Call call, int settings) {
      this.call = call;
      this.settings = settings;
      size = call.size();
      int hosts = new HashSet<>(call.hosts()).size();
      clustered = hosts > 1 && hosts < size;
      long forced = Setting.pieceBytes(settings);
      pieceBytes = forced > 0 ? forced : hosts == 1 ? LOCAL_PIECE_BYTES : REMOTE_PIECE_BYTES;
    }

    Schedule schedule() {
      return steps.build(
          switch (call.collective()) {
            case BARRIER -> barrier();
            case BROADCAST -> broadcast();
            case REDUCE -> reduce();
            case ALL_REDUCE -> allReduce();
            case GATHER -> gather(Setting.GATHER.forced(settings, byPart(call.input())));
            case GATHER_V -> gather(LINEAR);
            case SCATTER -> scatter(Setting.SCATTER.forced(settings, byPart(call.output())));
            case SCATTER_V -> scatter(LINEAR);
            case ALL_GATHER, ALL_GATHER_V -> allGather();
            case ALL_TO_ALL -> allToAll();
            case ALL_TO_ALL_V -> allToAll(PAIRWISE);
            case REDUCE_SCATTER -> reduceScatter();
            case SCAN -> scan(false);
            case EXCLUSIVE_SCAN -> scan(true);
          });
    }

    private String barrier() {
      Algorithm algorithm = Setting.BARRIER.forced(settings, clustered ? BINOMIAL : DISSEMINATION);
      if (algorithm == BINOMIAL) {
        return upAndDown(new Pieces(1, 1));
      }
      for (int distance = 1; distance < size; distance <<= 1) {
        steps.exchange(Range.EMPTY, call.ahead(distance), Range.EMPTY, call.ahead(-distance));
      }
      return algorithm.text();
    }

    private String broadcast() {
      Pieces pieces = pieces(pieceBytes);
      Algorithm shape = Setting.BROADCAST.forced(settings, treeFor(pieces));
      // Where no rank passes anything on, the transport's own pieces are all the overlap there is.
      pieces = shape == BINOMIAL || size <= 2 ? new Pieces(1, 1) : pieces;
      Tree.byHost(call, call.root(), shape).broadcast(call.output(), pieces, steps);
      return pieces.describe(shape);
    }

    private String reduce() {
      Pieces pieces = pieces(pieceBytes);
      Algorithm shape = Setting.REDUCE.forced(settings, treeFor(pieces));
      if (call.commutative() || call.root() == 0) {
        tree(call.root(), shape).reduce(call.input(), call.output(), pieces, steps);
      } else {
        Range result = call.rank() == 0 ? steps.scratch(call.input().bytes()) : Range.EMPTY;
        tree(0, shape).reduce(call.input(), result, pieces, steps);
        if (call.rank() == 0) {
          steps.send(result, call.root());
        } else if (call.rank() == call.root()) {
          steps.receive(call.output(), 0);
        }
      }
      return pieces.describe(shape);
    }

    /** A chain moves the fewest bytes through a rank, but takes a piece for each rank to fill. */
    private Algorithm treeFor(Pieces pieces) {
      return pieces.count() <= 2 || size <= 2
          ? BINOMIAL
          : pieces.count() >= 2L * size ? CHAIN : BINARY;
    }

    private Tree tree(int root, Algorithm shape) {
      return call.commutative() ? Tree.byHost(call, root, shape) : Tree.inRankOrder(call, shape);
    }

    private String allReduce() {
      long bytes = call.input().bytes();
      Algorithm automatic;
      if (bytes < SHORT_BYTES) {
        automatic = clustered && call.commutative() ? BINOMIAL : RECURSIVE_DOUBLING;
      } else {
        boolean even = Integer.bitCount(size) == 1 && !clustered;
        automatic = even || bytes < SHORT_BYTES * size ? REDUCE_SCATTER_ALLGATHER : RING;
      }
      Algorithm algorithm = Setting.ALLREDUCE.forced(settings, automatic);
      if (algorithm == BINOMIAL) {
        return upAndDown(pieces(pieceBytes));
      }
      if (algorithm == RING && !call.commutative()) {
        algorithm = REDUCE_SCATTER_ALLGATHER;
      }
      // The longest message of each is one piece.
      Pieces pieces =
          pieces(pieceBytes * (algorithm == RING ? size : algorithm == RECURSIVE_DOUBLING ? 1 : 2));
      new Reductions(call, steps).allReduce(algorithm, call.input(), call.output(), pieces);
      return pieces.describe(algorithm);
    }

    private String upAndDown(Pieces pieces) {
      Tree tree = tree(0, BINOMIAL);
      tree.reduce(call.input(), call.output(), pieces, steps);
      tree.broadcast(call.output(), pieces, steps);
      return pieces.describe(BINOMIAL);
    }

    private Algorithm byPart(Range part) {
      return size >= MANY_RANKS && part.bytes() < SHORT_BYTES ? BINOMIAL : LINEAR;
    }

    private String gather(Algorithm algorithm) {
      new Gathers(call, steps).gather(algorithm);
      return algorithm.text();
    }

    private String scatter(Algorithm algorithm) {
      new Gathers(call, steps).scatter(algorithm);
      return algorithm.text();
    }

    private String allGather() {
      long total = 0;
      for (Range part : call.outputParts()) {
        total += part.bytes();
      }
      Algorithm few = Integer.bitCount(size) == 1 ? RECURSIVE_DOUBLING : BRUCK;
      boolean ring = size <= 3 || total >= SHORT_BYTES * size;
      Algorithm algorithm = Setting.ALLGATHER.forced(settings, ring ? RING : few);
      new Exchanges(call, steps).allGather(algorithm);
      return algorithm.text();
    }

    private String allToAll() {
      boolean tiny = size >= MANY_RANKS && call.output().bytes() <= TINY_BYTES * size;
      return allToAll(Setting.ALLTOALL.forced(settings, tiny ? BRUCK : PAIRWISE));
    }

    private String allToAll(Algorithm algorithm) {
      new Exchanges(call, steps).allToAll(algorithm);
      return algorithm.text();
    }

    private String reduceScatter() {
      boolean few = size >= MANY_RANKS && call.input().bytes() < SHORT_BYTES;
      Algorithm algorithm =
          Setting.REDUCESCATTER.forced(settings, few ? RECURSIVE_DOUBLING : PAIRWISE);
      new Reductions(call, steps).reduceScatter(algorithm);
      return algorithm.text();
    }

    private String scan(boolean exclusive) {
      new Reductions(call, steps).scan(exclusive);
      return RECURSIVE_DOUBLING.text();
    }

    private Pieces pieces(long longest) {
      return Pieces.of(call.input().bytes(), longest, call.elementBytes());
    }
  }
}
