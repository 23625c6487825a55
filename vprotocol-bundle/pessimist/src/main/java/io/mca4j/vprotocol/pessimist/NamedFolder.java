package io.mca4j.vprotocol.pessimist;

import io.mca4j.framework.McaException;
import io.mca4j.framework.ParameterException;
import io.mca4j.framework.Parameters;
import io.mca4j.wireup.Identity;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A folder that the user named, from which a whole job resumes. It holds a subfolder for each rank,
 * a file that says whose logs these are, and a lock file. Byte 0 of that guards the folder; byte 1
 * + r is locked for as long as rank r lives.
 */
final class NamedFolder implements LogHome {
  private static final String DESCRIPTION = "mca4j.job";
  private static final String LOCK = "mca4j.lock";

  private final Parameters parameters;
  private final Identity identity;
  private final String program;
  private final Path folder;
  private @Nullable FileChannel locks;

  NamedFolder(Parameters parameters, Identity identity, String program) {
    this.parameters = parameters;
    this.identity = identity;
    this.program = program;
    this.folder = parameters.path(PessimistComponent.DIR);
  }

  @Override
  public Storage open() throws IOException {
    FileChannel channel;
    try {
      Files.createDirectories(folder);
      channel =
          FileChannel.open(
              folder.resolve(LOCK),
              Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE),
              PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    } catch (IOException e) {
      throw refusal("is not a folder that can be written (" + e + "). Name another.");
    }
    locks = channel;
    try (FileLock _ = channel.lock(0, 1, false)) {
      claim(channel);
      if (tryLock(channel, 1 + identity.rank(), 1) == null) {
        throw inUse();
      }
      if (!Files.exists(rankFolder(identity.rank()).resolve(Head.NAME))) {
        throw refusal(
            "has lost the log of rank "
                + identity.rank()
                + ", so the job cannot resume. Delete the folder to start over.");
      }
      return FileStorage.in(rankFolder(identity.rank()));
    } catch (IOException | RuntimeException e) {
      release();
      throw e;
    }
  }

  private void claim(FileChannel channel) throws IOException {
    Properties found = readDescription();
    boolean finished = "finished".equals(found.getProperty("state"));
    if (identity.jobId().equals(found.getProperty("run"))) {
      if (finished) {
        throw new McaException(
            "Rank " + identity.rank() + " was restarted after every rank had finished.");
      }
      return;
    }
    try (FileLock everyRank = tryLock(channel, 1, Integer.MAX_VALUE)) {
      if (everyRank == null) {
        throw inUse();
      }
    }
    if (found.isEmpty() || finished) {
      makeEmptyLogs();
    } else if (!program.equals(found.getProperty("program"))
        || !String.valueOf(identity.size()).equals(found.getProperty("ranks"))) {
      throw refusal(
          "holds the logs of `"
              + found.getProperty("program")
              + "` on "
              + found.getProperty("ranks")
              + " ranks, not of `"
              + program
              + "` on "
              + identity.size()
              + ". Run that command to resume it, name another folder, or delete this one.");
    }
    writeDescription("running");
  }

  /** Makes every rank's at once, so that a missing log is always a lost one. */
  private void makeEmptyLogs() throws IOException {
    for (int rank = 0; rank < identity.size(); rank++) {
      Storage storage = FileStorage.in(rankFolder(rank));
      try {
        Log.erase(storage);
        Head.create(storage, rank, identity.size());
      } finally {
        storage.close();
      }
    }
  }

  @Override
  public void markFinished() throws IOException {
    boolean interrupted = Thread.interrupted();
    try (FileLock _ = Objects.requireNonNull(locks).lock(0, 1, false)) {
      writeDescription("finished");
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  @Override
  public void release() {
    FileChannel channel = locks;
    locks = null;
    try {
      if (channel != null) {
        channel.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Properties readDescription() throws IOException {
    Properties found = new Properties();
    try (InputStream in = Files.newInputStream(folder.resolve(DESCRIPTION))) {
      found.load(in);
    } catch (NoSuchFileException e) {
      return found;
    } catch (IllegalArgumentException e) {
      throw refusal("has a damaged " + DESCRIPTION + ". Name another folder, or delete this one.");
    }
    String version = found.getProperty("version", "unknown");
    if (IntStream.rangeClosed(Head.OLDEST_VERSION, Head.VERSION)
        .mapToObj(String::valueOf)
        .noneMatch(version::equals)) {
      throw refusal(
          "holds logs of format version "
              + version
              + ", and this pessimist reads version "
              + Head.OLDEST_VERSION
              + " to "
              + Head.VERSION
              + ". Name another folder, or delete this one.");
    }
    return found;
  }

  private void writeDescription(String state) throws IOException {
    Properties description = new Properties();
    description.putAll(
        Map.of(
            "version",
            String.valueOf(Head.VERSION),
            "program",
            program,
            "ranks",
            String.valueOf(identity.size()),
            "run",
            identity.jobId(),
            "state",
            state));
    Path draft = folder.resolve(DESCRIPTION + ".new");
    try (OutputStream out = Files.newOutputStream(draft)) {
      description.store(out, "The job whose message logs are in this folder");
    }
    // A command's arguments can be private.
    Files.setPosixFilePermissions(draft, PosixFilePermissions.fromString("rw-------"));
    Files.move(draft, folder.resolve(DESCRIPTION), StandardCopyOption.ATOMIC_MOVE);
  }

  private static @Nullable FileLock tryLock(FileChannel channel, long position, long bytes)
      throws IOException {
    try {
      return channel.tryLock(position, bytes, false);
    } catch (OverlappingFileLockException heldInThisProcess) {
      return null;
    }
  }

  private Path rankFolder(int rank) {
    return folder.resolve("rank-" + rank);
  }

  private ParameterException inUse() {
    return refusal(
        "is in use by a job that is still running. End that job, or name another folder.");
  }

  private ParameterException refusal(String problemAndFix) {
    return parameters.invalid(PessimistComponent.DIR, problemAndFix);
  }
}
