package io.mca4j.launcher.session;

import io.mca4j.framework.McaException;
import io.mca4j.shell.wire.Codec;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The owner-only folder of one launcher, which holds a lock on it while it lives. Failures throw
 * {@link McaException}.
 */
public final class Session implements AutoCloseable {
  private final Path folder;
  private final FileChannel lock;
  private final String name;
  private final String label;
  private boolean closed;

  /**
   * Takes the lock of a folder that is new, or that this process locked before an exec.
   *
   * @param name the job's name; by default the session's id
   */
  public Session(Path folder, @Nullable String name, String label) throws IOException {
    this.folder = folder;
    lock = Sessions.lock(folder);
    this.name = name == null ? id() : name;
    this.label = label;
  }

  /** Returns a name that is unique to this run, and fit to be a job's id. */
  public String id() {
    return String.valueOf(folder.getFileName());
  }

  /** Returns the folder. */
  public Path folder() {
    return folder;
  }

  /** Returns a rank's folder, which exists. */
  public Path rankFolder(int rank) {
    return ownerOnlyFolder(folder.resolve(Integer.toString(rank)));
  }

  /** Returns where a rank's shell listens. */
  public Path shellSocket(int rank) {
    return folder.resolve(rank + "/shell");
  }

  /** Returns the framework properties that tell a rank's bundles of its files here. */
  public Map<String, String> frameworkProperties(int rank) {
    return Map.of(
        "mca4j.rank",
        Integer.toString(rank),
        "mca4j.state",
        ownerOnlyFolder(rankFolder(rank).resolve("state")).toString(),
        "mca4j.shell.socket",
        shellSocket(rank).toString());
  }

  /**
   * Shows these ranks to {@code mca ps} and {@code mca shell}. Sessions with one job id show as one
   * job.
   */
  public synchronized void publish(String jobId, int size, List<RankStatus> ranks) {
    if (closed) {
      return;
    }
    try {
      var job = new JobStatus(name.equals(id()) ? jobId : name, label, jobId, size, ranks);
      Path draft = Files.write(folder.resolve("status.new"), Codec.encode(job));
      Files.move(draft, folder.resolve(Sessions.STATUS), StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw Sessions.unusable(folder, e);
    }
  }

  /** Removes the folder. Calling it again is harmless. */
  @Override
  public synchronized void close() {
    closed = true;
    Sessions.remove(folder);
    try {
      lock.close();
    } catch (IOException e) {
      throw Sessions.unusable(folder, e);
    }
  }

  /** Returns a folder, after making it and its missing parents for the owner alone. */
  public static Path ownerOnlyFolder(Path folder) {
    try {
      return Files.createDirectories(
          folder,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    } catch (IOException e) {
      throw Sessions.unusable(folder, e);
    }
  }

  /**
   * Returns random bytes as hexadecimal text. The kernel's generator is ready sooner than {@code
   * SecureRandom}.
   */
  public static String randomText(int bytes) {
    try (var random = new java.io.FileInputStream("/dev/urandom")) {
      byte[] drawn = new byte[bytes];
      new java.io.DataInputStream(random).readFully(drawn);
      return HexFormat.of().formatHex(drawn);
    } catch (IOException e) {
      throw new McaException("Cannot read /dev/urandom: " + e.getMessage(), e);
    }
  }
}
