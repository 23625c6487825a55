package io.mca4j.launcher.profile;

import io.mca4j.shell.report.Table;
import java.util.List;
import java.util.Locale;

/** Numbers for people. */
final class Units {
  private Units() {}

  static String time(long ns) {
    return ns >= 1_000_000_000 ? scaled(ns / 1e9, "s") : scaled(ns / 1e6, "ms");
  }

  static String bytes(long bytes) {
    int unit = Math.max(0, Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes)) / 10;
    String name = List.of("B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB").get(unit);
    long step = 1L << (10 * unit);
    return bytes % step == 0 ? bytes / step + " " + name : scaled((double) bytes / step, name);
  }

  private static String scaled(double value, String unit) {
    return String.format(
        Locale.ROOT, value < 10 ? "%.2f %s" : value < 100 ? "%.1f %s" : "%.0f %s", value, unit);
  }

  static String count(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }

  static String percent(long part, long whole) {
    return Math.round(100.0 * part / Math.max(1, whole)) + "%";
  }

  static String ranks(List<Integer> ascending) {
    return (ascending.size() == 1 ? "rank " : "ranks ") + Table.ranges(ascending);
  }
}
