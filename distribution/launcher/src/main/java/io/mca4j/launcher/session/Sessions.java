package io.mca4j.launcher.session;

import io.mca4j.framework.McaException;
import io.mca4j.framework.ParameterException;
import io.mca4j.shell.wire.Codec;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The sessions under one user's root folder. A session is live while its launcher holds the lock on
 * its lock file, which the kernel drops however that process ends. Failures throw {@link
 * McaException}.
 */
public final class Sessions {
  /** The number is the format's: the jobs of a release with another are not listed. */
  static final String STATUS = "status.2";

  private static final int MAX_STATUS_BYTES = 16 << 20;
  private static final String LOCK = "lock";

  /** Nothing else under the root is ever removed. */
  private static final Pattern FOLDER = Pattern.compile("j[0-9]+-[0-9a-f]{8}");

  private static final Pattern NAME = Pattern.compile("[^\\p{Cntrl}]{1,200}");

  /**
   * A Unix socket's path has room for 107 bytes, and a rank's sockets add up to 34 to the root's.
   */
  private static final int MAX_ROOT_BYTES = 72;

  private static final int WRITABLE_BY_OTHERS = 0b000_010_010;

  /**
   * Closing any descriptor of a file drops this process's lock on it, so its own are never probed.
   */
  private static final Set<Path> OWN = ConcurrentHashMap.newKeySet();

  private final Path root;

  public Sessions(Path root) {
    this.root = root.toAbsolutePath().normalize();
  }

  /** Returns the running jobs, by name. */
  public List<JobStatus> list() {
    if (!Files.exists(root, LinkOption.NOFOLLOW_LINKS)) {
      return List.of();
    }
    Map<String, JobStatus> jobs = new HashMap<>();
    try {
      checkRoot();
      for (Path folder : folders()) {
        status(folder).ifPresent(part -> jobs.merge(part.id(), part, Sessions::merge));
      }
    } catch (IOException e) {
      throw unusable(root, e);
    }
    return jobs.values().stream()
        .sorted(Comparator.comparing(JobStatus::name).thenComparing(JobStatus::id))
        .toList();
  }

  /** Returns the running job that has this name or id, or throws {@link ParameterException}. */
  public JobStatus find(String name) {
    List<JobStatus> jobs = list();
    List<JobStatus> found =
        jobs.stream().filter(job -> job.name().equals(name) || job.id().equals(name)).toList();
    if (found.size() > 1) {
      String ids = found.stream().map(JobStatus::id).collect(Collectors.joining(", "));
      throw new ParameterException("Several jobs are named '" + name + "'. Give an id: " + ids);
    }
    if (found.isEmpty()) {
      String names = jobs.stream().map(JobStatus::name).collect(Collectors.joining(", "));
      String running = jobs.isEmpty() ? "None is running." : "Running: " + names;
      throw new ParameterException("No job is named '" + name + "'. " + running);
    }
    return found.getFirst();
  }

  /**
   * Removes stale sessions and makes a new one.
   *
   * @param name the job's name; by default the session's id
   * @param exclusive whether to refuse a name that a running job has
   */
  public Session create(@Nullable String name, String label, boolean exclusive) {
    if (name != null && !NAME.matcher(name).matches()) {
      throw new ParameterException(
          "A job's name has 1 to 200 characters and no control character.");
    }
    if (root.toString().getBytes(StandardCharsets.UTF_8).length > MAX_ROOT_BYTES) {
      throw new ParameterException(
          ("The session folder %s is too long for the Unix sockets in it. Set mca_session_dir so"
                  + " that it has at most %s bytes.")
              .formatted(root, MAX_ROOT_BYTES));
    }
    try {
      Session.ownerOnlyFolder(root);
      checkRoot();
      try (FileChannel turn = openLock(root.resolve(".mca4j-lock"))) {
        turn.lock();
        for (Path folder : folders()) {
          if (!isLive(folder)) {
            remove(folder);
          }
        }
        boolean claims = name != null && exclusive;
        if (claims && list().stream().anyMatch(job -> job.name().equals(name))) {
          throw new ParameterException(
              "A job named '" + name + "' is running. Choose another --name.");
        }
        var session = new Session(Session.ownerOnlyFolder(root.resolve(newId())), name, label);
        if (claims) {
          session.publish(session.id(), 0, List.of());
        }
        return session;
      }
    } catch (IOException e) {
      throw unusable(root, e);
    }
  }

