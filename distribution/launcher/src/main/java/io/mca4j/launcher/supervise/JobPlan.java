package io.mca4j.launcher.supervise;

import io.mca4j.launcher.control.App;
import io.mca4j.selector.params.LaunchSettings;
import java.util.List;
import java.util.Map;

/**
 * What to run.
 *
 * @param localSize how many of the job's ranks are on this host
 * @param ranks those that this launcher starts
 * @param properties framework properties beyond those of the settings and the session
 */
public record JobPlan(
    String jobId,
    String secret,
    int size,
    int localSize,
    List<Integer> ranks,
    App app,
    LaunchSettings settings,
    Map<String, String> properties,
    List<String> jvmOptions,
    boolean tagOutput) {
  @Override
  public String toString() {
    return "job " + jobId;
  }
}
