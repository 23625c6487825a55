package io.mca4j.memory.internal;

import io.mca4j.memory.MemoryHooks;
import io.mca4j.memory.ReleaseListener;
import io.mca4j.memory.Support;
import io.mca4j.memory.Watch;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The subscribers, the watched ranges and the serving module.
 *
 * <p>Subscribers are called under the lock. Otherwise {@link #process} could return, and a cache be
 * read, while another thread had taken an event but not yet delivered it.
 */
final class Watches {
  private final List<ReleaseListener> subscribers = new CopyOnWriteArrayList<>();
  private final NavigableSet<Entry> entries = new TreeSet<>();
  private final RangeCounts watched = new RangeCounts();
  private final Consumer<String> warnings;
  private final ReleaseListener sink = (at, bytes) -> release(new Range(at, at + bytes));
  private MemoryHooks module;

  /** No present watch is longer, which bounds the search for those that a release touches. */
  private long longestBytes;

  private long made;
  private long releases;
  private long refusals;
  private long listenerFailures;

  Watches(MemoryHooks module, Consumer<String> warnings) {
    this.module = module;
    this.warnings = warnings;
  }

  synchronized Support support() {
    return module.support();
  }

  synchronized void subscribe(ReleaseListener listener) {
    subscribers.add(listener);
  }

  synchronized void unsubscribe(ReleaseListener listener) {
    subscribers.remove(listener);
  }

  synchronized @Nullable Watch register(Range range, boolean own) {
    // An event left over from an earlier mapping at this address must not end the new watch.
    process();
    if (!module.register(range.start(), range.bytes(), own)) {
      refusals++;
      return null;
    }
    Entry entry = new Entry(range, ++made);
    longestBytes = Math.max(entries.isEmpty() ? 0 : longestBytes, range.bytes());
    entries.add(entry);
    watched.add(range);
    return entry;
  }

  synchronized void process() {
    module.process(sink);
  }

  /** Ends the watches that a release touches and, if there were any, tells the subscribers. */
  synchronized void release(Range range) {
    if (!watched.touches(range)) {
      return;
    }
    for (Entry entry :
        List.copyOf(entries.subSet(boundAt(range.start() - longestBytes), boundAt(range.end())))) {
      if (entry.range.overlaps(range)) {
        entry.close();
      }
    }
    releases++;
    for (ReleaseListener subscriber : subscribers) {
      try {
        subscriber.onRelease(range.start(), range.bytes());
      } catch (RuntimeException failure) {
        if (listenerFailures++ == 0) {
          warnings.accept(
              "a subscriber failed on a release; further failures are only counted: " + failure);
        }
      }
    }
  }

  /** Invalidates every watched range and leaves the old module with no call in flight. */
  @SuppressWarnings("ReferenceEquality") // Two versions of a module differ only in identity.
  synchronized void switchTo(MemoryHooks next) {
    if (next == module) {
      return;
    }
    for (Entry entry : List.copyOf(entries)) {
      if (entry.active) {
        release(entry.range);
      }
    }
    module = next;
  }

  synchronized void addCounters(Map<String, Long> counters) {
    counters.put("watches", (long) entries.size());
    counters.put("watches_refused", refusals);
    counters.put("releases_reported", releases);
    counters.put("subscriber_failures", listenerFailures);
  }

  private Entry boundAt(long address) {
    return new Entry(new Range(address, address), 0);
  }

  private final class Entry implements Watch, Comparable<Entry> {
    final Range range;
    final long serial;
    volatile boolean active = true;

    Entry(Range range, long serial) {
      this.range = range;
      this.serial = serial;
    }

    @Override
    public int compareTo(Entry other) {
      return range.start() != other.range.start()
          ? Long.compare(range.start(), other.range.start())
          : Long.compare(serial, other.serial);
    }

    @Override
    public boolean isActive() {
      return active;
    }

    @Override
    public void close() {
      synchronized (Watches.this) {
        if (entries.remove(this)) {
          active = false;
          for (Range free : watched.remove(range)) {
            module.deregister(free.start(), free.bytes());
          }
        }
      }
    }
  }
}
