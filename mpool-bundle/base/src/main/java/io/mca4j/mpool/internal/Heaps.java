package io.mca4j.mpool.internal;

import io.mca4j.mpool.Usage;
import io.mca4j.mpool.heap.Heap;
import io.mca4j.mpool.heap.LiveBlocks;
import io.mca4j.mpool.heap.SlabRegistry;
import io.mca4j.mpool.spi.PageSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** Every heap that has or may get memory, also those whose pool is gone. Threads: any. */
final class Heaps {
  final SlabRegistry registry = new SlabRegistry();
  private final List<Heap> heaps = new CopyOnWriteArrayList<>();

  Heap create(String pool, PageSource source) {
    heaps.removeIf(Heap::isGone);
    Heap heap = new Heap(pool, source, registry);
    heaps.add(heap);
    return heap;
  }

  void trim(long floorBytes) {
    long left = floorBytes;
    for (Heap heap : heaps) {
      left -= heap.trim(left);
    }
    registry.retryUnmaps();
  }

  Usage usage() {
    return new Usage(LiveBlocks.of(heaps).bytes(), registry.reservedBytes());
  }

  Map<String, List<Heap>> byPool() {
    heaps.removeIf(Heap::isGone);
    Map<String, List<Heap>> groups = new TreeMap<>();
    for (Heap heap : heaps) {
      groups.computeIfAbsent(heap.pool(), _ -> new ArrayList<>()).add(heap);
    }
    return groups;
  }
}
