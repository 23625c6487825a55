package io.mca4j.launcher;

import io.mca4j.framework.ParameterException;
import io.mca4j.launcher.container.Container;
import io.mca4j.launcher.profile.Outputs;
import io.mca4j.launcher.session.Session;
import io.mca4j.launcher.supervise.JobPlan;
import io.mca4j.launcher.supervise.Rendezvous;
import io.mca4j.launcher.supervise.SupervisedJob;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that record or debug a job, as a picocli mixin. */
final class InspectionOptions {
  private static final int DEFAULT_PORT = 5005;
  private static final String JOIN_TIMEOUT = "wireup_local_timeout";

  @Option(
      names = "--profile",
      paramLabel = "FILE.html",
      description = "Writes a page that shows where the job's time goes.")
  private @Nullable Path profile;

  @Option(
      names = "--trace",
      paramLabel = "FILE.json",
      description = "Writes each call and message, for Perfetto.")
  private @Nullable Path trace;

  @Option(
      names = "--debug",
      paramLabel = "RANK[:PORT]",
      description = "Has a rank wait for a debugger on loopback (default port: 5005).")
  private @Nullable String debug;

  boolean isEmpty() {
    return profile == null && trace == null && debug == null;
  }

  /** Runs the plan as these options change it, and returns the exit status. */
  int run(JobPlan plan, Session session, Rendezvous rendezvous) throws InterruptedException {
    Map<Integer, String> options = debug == null ? Map.of() : debugger(debug, plan.size());
    if (profile == null && trace == null) {
      return new SupervisedJob(plan.with(Map.of(), options), session, rendezvous).run();
    }
    String program = plan.properties().getOrDefault(Container.PROGRAM, "");
    Outputs outputs = new Outputs(profile, trace, plan.jobId(), program, plan.size());
    boolean writes = plan.ranks().contains(0);
    if (writes) {
      Runtime.getRuntime().addShutdownHook(new Thread(() -> outputs.write(1), "mca-profile"));
    }
    JobPlan recorded = plan.with(outputs.frameworkProperties(), options);
    int status = new SupervisedJob(recorded, session, rendezvous).run();
    // A rank that fails has its launcher kill the others, perhaps before rank 0 could write.
    return writes || status != 0 ? outputs.write(status) : status;
  }

  /** The other ranks must wait for as long as the user takes to attach. */
  void addTo(McaOptions parameters) {
    if (debug != null && parameters.read().text(JOIN_TIMEOUT).isEmpty()) {
      Collections.addAll(parameters.flags, JOIN_TIMEOUT, "1h");
    }
  }

  private static Map<Integer, String> debugger(String text, int size) {
    String[] parts = text.split(":", -1);
    boolean numbers = text.matches("\\d{1,9}(:\\d{1,5})?");
    int port = numbers && parts.length > 1 ? Integer.parseInt(parts[1]) : DEFAULT_PORT;
    if (!numbers || Integer.parseInt(parts[0]) >= size || port > 0xFFFF) {
      throw new ParameterException(
          "--debug %s is not a rank from 0 to %s, with or without a port, as in --debug 0:5005."
              .formatted(text, size - 1));
    }
    return Map.of(
        Integer.valueOf(parts[0]),
        "-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,address=127.0.0.1:" + port);
  }
}
