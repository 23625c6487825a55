package io.mca4j.mpool.internal;

import io.mca4j.framework.McaException;
import io.mca4j.memory.Memory;
import io.mca4j.mpool.Registration;
import io.mca4j.mpool.heap.Heap;
import io.mca4j.mpool.heap.LiveBlocks;
import io.mca4j.mpool.spi.Hints;
import io.mca4j.mpool.spi.PageSource;
import io.mca4j.mpool.spi.Pool;
import java.lang.foreign.MemorySegment;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A pool that serves or drains, with what has been taken from it. Calls into the pool are made
 * under the monitor, so none is in flight once it is retired.
 */
final class OpenPool {
  final String name;
  final Pool pool;
  final Set<String> extraHints;

  private final Heaps all;
  private final IdentityHashMap<PageSource, Heap> heaps = new IdentityHashMap<>();
  private final Set<Handle> registrations = new HashSet<>();
  private boolean retired;

  OpenPool(String name, Pool pool, Heaps all) {
    this.name = name;
    this.pool = pool;
    this.all = all;
    extraHints = Set.copyOf(pool.extraHints());
  }

  @SuppressWarnings("ReferenceEquality") // Two versions of a module differ only in identity.
  boolean is(Pool module) {
    return pool == module;
  }

  /** Returns null once retired, and throws if the pool cannot meet the hints. */
  synchronized @Nullable Heap heap(Hints hints) {
    return retired
        ? null
        : heaps.computeIfAbsent(pool.source(hints), source -> all.create(name, source));
  }

  /** Returns null if the pool does not register memory, or is retired. */
  synchronized @Nullable Registration register(MemorySegment segment) {
    Registration inner = retired ? null : pool.register(segment);
    if (inner == null) {
      return null;
    }
    Handle handle = new Handle(this, inner, segment);
    registrations.add(handle);
    return handle;
  }

  synchronized void trim() {
    if (!retired) {
      pool.trim();
    }
  }

  synchronized void retire() {
    if (!retired) {
      retired = true;
      heaps.values().forEach(Heap::retire);
      pool.trim();
    }
  }

  synchronized LiveBlocks liveBlocks() {
    return LiveBlocks.of(heaps.values());
  }

  synchronized int registrationCount() {
    return registrations.size();
  }

  /** Replaces the open registrations by locks of the base's, so that the pool can go. */
  synchronized void detach(Memory memory, Consumer<String> warnings) {
    for (Handle handle : List.copyOf(registrations)) {
      Registration replacement = null;
      try {
        if (handle.segment.scope().isAlive()) {
          replacement = lock(memory, handle.segment);
        }
      } catch (McaException refused) {
        warnings.accept(
            "a registration made by " + name + " could not be kept. " + refused.getMessage());
      }
      handle.replace(replacement);
    }
  }

  private static Registration lock(Memory memory, MemorySegment segment) {
    return memory.lock(segment.address(), segment.byteSize())::close;
  }

  /** What the application holds. Once closed or detached, it refers to nothing of the pool's. */
  private static final class Handle implements Registration {
    final MemorySegment segment;
    private volatile @Nullable OpenPool openPool;
    private final AtomicReference<@Nullable Registration> inner;

    Handle(OpenPool openPool, Registration inner, MemorySegment segment) {
      this.openPool = openPool;
      this.inner = new AtomicReference<>(inner);
      this.segment = segment;
    }

    @Override
    public void close() {
      OpenPool owner = openPool;
      if (owner == null) {
        replace(null);
      } else {
        synchronized (owner) {
          replace(null);
        }
      }
    }

    /** The caller has the monitor of its pool, if it still has one. */
    void replace(@Nullable Registration next) {
      Registration previous = inner.getAndSet(next);
      OpenPool owner = openPool;
      if (owner != null) {
        owner.registrations.remove(this);
        openPool = null;
      }
      if (previous != null) {
        previous.close();
      }
    }
  }
}
