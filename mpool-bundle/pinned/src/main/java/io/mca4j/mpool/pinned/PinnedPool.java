package io.mca4j.mpool.pinned;

import io.mca4j.framework.McaException;
import io.mca4j.memory.Mapping;
import io.mca4j.memory.Memory;
import io.mca4j.mpool.PageKind;
import io.mca4j.mpool.Registration;
import io.mca4j.mpool.spi.Hints;
import io.mca4j.mpool.spi.PageSource;
import io.mca4j.mpool.spi.Pool;
import io.mca4j.mpool.spi.Slab;
import io.mca4j.posix.Mman;
import java.lang.foreign.MemorySegment;
import java.util.Map;

/** Supplies locked slabs. They share the memlock limit with the cache, which gives way. */
record PinnedPool(Memory memory, long slabBytes, RegistrationCache cache)
    implements Pool, PageSource {

  @Override
  public void init() {
    memory.subscribe(cache);
  }

  @Override
  public void finish() {
    cache.evictIdle();
    memory.unsubscribe(cache);
  }

  @Override
  public PageSource source(Hints hints) {
    hints.requirePageBytes(Mman.PAGE_BYTES);
    return this;
  }

  @Override
  public Registration register(MemorySegment segment) {
    return cache.register(segment.address(), segment.byteSize());
  }

  @Override
  public void trim() {
    cache.evictIdle();
  }

  @Override
  public Map<String, Long> counters() {
    return cache.counters();
  }

  @Override
  public long unitBytes() {
    return Mman.PAGE_BYTES;
  }

  @Override
  public Slab map(long leastBytes, long wantedBytes, long alignment) {
    Mapping mapping = memory.map(wantedBytes, alignment);
    while (true) {
      try {
        mapping.lock();
        return new Slab(mapping, PageKind.NORMAL, Mman.PAGE_BYTES);
      } catch (McaException atLimit) {
        if (!cache.evictOldest()) {
          mapping.tryUnmap();
          if (wantedBytes == leastBytes) {
            throw atLimit;
          }
          return map(leastBytes, leastBytes, alignment);
        }
      }
    }
  }
}
