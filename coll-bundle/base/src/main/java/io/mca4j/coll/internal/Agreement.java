package io.mca4j.coll.internal;

import static io.mca4j.coll.internal.Selection.MAX_CHOICES;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.mca4j.coll.ElementType;
import io.mca4j.coll.Operation;
import io.mca4j.coll.Operator;
import io.mca4j.coll.internal.Planners.Slot;
import io.mca4j.coll.spi.Collective;
import io.mca4j.coll.spi.Range;
import io.mca4j.coll.spi.Schedule;
import io.mca4j.framework.McaException;
import io.mca4j.oob.Oob;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Has all ranks of a group change components at the same call.
 *
 * <p>Before the first call, and then every so many calls, the ranks merge their offers. The outcome
 * is rank 0's list of choices less the components that any rank lacks, and rank 0's number of calls
 * until the next time. An offer is all that a rank reads from its surroundings, and it goes through
 * {@link Oob#decide}: so a replay comes to the same outcomes, whatever has been swapped since.
 *
 * <pre>
 * word 0   calls until the next agreement; 0 unless rank 0's offer is merged in
 *      1   the host; 0 once two different ones are merged
 *      2.. the choices
 * </pre>
 */
final class Agreement {
  private static final int INTERVAL = 0;
  private static final int HOST = 1;
  private static final int CHOICES = 2;
  private static final int WORDS = CHOICES + MAX_CHOICES;

  private static final long PERIOD_NS = 50_000_000;
  private static final int FIRST_INTERVAL = 16;
  private static final int MAX_INTERVAL = 1024;

  /** How many calls an agreement waits for one that makes the ranks wait for each other anyway. */
  private static final int MAX_DELAY = 64;

  private static final byte STATE_VERSION = 1;
  private static final Operation MERGE =
      new Operation.Custom(WORDS * Long.BYTES, true, new OfferMerge());

  private final Oob oob;
  private final int rank;
  private final int size;
  private final long host;
  private final Planners planners;
  private final Selection selection;
  private final long[] offer = new long[WORDS];
  private final Arguments offerArguments = inPlace(offer, MERGE);
  private @Nullable Plan offerPlan;
  private List<Slot> offered = List.of();

  /** Each rank's host, while they are being gathered. */
  private long @Nullable [] hostKeys;

  /** Empty until the first agreement is complete. */
  private List<Integer> hosts = List.of();

  private int interval;
  private int remaining;
  private long lastNs = System.nanoTime();

  Agreement(Oob oob, int rank, int size, long host, Planners planners, Selection selection) {
    this.oob = oob;
    this.rank = rank;
    this.size = size;
    this.host = host;
    this.planners = planners;
    this.selection = selection;
  }

  List<Integer> hosts() {
    return hosts;
  }

  /** Counts a call, and returns whether a step of an agreement must come before it. */
  boolean isDue(Collective collective) {
    return --remaining < 0
        && (hosts.isEmpty() || remaining < -MAX_DELAY || waitsForAll(collective));
  }

  private static boolean waitsForAll(Collective collective) {
    return switch (collective) {
      case BROADCAST, REDUCE, GATHER, GATHER_V, SCATTER, SCATTER_V, SCAN, EXCLUSIVE_SCAN -> false;
      default -> true;
    };
  }

  /** Loads the next step, whose outcome {@link #conclude} takes. */
  void load(Execution execution, Shape call, int number) {
    if (hostKeys != null) {
      hostKeys[rank] = oob.decide(host);
      Operation union = Operation.of(Operator.BITWISE_OR, ElementType.INT64);
      execution.load(dissemination(size), inPlace(hostKeys, union), call, number);
      return;
    }
    offered = planners.serving();
    offer[INTERVAL] = rank == 0 ? oob.decide(nextInterval()) : 0;
    offer[HOST] = hosts.isEmpty() ? oob.decide(host) : 0;
    for (int i = 0; i < MAX_CHOICES; i++) {
      offer[CHOICES + i] = oob.decide(i < offered.size() ? Selection.choice(offered.get(i)) : 0);
    }
    if (offerPlan == null) {
      offerPlan = dissemination(WORDS);
    }
    execution.load(offerPlan, offerArguments, call, number);
  }

  private long nextInterval() {
    if (hosts.isEmpty()) {
      return FIRST_INTERVAL;
    }
    long calls = (long) interval - remaining - 1;
    long fitting = calls * PERIOD_NS / Math.max(1, System.nanoTime() - lastNs);
    return Math.clamp(fitting, 1, Math.min(4L * interval, MAX_INTERVAL));
  }

  void conclude() {
    if (hostKeys != null) {
      hosts = lowestRanks(hostKeys);
      hostKeys = null;
    } else {
      planners.agreements.increment();
      interval = (int) offer[INTERVAL];
      if (hasChoice()) { // Else the group keeps what it has.
        selection.adopt(offer, CHOICES, offered);
      }
      offered = List.of();
      if (hosts.isEmpty() && offer[HOST] == 0) {
        hostKeys = new long[size];
        return;
      }
      hosts = hosts.isEmpty() ? Collections.nCopies(size, 0) : hosts;
    }
    remaining = interval;
    lastNs = System.nanoTime();
  }

  private boolean hasChoice() {
    long any = 0;
    for (int i = CHOICES; i < WORDS; i++) {
      any |= offer[i];
    }
    return any != 0;
  }

  private static List<Integer> lowestRanks(long[] keys) {
    Map<Long, Integer> lowest = new HashMap<>();
    List<Integer> ranks = new ArrayList<>();
    for (long key : keys) {
      Integer earlier = lowest.putIfAbsent(key, ranks.size());
      ranks.add(earlier != null ? earlier : ranks.size());
    }
    return List.copyOf(ranks);
  }

  /** An all-reduce for operations that do not mind meeting an operand twice. */
  private Plan dissemination(int words) {
    Schedule.Builder steps = new Schedule.Builder();
    Range mine = new Range(Range.Buffer.RECEIVE, 0, (long) words * Long.BYTES);
    Range theirs = steps.scratch(mine.bytes());
    for (int distance = 1; distance < size; distance <<= 1) {
      steps.exchange(mine, (rank + distance) % size, theirs, (rank - distance + size) % size);
      steps.combine(theirs, mine, mine);
    }
    return new Plan(steps.build("agreement"), 0);
  }

  private static Arguments inPlace(long[] words, Operation operation) {
    Arguments arguments = new Arguments(new Shape());
    arguments.receive = MemorySegment.ofArray(words);
    arguments.operation = operation;
    return arguments;
  }

  private static final class OfferMerge implements Operation.Combiner {
    @Override
    public void combine(MemorySegment in, MemorySegment inOut) {
      // As arrays, or the compiler spends a quarter second on the accesses, late in the job.
      long[] left = in.toArray(JAVA_LONG);
      long[] right = inOut.toArray(JAVA_LONG);
      long[] leader = left[INTERVAL] != 0 ? left : right;
      long[] other = left[INTERVAL] != 0 ? right : left;
      leader[HOST] = left[HOST] == right[HOST] ? left[HOST] : 0;
      for (int i = CHOICES; i < WORDS; i++) {
        leader[i] = offers(other, leader[i]) ? leader[i] : 0;
      }
      inOut.copyFrom(MemorySegment.ofArray(leader));
    }

    private static boolean offers(long[] offer, long choice) {
      for (int i = CHOICES; i < WORDS; i++) {
        if (Selection.key(offer[i]) == Selection.key(choice)) {
          return true;
        }
      }
      return false;
    }
  }

  /**
   * Big-endian: a version byte; as ints the group's call number, the interval and the calls that
   * remain of it; the choices as longs; and as ints the hosts, if they are known.
   */
  byte[] save(int number) {
    ByteBuffer state =
        ByteBuffer.allocate(1 + (3 + hosts.size()) * Integer.BYTES + MAX_CHOICES * Long.BYTES);
    state.put(STATE_VERSION).putInt(number).putInt(interval).putInt(remaining);
    for (long choice : selection.choices) {
      state.putLong(choice);
    }
    for (int lowest : hosts) {
      state.putInt(lowest);
    }
    return state.array();
  }

  /** Returns the group's call number. */
  int restore(byte[] saved) {
    int fixed = 1 + 3 * Integer.BYTES + MAX_CHOICES * Long.BYTES;
    if ((saved.length != fixed && saved.length != fixed + size * Integer.BYTES)
        || saved[0] != STATE_VERSION) {
      throw new McaException(
          McaException.Kind.UNSUPPORTED,
          "The checkpoint's state of a communicator is not one of version 1 for "
              + size
              + " ranks. Resume with the release that wrote it.");
    }
    ByteBuffer state = ByteBuffer.wrap(saved, 1, saved.length - 1);
    int number = state.getInt();
    interval = state.getInt();
    remaining = state.getInt();
    for (int i = CHOICES; i < WORDS; i++) {
      offer[i] = state.getLong();
    }
    selection.adopt(offer, CHOICES, planners.serving());
    List<Integer> lowest = new ArrayList<>();
    while (state.hasRemaining()) {
      lowest.add(state.getInt());
    }
    hosts = List.copyOf(lowest);
    return number;
  }
}
