package io.mca4j.oob.internal.calls;

import io.mca4j.oob.Request;
import io.mca4j.oob.internal.local.LocalRank;
import io.mca4j.oob.internal.match.Op;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The waiting calls that have run out of work. A call that never does pays nothing for this. */
public final class Sleepers {
  /** It waits for {@code op} or, if that is null, for any of {@code among}. */
  static final class Sleeper {
    @Nullable Thread thread;
    @Nullable Op op;
    Request[] among = NONE;

    /** It has no timeout, and only a message can end it. */
    boolean endless;

    long sinceNs;

    List<Op> ops() {
      return op != null
          ? List.of(op)
          : Stream.of(among).map(Op.class::cast).filter(o -> !o.reported).toList();
    }
  }

  static final Request[] NONE = {};
  private static final long LONG_WAIT_NS = 20_000_000;

  private final LocalRank local;
  private final List<Sleeper> all = new ArrayList<>();
  private @Nullable Sleeper spare;
  private volatile long oldestSinceNs;

  /** Counts the waits that have slept. */
  long count;

  public Sleepers(LocalRank local) {
    this.local = local;
  }

  Sleeper add(@Nullable Op op, Request[] among, boolean endless) {
    Sleeper sleeper = spare != null ? spare : new Sleeper();
    spare = null;
    sleeper.thread = Thread.currentThread();
    sleeper.op = op;
    sleeper.among = among;
    sleeper.endless = endless;
    sleeper.sinceNs = local.nowNs() | 1; // Never 0.
    all.add(sleeper);
    oldestSinceNs = all.getFirst().sinceNs;
    count++;
    return sleeper;
  }

  void remove(Sleeper sleeper) {
    long waitedNs = local.nowNs() - sleeper.sinceNs;
    for (int i = 0; waitedNs >= LONG_WAIT_NS && i < local.observers.size(); i++) {
      local.observers.get(i).onLongWait(waitedNs);
    }
    all.remove(sleeper);
    oldestSinceNs = all.isEmpty() ? 0 : all.getFirst().sinceNs;
    sleeper.thread = null;
    sleeper.op = null;
    sleeper.among = NONE;
    spare = sleeper;
  }

  /** Oldest first. */
  List<Sleeper> all() {
    return all;
  }

  /** Needs no gate. */
  long longestSleepNs() {
    long since = oldestSinceNs;
    return since == 0 ? 0 : Math.max(1, local.nowNs() - since);
  }
}
