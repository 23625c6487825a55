package io.mca4j.posix;

import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Makes every thread of the process execute a memory fence, with {@code membarrier(2)}. That lets
 * the frequent side of a race do without a fence of its own. Threads: any.
 *
 * @since 1.1
 */
public final class ProcessFence {
  private static final int PRIVATE_EXPEDITED = 1 << 3;
  private static final int REGISTER_PRIVATE_EXPEDITED = 1 << 4;

  private static final AtomicBoolean requested = new AtomicBoolean();
  private static volatile boolean ready;

  private ProcessFence() {}

  /** Sets {@link #run} up, in some milliseconds. Returns false where the call is forbidden. */
  public static boolean register() {
    if (!ready && Syscall.MEMBARRIER.call(REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0) {
      ready = true;
    }
    return ready;
  }

  /** Returns whether {@link #run} works yet. The first call registers in the background. */
  public static boolean isReady() {
    if (!ready && !requested.get() && requested.compareAndSet(false, true)) {
      Thread.ofPlatform()
          .daemon()
          .name("mca4j-fence")
          .inheritInheritableThreadLocals(false)
          .start(ProcessFence::register);
    }
    return ready;
  }

  /** Runs the fence, once {@link #register} or {@link #isReady} has returned true. */
  public static void run() {
    long result = Syscall.MEMBARRIER.call(PRIVATE_EXPEDITED, 0, 0);
    if (result < 0) {
      throw new IllegalStateException("membarrier failed: " + Errno.describe(result));
    }
  }
}
