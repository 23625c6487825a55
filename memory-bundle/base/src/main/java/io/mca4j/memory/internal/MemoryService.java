package io.mca4j.memory.internal;

import io.mca4j.framework.McaException;
import io.mca4j.memory.Mapping;
import io.mca4j.memory.Memory;
import io.mca4j.memory.PageLock;
import io.mca4j.memory.ReleaseListener;
import io.mca4j.memory.Support;
import io.mca4j.memory.Watch;
import io.mca4j.posix.Errno;
import io.mca4j.posix.Mman;
import io.mca4j.posix.Syscall;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The stable service, and the mappings that it owns. */
final class MemoryService implements Memory {
  private record Alignment(long bytes, long thresholdBytes) {}

  private final Watches watches;
  private final PageLocks locks = new PageLocks();
  private final ConcurrentSkipListMap<Long, Range> owned = new ConcurrentSkipListMap<>();
  private final AtomicLong arenaCloses = new AtomicLong();
  private volatile Alignment least = new Alignment(1, 0);

  MemoryService(Watches watches) {
    this.watches = watches;
  }

  @Override
  public Support support() {
    return watches.support();
  }

  @Override
  public void subscribe(ReleaseListener listener) {
    watches.subscribe(listener);
  }

  @Override
  public void unsubscribe(ReleaseListener listener) {
    watches.unsubscribe(listener);
  }

  @Override
  public @Nullable Watch register(long address, long bytes) {
    Range range = Range.pagesAround(address, bytes);
    // Under the lock, so that a mapping cannot announce its end between the test and the watch.
    synchronized (watches) {
      Map.Entry<Long, Range> home = owned.floorEntry(range.start());
      return watches.register(range, home != null && range.end() <= home.getValue().end());
    }
  }

  @Override
  public void process() {
    watches.process();
  }

  @Override
  public void setAlignment(long alignment, long thresholdBytes) {
    least = new Alignment(powerOfTwo(alignment), thresholdBytes);
  }

  @Override
  public Mapping map(long bytes, long alignment) {
    Alignment rule = least;
    long length = Range.pagesAround(0, bytes).bytes();
    long address =
        Mman.map(
            length,
            Math.max(powerOfTwo(alignment), bytes >= rule.thresholdBytes() ? rule.bytes() : 1),
            0);
    if (address < 0) {
      throw new McaException(
          "The kernel would not map %s bytes aligned to %s: %s."
              .formatted(length, alignment, Errno.describe(address)));
    }
    return adopt(address, length);
  }

  @Override
  public Mapping adopt(long address, long bytes) {
    Range range = Range.pagesAround(address, bytes);
    owned.put(range.start(), range);
    return new Owned(range);
  }

  @Override
  public PageLock lock(long address, long bytes) {
    return locks.lock(Range.pagesAround(address, bytes));
  }

  void addCounters(Map<String, Long> counters) {
    counters.put("mappings", (long) owned.size());
    counters.put("arena_closes", arenaCloses.get());
  }

  private static long powerOfTwo(long alignment) {
    if (alignment <= 0 || Long.bitCount(alignment) != 1) {
      throw new IllegalArgumentException("The alignment " + alignment + " is not a power of two");
    }
    return alignment;
  }

  private final class Owned implements Mapping {
    private final Range range;
    private final Arena arena = Arena.ofShared();
    private final MemorySegment segment;
    private @Nullable PageLock lock;
    private boolean unmapped;

    Owned(Range range) {
      this.range = range;
      segment = MemorySegment.ofAddress(range.start()).reinterpret(range.bytes(), arena, null);
    }

    @Override
    public MemorySegment segment() {
      return segment;
    }

    @Override
    public synchronized void lock() {
      if (lock == null && !unmapped) {
        lock = locks.lock(range);
      }
    }

    @Override
    public synchronized void discard(long offset, long bytes) {
      Objects.checkFromIndexSize(offset, bytes, range.bytes());
      long start = Mman.alignUp(range.start() + offset, Mman.PAGE_BYTES);
      long end = Mman.alignDown(range.start() + offset + bytes, Mman.PAGE_BYTES);
      if (start < end && lock == null && !unmapped) {
        watches.release(new Range(start, end));
        Syscall.MADVISE.call(start, end - start, Mman.MADV_DONTNEED);
      }
    }

    @Override
    public synchronized boolean tryUnmap() {
      if (unmapped) {
        return true;
      }
      try {
        arena.close();
      } catch (IllegalStateException inUse) {
        return false;
      }
      unmapped = true;
      arenaCloses.incrementAndGet();
      owned.remove(range.start());
      watches.release(range);
      if (lock != null) {
        lock.close();
      }
      Syscall.MUNMAP.call(range.start(), range.bytes(), 0);
      return true;
    }
  }
}
