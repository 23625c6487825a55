package io.mca4j.mpool.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** One selection of pools, and which of them each hint text leads to. Threads: any. */
final class PoolRouter {
  /** Beyond this many different hint texts, further ones are worked out each time. */
  private static final int MAX_REMEMBERED = 256;

  final List<OpenPool> openPools;
  private final Map<String, List<PoolCandidate>> remembered = new ConcurrentHashMap<>();

  PoolRouter(List<OpenPool> openPools) {
    this.openPools = List.copyOf(openPools);
  }

  /** Returns the pools to try, best first. Throws if the hints are invalid. */
  List<PoolCandidate> route(String text) {
    List<PoolCandidate> route = remembered.get(text);
    if (route == null) {
      route = work(text);
      if (remembered.size() < MAX_REMEMBERED) {
        remembered.put(text, route);
      }
    }
    return route;
  }

  String names() {
    return openPools.stream().map(openPool -> openPool.name).collect(Collectors.joining(", "));
  }

  private List<PoolCandidate> work(String text) {
    HintText parsed = HintText.parse(text);
    List<PoolCandidate> candidates = new ArrayList<>();
    Set<String> known = new TreeSet<>(List.of("mpool", "page_size"));
    for (OpenPool openPool : openPools) {
      if (parsed.pool() == null || openPool.name.equals(parsed.pool())) {
        candidates.add(new PoolCandidate(openPool, parsed.hints()));
        known.addAll(openPool.extraHints);
      }
    }
    if (candidates.isEmpty()) {
      throw HintText.invalid(
          text, parsed.pool() + " is not a selected pool. Choose from: " + names() + ".");
    }
    for (String key : parsed.hints().extra().keySet()) {
      if (!known.contains(key)) {
        throw HintText.invalid(
            text, key + " is not a known hint. Choose from: " + String.join(", ", known) + ".");
      }
    }
    return candidates;
  }
}
