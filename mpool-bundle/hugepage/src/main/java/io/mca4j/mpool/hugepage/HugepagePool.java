package io.mca4j.mpool.hugepage;

import io.mca4j.framework.McaException;
import io.mca4j.memory.Mapping;
import io.mca4j.memory.Memory;
import io.mca4j.mpool.PageKind;
import io.mca4j.mpool.spi.Hints;
import io.mca4j.mpool.spi.PageSource;
import io.mca4j.mpool.spi.Pool;
import io.mca4j.mpool.spi.Slab;
import io.mca4j.posix.Errno;
import io.mca4j.posix.Mman;
import io.mca4j.posix.Syscall;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Takes a request without {@code page_size} as a preference, and one with it as a demand. */
final class HugepagePool implements Pool {
  private final Memory memory;
  private final KernelPages kernel;
  private final long slabBytes;
  private final Map<OptionalLong, Source> sources = new ConcurrentHashMap<>();
  private final AtomicLong reservedSlabs = new AtomicLong();
  private final AtomicLong transparentSlabs = new AtomicLong();
  private final AtomicLong normalSlabs = new AtomicLong();

  HugepagePool(Memory memory, KernelPages kernel, long slabBytes) {
    this.kernel = kernel;
    this.memory = memory;
    this.slabBytes = slabBytes;
  }

  @Override
  public PageSource source(Hints hints) {
    return sources.computeIfAbsent(hints.pageBytes(), this::newSource);
  }

  @Override
  public Map<String, Long> counters() {
    Map<String, Long> counters = new LinkedHashMap<>();
    counters.put("slabs_of_reserved_pages", reservedSlabs.get());
    counters.put("slabs_of_transparent_pages", transparentSlabs.get());
    counters.put("slabs_of_normal_pages", normalSlabs.get());
    return counters;
  }

  private Source newSource(OptionalLong demand) {
    if (demand.isEmpty()) {
      return new Source(kernel.usualBytes(slabBytes), false);
    }
    Set<Long> sizes = kernel.sizes();
    if (!sizes.contains(demand.getAsLong())) {
      String names = sizes.stream().map(KernelPages::name).collect(Collectors.joining(", "));
      throw new McaException(
          "This kernel has no huge pages of %s. Its sizes are: %s."
              .formatted(KernelPages.name(demand.getAsLong()), sizes.isEmpty() ? "none" : names));
    }
    return new Source(demand.getAsLong(), true);
  }

  private final class Source implements PageSource {
    private final long pageBytes;
    private final boolean demanded;

    Source(long pageBytes, boolean demanded) {
      this.pageBytes = pageBytes;
      this.demanded = demanded;
    }

    @Override
    public long unitBytes() {
      return pageBytes;
    }

    @Override
    public long slabBytes() {
      return slabBytes;
    }

    @Override
    public Slab map(long leastBytes, long wantedBytes, long alignment) {
      long reserved = kernel.freeReserved(pageBytes);
      Mapping mapping =
          mapReserved(Math.clamp(reserved * pageBytes, leastBytes, wantedBytes), alignment);
      if (mapping != null) {
        reservedSlabs.incrementAndGet();
        return new Slab(mapping, PageKind.RESERVED_HUGE, pageBytes);
      }
      long transparent = 0;
      // Filling more than is free would call the OOM killer where a refusal is due.
      long fillable =
          kernel.isTransparent(pageBytes) ? Mman.alignDown(kernel.availableBytes(), pageBytes) : 0;
      if (fillable >= leastBytes) {
        // What is only wanted must leave the JVM some room.
        long bytes = Math.clamp(Mman.alignDown(fillable / 2, pageBytes), leastBytes, wantedBytes);
        mapping = memory.map(bytes, alignment);
        transparent = fill(mapping.segment());
        if (demanded && transparent < bytes / pageBytes && bytes > leastBytes) {
          mapping.tryUnmap();
          return map(leastBytes, leastBytes, alignment);
        }
        if (transparent == bytes / pageBytes) {
          transparentSlabs.incrementAndGet();
          return new Slab(mapping, PageKind.TRANSPARENT_HUGE, pageBytes);
        }
      }
      if (demanded) {
        if (mapping != null) {
          mapping.tryUnmap();
        }
        throw new McaException(
            ("Huge pages of %s: %s requested, %s reserved and %s transparent available. Reserve"
                    + " more in %s, or leave out page_size to accept normal pages.")
                .formatted(
                    KernelPages.name(pageBytes),
                    leastBytes / pageBytes,
                    reserved,
                    fillable < leastBytes ? fillable / pageBytes : transparent,
                    kernel.folder(pageBytes).resolve("nr_hugepages")));
      }
      normalSlabs.incrementAndGet();
      return new Slab(
          mapping == null ? memory.map(wantedBytes, alignment) : mapping,
          PageKind.NORMAL,
          Mman.PAGE_BYTES);
    }

    private @Nullable Mapping mapReserved(long bytes, long alignment) {
      long flags =
          Mman.MAP_HUGETLB | ((long) Long.numberOfTrailingZeros(pageBytes) << Mman.MAP_HUGE_SHIFT);
      long address = Mman.map(bytes, alignment, flags);
      if (address < 0) {
        return null;
      }
      // A cgroup may allow the mapping and then deny the pages, which a first touch meets as
      // SIGBUS.
      long filled = Syscall.MADVISE.call(address, bytes, Mman.MADV_POPULATE_WRITE);
      if (filled < 0 && filled != -Errno.EINVAL) {
        Syscall.MUNMAP.call(address, bytes, 0);
        return null;
      }
      return memory.adopt(address, bytes);
    }

    /**
     * Faults the pages in, since only then is it known what they are. Returns how many are huge.
     */
    private long fill(MemorySegment pages) {
      if (Syscall.MADVISE.call(pages.address(), pages.byteSize(), Mman.MADV_HUGEPAGE) < 0) {
        return 0;
      }
      for (long offset = 0; offset < pages.byteSize(); offset += pageBytes) {
        pages.set(ValueLayout.JAVA_BYTE, offset, (byte) 0);
      }
      // Since Linux 6.1, this succeeds exactly if all of the range is in huge pages afterwards.
      boolean all =
          Syscall.MADVISE.call(pages.address(), pages.byteSize(), Mman.MADV_COLLAPSE) == 0;
      return (all ? pages.byteSize() : KernelPages.transparentBytesIn(pages)) / pageBytes;
    }
  }
}
