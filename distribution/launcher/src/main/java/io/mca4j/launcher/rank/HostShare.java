package io.mca4j.launcher.rank;

import java.nio.file.Path;
import java.util.List;

/**
 * How many of a job's ranks run on this host, and how many CPUs they have together. A rank that its
 * launcher bound to a core sees only that one.
 */
public record HostShare(int ranks, int cpus) {
  /** The framework property that tells oob the CPUs. */
  public static final String CPUS = "mca4j.host.cpus";

  /** Returns the share of ranks that were started by a process with this folder under /proc. */
  static HostShare under(Path launcher, int ranks, Path cgroups) {
    int own = Runtime.getRuntime().availableProcessors();
    int allowed = 0;
    for (String range : field(launcher.resolve("status"), "Cpus_allowed_list:").split(",", -1)) {
      List<String> ends = List.of(range.split("-", -1));
      if (!range.isEmpty()) {
        allowed += Integer.parseInt(ends.getLast()) - Integer.parseInt(ends.getFirst()) + 1;
      }
    }
    // The JVM's own count heeds a quota, but not one that is above the CPUs of this rank.
    for (Path group = Path.of(cgroups + field(Path.of("/proc/self/cgroup"), "0::"));
        group != null && group.startsWith(cgroups);
        group = group.getParent()) {
      String[] quota = Ancestors.read(group.resolve("cpu.max")).strip().split(" ", -1);
      if (quota.length == 2 && !quota[0].equals("max")) {
        long cpus = Math.ceilDiv(Long.parseLong(quota[0]), Long.parseLong(quota[1]));
        allowed = (int) Math.min(allowed, cpus);
      }
    }
    return new HostShare(ranks, Math.max(own, allowed));
  }

  private static String field(Path file, String label) {
    for (String line : Ancestors.read(file).split("\n", -1)) {
      if (line.startsWith(label)) {
        return line.substring(label.length()).strip();
      }
    }
    return "";
  }
}
