package io.mca4j.posix;

import java.lang.foreign.MemorySegment;

/** The error numbers that callers of {@link Syscall} act on. */
public final class Errno {
  public static final int EPERM = 1;
  public static final int ENOENT = 2;
  public static final int EINTR = 4;
  public static final int EAGAIN = 11;
  public static final int ENOMEM = 12;
  public static final int EACCES = 13;
  public static final int EINVAL = 22;
  public static final int ENOSPC = 28;
  public static final int ENOSYS = 38;

  private Errno() {}

  /** Returns words for the negative result of a call. */
  public static String describe(long result) {
    long words = CFunction.named("strerror").call(-result, 0, 0, 0);
    String text = MemorySegment.ofAddress(words).reinterpret(Integer.MAX_VALUE).getString(0);
    return Character.toLowerCase(text.charAt(0)) + text.substring(1);
  }
}