  /** Returns a name that is unique to this run, and fit to be a job's id. */
  public static String newId() {
    return "j" + ProcessHandle.current().pid() + "-" + Session.randomText(4);
  }

  /** Returns this host's name. Asking InetAddress could wait for a name server. */
  public static String host() throws IOException {
    return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
  }

  static FileChannel lock(Path folder) throws IOException {
    OWN.add(folder);
    FileChannel file = openLock(folder.resolve(LOCK));
    file.lock();
    return file;
  }

  private void checkRoot() throws IOException {
    Object self = Files.getAttribute(Path.of("/proc/self"), "unix:uid");
    // Another user's link could be pointed elsewhere after the check.
    for (Object owner :
        List.of(
            Files.getAttribute(root, "unix:uid"),
            Files.getAttribute(root, "unix:uid", LinkOption.NOFOLLOW_LINKS))) {
      if (!owner.equals(self)) {
        throw new ParameterException(
            ("The session folder %s belongs to another user (uid %s). Set mca_session_dir to a"
                    + " folder of your own.")
                .formatted(root, owner));
      }
    }
    if (((Integer) Files.getAttribute(root, "unix:mode") & WRITABLE_BY_OTHERS) != 0) {
      throw new ParameterException(
          "Other users can write to the session folder "
              + root
              + ". Run chmod go-w on it, or set mca_session_dir to a folder of your own.");
    }
  }

  private List<Path> folders() throws IOException {
    try (Stream<Path> entries = Files.list(root)) {
      return entries
          .filter(entry -> FOLDER.matcher(String.valueOf(entry.getFileName())).matches())
          .toList();
    }
  }

  private static Optional<JobStatus> status(Path folder) throws IOException {
    try (InputStream in = Files.newInputStream(folder.resolve(STATUS))) {
      return isLive(folder)
          ? Optional.of(Codec.read(in, JobStatus.class, MAX_STATUS_BYTES))
          : Optional.empty();
    } catch (NoSuchFileException _) {
      return Optional.empty();
    }
  }

  private static JobStatus merge(JobStatus one, JobStatus other) {
    return new JobStatus(
        one.name(),
        one.label(),
        one.id(),
        one.size(),
        Stream.concat(one.ranks().stream(), other.ranks().stream())
            .sorted(Comparator.comparingInt(RankStatus::rank))
            .toList());
  }

  private static synchronized boolean isLive(Path folder) throws IOException {
    if (OWN.contains(folder)) {
      return true;
    }
    try (FileChannel lock = FileChannel.open(folder.resolve(LOCK))) {
      return lock.tryLock(0, Long.MAX_VALUE, true) == null;
    } catch (NoSuchFileException _) {
      return false;
    }
  }

  private static FileChannel openLock(Path file) throws IOException {
    return FileChannel.open(
        file,
        Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE),
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
  }

  /** Removes a folder as far as it can, following no link. The next run takes what is left. */
  public static void remove(Path path) {
    try {
      if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
        try (Stream<Path> entries = Files.list(path)) {
          entries.forEach(Sessions::remove);
        }
      }
      Files.deleteIfExists(path);
    } catch (IOException | UncheckedIOException _) {
      // Another launcher is removing it too, or an orphaned rank still writes there.
    }
  }

  static McaException unusable(Path folder, IOException e) {
    return new McaException(
        "Cannot use the session folder %s (%s: %s). Set mca_session_dir to another."
            .formatted(folder, e.getClass().getSimpleName(), e.getMessage()),
        e);
  }
}
