package io.mca4j.mpool.internal;

import io.mca4j.framework.Framework;
import io.mca4j.framework.FrameworkInfo;
import io.mca4j.framework.McaContext;
import io.mca4j.framework.Parameters;
import io.mca4j.framework.Policy;
import io.mca4j.framework.Selected;
import io.mca4j.memory.Memory;
import io.mca4j.mpool.Pools;
import io.mca4j.mpool.heap.Heap;
import io.mca4j.mpool.heap.LiveBlocks;
import io.mca4j.mpool.spi.Pool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The mpool framework, as the selector drives it. It runs without a container too. */
public final class MpoolFramework implements Framework<Pool> {
  private static final FrameworkInfo INFO =
      new FrameworkInfo("mpool", "Pools of off-heap memory", Policy.MANY, true, List.of("memory"));

  /**
   * A block that outlasts this is the application's to keep, and a swap gains nothing by waiting.
   */
  private static final Duration LONGEST_DRAIN = Duration.ofMillis(200);

  private static final Duration DRAIN_POLL = Duration.ofMillis(5);

  private final Memory memory;
  private final Heaps heaps = new Heaps();
  private final PoolService service = new PoolService(heaps);

  // The selector's, which makes one call at a time.
  private final List<OpenPool> leaving = new ArrayList<>();
  private List<OpenPool> serving = List.of();
  private boolean everServed;
  private @Nullable McaContext context;

  public MpoolFramework(Memory memory) {
    this.memory = memory;
  }

  /** Returns the stable service. */
  public Pools pools() {
    return service;
  }

  @Override
  public FrameworkInfo info() {
    return INFO;
  }

  @Override
  public Class<Pool> moduleType() {
    return Pool.class;
  }

  @Override
  public void open(McaContext opened) {
    if (context != null) {
      return;
    }
    Parameters parameters = opened.parameters();
    Runnable configure =
        () -> {
          heaps.registry.configure(
              parameters.size(MpoolSettings.LIMIT),
              parameters.describe(MpoolSettings.LIMIT),
              parameters.size(MpoolSettings.SPARE));
          service.configure(MpoolSettings.read(parameters));
        };
    configure.run();
    for (String key :
        List.of(
            MpoolSettings.LIMIT, MpoolSettings.SPARE, MpoolSettings.FLOOR, MpoolSettings.WAIT)) {
      opened.watch(key, configure);
    }
    context = opened;
  }

  @Override
  public void serve(List<Selected<Pool>> modules, boolean forced) {
    List<OpenPool> next = new ArrayList<>();
    for (Selected<Pool> selected : modules) {
      List<OpenPool> same = matching(serving, selected.module());
      next.add(
          same.isEmpty()
              ? new OpenPool(selected.name(), selected.module(), heaps)
              : same.getFirst());
    }
    serving.stream().filter(openPool -> !next.contains(openPool)).forEach(leaving::add);
    serving = next;
    everServed |= !next.isEmpty();
    service.route(
        next, everServed ? null : "no pool is selected. 'mca info --explain mpool' says why.");
  }

  @Override
  public Optional<String> drain(Pool module, Duration timeout) {
    long deadline =
        System.nanoTime()
            + (timeout.compareTo(LONGEST_DRAIN) < 0 ? timeout : LONGEST_DRAIN).toNanos();
    List<OpenPool> openPools = matching(leaving, module);
    openPools.forEach(OpenPool::retire);
    for (OpenPool openPool : openPools) {
      Optional<String> holders = holders(openPool);
      while (holders.isPresent()) {
        if (System.nanoTime() - deadline >= 0) {
          return holders;
        }
        LockSupport.parkNanos(DRAIN_POLL.toNanos());
        holders = holders(openPool);
      }
      leaving.remove(openPool);
    }
    return Optional.empty();
  }

  @Override
  public boolean abandon(Pool module) {
    for (OpenPool openPool : matching(leaving, module)) {
      openPool.retire();
      openPool.detach(memory, this::warn);
      leaving.remove(openPool);
    }
    return true;
  }

  @Override
  public Map<String, Long> counters() {
    Map<String, Long> perPool = new LinkedHashMap<>();
    long blocks = 0;
    long inUseBytes = 0;
    for (Map.Entry<String, List<Heap>> pool : heaps.byPool().entrySet()) {
      LiveBlocks liveBlocks = LiveBlocks.of(pool.getValue());
      blocks += liveBlocks.blocks();
      inUseBytes += liveBlocks.bytes();
      perPool.put(pool.getKey() + "_bytes_in_use", liveBlocks.bytes());
      perPool.put(
          pool.getKey() + "_bytes_reserved",
          pool.getValue().stream().mapToLong(Heap::reservedBytes).sum());
    }
    Map<String, Long> counters = new LinkedHashMap<>();
    counters.put("blocks_in_use", blocks);
    counters.put("bytes_in_use", inUseBytes);
    counters.put("bytes_reserved", heaps.registry.reservedBytes());
    heaps.registry.addCounters(counters);
    counters.put("requests_failed", service.failures());
    counters.putAll(perPool);
    return counters;
  }

  @Override
  public void close() {
    service.route(List.of(), "the framework is closed.");
    leaving.addAll(serving);
    serving = List.of();
    everServed = false;
    for (OpenPool openPool : leaving) {
      openPool.retire();
      int registrations = openPool.registrationCount();
      if (registrations > 0) {
        warn(openPool.name + " leaked " + count(registrations, "registration") + ".");
      }
      openPool.detach(memory, this::warn);
    }
    leaving.clear();
    heaps.byPool().forEach((pool, itsHeaps) -> reportLeaks(pool, LiveBlocks.of(itsHeaps)));
    context = null;
  }

  private void reportLeaks(String pool, LiveBlocks liveBlocks) {
    if (liveBlocks.blocks() == 0) {
      return;
    }
    StringBuilder report =
        new StringBuilder(
            "%s leaked %s, %s bytes in all."
                .formatted(pool, count(liveBlocks.blocks(), "block"), liveBlocks.bytes()));
    if (context != null && !context.parameters().bool(MpoolSettings.TRACK_LEAKS)) {
      report.append(" Set " + MpoolSettings.TRACK_LEAKS + "=true to see where each was allocated.");
    }
    liveBlocks.samples().forEach(sample -> report.append("\n  ").append(sample));
    if (liveBlocks.blocks() > liveBlocks.samples().size()) {
      report.append("\n  and " + (liveBlocks.blocks() - liveBlocks.samples().size()) + " more");
    }
    warn(report.toString());
  }

  private void warn(String message) {
    if (context != null) {
      context.warn(message);
    }
  }

  private static Optional<String> holders(OpenPool openPool) {
    LiveBlocks liveBlocks = openPool.liveBlocks();
    int registrations = openPool.registrationCount();
    List<String> holders = new ArrayList<>();
    if (liveBlocks.blocks() > 0) {
      holders.add(count(liveBlocks.blocks(), "live block") + " (" + liveBlocks.bytes() + " bytes)");
    }
    if (registrations > 0) {
      holders.add(count(registrations, "open registration"));
    }
    return holders.isEmpty() ? Optional.empty() : Optional.of(String.join(" and ", holders));
  }

  private static String count(long number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }

  private static List<OpenPool> matching(List<OpenPool> openPools, Pool module) {
    return openPools.stream().filter(openPool -> openPool.is(module)).toList();
  }
}
