package io.mca4j.oob.tcp;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/**
 * Tells which sockets are ready, to the polling thread and to the sleeping one. A selector serves
 * one thread at a time, so each has its own, and every socket is in both.
 */
final class Reactor {

  private final Selector poller;
  private final Selector sleeper;

  /** Held while selecting on the sleeper. */
  private final ReentrantLock sleeping = new ReentrantLock();

  private final AtomicBoolean woken = new AtomicBoolean();

  /** The sleeper has changes that only its next selection applies. */
  private volatile boolean stale;

  private volatile boolean timed;
  private volatile long dueNs;
  private boolean changed;

  Reactor() throws IOException {
    poller = Selector.open();
    try {
      sleeper = Selector.open();
    } catch (IOException failure) {
      poller.close();
      throw failure;
    }
  }

  /** Takes over a channel, and closes it if that fails. */
  Key watch(SelectableChannel channel, int operations, Runnable onReady) throws IOException {
    try {
      channel.configureBlocking(false);
      return new Key(channel, operations, onReady);
    } catch (IOException failure) {
      channel.close();
      throw failure;
    }
  }

  /** Runs the handler of each ready socket. */
  void dispatch() {
    selectNow(poller, Reactor::handle);
  }

  boolean anyReady() {
    return selectNow(poller, Reactor::ignore) > 0;
  }

  /** Sets when {@link #await} returns at the latest. */
  void wakeAt(boolean wanted, long whenNs) {
    if (wanted != timed || (wanted && whenNs != dueNs)) {
      dueNs = whenNs;
      timed = wanted;
      changed = true;
    }
  }

  /** Applies changes. The JDK really closes a socket only once every selector has dropped it. */
  void settle() {
    if (!changed) {
      return;
    }
    changed = false;
    selectNow(poller, Reactor::ignore);
    stale = true;
    refreshSleeper();
  }

  private void refreshSleeper() {
    if (!sleeping.tryLock()) {
      sleeper.wakeup();
      return;
    }
    try {
      stale = false;
      selectNow(sleeper, Reactor::ignore);
    } finally {
      sleeping.unlock();
    }
  }

  void await() {
    sleeping.lock();
    try {
      while (!woken.getAndSet(false) && !Thread.currentThread().isInterrupted()) {
        stale = false;
        long leftNs = timed ? dueNs - System.nanoTime() : Long.MAX_VALUE;
        if (leftNs <= 0
            || sleeper.select(Reactor::ignore, TimeUnit.NANOSECONDS.toMillis(leftNs) + 1) > 0) {
          break;
        }
      }
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    } finally {
      sleeping.unlock();
    }
    // A change that came after the selection, while the lock was still held.
    if (stale) {
      refreshSleeper();
    }
  }

  void wakeup() {
    woken.set(true);
    sleeper.wakeup();
  }

  void close() {
    try (sleeper;
        poller) {
      for (SelectionKey key : List.copyOf(poller.keys())) {
        ((Key) key.attachment()).close();
      }
    } catch (IOException | ClosedSelectorException ignored) {
      // The descriptors are released whatever close reports.
    }
  }

  private static void ignore(SelectionKey unused) {}

  private static void handle(SelectionKey key) {
    ((Key) key.attachment()).onReady.run();
  }

  private static int selectNow(Selector selector, Consumer<SelectionKey> action) {
    try {
      return selector.selectNow(action);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** One socket in both selectors. Only the polling thread uses it. */
  final class Key {
    private final SelectableChannel channel;
    private final SelectionKey polled;
    private final SelectionKey slept;
    private int operations;
    private Runnable onReady;

    private Key(SelectableChannel channel, int operations, Runnable onReady) throws IOException {
      this.channel = channel;
      this.operations = operations;
      this.onReady = onReady;
      polled = channel.register(poller, operations, this);
      slept = channel.register(sleeper, operations);
      changed = true;
    }

    void onReady(Runnable handler) {
      onReady = handler;
    }

    void interest(int wanted) {
      if (wanted != operations) {
        operations = wanted;
        polled.interestOps(wanted);
        slept.interestOps(wanted);
        changed = true;
      }
    }

    void close() {
      changed = true;
      onReady = () -> {};
      try {
        channel.close();
      } catch (IOException ignored) {
        // The descriptor is released whatever close reports.
      }
    }
  }
}
