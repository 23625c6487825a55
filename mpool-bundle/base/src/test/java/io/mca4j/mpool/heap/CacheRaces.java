package io.mca4j.mpool.heap;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.mca4j.memory.Mapping;
import io.mca4j.mpool.PageKind;
import io.mca4j.mpool.Placement;
import io.mca4j.mpool.testing.TestPools;
import io.mca4j.posix.ProcessFence;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;

/** The races of a biased cache, for jcstress. Afterwards each slot must be free exactly once. */
public final class CacheRaces {
  /** Enough for the other thread to arrive, and a bound for when it is not running. */
  private static final int PATIENCE = 2000;

  private static final int SLOT_BYTES = 16 << 10;
  private static final int SLOTS = 4;
  private static final SlotLayout LAYOUT = SlotLayout.of(SLOT_BYTES, 1, SizeClasses.MAX_BYTES);

  /** No test touches the memory, so all share it. */
  private static final Mapping MEMORY = TestPools.plain().memory().map(SLOTS * SLOT_BYTES, 4096);

  private static final SlabRegistry REGISTRY = new SlabRegistry();

  static {
    REGISTRY.configure(0, "", Long.MAX_VALUE); // Keeps empty slabs mapped.
    ProcessFence.register();
  }

  private CacheRaces() {}

  private static final class Rivals {
    private final Spans spans = new Spans(REGISTRY);
    private volatile @Nullable Cache cache;
    private volatile boolean interrupted;
    private Slot first;
    private long firstGeneration;

    void leaseAndRelease() {
      Cache own = new Cache(spans, Thread.currentThread());
      first =
          spans.lease(
              LAYOUT, own, new Chunk(MEMORY, new Placement("test", PageKind.NORMAL, 4096), false));
      firstGeneration = first.generation;
      for (int i = 0; i <= Cache.USES_BEFORE_BIAS; i++) {
        cycle(own);
      }
      cache = own;
      for (int i = 0; i < PATIENCE && !interrupted; i++) {
        cycle(own);
      }
      own.release(first, firstGeneration);
    }

    private static void cycle(Cache own) {
      Slot slot = own.tryLease(LAYOUT.sizeClass());
      slot = slot == null ? own.lease(LAYOUT.sizeClass()) : slot;
      own.release(slot, slot.generation);
    }

    void flush() {
      if (awaitCache()) {
        cache.flush();
      }
      interrupted = true;
    }

    void releaseTheFirstToo() {
      boolean ready = awaitCache();
      interrupted = true;
      if (ready) {
        cache.release(first, firstGeneration);
      }
    }

    private boolean awaitCache() {
      for (int i = 0; i < PATIENCE && cache == null; i++) {
        Thread.onSpinWait();
      }
      return cache != null;
    }

    /** Leases every slot, and counts those that come twice, come leased already, or never come. */
    int wrongSlots() {
      cache.close();
      Set<Long> offsets = new HashSet<>();
      int wrong = 0;
      for (int i = 0; i < 2 * SLOTS; i++) {
        Slot slot = spans.lease(LAYOUT, cache, null);
        wrong += slot == null || (slot.isLeased() && offsets.add(slot.offset)) ? 0 : 1;
      }
      return wrong + SLOTS - offsets.size();
    }
  }

  /** Another thread empties the cache while its owner uses it with no lock. */
  @JCStressTest
  @Outcome(id = "0", expect = ACCEPTABLE, desc = "Each slot once")
  @Outcome(expect = FORBIDDEN, desc = "A slot lost or doubled")
  @State
  public static class Flush {
    private final Rivals rivals = new Rivals();

    @Actor
    public void owner() {
      rivals.leaseAndRelease();
    }

    @Actor
    public void other() {
      rivals.flush();
    }

    @Arbiter
    public void wrong(I_Result result) {
      result.r1 = rivals.wrongSlots();
    }
  }

  /** The owner and another thread release the same lease. */
  @JCStressTest
  @Outcome(id = "0", expect = ACCEPTABLE, desc = "Each slot once")
  @Outcome(expect = FORBIDDEN, desc = "A slot lost or doubled")
  @State
  public static class DoubleRelease {
    private final Rivals rivals = new Rivals();

    @Actor
    public void owner() {
      rivals.leaseAndRelease();
    }

    @Actor
    public void other() {
      rivals.releaseTheFirstToo();
    }

    @Arbiter
    public void wrong(I_Result result) {
      result.r1 = rivals.wrongSlots();
    }
  }
}
