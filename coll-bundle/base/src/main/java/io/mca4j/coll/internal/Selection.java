package io.mca4j.coll.internal;

import static io.mca4j.framework.McaException.Kind.UNSUPPORTED;

import io.mca4j.coll.internal.Planners.Slot;
import io.mca4j.coll.spi.Call;
import io.mca4j.coll.spi.Schedule;
import io.mca4j.framework.McaException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The components that a group's ranks have agreed on, best first, and their cached plans. Each is a
 * <i>choice</i>: its key in the high half, its settings in the low half. A choice of 0 is a gap.
 */
final class Selection {
  /** The most components of one rank that count. */
  static final int MAX_CHOICES = 6;

  final long[] choices = new long[MAX_CHOICES];
  private final @Nullable Slot[] slots = new Slot[MAX_CHOICES];
  private final Planners planners;
  private final PlanCache cache = new PlanCache();
  private Planners.@Nullable Usage counted;

  Selection(Planners planners) {
    this.planners = planners;
  }

  static long choice(Slot slot) {
    return (long) slot.key << Integer.SIZE | Integer.toUnsignedLong(slot.planner.settings());
  }

  static int key(long choice) {
    return (int) (choice >>> Integer.SIZE);
  }

  /** Goes on with the choices in {@code from}, and keeps their planners from {@code offered}. */
  void adopt(long[] from, int start, List<Slot> offered) {
    int at = 0;
    boolean changed = false;
    boolean first = choices[0] == 0;
    for (int i = start; at < MAX_CHOICES; i++) {
      long choice = i < start + MAX_CHOICES ? from[i] : 0;
      if (choice != 0 || i >= start + MAX_CHOICES) {
        changed |= choices[at] != choice;
        choices[at] = choice;
        slots[at++] = Planners.find(offered, key(choice));
      }
    }
    if (changed) {
      cache.clear();
      count(slots[0]);
      if (!first) {
        planners.changes.increment();
      }
    }
  }

  private void count(@Nullable Slot best) {
    if (counted != null) {
      counted.groups().decrement();
    }
    counted = best == null ? null : best.usage;
    if (counted != null) {
      counted.groups().increment();
    }
  }

  @Nullable Plan cached(Shape shape) {
    return cache.find(shape);
  }

  Plan plan(Shape shape, int rank, List<Integer> hosts) {
    Call call = shape.toCall(rank, hosts);
    for (int i = 0; i < MAX_CHOICES && choices[i] != 0; i++) {
      Slot slot = slots[i] != null ? slots[i] : Planners.find(planners.serving(), key(choices[i]));
      if (slot == null) {
        throw new McaException(
            UNSUPPORTED,
            Group.where(shape.collective, rank)
                + "before its restart this rank used a coll component, or a revision of one, that"
                + " is not selected now. Resume with the bundles and the coll list of that time.");
      }
      Optional<Schedule> schedule = ask(slot, call, (int) choices[i]);
      if (schedule.isPresent()) {
        long bytes = Math.max(shape.sendLength, shape.receiveLength);
        planners.onPlanned(slot, shape.collective, schedule.get().algorithm(), call.size(), bytes);
        Plan plan = new Plan(schedule.get(), slot.key + shape.commonHash());
        cache.add(shape, plan);
        return plan;
      }
    }
    throw new McaException(
        UNSUPPORTED,
        Group.where(shape.collective, rank)
            + "no coll component that all ranks have selected can do it. Give every rank the same"
            + " coll list; 'mca info --explain coll' shows what is selected.");
  }

  private static Optional<Schedule> ask(Slot slot, Call call, int settings) {
    try {
      return slot.planner.plan(call, settings);
    } catch (RuntimeException | LinkageError e) {
      throw new McaException(
          Group.where(call.collective(), call.rank()) + "coll/" + slot.name + " failed: " + e, e);
    }
  }

  void close() {
    count(null);
    Arrays.fill(slots, null);
    cache.clear();
  }
}
