package io.mca4j.vprotocol.pessimist;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** What this module has seen of saving. Threads: any. */
final class SaveCounters {
  final AtomicLong saves = new AtomicLong();
  final AtomicLong failures = new AtomicLong();
  final AtomicLong bytes = new AtomicLong();
  final AtomicLong longestHoldNs = new AtomicLong();
  final AtomicLong resumedFrom = new AtomicLong();

  Map<String, Long> byName() {
    Map<String, Long> named = new LinkedHashMap<>();
    named.put("saves", saves.get());
    named.put("saves_failed", failures.get());
    named.put("saved_bytes", bytes.get());
    named.put("longest_save_hold_us", longestHoldNs.get() / 1000);
    named.put("resumed_from_save", resumedFrom.get());
    return named;
  }
}
