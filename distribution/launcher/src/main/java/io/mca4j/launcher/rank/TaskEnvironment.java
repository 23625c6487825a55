package io.mca4j.launcher.rank;

import io.mca4j.selector.params.LaunchSettings;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What the nearest launcher says of this process, whether or not a wire-up works. Variables are
 * inherited, so those of an outer launcher, and those that belong to a parent, are set aside.
 */
public final class TaskEnvironment {
  private static final List<String> PMIX = List.of("PMIX_NAMESPACE", "PMIX_RANK");
  private static final List<String> PMI = List.of("PMI_FD", "PMI_PORT", "PMI_RANK", "PMI_SIZE");
  private static final List<String> OPEN_MPI =
      List.of("OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK");
  private static final List<String> SLURM =
      List.of("SLURM_STEP_NUM_TASKS", "SLURM_STEP_ID", "SLURM_PROCID");

  // SLURM_NTASKS and SLURM_PROCID are no sign of a task: the batch script has them too.
  private static final List<String> SIZES =
      List.of("OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS");
  private static final List<String> SERVERS = List.of("PMIX_NAMESPACE", "PMI_PORT");

  /** In a list such as {@code 4(x2),3}. */
  private static final Pattern TASKS_OF_NODE = Pattern.compile("(?:^|,)([0-9]{1,9})");

  private final Map<String, String> variables = new HashMap<>(System.getenv());
  private final Map<String, String> settings = new HashMap<>();
  private @Nullable Path launcher;

  /** Reads the environment of this process, and of its ancestors. */
  public TaskEnvironment() {
    boolean pmix = variables.containsKey("PMIX_NAMESPACE");
    boolean pmi = variables.containsKey("PMI_FD");
    // A launcher passes on no socket but its own, so one that is open is the nearest launcher's.
    String socket = Ancestors.socket(ProcessHandle.current(), variables.get("PMI_FD"));
    for (List<String> group : List.of(PMIX, PMI, OPEN_MPI, SLURM)) {
      if (group.stream().anyMatch(variables::containsKey)) {
        var ancestors = Ancestors.sharing(group);
        boolean parents =
            ancestors
                .ranks()
                .anyMatch(
                    rank ->
                        !group.equals(PMI)
                            || socket.isEmpty()
                            || socket.equals(Ancestors.socket(rank, variables.get("PMI_FD"))));
        if (parents
            || (group.equals(PMIX)
                && (!socket.isEmpty() || (ancestors.endAtSlurm() && !isOfThisStep())))) {
          group.forEach(variables::remove);
        } else if (launcher == null) {
          launcher = ancestors.launcher();
        }
      }
    }
    if (pmix && !variables.containsKey("PMIX_NAMESPACE")) {
      settings.put("wireup_pmix_priority", "-1");
    }
    if (pmi && !variables.containsKey("PMI_FD")) {
      settings.put("wireup_pmi_priority", "-1");
    }
  }

  /** The parts of a heterogeneous job share the name of the first. */
  private boolean isOfThisStep() {
    String name = variables.getOrDefault("PMIX_NAMESPACE", "");
    return variables.containsKey("SLURM_HET_SIZE")
        ? name.startsWith("slurm.pmix.")
        : name.equals(
            "slurm.pmix." + variables.get("SLURM_JOB_ID") + "." + variables.get("SLURM_STEP_ID"));
  }

  /** Returns the parameters that keep the wire-ups from what was set aside. */
  public Map<String, String> settings() {
    return settings;
  }

  /** Returns what this task has of its host. Slurm lists each node's tasks, and the most count. */
  public HostShare share() {
    int ranks =
        firstNumber(List.of("OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS"))
            .map(this::number)
            .orElse(0);
    String perNode = variables.getOrDefault("SLURM_STEP_TASKS_PER_NODE", "");
    if (ranks == 0) {
      for (Matcher count = TASKS_OF_NODE.matcher(perNode); count.find(); ) {
        ranks = Math.max(ranks, Integer.parseInt(count.group(1)));
      }
    }
    return launcher == null
        ? new HostShare(1, Runtime.getRuntime().availableProcessors())
        : HostShare.under(launcher, Math.max(1, ranks), Path.of("/sys/fs/cgroup"));
  }

  /** Returns the rank that the wire-up will report. */
  public int rank() {
    return firstNumber(List.of("PMIX_RANK", "PMI_RANK")).map(this::number).orElse(0);
  }

  /** Like {@link #rank()}, but a job with no launcher has it in its settings. */
  public int rank(LaunchSettings settings) {
    return settings
        .text("wireup_direct_rank")
        .filter(text -> text.matches("[0-9]{1,9}"))
        .map(Integer::parseInt)
        .orElseGet(this::rank);
  }

  /** Returns the variable that says that there are, or may be, other tasks. */
  Optional<String> signOfOthers() {
    return (firstNumber(SIZES).isPresent()
            ? SIZES.stream()
                .filter(name -> firstNumber(List.of(name)).isPresent() && number(name) > 1)
            : SERVERS.stream().filter(variables::containsKey))
        .findFirst()
        .map(name -> name + "=" + variables.get(name));
  }

  /**
   * Shows why this task cannot run, where no wire-up can end the job. MPICH's mpiexec takes no
   * notice of a task that exits before it has spoken PMI, and the others would wait for it. So it
   * is told.
   */
  public void giveUp(int status, String message) {
    System.err.println(message);
    Optional<Integer> descriptor = firstNumber(List.of("PMI_FD")).map(this::number);
    if (descriptor.isEmpty() || signOfOthers().isEmpty()) {
      return;
    }
    try (Arena arena = Arena.ofConfined()) {
      if (!Ancestors.socket(ProcessHandle.current(), variables.get("PMI_FD")).isEmpty()) {
        String line = "cmd=abort exitcode=" + status + "\n";
        Linker linker = Linker.nativeLinker();
        linker
            .downcallHandle(
                linker.defaultLookup().findOrThrow("write"),
                FunctionDescriptor.ofVoid(
                    ValueLayout.JAVA_INT, ValueLayout.ADDRESS, ValueLayout.JAVA_LONG))
            .invokeExact((int) descriptor.get(), arena.allocateFrom(line), (long) line.length());
      }
    } catch (Throwable unreachable) {
      // The other tasks then give up at their own deadline.
    }
  }

  private Optional<String> firstNumber(List<String> names) {
    return names.stream()
        .filter(name -> variables.getOrDefault(name, "").matches("[0-9]{1,9}"))
        .findFirst();
  }

  private int number(String name) {
    return Integer.parseInt(variables.getOrDefault(name, "0"));
  }
}
