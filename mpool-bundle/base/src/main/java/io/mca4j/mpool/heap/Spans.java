package io.mca4j.mpool.heap;

import io.mca4j.mpool.PageKind;
import io.mca4j.posix.Mman;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The slabs of one heap, divided into spans by best fit. Threads: any, under its monitor. */
final class Spans {
  private final SlabRegistry registry;
  private final Set<Chunk> chunks = new LinkedHashSet<>();
  private final TreeSet<Span> free = new TreeSet<>(Spans::bySize);

  /** For each size class, the spans that have a free slot. */
  private final Map<Integer, SequencedSet<Span>> open = new HashMap<>();

  /** The total size of the slabs that are wholly free. */
  private long spareBytes;

  private boolean retired;

  Spans(SlabRegistry registry) {
    this.registry = registry;
  }

  /** Fills an empty bin up to half, as far as the present slabs allow. */
  synchronized void fill(Bin bin, int sizeClass, Cache cache) {
    while (bin.count < bin.slots.length / 2) {
      Slot slot = take(sizeClass, cache);
      if (slot == null) {
        return;
      }
      bin.push(slot);
    }
  }

  /**
   * Leases a slot, bypassing the cache's bins.
   *
   * @param fresh a slab to add first, so that no other thread can use it up
   * @return null if there is no room
   */
  synchronized @Nullable Slot lease(SlotLayout layout, Cache cache, @Nullable Chunk fresh) {
    if (fresh != null) {
      chunks.add(fresh);
    }
    Slot slot;
    if (fresh != null && fresh.dedicated) {
      Span whole = new Span(fresh, 0, fresh.bytes, SizeClasses.NONE, fresh.bytes);
      fresh.enter(whole);
      slot = whole.take(cache);
    } else {
      if (fresh != null) {
        addFree(new Span(fresh, 0, fresh.bytes));
      }
      if (layout.sizeClass() == SizeClasses.NONE) {
        Span span =
            cut(layout.spanBytes(), layout.alignment(), SizeClasses.NONE, layout.spanBytes());
        slot = span == null ? null : span.take(cache);
      } else {
        slot = take(layout.sizeClass(), cache);
      }
    }
    if (slot != null) {
      slot.generation++;
    }
    return slot;
  }

  /** Takes back the bin's slots but for the first {@code keep}. */
  void drain(Bin bin, int keep) {
    List<Chunk> surplus = new ArrayList<>(0);
    synchronized (this) {
      while (bin.count > keep) {
        put(bin.slots[--bin.count], surplus);
      }
    }
    registry.unmap(surplus);
  }

  void free(Slot slot) {
    List<Chunk> surplus = new ArrayList<>(0);
    synchronized (this) {
      put(slot, surplus);
    }
    registry.unmap(surplus);
  }

  /**
   * Unmaps the empty slabs but for {@code keepBytes} of them, and discards the free pages of the
   * rest.
   *
   * @return the size of the empty slabs that were kept
   */
  long trim(long keepBytes) {
    List<Chunk> surplus = new ArrayList<>();
    long kept = 0;
    synchronized (this) {
      for (Span span : List.copyOf(free)) {
        if (!isWhole(span)) {
          // Huge pages would come back as normal ones, and the placement would no longer be true.
          if (span.chunk.placement.pageKind() == PageKind.NORMAL) {
            span.chunk.mapping.discard(span.offset, span.bytes);
          }
        } else if (!retired && span.bytes <= keepBytes - kept) {
          kept += span.bytes;
        } else {
          removeFree(span);
          chunks.remove(span.chunk);
          surplus.add(span.chunk);
        }
      }
    }
    registry.unmap(surplus);
    return kept;
  }

  /** From now on, unmaps each slab as soon as it is empty. */
  synchronized void retire() {
    retired = true;
  }

  synchronized long reservedBytes() {
    long total = 0;
    for (Chunk chunk : chunks) {
      total += chunk.bytes;
    }
    return total;
  }

  synchronized void forEachLeased(Consumer<Slot> action) {
    for (Chunk chunk : chunks) {
      for (Span span = chunk.spanAt(0); span != null; span = chunk.spanAt(span.end())) {
        for (Slot slot : span.slots) {
          if (slot != null && slot.isLeased()) {
            action.accept(slot);
          }
        }
      }
    }
  }

  private @Nullable Slot take(int sizeClass, Cache cache) {
    SequencedSet<Span> candidates = open(sizeClass);
    Span span =
        candidates.isEmpty()
            ? cut(
                SizeClasses.spanBytes(sizeClass),
                SizeClasses.PAGE_BYTES,
                sizeClass,
                SizeClasses.bytes(sizeClass))
            : candidates.getFirst();
    if (span == null) {
      return null;
    }
    Slot slot = span.take(cache);
    if (span.isExhausted()) {
      candidates.remove(span);
    } else {
      candidates.add(span);
    }
    return slot;
  }

  private void put(Slot slot, List<Chunk> surplus) {
    Span span = slot.span;
    span.put(slot);
    if (!span.isUnused()) {
      open(span.sizeClass).add(span);
      return;
    }
    if (span.slots.length > 1) {
      open(span.sizeClass).remove(span);
    }
    Chunk chunk = span.chunk;
    long start = span.offset;
    long end = span.end();
    Span before = chunk.spanAt(start - 1);
    if (before != null && before.isFree()) {
      removeFree(before);
      start = before.offset;
    }
    Span after = chunk.spanAt(end);
    if (after != null && after.isFree()) {
      removeFree(after);
      end = after.end();
    }
    Span merged = new Span(chunk, start, end - start);
    if (isWhole(merged)
        && (chunk.dedicated || retired || spareBytes + chunk.bytes > registry.spareBytes())) {
      chunks.remove(chunk);
      surplus.add(chunk);
    } else {
      addFree(merged);
    }
  }

  private @Nullable Span cut(long bytes, long alignment, int sizeClass, long slotBytes) {
    if (free.isEmpty()) {
      return null;
    }
    // An offset of -1 sorts before every real span of that size.
    for (Span room : free.tailSet(new Span(free.first().chunk, -1, bytes))) {
      Chunk chunk = room.chunk;
      long start = Mman.alignUp(chunk.address + room.offset, alignment) - chunk.address;
      if (start + bytes <= room.end()) {
        removeFree(room);
        Span span = new Span(chunk, start, bytes, sizeClass, slotBytes);
        chunk.enter(span);
        if (start > room.offset) {
          addFree(new Span(chunk, room.offset, start - room.offset));
        }
        if (span.end() < room.end()) {
          addFree(new Span(chunk, span.end(), room.end() - span.end()));
        }
        return span;
      }
    }
    return null;
  }

  private void addFree(Span span) {
    span.chunk.enter(span);
    free.add(span);
    spareBytes += isWhole(span) ? span.bytes : 0;
  }

  private void removeFree(Span span) {
    free.remove(span);
    spareBytes -= isWhole(span) ? span.bytes : 0;
  }

  private SequencedSet<Span> open(int sizeClass) {
    return open.computeIfAbsent(sizeClass, _ -> new LinkedHashSet<>());
  }

  private static boolean isWhole(Span span) {
    return span.bytes == span.chunk.bytes;
  }

  private static int bySize(Span a, Span b) {
    if (a.bytes != b.bytes) {
      return Long.compare(a.bytes, b.bytes);
    }
    return a.offset != b.offset
        ? Long.compare(a.offset, b.offset)
        : Long.compare(a.chunk.address, b.chunk.address);
  }
}
