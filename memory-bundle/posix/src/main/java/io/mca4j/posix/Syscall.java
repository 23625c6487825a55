package io.mca4j.posix;

/**
 * Linux system calls on x86-64 and AArch64. All go through libc's {@code syscall}, because linking
 * each further signature costs milliseconds at start-up.
 *
 * <p>Threads: any. A call that blocks does not hold up the garbage collector.
 */
public enum Syscall {
  READ(0, 63),
  WRITE(1, 64),
  CLOSE(3, 57),
  MMAP(9, 222),
  MPROTECT(10, 226),
  MUNMAP(11, 215),
  IOCTL(16, 29),
  MREMAP(25, 216),
  MSYNC(26, 227),
  MADVISE(28, 233),
  FLOCK(73, 32),
  GETUID(102, 174),
  MLOCK(149, 228),
  MUNLOCK(150, 229),
  PRCTL(157, 167),
  FUTEX(202, 98),
  FADVISE64(221, 223),
  OPENAT(257, 56),
  PPOLL(271, 73),
  FALLOCATE(285, 47),
  EVENTFD2(290, 19),
  PRLIMIT64(302, 261),
  PROCESS_VM_READV(310, 270),
  PROCESS_VM_WRITEV(311, 271),
  USERFAULTFD(323, 282),
  MEMBARRIER(324, 283);

  private final long number;

  Syscall(int x86, int arm) {
    String arch = System.getProperty("os.arch");
    number =
        switch (arch) {
          case "amd64" -> x86;
          case "aarch64" -> arm;
          default ->
              throw new UnsupportedOperationException(
                  "mca4j runs on x86-64 and AArch64, not on " + arch);
        };
  }

  /** Makes the call. Returns its result, or minus the error number. */
  public long call(long a, long b, long c) {
    return call(a, b, c, 0, 0, 0);
  }

  /** Makes the call. Returns its result, or minus the error number. */
  public long call(long a, long b, long c, long d, long e, long f) {
    return Libc.SYSCALL.callWithErrno(number, a, b, c, d, e, f);
  }

  private static final class Libc {
    static final CFunction SYSCALL = CFunction.named("syscall");
  }
}
