package io.mca4j.posix;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;

/**
 * The room that a file takes on its disk and in memory. Threads: any.
 *
 * @since 1.1
 */
public final class FileSpace {
  private static final int AT_FDCWD = -100;
  private static final int O_RDWR_CLOEXEC = 02 | 02000000;
  private static final long FS_IOC_GETFLAGS = 0x80086601L;
  private static final long FS_IOC_SETFLAGS = 0x40086602L;
  private static final int FS_NOCOW_FL = 0x800000;
  private static final int FADV_DONTNEED = 4;
  private static final int ENODEV = 19;
  private static final int EOPNOTSUPP = 95;

  private FileSpace() {}

  /**
   * Gives an empty file its length, and blocks that later writes go on using. Otherwise a mapping
   * meets a full disk at some later store, as a SIGBUS.
   *
   * @return false if the file system has no way to reserve, and the file is as it was
   */
  public static boolean reserve(Path file, long bytes) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      long fd = open(file, arena);
      long result = fd;
      if (fd >= 0) {
        writeInPlace(fd, arena.allocate(ValueLayout.JAVA_LONG));
        do {
          result = Syscall.FALLOCATE.call(fd, 0, 0, bytes, 0, 0);
        } while (result == -Errno.EINTR);
        Syscall.CLOSE.call(fd, 0, 0);
      }
      if (result < 0 && result != -EOPNOTSUPP && result != -ENODEV) {
        throw new IOException(
            "cannot reserve " + bytes + " bytes for " + file + ": " + Errno.describe(result));
      }
      return result == 0;
    }
  }

  /** Advises the kernel to drop a file's synced pages from memory. A refusal is harmless. */
  public static void evict(Path file) {
    try (Arena arena = Arena.ofConfined()) {
      long fd = open(file, arena);
      if (fd >= 0) {
        Syscall.FADVISE64.call(fd, 0, 0, FADV_DONTNEED, 0, 0);
        Syscall.CLOSE.call(fd, 0, 0);
      }
    }
  }

  private static long open(Path file, Arena arena) {
    return Syscall.OPENAT.call(
        AT_FDCWD, arena.allocateFrom(file.toString()).address(), O_RDWR_CLOEXEC);
  }

  /** btrfs would take a new block for each rewrite of a page. Others refuse the flag. */
  private static void writeInPlace(long fd, MemorySegment flags) {
    if (Syscall.IOCTL.call(fd, FS_IOC_GETFLAGS, flags.address()) == 0) {
      flags.set(ValueLayout.JAVA_INT, 0, flags.get(ValueLayout.JAVA_INT, 0) | FS_NOCOW_FL);
      Syscall.IOCTL.call(fd, FS_IOC_SETFLAGS, flags.address());
    }
  }
}
