package io.mca4j.monitor.deadlock;

import io.mca4j.monitor.stack.CallSite;
import io.mca4j.oob.Oob;
import io.mca4j.oob.inspect.Inspection.Envelope;
import io.mca4j.oob.inspect.Inspection.Role;
import io.mca4j.shell.report.Table;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Words a deadlock: each rank's call, then the cycle, then the near misses. */
public final class Report {
  private static final int MAX_LINES = 32;
  private static final int MAX_NEAR_MISSES = 8;
  private static final int MAX_REQUESTS = 3;
  private static final int MAX_CYCLE = 12;

  /** Fewer ranks than this are clearer each with its own peer. */
  private static final int MIN_RELATIVE = 4;

  private final List<RankState> ranks;

  private Report(List<RankState> ranks) {
    this.ranks = ranks;
  }

  /** Returns the lines for the states of all ranks in order, or none if all have finished. */
  public static List<String> of(List<RankState> ranks) {
    if (ranks.stream().allMatch(rank -> rank.awaited().isEmpty())) {
      return List.of();
    }
    Report report = new Report(ranks);
    List<String> lines = new ArrayList<>(limited(report.states(), MAX_LINES, "lines of ranks"));
    lines.addAll(report.cycle());
    lines.addAll(limited(report.nearMisses(), MAX_NEAR_MISSES, "near misses"));
    return lines;
  }

  private static List<String> limited(List<String> all, int most, String what) {
    return all.size() <= most
        ? all
        : Stream.concat(
                all.stream().limit(most), Stream.of("and " + (all.size() - most) + " more " + what))
            .toList();
  }

  /** Ranks share a line if they wait for the same rank, or else for one at the same distance. */
  private List<String> states() {
    Map<String, Long> absolute = count(false);
    Map<String, Long> relative = count(true);
    Map<String, List<Integer>> groups = new LinkedHashMap<>();
    for (RankState rank : ranks) {
      boolean byDistance =
          relative.getOrDefault(state(rank, true), 0L)
              >= Math.max(MIN_RELATIVE, absolute.getOrDefault(state(rank, false), 0L) + 1);
      groups.computeIfAbsent(state(rank, byDistance), _ -> new ArrayList<>()).add(rank.rank());
    }
    return groups.entrySet().stream()
        .map(group -> name(group.getValue()) + ": " + group.getKey())
        .toList();
  }

  private Map<String, Long> count(boolean relative) {
    return ranks.stream()
        .collect(Collectors.groupingBy(rank -> state(rank, relative), Collectors.counting()));
  }

  private static String name(List<Integer> ranks) {
    return (ranks.size() == 1 ? "rank " : "ranks ") + Table.ranges(ranks);
  }

  private String state(RankState rank, boolean relative) {
    if (rank.awaited().isEmpty()) {
      return "finished";
    }
    List<String> awaited =
        rank.awaited().stream()
            .map(envelope -> describe(rank.rank(), envelope, relative))
            .distinct()
            .toList();
    CallSite call = rank.call();
    return (call == null ? "" : call.call() + " at " + call.site() + " ")
        + "waits for "
        + String.join(", or ", limited(awaited, MAX_REQUESTS, "requests"));
  }

  private String describe(int rank, Envelope envelope, boolean relative) {
    if (Envelopes.isCollective(envelope)) {
      return "a collective on " + Envelopes.communicator(envelope);
    }
    if (!relative || envelope.rank() == Oob.ANY_SOURCE) {
      return Envelopes.describe(envelope, Envelopes.peer(envelope));
    }
    int ahead = Math.floorMod(envelope.rank() - rank, ranks.size());
    String offset = ahead > ranks.size() / 2 ? "- " + (ranks.size() - ahead) : "+ " + ahead;
    return Envelopes.describe(envelope, "(own rank " + offset + ") mod " + ranks.size());
  }

  /** Follows each rank's first named peer that waits too, until one comes again. */
  private List<String> cycle() {
    Set<Integer> tried = new HashSet<>();
    for (RankState start : ranks) {
      List<Integer> path = new ArrayList<>();
      int at = start.rank();
      for (; at >= 0 && tried.add(at); at = next(at)) {
        path.add(at);
      }
      if (path.contains(at)) {
        return describeCycle(path.subList(path.indexOf(at), path.size()));
      }
    }
    return List.of(
        "No cycle names its ranks: each rank that could send is waiting, or has finished.");
  }

  private int next(int rank) {
    return ranks.get(rank).awaited().stream()
        .mapToInt(Envelope::rank)
        .filter(peer -> peer >= 0 && !ranks.get(peer).awaited().isEmpty())
        .findFirst()
        .orElse(-1);
  }

  private List<String> describeCycle(List<Integer> cycle) {
    List<String> names =
        limited(cycle.stream().map(rank -> "rank " + rank).toList(), MAX_CYCLE, "ranks");
    String line = "Cycle: " + String.join(" -> ", names) + " -> " + names.getFirst();
    List<Envelope> awaited =
        cycle.stream().flatMap(rank -> ranks.get(rank).awaited().stream()).toList();
    if (awaited.stream().anyMatch(Envelopes::isCollective)) {
      return List.of(
          line,
          "Every rank of a communicator must make the same collective calls, in the same order.");
    }
    if (awaited.stream().allMatch(envelope -> envelope.role() == Role.SEND)) {
      return List.of(
          line,
          "A long or synchronous send waits for its receive. Start the receive first, or use send-and-receive.");
    }
    return List.of(line);
  }

  private List<String> nearMisses() {
    Set<String> found = new LinkedHashSet<>();
    for (RankState rank : ranks) {
      for (Envelope wanted : rank.awaited()) {
        for (Envelope held : rank.held()) {
          if (wanted.role() == Role.RECEIVE
              && !Envelopes.isCollective(wanted)
              && !Envelopes.isCollective(held)) {
            nearMiss(wanted, held)
                .ifPresent(
                    text ->
                        found.add(
                            "Near miss: rank " + rank.rank() + " holds a message from " + text));
          }
        }
      }
    }
    return List.copyOf(found);
  }

  /** A near miss differs in just one of source, tag and communicator. */
  private static Optional<String> nearMiss(Envelope wanted, Envelope held) {
    List<String> differences = new ArrayList<>();
    if (wanted.tag() != Oob.ANY_TAG && wanted.tag() != held.tag()) {
      differences.add("; it waits for " + Envelopes.tag(wanted));
    }
    if (wanted.rank() != Oob.ANY_SOURCE && wanted.rank() != held.rank()) {
      differences.add("; it waits for " + Envelopes.peer(wanted));
    }
    if (wanted.context() != held.context()) {
      differences.add(
          " on "
              + Envelopes.communicator(held)
              + "; it waits on "
              + Envelopes.communicator(wanted));
    }
    return differences.size() == 1
        ? Optional.of(
            Envelopes.peer(held) + " with " + Envelopes.tag(held) + differences.getFirst())
        : Optional.empty();
  }
}
