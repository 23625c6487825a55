package io.mca4j.launcher.rank;

import io.mca4j.framework.McaException;
import io.mca4j.framework.admin.ComponentState;
import io.mca4j.framework.admin.Selector;
import io.mca4j.launcher.container.Container;
import io.mca4j.launcher.container.Installation;
import io.mca4j.launcher.session.Session;
import io.mca4j.wireup.Identity;
import io.mca4j.wireup.Wiring;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The job of mpirun, mpiexec or srun, as a container's wire-up shows it. Threads: any. */
public record ForeignJob(Container container, TaskEnvironment task) {
  /** The framework property with the rank that the wire-up will report. */
  public static final String RANK = "mca4j.rank";

  /** Makes the container of this task, with these framework properties. */
  public static ForeignJob of(
      Installation installation,
      Session session,
      TaskEnvironment task,
      Map<String, String> properties) {
    Map<String, String> all = new HashMap<>(properties);
    all.putIfAbsent(RANK, Integer.toString(task.rank()));
    all.put(HostShare.CPUS, Integer.toString(task.share().cpus()));
    return new ForeignJob(
        Container.create(installation, session.folder().resolve("felix"), all), task);
  }

  /**
   * Returns this rank's place after the first selection, or throws if it has lost sight of the
   * other tasks.
   */
  public Identity identity() {
    Identity identity = container.service(Wiring.class).identity();
    Optional<String> others = task.signOfOthers();
    if (identity.size() > 1 || others.isEmpty()) {
      return identity;
    }
    List<ComponentState> wireups =
        container.service(Selector.class).frameworks().stream()
            .filter(framework -> framework.info().name().equals("wireup"))
            .flatMap(framework -> framework.components().stream())
            .filter(component -> !component.name().equals("single"))
            .toList();
    if (wireups.stream().anyMatch(component -> component.state() == ComponentState.State.ACTIVE)) {
      return identity;
    }
    throw new McaException(
        "This is one of several tasks ("
            + others.get()
            + "), but no wire-up works, so each would run alone."
            + " Under Slurm, give srun --mpi=pmix or --mpi=pmi2."
            + wireups.stream()
                .map(component -> "\n  " + component.name() + ": " + component.reason())
                .collect(Collectors.joining()));
  }

  /**
   * Shows a message, and has the launcher end the other ranks if there are any and it can be
   * reached.
   */
  public void abort(int status, String message) {
    System.out.flush();
    try {
      Wiring wiring = container.service(Wiring.class);
      if (wiring.identity().size() > 1) {
        wiring.abort(status, message);
        return;
      }
    } catch (McaException | IllegalStateException unwired) {
      // The first selection did not get that far.
    }
    task.giveUp(status, message);
  }
}
