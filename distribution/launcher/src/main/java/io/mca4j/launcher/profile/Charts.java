package io.mca4j.launcher.profile;

import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Draws a profile's charts in SVG, with the classes of {@code profile.css}. */
record Charts(Profile profile, Markup page) {
  private static final double WIDTH = 960;
  private static final double LEFT = 76;
  private static final double PLOT = WIDTH - LEFT - 8;

  /** More ranks than this are drawn without a label each. */
  private static final int FEW = 16;

  /** The matrix joins neighbouring ranks until it has no more rows than this. */
  private static final int MAX_CELLS = 64;

  private static final int SHADES = 8;

  private void open(double width, double height, String label) {
    page.add("<svg viewBox=\"0 0 %s %s\" role=\"img\" aria-label=\"%s\">", width, height, label);
  }

  private void box(
      String style, double x, double y, double width, double height, double opacity, String tip) {
    page.add(
        "<rect class=\"%s\" x=\"%s\" y=\"%s\" width=\"%s\" height=\"%s\" opacity=\"%s\"><title>%s</title></rect>",
        style, x, y, width, height, opacity, tip);
  }

  private void label(String anchor, double x, double y, Object text) {
    page.add("<text text-anchor=\"%s\" x=\"%s\" y=\"%s\">%s</text>", anchor, x, y, text);
  }

  /** Returns the distance between labels, a power of two that gives at most {@link #FEW}. */
  private static int labelStep(int count) {
    return Integer.highestOneBit(Math.max(1, 2 * Math.ceilDiv(count, FEW) - 1));
  }

  /** A bar for each of a few ranks, and a column for each of many. */
  void computeAgainstWaiting() {
    int size = profile.size;
    long longest = Math.max(1, LongStream.of(profile.runNs).max().orElse(1));
    double height = size <= FEW ? size * 26.0 : 220;
    open(WIDTH, height + (size <= FEW ? 0 : 22), "Computing against waiting, for each rank");
    for (int rank = 0; rank < size; rank++) {
      double computes = (double) profile.computeNs(rank) / longest;
      double waits = (double) profile.inCallsNs[rank] / longest;
      String text =
          Units.time(profile.computeNs(rank))
              + " computing, "
              + Units.percent(profile.inCallsNs[rank], profile.runNs[rank])
              + " in calls";
      String tip = "rank " + rank + ": " + text;
      if (size <= FEW) {
        double room = PLOT - 230;
        label("end", LEFT - 8, rank * 26.0 + 15, "rank " + rank);
        box("compute", LEFT, rank * 26.0, room * computes, 20, 1, tip);
        box("wait", LEFT + room * computes, rank * 26.0, room * waits, 20, 1, tip);
        label("start", LEFT + room + 10, rank * 26.0 + 15, text);
      } else {
        double width = PLOT / size;
        box(
            "compute",
            LEFT + rank * width,
            height * (1 - computes),
            width,
            height * computes,
            1,
            tip);
        box(
            "wait",
            LEFT + rank * width,
            height * (1 - computes - waits),
            width,
            height * waits,
            1,
            tip);
        if (rank % labelStep(size) == 0) {
          label("middle", LEFT + (rank + 0.5) * width, height + 17, rank);
        }
      }
    }
    if (size > FEW) {
      label("end", LEFT - 8, 12, Units.time(longest));
      label("end", LEFT - 8, height, "0");
      label("end", LEFT - 12, height + 17, "rank");
    }
    page.add("</svg>");
  }

  void timeline() {
    double row = Math.clamp(320.0 / profile.size, 1, 24);
    double top = 18;
    double bottom = top + row * profile.size;
    open(WIDTH, bottom + 22, "The share of time in calls, over time, for each rank");
    for (int rank = 0; rank < profile.size; rank++) {
      if (rank % labelStep(profile.size) == 0) {
        label("end", LEFT - 8, top + (rank + 0.5) * row + 4, "rank " + rank);
      }
      timelineRow(rank, top + rank * row, profile.size <= FEW ? row - 2 : row);
    }
    for (int tick = 0; tick <= 4; tick++) {
      label(
          tick == 0 ? "start" : tick == 4 ? "end" : "middle",
          LEFT + PLOT * tick / 4,
          bottom + 16,
          tick == 0 ? "0" : Units.time(profile.lengthNs * tick / 4));
    }
    for (Profile.Mark mark : profile.marks) {
      double x = LEFT + PLOT * Math.clamp((double) mark.atNs() / profile.lengthNs, 0, 1);
      box("mark", x - 1, top - 3, 2, bottom - top + 3, 1, mark.text());
      label("middle", x, 11, mark.restart() ? "R" : "S");
    }
    page.add("</svg>");
  }

