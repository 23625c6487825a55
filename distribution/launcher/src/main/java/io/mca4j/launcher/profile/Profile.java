package io.mca4j.launcher.profile;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The sums that a profile shows. */
final class Profile {
  /** The timeline's columns. */
  static final int SLICES = 120;

  /** A swap or a restart. */
  record Mark(long atNs, boolean restart, String text, List<Integer> ranks) {}

  /**
   * A place in the program, the time waited there by all ranks, and the share of it owed to each.
   */
  static final class Site {
    final String name;
    final Set<Integer> ranks = new TreeSet<>();
    final Map<Integer, Long> causes = new HashMap<>();
    long waitedNs;

    Site(String name) {
      this.name = name;
    }

    /** Returns the ranks that caused the waiting, the worst first. */
    List<Map.Entry<Integer, Long>> worstCauses() {
      return causes.entrySet().stream()
          .sorted(Map.Entry.<Integer, Long>comparingByValue().reversed())
          .toList();
    }
  }

  private record Wait(int rank, String site, long startNs, long endNs, int peer, long weightNs) {}

  /** Ranks make one swap at about the same time. */
  private static final long SAME_SWAP_NS = 2_000_000_000;

  final int size;
  final long lengthNs;
  final long[] runNs;
  final long[] inCallsNs;
  final Map<List<Integer>, long[]> traffic = new HashMap<>();
  final long[] sizes = new long[Long.SIZE];
  final List<Mark> marks = new ArrayList<>();
  final List<Site> sites;

  /** For each rank and slice, the time recorded and the time of that in calls. */
  final double[][] sliceRunNs;

  final double[][] sliceInCallsNs;

  /** For each rank, by their ends. */
  private final List<TreeMap<Long, Wait>> waits;

  Profile(Recording recording) throws IOException {
    size = recording.size;
    lengthNs = Math.max(SLICES, recording.endNs());
    runNs = new long[size];
    inCallsNs = new long[size];
    sliceRunNs = new double[size][SLICES];
    sliceInCallsNs = new double[size][SLICES];
    waits = Stream.generate(() -> new TreeMap<Long, Wait>()).limit(size).toList();
    for (Recording.Part part : recording.parts) {
      read(part);
    }
    marks.sort(Comparator.comparingLong(Mark::atNs));
    Map<String, Site> byName = new HashMap<>();
    waits.stream()
        .flatMap(each -> each.values().stream())
        .forEach(wait -> blame(wait, byName.computeIfAbsent(wait.site(), Site::new)));
    sites =
        byName.values().stream().sorted(Comparator.comparingLong(site -> -site.waitedNs)).toList();
  }

  private void read(Recording.Part part) throws IOException {
    int rank = part.rank();
    long offset = part.offsetNs();
    if (part.incarnation() > 0) {
      marks.add(new Mark(part.beginNs(), true, "restart " + part.incarnation(), List.of(rank)));
    }
    OpenCall open = new OpenCall();
    part.read(
        (kind, n, t, a, b, c, texts) -> {
          open.accept(kind, n, t, a, b, c, texts);
          switch (kind) {
            case PERIOD -> addPeriod(rank, t + offset, a + offset, b);
            case SIZES -> sizes[n] += a;
            case SWAP -> addSwap(rank, t + offset, texts.get(n));
            case WAIT ->
                waits
                    .get(rank)
                    .put(
                        a + offset,
                        new Wait(rank, texts.get(n), t + offset, a + offset, (int) b, c));
            case TRAFFIC -> {
              long[] sums = traffic.computeIfAbsent(List.of(rank, n), _ -> new long[2]);
              sums[0] += a;
              sums[1] += b;
            }
            default -> {}
          }
        });
    if (open.name != null) {
      long start = open.startNs + offset;
      waits
          .get(rank)
          .put(
              part.endNs(),
              new Wait(
                  rank,
                  open.site + " (unfinished)",
                  start,
                  part.endNs(),
                  -1,
                  part.endNs() - start));
    }
  }

  private void addPeriod(int rank, long startNs, long endNs, long calls) {
    runNs[rank] += endNs - startNs;
    inCallsNs[rank] += calls;
    double width = (double) lengthNs / SLICES;
    for (int slice = (int) (startNs / width); slice < SLICES && slice * width < endNs; slice++) {
      double overlap =
          Math.min((double) endNs, (slice + 1) * width) - Math.max((double) startNs, slice * width);
      sliceRunNs[rank][slice] += overlap;
      sliceInCallsNs[rank][slice] += overlap * calls / Math.max(1, endNs - startNs);
    }
  }

  private void addSwap(int rank, long atNs, String text) {
    for (Mark mark : marks) {
      if (mark.text().equals(text)
          && Math.abs(mark.atNs() - atNs) < SAME_SWAP_NS
          && !mark.ranks().contains(rank)) {
        mark.ranks().add(rank);
        return;
      }
    }
    marks.add(new Mark(atNs, false, text, new ArrayList<>(List.of(rank))));
  }

  /** A peer that was itself waiting for most of that time only passed the delay on. */
  private void blame(Wait wait, Site site) {
    site.waitedNs += wait.weightNs();
    site.ranks.add(wait.rank());
    Set<Integer> seen = new HashSet<>(Set.of(wait.rank()));
    int cause = wait.peer();
    for (Wait next = during(wait, cause);
        next != null && seen.add(cause) && next.peer() >= 0 && !seen.contains(next.peer());
        next = during(wait, cause)) {
      cause = next.peer();
    }
    if (cause >= 0) {
      site.causes.merge(cause, wait.weightNs(), Long::sum);
    }
  }

  /** Returns the wait of a rank that covers more than half of this one. */
  private @Nullable Wait during(Wait wait, int rank) {
    Map.Entry<Long, Wait> entry =
        rank < 0 ? null : waits.get(rank).ceilingEntry((wait.startNs() + wait.endNs()) / 2);
    if (entry == null) {
      return null;
    }
    Wait other = entry.getValue();
    long overlap =
        Math.min(other.endNs(), wait.endNs()) - Math.max(other.startNs(), wait.startNs());
    return 2 * overlap > wait.endNs() - wait.startNs() ? other : null;
  }

  long computeNs(int rank) {
    return runNs[rank] - inCallsNs[rank];
  }
}
