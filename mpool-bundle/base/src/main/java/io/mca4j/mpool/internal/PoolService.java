package io.mca4j.mpool.internal;

import io.mca4j.framework.McaException;
import io.mca4j.mpool.Block;
import io.mca4j.mpool.Pools;
import io.mca4j.mpool.Registration;
import io.mca4j.mpool.Usage;
import io.mca4j.mpool.heap.Heap;
import io.mca4j.mpool.heap.Lease;
import io.mca4j.mpool.heap.LimitException;
import io.mca4j.mpool.heap.Slot;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The stable service: gives each request to the best pool that can serve it. */
final class PoolService implements Pools {
  /** The address space of a process, on both supported architectures. */
  private static final long MAX_BYTES = 1L << 47;

  private static final int SITE_FRAMES = 8;

  private final Heaps heaps;
  private final AtomicLong failures = new AtomicLong();
  private volatile MpoolSettings settings = MpoolSettings.UNOPENED;

  /** The best heap for a request without hints, once known. Written under the monitor. */
  private volatile @Nullable Heap preferred;

  /** Written under the monitor. */
  private volatile PoolRouter router = new PoolRouter(List.of());

  /** Why no pool is to be expected, or null if a call should wait for one. Under the monitor. */
  private @Nullable String hopeless;

  PoolService(Heaps heaps) {
    this.heaps = heaps;
  }

  @Override
  public Block allocate(long bytes) {
    Heap heap = preferred;
    Slot slot = heap == null ? null : heap.tryLease(bytes);
    if (slot == null) {
      slot = lease(bytes, Heap.ALIGNMENT, "");
    }
    return new Lease(slot, bytes, Heap.ALIGNMENT, "");
  }

  @Override
  public Block allocate(long bytes, long alignment, String hints) {
    if (alignment <= 0 || Long.bitCount(alignment) != 1) {
      throw new McaException(
          "mpool: the alignment "
              + alignment
              + " is not a power of two. Use 1, 2, 4, 8 and so on.");
    }
    return new Lease(lease(bytes, alignment, hints), bytes, alignment, hints);
  }

  @Override
  public Block reallocate(Block block, long bytes) {
    if (block instanceof Lease lease) {
      return lease.reallocate(this, bytes);
    }
    throw new McaException("mpool: only a block from allocate or reallocate can be reallocated.");
  }

  @Override
  public Registration register(MemorySegment segment) {
    if (!segment.isNative()) {
      throw new McaException(
          "mpool: a segment on the Java heap cannot be registered, because it moves. Use a block or"
              + " an Arena.");
    }
    if (!segment.scope().isAlive()) {
      throw new McaException(
          "mpool: the segment cannot be registered, because its arena is closed.");
    }
    if (segment.byteSize() == 0) {
      return () -> {};
    }
    awaitRoutes(); // Outside the retry, so that nobody waits twice.
    try {
      return registerOnce(segment);
    } catch (McaException refused) {
      // Empty slabs may be what uses up the memlock limit.
      heaps.trim(0);
      return registerOnce(segment);
    }
  }

  @Override
  public @Nullable Block retain(MemorySegment segment) {
    return heaps.registry.retain(segment);
  }

  @Override
  public void trim() {
    router.openPools.forEach(OpenPool::trim);
    heaps.trim(settings.floorBytes());
  }

  @Override
  public Usage usage() {
    return heaps.usage();
  }

  long failures() {
    return failures.get();
  }

  void configure(MpoolSettings next) {
    settings = next;
  }

  /** Sends new requests to these pools. If there are none, they wait unless a reason is given. */
  synchronized void route(List<OpenPool> openPools, @Nullable String whyNoneWillCome) {
    preferred = null;
    router = new PoolRouter(openPools);
    hopeless = whyNoneWillCome;
    notifyAll();
  }

  private Slot lease(long bytes, long alignment, String hints) {
    if (bytes < 0 || bytes > MAX_BYTES) {
      throw new McaException(
          "mpool: cannot allocate "
              + bytes
              + " bytes. The size must be from 0 to "
              + MAX_BYTES
              + ".");
    }
    String site = settings.trackLeaks() ? site() : null;
    boolean trimmed = false;
    while (true) {
      PoolRouter current = awaitRoutes();
      List<PoolCandidate> candidates = current.route(hints);
      List<String> reasons = List.of();
      boolean shortage = false;
      for (PoolCandidate candidate : candidates) {
        Heap heap = candidate.heap();
        if (heap == null) {
          reasons = with(reasons, candidate, candidate.refusal());
          continue;
        }
        if (preferred == null && site == null && hints.isEmpty() && !shortage) {
          prefer(current, heap);
        }
        try {
          Slot slot = heap.lease(bytes, alignment, site);
          if (slot != null) {
            return slot;
          }
        } catch (McaException refusal) {
          shortage = true;
          reasons = with(reasons, candidate, refusal.getMessage());
          if (refusal instanceof LimitException) {
            break;
          }
        }
      }
      if (current.equals(router)) {
        if (trimmed || !shortage) {
          throw unmet(bytes, hints, reasons);
        }
        heaps.trim(0);
        trimmed = true;
      }
    }
  }

  private synchronized void prefer(PoolRouter basis, Heap heap) {
    if (basis.equals(router)) {
      preferred = heap;
    }
  }

  private Registration registerOnce(MemorySegment segment) {
    while (true) {
      PoolRouter current = awaitRoutes();
      for (OpenPool openPool : current.openPools) {
        Registration registration = openPool.register(segment);
        if (registration != null) {
          return registration;
        }
      }
      if (current.equals(router)) {
        throw new McaException(
            "mpool: none of the selected pools ("
                + current.names()
                + ") registers memory. Select pinned too.");
      }
    }
  }

  private PoolRouter awaitRoutes() {
    PoolRouter current = router;
    return current.openPools.isEmpty() ? awaitReplacement() : current;
  }

  private synchronized PoolRouter awaitReplacement() {
    Duration waitTimeout = settings.waitTimeout();
    long deadline = System.nanoTime() + waitTimeout.toNanos();
    while (router.openPools.isEmpty()) {
      if (hopeless != null) {
        throw new McaException("mpool: " + hopeless);
      }
      long left = deadline - System.nanoTime();
      if (left <= 0) {
        throw new McaException(
            ("mpool: no pool is running, and none started within %s ms (%s). Start or deploy one,"
                    + " such as slab.")
                .formatted(waitTimeout.toMillis(), MpoolSettings.WAIT));
      }
      try {
        TimeUnit.NANOSECONDS.timedWait(this, left);
      } catch (InterruptedException interrupt) {
        Thread.currentThread().interrupt();
        throw new McaException("mpool: interrupted while waiting for a pool to start.", interrupt);
      }
    }
    return router;
  }

  private McaException unmet(long bytes, String hints, List<String> reasons) {
    failures.incrementAndGet();
    String request = bytes + " bytes" + (hints.isEmpty() ? "" : " with the hints '" + hints + "'");
    return new McaException("mpool: cannot allocate " + request + "." + String.join("", reasons));
  }

  private static List<String> with(
      List<String> reasons, PoolCandidate candidate, @Nullable String reason) {
    List<String> more = new ArrayList<>(reasons);
    more.add("\n  " + candidate.openPool.name + ": " + reason);
    return more;
  }

  private static String site() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .dropWhile(
                        frame ->
                            frame.getClassName().equals(PoolService.class.getName())
                                || frame.getClassName().equals(Lease.class.getName()))
                    .limit(SITE_FRAMES)
                    .map(frame -> "\n    at " + frame)
                    .collect(Collectors.joining()));
  }
}