  /** Neighbouring slices of one shade are one box, which keeps a page of many ranks small. */
  private void timelineRow(int rank, double y, double height) {
    double width = PLOT / Profile.SLICES;
    for (int from = 0, to = 1; to <= Profile.SLICES; to++) {
      int shade = shade(rank, from);
      if (to == Profile.SLICES || shade(rank, to) != shade) {
        if (shade >= 0) {
          box(
              "s" + shade,
              LEFT + from * width,
              y,
              (to - from) * width,
              height,
              1,
              "rank " + rank + ": " + Units.percent(shade, SHADES) + " in calls");
        }
        from = to;
      }
    }
  }

  /** Returns -1 where the rank did not run. */
  private int shade(int rank, int slice) {
    double run = profile.sliceRunNs[rank][slice];
    return run <= 0
        ? -1
        : (int) Math.round(SHADES * Math.min(1, profile.sliceInCallsNs[rank][slice] / run));
  }

  void matrix() {
    int joined = Math.ceilDiv(profile.size, MAX_CELLS);
    int cells = Math.ceilDiv(profile.size, joined);
    long[][][] sums = new long[cells][cells][2];
    profile.traffic.forEach(
        (pair, sent) -> {
          long[] cell = sums[pair.getFirst() / joined][pair.getLast() / joined];
          cell[0] += sent[0];
          cell[1] += sent[1];
        });
    long most =
        Math.max(1, Stream.of(sums).flatMap(Stream::of).mapToLong(cell -> cell[1]).max().orElse(1));
    double side = 400.0 / cells;
    open(460, 452, "The bytes that each rank sent to each other");
    label("middle", 250, 11, "to rank");
    page.add(
        "<text text-anchor=\"middle\" transform=\"translate(11 234) rotate(-90)\">from rank</text>");
    box("empty", 50, 34, 400, 400, 1, "no messages");
    for (int from = 0; from < cells; from++) {
      if (from % (cells <= FEW ? 1 : 2 * labelStep(cells)) == 0) {
        label("end", 44, 38 + (from + 0.5) * side, from * joined);
        label("middle", 50 + (from + 0.5) * side, 28, from * joined);
      }
      for (int to = 0; to < cells; to++) {
        long[] cell = sums[from][to];
        if (cell[0] > 0) {
          String tip =
              block(from, joined)
                  + " to "
                  + block(to, joined)
                  + ": "
                  + Units.bytes(cell[1])
                  + " in "
                  + Units.count(cell[0])
                  + " messages";
          box(
              "traffic",
              50 + to * side,
              34 + from * side,
              side,
              side,
              0.15 + 0.65 * Math.sqrt((double) cell[1] / most),
              tip);
          if (cells <= 6) {
            page.add(
                "<text class=\"strong\" text-anchor=\"middle\" x=\"%s\" y=\"%s\">%s</text>",
                50 + (to + 0.5) * side, 38 + (from + 0.5) * side, Units.bytes(cell[1]));
          }
        }
      }
    }
    label(
        "end",
        450,
        449,
        "strongest: "
            + Units.bytes(most)
            + (joined > 1 ? "; a cell joins " + joined + " by " + joined + " ranks" : ""));
    page.add("</svg>");
  }

  private String block(int cell, int joined) {
    return Units.ranks(
        IntStream.range(cell * joined, Math.min(profile.size, (cell + 1) * joined))
            .boxed()
            .toList());
  }

  void sizes() {
    int[] used =
        IntStream.range(0, profile.sizes.length).filter(bits -> profile.sizes[bits] > 0).toArray();
    long most = Math.max(1, LongStream.of(profile.sizes).max().orElse(1));
    open(460, Math.max(1, used.length) * 20.0, "The number of messages of each size");
    for (int row = 0; row < used.length; row++) {
      int bits = used[row];
      double width = Math.max(1, 250.0 * profile.sizes[bits] / most);
      label(
          "end",
          110,
          row * 20.0 + 13,
          bits == 0 ? "empty" : "from " + Units.bytes(1L << (bits - 1)));
      box(
          "traffic",
          118,
          row * 20.0,
          width,
          16,
          0.8,
          Units.count(profile.sizes[bits]) + " messages");
      label("start", 124 + width, row * 20.0 + 13, Units.count(profile.sizes[bits]));
    }
    page.add("</svg>");
  }
}
