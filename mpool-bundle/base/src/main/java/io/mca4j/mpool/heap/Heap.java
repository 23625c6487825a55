package io.mca4j.mpool.heap;

import io.mca4j.framework.McaException;
import io.mca4j.mpool.Placement;
import io.mca4j.mpool.spi.PageSource;
import io.mca4j.mpool.spi.Slab;
import io.mca4j.posix.Mman;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The blocks that come from one page source. Threads: any. */
public final class Heap {
  /** The alignment that every block has. */
  public static final long ALIGNMENT = SizeClasses.QUANTUM;

  /** A thread's id picks its place in the table; if a live thread has that, it shares a cache. */
  private static final int OWN_CACHES = 1024;

  private static final int SHARED_CACHES = 8;

  /**
   * Under a limit, a slab takes no more than this part of it, so one block cannot tie it all up.
   */
  private static final int SLABS_IN_LIMIT = 8;

  private final String pool;
  private final SlabRegistry registry;
  private final Spans spans;
  private final long unitBytes;
  private final long slabBytes;
  private final long maxClassBytes;

  /** Written under its own monitor. A thread reads only the entry that it wrote itself. */
  private final @Nullable Cache[] own = new Cache[OWN_CACHES];

  private final Cache[] shared = new Cache[SHARED_CACHES];

  /** For blocks that have no size class. It has no bins, so a release takes effect at once. */
  private final Cache uncached;

  private final Object growth = new Object();

  /** The only reference to the component. Null once retired; written under {@link #growth}. */
  private volatile @Nullable PageSource source;

  public Heap(String pool, PageSource source, SlabRegistry registry) {
    this.pool = pool;
    this.source = source;
    this.registry = registry;
    spans = new Spans(registry);
    unitBytes = Math.max(source.unitBytes(), SizeClasses.PAGE_BYTES);
    slabBytes = Mman.alignUp(source.slabBytes(), unitBytes);
    maxClassBytes = Math.min(SizeClasses.MAX_BYTES, Long.highestOneBit(slabBytes / 4));
    uncached = new Cache(spans, null);
    for (int i = 0; i < shared.length; i++) {
      shared[i] = new Cache(spans, null);
    }
  }

  /** The fast path. Returns a leased slot, or null if the thread's own cache has none ready. */
  public @Nullable Slot tryLease(long bytes) {
    if (bytes <= 0 || bytes > SizeClasses.MAX_BYTES) {
      return null;
    }
    long thread = Thread.currentThread().threadId();
    Cache cache = own[(int) thread & (OWN_CACHES - 1)];
    return cache == null || cache.ownerId != thread
        ? null
        : cache.tryLease(SizeClasses.of((int) bytes));
  }

  /**
   * Leases a slot, mapping a slab if need be.
   *
   * @param site where it is allocated, for a leak report
   * @return null if the heap has been retired
   * @throws McaException if there is no memory for it
   */
  public @Nullable Slot lease(long bytes, long alignment, @Nullable String site) {
    SlotLayout layout = SlotLayout.of(bytes, alignment, maxClassBytes);
    Slot slot = null;
    if (layout.sizeClass() != SizeClasses.NONE) {
      Cache cache = cache();
      slot = cache.ownerId == Cache.NO_OWNER ? null : cache.tryLease(layout.sizeClass());
      slot = slot == null ? cache.lease(layout.sizeClass()) : slot;
    } else if (isPooled(layout)) {
      slot = spans.lease(layout, uncached, null);
    }
    if (slot == null) {
      slot = grow(layout);
    }
    if (slot != null && site != null) {
      slot.site = site;
    }
    return slot;
  }

  /** Gives unused memory back. Returns how much it kept in empty slabs, up to {@code keepBytes}. */
  public long trim(long keepBytes) {
    flushCaches();
    return spans.trim(keepBytes);
  }

  /**
   * Lets go of the source. Blocks stay valid, and each slab is unmapped when its last one closes.
   */
  public void retire() {
    synchronized (growth) {
      if (source == null) {
        return;
      }
      source = null;
      spans.retire();
      caches().forEach(Cache::close);
      spans.trim(0);
    }
  }

  public long reservedBytes() {
    return spans.reservedBytes();
  }

  /** Returns the name of the component that it belongs to. */
  public String pool() {
    return pool;
  }

  /** Returns whether it is retired and has nothing left. */
  public boolean isGone() {
    return source == null && reservedBytes() == 0;
  }

  void forEachLeased(Consumer<Slot> action) {
    caches().forEach(Cache::settle);
    spans.forEachLeased(action);
  }

  private boolean isPooled(SlotLayout layout) {
    return layout.spanBytes() <= slabBytes / 4 && layout.alignment() <= slabBytes / 4;
  }

  private @Nullable Slot grow(SlotLayout layout) {
    synchronized (growth) {
      PageSource from = source;
      if (from == null) {
        return null;
      }
      Cache cache = layout.sizeClass() == SizeClasses.NONE ? uncached : cache();
      long least = Mman.alignUp(layout.spanBytes(), unitBytes);
      if (!isPooled(layout)) {
        return spans.lease(layout, cache, map(from, least, least, layout, true));
      }
      Slot slot = spans.lease(layout, cache, null);
      if (slot == null) {
        // Growing only when no cache has anything to spare is what bounds the reserved memory.
        flushCaches();
        slot = spans.lease(layout, cache, null);
      }
      if (slot != null) {
        return slot;
      }
      long limit = registry.limitBytes();
      long wanted =
          limit == 0
              ? slabBytes
              : Math.min(slabBytes, Mman.alignDown(limit / SLABS_IN_LIMIT, unitBytes));
      return spans.lease(layout, cache, map(from, least, Math.max(least, wanted), layout, false));
    }
  }

  private Chunk map(
      PageSource from, long least, long wanted, SlotLayout layout, boolean dedicated) {
    registry.retryUnmaps();
    long unspent = registry.reserve(least, wanted);
    try {
      Slab slab = from.map(least, unspent, Math.max(layout.alignment(), unitBytes));
      Chunk chunk =
          new Chunk(
              slab.mapping(), new Placement(pool, slab.pageKind(), slab.pageBytes()), dedicated);
      if (chunk.bytes < least || chunk.address % layout.alignment() != 0) {
        slab.mapping().tryUnmap();
        throw new McaException("It supplied a slab that is too small or misaligned.");
      }
      unspent -= chunk.bytes;
      registry.add(chunk);
      return chunk;
    } finally {
      registry.refund(unspent);
    }
  }

  private Cache cache() {
    Thread thread = Thread.currentThread();
    int place = (int) thread.threadId() & (OWN_CACHES - 1);
    if (!thread.isVirtual()) {
      Cache cache = own[place];
      if (cache != null && cache.ownerId == thread.threadId()) {
        return cache;
      }
      synchronized (own) {
        cache = own[place];
        if (source != null && (cache == null || cache.isOrphan())) {
          if (cache != null) {
            cache.close();
          }
          cache = new Cache(spans, thread);
          own[place] = cache;
          return cache;
        }
      }
    }
    return shared[place % SHARED_CACHES];
  }

  private void flushCaches() {
    synchronized (own) {
      for (int place = 0; place < own.length; place++) {
        Cache cache = own[place];
        if (cache != null && cache.isOrphan()) {
          cache.close();
          own[place] = null;
        }
      }
    }
    caches().forEach(Cache::flush);
  }

  private List<Cache> caches() {
    List<Cache> all = new ArrayList<>(Arrays.asList(shared));
    synchronized (own) {
      for (Cache cache : own) {
        if (cache != null) {
          all.add(cache);
        }
      }
    }
    return all;
  }
}
