package io.mca4j.coll.internal;

import io.mca4j.coll.spi.Collective;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A group's most recently used plans for each collective. */
@SuppressWarnings("EnumOrdinal") // indexes a table
final class PlanCache {
  static final int PLANS_PER_COLLECTIVE = 16;
  private static final int COLLECTIVES = Collective.values().length;

  /** Lists, the latest first. */
  private final @Nullable Entry[] heads = new Entry[COLLECTIVES];

  private static final class Entry {
    final Shape shape;
    final Plan plan;
    @Nullable Entry next;

    Entry(Shape shape, Plan plan, @Nullable Entry next) {
      this.shape = shape;
      this.plan = plan;
      this.next = next;
    }
  }

  @Nullable Plan find(Shape shape) {
    int index = shape.collective.ordinal();
    Entry before = null;
    for (Entry entry = heads[index]; entry != null; before = entry, entry = entry.next) {
      if (entry.shape.matches(shape)) {
        if (before != null) {
          before.next = entry.next;
          entry.next = heads[index];
          heads[index] = entry;
        }
        return entry.plan;
      }
    }
    return null;
  }

  void add(Shape shape, Plan plan) {
    int index = shape.collective.ordinal();
    Entry last = new Entry(shape.copy(), plan, heads[index]);
    heads[index] = last;
    for (int kept = 1; kept < PLANS_PER_COLLECTIVE && last.next != null; kept++) {
      last = last.next;
    }
    last.next = null;
  }

  void clear() {
    Arrays.fill(heads, null);
  }
}
