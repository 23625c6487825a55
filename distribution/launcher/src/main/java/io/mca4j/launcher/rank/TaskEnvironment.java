package io.mca4j.launcher.rank;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What a launcher's variables say of this process, whether or not a wire-up works. */
public final class TaskEnvironment {
  // Slurm's come last, because mpirun and mpiexec start their daemons with srun. SLURM_NTASKS and
  // SLURM_PROCID are no sign of a task: the batch script has them too.
  private static final List<String> SIZES =
      List.of("OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS");
  private static final List<String> RANKS = List.of("PMIX_RANK", "PMI_RANK");
  private static final List<String> SERVERS = List.of("PMIX_NAMESPACE", "PMI_PORT");

  private final Map<String, String> variables;

  public TaskEnvironment(Map<String, String> variables) {
    this.variables = variables;
  }

  /** Returns the rank that the wire-up will report. */
  public int rank() {
    // Under Hydra, PMIX_RANK is that of its proxy.
    boolean hydra = variables.containsKey("MPI_LOCALRANKID") && variables.containsKey("PMI_FD");
    return firstNumber(hydra ? RANKS.reversed() : RANKS).map(this::number).orElse(0);
  }

  /** Returns the variable that says that there are, or may be, other tasks. */
  Optional<String> signOfOthers() {
    Optional<String> size = firstNumber(SIZES);
    return (size.isPresent()
            ? size.filter(name -> number(name) > 1)
            : SERVERS.stream().filter(variables::containsKey).findFirst())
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
      if (Files.readSymbolicLink(Path.of("/proc/self/fd/" + descriptor.get()))
          .toString()
          .startsWith("socket:")) {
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
