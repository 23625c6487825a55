package io.mca4j.launcher.supervise;

import io.mca4j.launcher.control.App;
import io.mca4j.launcher.rank.HostShare;
import io.mca4j.selector.params.LaunchSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What to run.
 *
 * @param ranks those that this launcher starts
 * @param properties framework properties beyond those of the settings and the session
 */
public record JobPlan(
    String jobId,
    String secret,
    int size,
    HostShare host,
    List<Integer> ranks,
    App app,
    LaunchSettings settings,
    Map<String, String> properties,
    List<String> jvmOptions,
    boolean tagOutput,
    Map<Integer, String> rankOptions) {
  /** Returns this plan with more framework properties, and a JVM option for some of its ranks. */
  public JobPlan with(Map<String, String> more, Map<Integer, String> options) {
    Map<String, String> all = new HashMap<>(properties);
    all.putAll(more);
    return new JobPlan(
        jobId, secret, size, host, ranks, app, settings, all, jvmOptions, tagOutput, options);
  }

  List<String> jvmOptions(int rank) {
    String own = rankOptions.get(rank);
    return own == null ? jvmOptions : Stream.concat(jvmOptions.stream(), Stream.of(own)).toList();
  }

  @Override
  public String toString() {
    return "job " + jobId;
  }
}
