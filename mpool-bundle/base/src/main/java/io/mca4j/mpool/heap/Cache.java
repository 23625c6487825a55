package io.mca4j.mpool.heap;

import io.mca4j.posix.ProcessFence;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Free slots for one platform thread, or for the threads that have no cache of their own.
 *
 * <p>A thread enters the cache by taking its monitor. After {@link #USES_BEFORE_BIAS} entries the
 * owner biases it, and from then on enters with no atomic instruction: it sets {@code busy} and
 * checks {@code biased}. Another thread that must get in clears {@code biased}, runs a {@link
 * ProcessFence}, and waits for {@code busy} to clear; the fence ensures that one of the two sees
 * the other's write. A mere release does not do that, but leaves a {@link PendingRelease} in a
 * queue.
 */
final class Cache {
  static final long NO_OWNER = -1;

  /** Threads that allocate little never bias, so they never cost a fence or queue a release. */
  static final int USES_BEFORE_BIAS = 128;

  /**
   * Fetching the queue moves its cache line. After a shorter batch, fresh slots let the next one
   * grow.
   */
  private static final int LEAST_BATCH = 16;

  private static final int FIRST_LARGE_CLASS = SizeClasses.of(32 << 10);
  private static final long LARGE_SLOTS_BYTES = 4 << 20;

  private static final VarHandle INTS = MethodHandles.arrayElementVarHandle(int[].class);

  /** The index of the one element used in a padded array: 128 bytes from either end. */
  private static final int MIDDLE = 32;

  /** An id and a weak reference: a dead thread would keep its task's class loader alive. */
  final long ownerId;

  private final WeakReference<@Nullable Thread> owner;
  private final Spans spans;
  private final @Nullable Bin[] bins = new Bin[SizeClasses.NONE + 1];
  private final int[] busy = new int[2 * MIDDLE];
  private final AtomicReferenceArray<@Nullable PendingRelease> remoteReleases =
      new AtomicReferenceArray<>(2 * MIDDLE);

  /** Written under the monitor. */
  private volatile boolean biased;

  private @Nullable PendingRelease unread;
  private int lastBatch = LEAST_BATCH;
  private int uses;
  private boolean closed;

  Cache(Spans spans, @Nullable Thread owner) {
    this.spans = spans;
    this.owner = new WeakReference<>(owner);
    ownerId = owner == null ? NO_OWNER : owner.threadId();
  }

  /** The fast path, for the owner only. Returns a leased slot, or null if it takes more. */
  @Nullable Slot tryLease(int sizeClass) {
    int[] flag = busy;
    INTS.setOpaque(flag, MIDDLE, 1);
    try {
      if (!biased) {
        return null;
      }
      Bin bin = bins[sizeClass];
      return bin == null || bin.count == 0 ? null : bin.lease();
    } finally {
      INTS.setRelease(flag, MIDDLE, 0);
    }
  }

  /** Ends a lease, from any thread. */
  void release(Slot slot, long generation) {
    if (ownerId != Thread.currentThread().threadId()) {
      releaseFromElsewhere(slot, generation);
    } else if (!tryRelease(slot, generation)) {
      releaseLocked(slot, generation);
    }
  }

  private boolean tryRelease(Slot slot, long generation) {
    int[] flag = busy;
    INTS.setOpaque(flag, MIDDLE, 1);
    try {
      if (!biased) {
        return false;
      }
      Bin bin = bins[slot.sizeClass];
      if (bin == null || bin.isFull() || slot.generation != generation || slot.holds != 0) {
        return false;
      }
      slot.generation = generation + 1;
      bin.push(slot);
      return true;
    } finally {
      INTS.setRelease(flag, MIDDLE, 0);
    }
  }

  private synchronized void releaseLocked(Slot slot, long generation) {
    accept(slot, generation);
  }

  private void releaseFromElsewhere(Slot slot, long generation) {
    PendingRelease message = new PendingRelease(this, slot, generation);
    if (biased) {
      post(message);
      if (biased) {
        return;
      }
      // The bias ended meanwhile, and whoever ended it may have read the queue already.
      message = null;
    }
    synchronized (this) {
      if (message != null) {
        post(message);
      }
      if (!biased) {
        takeRemoteReleases(null);
      }
    }
  }

  private void post(PendingRelease message) {
    do {
      message.next = remoteReleases.get(MIDDLE);
    } while (!remoteReleases.compareAndSet(MIDDLE, message.next, message));
  }

  /** For the owner, or anyone if there is none. Returns a leased slot, or null if none is free. */
  synchronized @Nullable Slot lease(int sizeClass) {
    if (closed) {
      return null;
    }
    if (!biased && ownerId != NO_OWNER && ++uses >= USES_BEFORE_BIAS && ProcessFence.isReady()) {
      biased = true;
    }
    Bin bin = bin(sizeClass);
    if (bin.count == 0) {
      if (unread == null && biased && lastBatch < LEAST_BATCH) {
        lastBatch = LEAST_BATCH;
      } else {
        takeRemoteReleases(bin);
      }
    }
    if (bin.count == 0) {
      if (sizeClass >= FIRST_LARGE_CLASS) {
        shedLargeSlots();
      }
      spans.fill(bin, sizeClass, this);
    }
    return bin.count == 0 ? null : bin.lease();
  }

  /** Takes in the releases that other threads have left. */
  synchronized void settle() {
    if (unread != null || remoteReleases.get(MIDDLE) != null) {
      revoke();
      takeRemoteReleases(null);
    }
  }

  /** Gives every free slot back to its span. */
  synchronized void flush() {
    revoke();
    takeRemoteReleases(null);
    for (int sizeClass = 0; sizeClass < bins.length; sizeClass++) {
      Bin bin = bins[sizeClass];
      if (bin != null) {
        bins[sizeClass] = null;
        spans.drain(bin, 0);
      }
    }
  }

  /** Flushes for the last time. Later releases go straight to their spans. */
  synchronized void close() {
    closed = true;
    flush();
  }

  boolean isOrphan() {
    Thread thread = owner.get();
    return ownerId != NO_OWNER && (thread == null || !thread.isAlive());
  }

  /** A thread that misses while it keeps many large slots uses too many sizes for them to pay. */
  private void shedLargeSlots() {
    long bytes = 0;
    for (int sizeClass = FIRST_LARGE_CLASS; sizeClass < SizeClasses.NONE; sizeClass++) {
      Bin bin = bins[sizeClass];
      if (bin != null && bin.count > 0) {
        bytes += (long) bin.count * SizeClasses.bytes(sizeClass);
        if (bytes > LARGE_SLOTS_BYTES) {
          spans.drain(bin, 0);
        }
      }
    }
  }

  private void revoke() {
    if (!biased) {
      return;
    }
    biased = false;
    uses = 0;
    if (ownerId != Thread.currentThread().threadId()) {
      ProcessFence.run();
      // The owner neither blocks nor loops while it is busy.
      while ((int) INTS.getAcquire(busy, MIDDLE) != 0) {
        LockSupport.parkNanos(1_000);
      }
    }
  }

  /** Stops early once {@code wanted} is full: the rest would only overflow to the spans. */
  private void takeRemoteReleases(@Nullable Bin wanted) {
    PendingRelease message = unread;
    boolean fetched = false;
    while (wanted == null || !wanted.isFull()) {
      if (message == null) {
        if (fetched || remoteReleases.get(MIDDLE) == null) {
          break;
        }
        fetched = true;
        message = remoteReleases.getAndSet(MIDDLE, null);
        lastBatch = 0;
      } else {
        lastBatch = Math.min(lastBatch + 1, LEAST_BATCH);
        accept(message.slot, message.generation);
        message = message.next;
      }
    }
    unread = message;
  }

  private void accept(Slot slot, long generation) {
    if (slot.generation != generation || slot.defer()) {
      return;
    }
    slot.generation = generation + 1;
    if (closed || slot.sizeClass == SizeClasses.NONE) {
      spans.free(slot);
      return;
    }
    Bin bin = bin(slot.sizeClass);
    if (bin.isFull()) {
      spans.drain(bin, bin.count / 2);
    }
    bin.push(slot);
  }

  private Bin bin(int sizeClass) {
    Bin bin = bins[sizeClass];
    if (bin == null) {
      bin = new Bin(sizeClass);
      bins[sizeClass] = bin;
    }
    return bin;
  }
}
