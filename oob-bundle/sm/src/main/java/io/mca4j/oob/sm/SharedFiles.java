package io.mca4j.oob.sm;

import io.mca4j.posix.Errno;
import io.mca4j.posix.FileSpace;
import io.mca4j.posix.Syscall;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The shared files of one job. Each is owner-only, and its maker holds a lock on it for as long as
 * it is mapped, so a file that can be locked is one that a dead process left behind.
 */
final class SharedFiles {

  private static final int AT_FDCWD = -100;
  private static final int O_RDWR = 02;
  private static final int O_CREAT_EXCL = 0100 | 0200;
  private static final int O_NONBLOCK = 04000;
  private static final int O_CLOEXEC = 02000000;
  private static final int OWNER_ONLY = 0600;
  private static final int LOCK_SH = 1;
  private static final int LOCK_EX_NB = 2 | 4;
  private static final int PROT_READ_WRITE = 3;
  private static final int MAP_SHARED = 1;
  private static final int CREATE_ATTEMPTS = 5;
  private static final int UID = (int) Syscall.GETUID.call(0, 0, 0);
  private static final String USER_PREFIX = "mca4j-sm-" + UID + "-";

  /**
   * Waits for its input to end, and then removes the files that can be locked. It looks twice,
   * since the ranks do not all die at once.
   */
  private static final String SWEEPER =
      """
      trap '' HUP INT TERM
      read -r _
      for pause in 0.2 5; do
        sleep $pause
        for file in "$1"*; do
          [ -O "$file" ] && [ ! -L "$file" ] && { flock -n 9 && rm -f "$file"; } 9<"$file"
        done
      done
      """;

  private final Path directory;
  private final String jobPrefix;

  SharedFiles(Path directory, String jobId) {
    this.directory = directory;
    jobPrefix = USER_PREFIX + jobId + ".";
  }

  Path doorbell(int rank, long id) {
    return directory.resolve(jobPrefix + rank + "." + Long.toHexString(id));
  }

  Path link(long id) {
    return directory.resolve(jobPrefix + "link." + Long.toHexString(id));
  }

  /** Returns whether another version of this component serves the rank. */
  boolean isInUseBy(int rank) {
    return !list(jobPrefix + rank + ".").isEmpty();
  }

  private List<Path> list(String prefix) {
    String[] names = directory.toFile().list();
    List<Path> files = new ArrayList<>();
    for (String name : names == null ? new String[0] : names) {
      if (name.startsWith(prefix)) {
        files.add(directory.resolve(name));
      }
    }
    return files;
  }

  /**
   * Makes a file of zeroes, reserving its space so that a full folder is an error here, not a crash
   * later.
   */
  static MemorySegment create(Path file, long bytes, Arena arena) throws IOException {
    for (int attempt = 0; attempt < CREATE_ATTEMPTS; attempt++) {
      long fd = check(open(file, O_CREAT_EXCL), "create", file);
      try {
        check(lockShared(fd), "lock", file);
        // Another process's sweep may have taken it just before the lock.
        if (Files.exists(file)) {
          if (!FileSpace.reserve(file, bytes)) {
            throw new IOException("the file system of " + file + " cannot reserve space");
          }
          return map(fd, bytes, arena, file);
        }
      } catch (IOException e) {
        remove(file);
        throw e;
      } finally {
        Syscall.CLOSE.call(fd, 0, 0);
      }
    }
    throw new IOException(file + " was removed each time that it was made");
  }

  /** Maps the whole of a file that this user made. */
  static MemorySegment attach(Path file, Arena arena) throws IOException {
    long fd = check(open(file, 0), "open", file);
    try {
      Path opened = Path.of("/proc/self/fd/" + fd);
      if (!isOurs(opened)) {
        throw new IOException(file + " belongs to another user");
      }
      return map(fd, Files.size(opened), arena, file);
    } finally {
      Syscall.CLOSE.call(fd, 0, 0);
    }
  }

  private static boolean isOurs(Path file, LinkOption... options) throws IOException {
    return Files.getAttribute(file, "unix:uid", options).equals(UID);
  }

  static void remove(Path file) {
    // What cannot be removed now, a later sweep takes.
    boolean _ = file.toFile().delete();
  }

  /** Removes what this user's dead processes left behind, in any job. */
  void sweep() {
    for (Path file : list(USER_PREFIX)) {
      try {
        long fd = isOurs(file, LinkOption.NOFOLLOW_LINKS) ? open(file, 0) : -1;
        if (fd >= 0) {
          if (Syscall.FLOCK.call(fd, LOCK_EX_NB, 0) == 0) {
            remove(file);
          }
          Syscall.CLOSE.call(fd, 0, 0);
        }
      } catch (IOException _) {
        // Its owner has just removed it.
      }
    }
  }

  /** Returns whether the process that made a file has ended, or has removed it. */
  static boolean isAbandoned(Path file) {
    long fd = open(file, 0);
    if (fd < 0) {
      return fd == -Errno.ENOENT;
    }
    boolean unlocked = Syscall.FLOCK.call(fd, LOCK_EX_NB, 0) == 0;
    Syscall.CLOSE.call(fd, 0, 0);
    return unlocked;
  }

  /**
   * Starts a process that removes the job's files if this one dies. It has a session of its own,
   * since a launcher kills a rank's whole process group.
   *
   * @return null if it cannot be started, which leaves the files to the next job's {@link #sweep}
   */
  @Nullable Process startSweeper() {
    // Without the dot, the prefix also covers the ranks that this process supervises.
    Path prefix =
        directory.toAbsolutePath().resolve(jobPrefix.substring(0, jobPrefix.length() - 1));
    try {
      return new ProcessBuilder(
              "setsid", "sh", "-c", SWEEPER, "mca4j-sm-sweeper", prefix.toString())
          .redirectOutput(ProcessBuilder.Redirect.DISCARD)
          .redirectError(ProcessBuilder.Redirect.DISCARD)
          .start();
    } catch (IOException _) {
      return null;
    }
  }

  private static long open(Path file, int flags) {
    try (Arena arena = Arena.ofConfined()) {
      return Syscall.OPENAT.call(
          AT_FDCWD,
          arena.allocateFrom(file.toString()).address(),
          O_RDWR | O_CLOEXEC | O_NONBLOCK | flags,
          OWNER_ONLY,
          0,
          0);
    }
  }

  private static long lockShared(long fd) {
    long result;
    do {
      result = Syscall.FLOCK.call(fd, LOCK_SH, 0);
    } while (result == -Errno.EINTR);
    return result;
  }

  private static MemorySegment map(long fd, long bytes, Arena arena, Path file) throws IOException {
    long address =
        check(Syscall.MMAP.call(0, bytes, PROT_READ_WRITE, MAP_SHARED, fd, 0), "map", file);
    return MemorySegment.ofAddress(address)
        .reinterpret(bytes, arena, _ -> Syscall.MUNMAP.call(address, bytes, 0));
  }

  private static long check(long result, String action, Path file) throws IOException {
    if (result < 0) {
      throw new IOException("cannot " + action + " " + file + ": " + Errno.describe(result));
    }
    return result;
  }
}
