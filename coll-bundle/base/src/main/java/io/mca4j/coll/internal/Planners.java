package io.mca4j.coll.internal;

import io.mca4j.coll.spi.Collective;
import io.mca4j.coll.spi.Planner;
import io.mca4j.framework.Selected;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** The components that this rank offers, and what groups do with them. Threads: any. */
final class Planners {
  final LongAdder agreements = new LongAdder();
  final LongAdder changes = new LongAdder();
  private final Map<String, Usage> usages = new ConcurrentSkipListMap<>();
  private final Map<Collective, Planned> latest = new ConcurrentHashMap<>();
  private volatile List<Slot> serving = List.of();

  /** One revision of a component. A group keeps it for as long as its ranks have agreed on it. */
  static final class Slot {
    final String name;
    final int revision;

    /** Positive, and the same on every rank. */
    final int key;

    final Usage usage;

    /** An upgrade that keeps the revision replaces it, even for idle groups. */
    volatile Planner planner;

    private Slot(Selected<Planner> selected, Usage usage) {
      name = selected.name();
      planner = selected.module();
      revision = planner.revision();
      key = key(selected);
      this.usage = usage;
    }
  }

  record Usage(LongAdder groups, LongAdder schedules) {}

  record Planned(String component, String algorithm, int ranks, long bytes) {}

  static int key(Selected<Planner> selected) {
    int hash = selected.name().hashCode() * 0x2C1B3C6D + selected.module().revision();
    return Math.max(1, hash & Integer.MAX_VALUE);
  }

  /** Returns the components, best first. */
  List<Slot> serving() {
    return serving;
  }

  /** Only the selector's thread calls it. */
  void serve(List<Selected<Planner>> modules) {
    List<Slot> next = new ArrayList<>();
    for (Selected<Planner> selected : modules) {
      Slot slot = find(serving, key(selected));
      if (slot == null) {
        usages.putIfAbsent(selected.name(), new Usage(new LongAdder(), new LongAdder()));
        slot = new Slot(selected, Objects.requireNonNull(usages.get(selected.name())));
      }
      slot.planner = selected.module();
      next.add(slot);
    }
    serving = List.copyOf(next);
  }

  static @Nullable Slot find(List<Slot> slots, int key) {
    for (int i = 0; i < slots.size(); i++) {
      if (slots.get(i).key == key) {
        return slots.get(i);
      }
    }
    return null;
  }

  void onPlanned(Slot slot, Collective collective, String algorithm, int ranks, long bytes) {
    slot.usage.schedules.increment();
    latest.put(collective, new Planned(slot.name, algorithm, ranks, bytes));
  }

  Map<String, Long> counters() {
    Map<String, Long> counters = new LinkedHashMap<>();
    counters.put("agreements", agreements.sum());
    counters.put("changes", changes.sum());
    usages.forEach(
        (name, usage) -> {
          counters.put(name + "_communicators", usage.groups.sum());
          counters.put(name + "_schedules", usage.schedules.sum());
        });
    return counters;
  }

  Map<String, String> details() {
    Map<String, String> details = new LinkedHashMap<>();
    for (Collective collective : Collective.values()) {
      Planned planned = latest.get(collective);
      if (planned != null) {
        details.put(
            "latest " + collective.method(),
            planned.algorithm
                + ", by "
                + planned.component
                + ", for "
                + planned.bytes
                + " bytes and "
                + planned.ranks
                + " ranks");
      }
    }
    return details;
  }
}
