package io.mca4j.launcher.profile;

import io.mca4j.framework.ParameterException;
import io.mca4j.monitor.RecordingComponent;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The profile and the trace that a job was asked for. The ranks record into a folder beside them,
 * where the hosts of a cluster can all reach it.
 */
public final class Outputs {
  /** At some 120 bytes each, this keeps a trace within what Perfetto opens quickly. */
  private static final long MAX_EVENTS = 1_000_000;

  private final @Nullable Path profile;
  private final @Nullable Path trace;
  private final Path folder;
  private final String program;
  private final int size;

  /** Makes the folder, so that a bad path fails before the job starts. One output is not null. */
  public Outputs(
      @Nullable Path profile, @Nullable Path trace, String jobId, String program, int size) {
    this.profile = checked("--profile", profile);
    this.trace = checked("--trace", trace);
    this.program = program;
    this.size = size;
    if (Objects.equals(this.profile, this.trace)) {
      throw new ParameterException(
          "--profile and --trace both name " + profile + ". Give each a file of its own.");
    }
    folder =
        Objects.requireNonNullElse(this.profile, this.trace)
            .resolveSibling(".mca4j-record-" + jobId);
    try {
      Files.createDirectories(
          folder,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    } catch (IOException e) {
      throw new ParameterException("Cannot make " + folder + " for --profile or --trace: " + e);
    }
  }

  private static @Nullable Path checked(String option, @Nullable Path given) {
    if (given == null) {
      return null;
    }
    Path file = given.toAbsolutePath().normalize();
    Path parent = file.getParent();
    String name = String.valueOf(file.getFileName());
    if (name.endsWith(".java") || name.endsWith(".jar")) { // It would overwrite the program.
      throw new ParameterException(
          option
              + " takes the file to write, as in "
              + option
              + " out."
              + (option.equals("--trace") ? "json" : "html")
              + ", not "
              + given
              + ".");
    }
    if (Files.isDirectory(file)
        || parent == null
        || !Files.isDirectory(parent)
        || !Files.isWritable(Files.exists(file) ? file : parent)) {
      throw new ParameterException(
          option
              + " "
              + given
              + " cannot be written. Name a file in a folder that exists and that you may write to.");
    }
    return file;
  }

  /** Returns the framework properties that make a rank record. */
  public Map<String, String> frameworkProperties() {
    return Map.of(
        RecordingComponent.FOLDER,
        folder.toString(),
        RecordingComponent.EVENTS,
        Long.toString(trace == null ? -1 : MAX_EVENTS));
  }

  /**
   * Writes the files and removes the folder, once. Returns the job's status, or 1 for 0 if that
   * fails.
   */
  public synchronized int write(int status) {
    Path taken = folder.resolveSibling(folder.getFileName() + "-read");
    try {
      Files.move(folder, taken, StandardCopyOption.ATOMIC_MOVE);
    } catch (NoSuchFileException byAnotherLauncher) {
      return status;
    } catch (IOException e) {
      return failed(e, status);
    }
    try {
      writeFiles(new Recording(taken, size), status);
      try (Stream<Path> parts = Files.list(taken)) {
        parts.forEach(part -> part.toFile().delete());
      }
      boolean _ = taken.toFile().delete(); // A rank of a failed job may still hold a file on NFS.
      return status;
    } catch (IOException e) {
      return failed(e, status);
    }
  }

  private static int failed(IOException e, int status) {
    System.err.println("mca: cannot write the profile or the trace: " + e);
    return status == 0 ? 1 : status;
  }

  private void writeFiles(Recording recording, int status) throws IOException {
    List<String> caveats = new ArrayList<>();
    if (!recording.missing().isEmpty()) {
      caveats.add(
          "Nothing was recorded by "
              + Units.ranks(recording.missing())
              + ": it made no call, or its host does not share the output's folder.");
      System.err.println("mca: warning: " + caveats.getLast());
    }
    if (status != 0) {
      caveats.add("The job did not end well, so this shows it up to its failure.");
    }
    if (profile != null) {
      Files.writeString(profile, ProfilePage.of(new Profile(recording), program, caveats));
    }
    if (trace != null) {
      try (Writer out = Files.newBufferedWriter(trace)) {
        long dropped = TraceWriter.write(recording, program, out);
        if (dropped > 0) {
          System.err.println(
              "mca: warning: the trace has each rank's first %s calls, sends and matches; %s later ones were dropped."
                  .formatted(Units.count(MAX_EVENTS / size), Units.count(dropped)));
        }
      }
    }
  }
}
