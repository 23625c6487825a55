package io.mca4j.oob.internal.match;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * First-in, first-out queues by key, with constant cost and no allocation once warm. A queue that
 * empties stays, since its key usually comes again; it is reused when the table fills.
 */
public final class KeyedQueues {
  private static final int MIN_SLOTS = 16;

  /**
   * Keys that differ only in this many low bits start in neighbouring slots, and so share cache
   * lines.
   */
  private static final int RUN_BITS = 6;

  /**
   * Odd, so that probing reaches every slot; and past a run, so that it does not wade through one.
   */
  private static final int PROBE_STEP = (1 << RUN_BITS) * 7 + 1;

  private @Nullable Queue[] table = new Queue[MIN_SLOTS];
  private final ArrayDeque<Queue> spare = new ArrayDeque<>();
  private final ArrayDeque<Queue> moving = new ArrayDeque<>();
  private int used;

  /** The queue that was last found. Traffic tends to repeat one key. */
  private @Nullable Queue recent;

  private static final class Queue extends Node {
    long key;
  }

  public @Nullable Node first(long key) {
    Queue queue = find(key);
    return queue == null ? null : queue.first();
  }

  public void add(long key, Node member) {
    Queue queue = find(key);
    (queue != null ? queue : create(key)).add(member);
  }

  /** Returns every member, in no particular order. */
  public List<Node> members() {
    List<Node> all = new ArrayList<>();
    for (Queue queue : table) {
      if (queue != null) {
        queue.copyTo(all);
      }
    }
    return all;
  }

  private @Nullable Queue find(long key) {
    Queue queue = recent;
    if (queue == null || queue.key != key) {
      queue = table[slot(key)];
      if (queue != null) {
        recent = queue;
      }
    }
    return queue;
  }

  private int slot(long key) {
    @Nullable Queue[] slots = table;
    int mask = slots.length - 1;
    long run = key >>> RUN_BITS;
    int slot = ((int) (((run ^ (run >>> 23)) * 0x9E3779B97F4A7C15L) >>> 36) + (int) key) & mask;
    for (Queue queue = slots[slot]; queue != null && queue.key != key; queue = slots[slot]) {
      slot = (slot + PROBE_STEP) & mask;
    }
    return slot;
  }

  private Queue create(long key) {
    if (used * 2 >= table.length) {
      rebuild();
    }
    Queue queue = spare.isEmpty() ? new Queue() : spare.removeLast();
    queue.key = key;
    table[slot(key)] = queue;
    used++;
    return queue;
  }

  private void rebuild() {
    recent = null;
    for (Queue queue : table) {
      if (queue != null) {
        (queue.isEmpty() ? spare : moving).add(queue);
      }
    }
    used = moving.size();
    if (used * 4 > table.length) {
      table = new Queue[table.length * 2];
    } else {
      Arrays.fill(table, null);
    }
    for (Queue queue = moving.poll(); queue != null; queue = moving.poll()) {
      table[slot(queue.key)] = queue;
    }
  }
}
