package io.mca4j.mpool.hugepage;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** What the kernel says about huge pages. A file that cannot be read means that there are none. */
final class KernelPages {
  static final KernelPages SYSTEM = new KernelPages(Path.of("/"));

  private static final long COMMON_BYTES = 2 << 20;

  private final Path root;
  private final Path transparent;

  /** Reads {@code proc} and {@code sys} under {@code root}. */
  KernelPages(Path root) {
    this.root = root;
    transparent = root.resolve("sys/kernel/mm/transparent_hugepage");
  }

  /**
   * Returns the page size for a request that names none. Where normal pages are 64 KiB, a
   * transparent one is 512 MiB, which would be too much to take for the first small block.
   */
  long usualBytes(long slabBytes) {
    long bytes = transparentBytes();
    return bytes == 0 || bytes > slabBytes ? COMMON_BYTES : bytes;
  }

  /** Returns the sizes that the kernel supports, whether or not it has such pages now. */
  Set<Long> sizes() {
    Set<Long> sizes = new TreeSet<>();
    for (long bytes = 1 << 16; bytes <= 1L << 34; bytes *= 2) {
      if (Files.isDirectory(folder(bytes))) {
        sizes.add(bytes);
      }
    }
    if (transparentBytes() != 0) {
      sizes.add(transparentBytes());
    }
    return sizes;
  }

  Path folder(long pageBytes) {
    return root.resolve("sys/kernel/mm/hugepages/hugepages-" + (pageBytes >> 10) + "kB");
  }

  /** Returns how many reserved pages are neither in use nor promised to a mapping. */
  long freeReserved(long pageBytes) {
    return Math.max(
        0,
        number(folder(pageBytes).resolve("free_hugepages"))
            - number(folder(pageBytes).resolve("resv_hugepages")));
  }

  /** Returns whether the administrator allows transparent pages of this size. */
  boolean isTransparent(long pageBytes) {
    return pageBytes == transparentBytes()
        && lines(transparent.resolve("enabled")).stream()
            .noneMatch(line -> line.contains("[never]"));
  }

  /** Returns how much can be made resident before the machine's or a cgroup's memory is full. */
  long availableBytes() {
    long bytes = field(root.resolve("proc/meminfo"), "MemAvailable:") << 10;
    for (String line : lines(root.resolve("proc/self/cgroup"))) {
      String[] parts = line.split(":", 3);
      boolean version2 = parts[1].isEmpty();
      if (version2 || parts[1].equals("memory")) {
        // Slurm limits a group above the task's, and a container has only the top of the mount.
        Path mount = root.resolve("sys/fs/cgroup").resolve(parts[1]);
        for (Path group = mount.resolve(parts[2].substring(1));
            group != null && group.startsWith(mount);
            group = group.getParent()) {
          bytes = Math.min(bytes, roomIn(group, version2));
        }
      }
    }
    return bytes;
  }

  private static long roomIn(Path group, boolean version2) {
    long limit = number(group.resolve(version2 ? "memory.max" : "memory.limit_in_bytes"));
    long used = number(group.resolve(version2 ? "memory.current" : "memory.usage_in_bytes"));
    long reclaimable =
        field(group.resolve("memory.stat"), version2 ? "inactive_file " : "total_inactive_file ");
    return limit == 0 ? Long.MAX_VALUE : Math.max(0, limit - Math.max(0, used - reclaimable));
  }

  /** Returns a lower bound, since the kernel counts a mapping together with similar neighbours. */
  static long transparentBytesIn(MemorySegment pages) {
    long areaBytes = 0;
    for (String line : lines(Path.of("/proc/self/smaps"))) {
      int dash = line.indexOf('-');
      int space = line.indexOf(' ');
      if (dash > 0 && dash < space) {
        long start = Long.parseUnsignedLong(line, 0, dash, 16);
        long end = Long.parseUnsignedLong(line, dash + 1, space, 16);
        areaBytes = start <= pages.address() && pages.address() < end ? end - start : 0;
      } else if (areaBytes != 0 && line.startsWith("AnonHugePages:")) {
        return Math.max(0, (digits(line) << 10) - (areaBytes - pages.byteSize()));
      }
    }
    return 0;
  }

  /** Writes a power of two as a hint would. */
  static String name(long bytes) {
    int unit = Math.min(Long.numberOfTrailingZeros(bytes) / 10, 3);
    return (bytes >> (10 * unit)) + List.of("", "K", "M", "G").get(unit);
  }

  private long transparentBytes() {
    return number(transparent.resolve("hpage_pmd_size"));
  }

  private static long digits(String line) {
    return Long.parseLong("0" + line.replaceAll("\\D", ""));
  }

  /** Returns the number on the line that starts with {@code name}, or 0. */
  private static long field(Path file, String name) {
    return lines(file).stream()
        .filter(line -> line.startsWith(name))
        .mapToLong(KernelPages::digits)
        .sum();
  }

  /** Returns 0 for a file that is missing or says "max". */
  private static long number(Path file) {
    return field(file, "");
  }

  private static List<String> lines(Path file) {
    try {
      return Files.readAllLines(file, StandardCharsets.ISO_8859_1);
    } catch (IOException unreadable) {
      return List.of();
    }
  }
}
