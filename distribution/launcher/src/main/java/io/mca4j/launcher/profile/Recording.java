package io.mca4j.launcher.profile;

import io.mca4j.monitor.record.RecordFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The files of one incarnation after another, on rank 0's clock, which starts at the job's first
 * call.
 */
final class Recording {
  /** One incarnation's file. Its times plus {@code offsetNs} are the job's. */
  record Part(
      int rank, int incarnation, Path file, String host, long offsetNs, long beginNs, long endNs) {
    void read(RecordFile.Reader reader) throws IOException {
      RecordFile.read(file, reader);
    }
  }

  final int size;
  final List<Part> parts = new ArrayList<>();

  /** A first pass over a file. */
  private static final class Clocks implements RecordFile.Reader {
    String host = "";
    long beginNs;
    long endNs;
    long epochNs;
    long measuredNs;
    long roundTripNs = Long.MAX_VALUE;

    @Override
    public void accept(
        RecordFile.Kind kind, int n, long t, long a, long b, long c, List<String> texts) {
      if (kind == RecordFile.Kind.BEGIN) {
        host = texts.get(n);
        beginNs = t;
        endNs = t;
        epochNs = a;
      } else if (kind == RecordFile.Kind.PERIOD || kind == RecordFile.Kind.CALL) {
        endNs = Math.max(endNs, a);
      } else if (kind == RecordFile.Kind.CLOCK && b < roundTripNs) {
        measuredNs = a;
        roundTripNs = b;
      }
    }

    /** One host has one clock. Between two, a round trip is exacter than their times of day. */
    long offsetTo(Clocks first) {
      return roundTripNs != Long.MAX_VALUE
          ? measuredNs
          : host.equals(first.host) ? 0 : epochNs - first.epochNs;
    }
  }

  Recording(Path folder, int size) throws IOException {
    this.size = size;
    Clocks first = null;
    List<Part> found = new ArrayList<>();
    for (int rank = 0; rank < size; rank++) {
      for (int incarnation : incarnations(folder, rank)) {
        Path file = RecordFile.path(folder, rank, incarnation);
        Clocks clocks = new Clocks();
        RecordFile.read(file, clocks);
        if (clocks.beginNs != 0) {
          first = first == null ? clocks : first;
          long offset = clocks.offsetTo(first);
          found.add(
              new Part(
                  rank,
                  incarnation,
                  file,
                  clocks.host,
                  offset,
                  clocks.beginNs + offset,
                  clocks.endNs + offset));
        }
      }
    }
    long zero = found.stream().mapToLong(Part::beginNs).min().orElse(0);
    for (Part p : found) {
      parts.add(
          new Part(
              p.rank,
              p.incarnation,
              p.file,
              p.host,
              p.offsetNs - zero,
              p.beginNs - zero,
              p.endNs - zero));
    }
  }

  /** An incarnation that was killed as it started has no file. */
  private static List<Integer> incarnations(Path folder, int rank) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      String prefix = rank + ".";
      return files
          .map(file -> file.getFileName().toString())
          .filter(name -> name.startsWith(prefix))
          .map(name -> Integer.valueOf(name.substring(prefix.length())))
          .sorted()
          .toList();
    }
  }

  long endNs() {
    return parts.stream().mapToLong(Part::endNs).max().orElse(0);
  }

  /** Returns the ranks that have recorded nothing. */
  List<Integer> missing() {
    Set<Integer> present = parts.stream().map(Part::rank).collect(Collectors.toSet());
    return IntStream.range(0, size).filter(rank -> !present.contains(rank)).boxed().toList();
  }
}
