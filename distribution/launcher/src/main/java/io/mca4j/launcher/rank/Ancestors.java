package io.mca4j.launcher.rank;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The processes from which this one has inherited some variables, as /proc shows them.
 *
 * @param chain the parent, its parent and so on, for as long as they have the same values
 * @param launcher the folder under /proc of the next one, which set the values
 */
record Ancestors(List<ProcessHandle> chain, Path launcher) {
  static Ancestors sharing(List<String> names) {
    List<String> own =
        names.stream()
            .filter(name -> System.getenv(name) != null)
            .map(name -> name + "=" + System.getenv(name))
            .toList();
    List<ProcessHandle> chain = new ArrayList<>();
    Optional<ProcessHandle> next = ProcessHandle.current().parent();
    while (next.isPresent()
        && List.of(read(folder(next.get()).resolve("environ")).split("\0", -1)).containsAll(own)) {
      chain.add(next.get());
      next = next.get().parent();
    }
    return new Ancestors(chain, folder(next.orElseGet(ProcessHandle::current)));
  }

  /** Returns whether the launcher is Slurm's daemon of a step. */
  boolean endAtSlurm() {
    return read(launcher.resolve("comm")).startsWith("slurmstepd");
  }

  /** Returns those that are ranks, which the selector's thread gives away. */
  Stream<ProcessHandle> ranks() {
    return chain.stream()
        .filter(
            process ->
                Stream.ofNullable(folder(process).resolve("task").toFile().listFiles())
                    .flatMap(Stream::of)
                    .anyMatch(
                        thread ->
                            read(thread.toPath().resolve("comm")).startsWith("mca4j-selector")));
  }

  /** Returns the name of the socket that a process has under a descriptor, or nothing. */
  static String socket(ProcessHandle process, @Nullable String descriptor) {
    try {
      String target =
          descriptor == null
              ? ""
              : Files.readSymbolicLink(Path.of(folder(process) + "/fd/" + descriptor)).toString();
      return target.startsWith("socket:") ? target : "";
    } catch (IOException closed) {
      return "";
    }
  }

  private static Path folder(ProcessHandle process) {
    return Path.of("/proc", Long.toString(process.pid()));
  }

  static String read(Path file) {
    try {
      return Files.readString(file, StandardCharsets.ISO_8859_1);
    } catch (IOException anotherUsersOrGone) {
      return "";
    }
  }
}
