package io.mca4j.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.gson.Gson;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Runs the assembled bin/mca for one test, with a home, a working folder and a session root of its
 * own, and ends whatever is left afterwards. Use: {@code @RegisterExtension final Mca mca = new
 * Mca();}
 */
public final class Mca implements AfterEachCallback, AutoCloseable {
  /** Generous, since it only tells a hang from a slow machine. */
  public static final Duration DEADLINE = Duration.ofMinutes(2);

  /** The assembled distribution. */
  public static final Path INSTALLATION =
      Path.of(System.getProperty("mca4j.installation")).normalize();

  /** The checkout. */
  public static final Path PROJECT = Path.of(System.getProperty("mca4j.project")).normalize();

  /** The script under test. */
  public static final Path SCRIPT = INSTALLATION.resolve("bin/mca");

  /** A job in {@code mca ps --json}. */
  public record JobRow(String name, String label, String id, int size, List<RankRow> ranks) {}

  /** A rank in {@code mca ps --json}; {@code replay} may be null. */
  public record RankRow(int rank, long pid, int restarts, Replay replay, String shellSocket) {}

  /** Where a restarted rank began. */
  public record Replay(long checkpoint, long events, long sends) {}

  private final Path root;
  private final Map<String, String> environment = new HashMap<>(System.getenv());
  private final List<Running> started = new CopyOnWriteArrayList<>();
  private final Set<ProcessHandle> seen = ConcurrentHashMap.newKeySet();

  public Mca() {
    try {
      root = Files.createTempDirectory("mca");
      Files.createDirectories(home());
      Files.createDirectories(dir());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    environment
        .keySet()
        .removeIf(
            name ->
                name.startsWith("MCA4J_")
                    || name.endsWith("JAVA_OPTIONS")
                    || name.equals("JAVA_TOOL_OPTIONS"));
    env("HOME", home().toString())
        .env("JAVA_HOME", System.getProperty("java.home"))
        .env("MCA4J_mca_session_dir", sessions().toString());
  }

  /** Returns the folder that commands see as HOME. */
  public Path home() {
    return root.resolve("home");
  }

  /** Returns the commands' working folder. */
  public Path dir() {
    return root.resolve("work");
  }

  /** Returns the value of mca_session_dir. */
  public Path sessions() {
    return root.resolve("s");
  }

  /** Sets, or with null removes, a variable for later commands. */
  public Mca env(String name, String value) {
    environment.compute(name, (_, _) -> value);
    return this;
  }

  /** Writes a file, with its folders, under the working folder. */
  public Path write(String name, String text) {
    try {
      Path file = dir().resolve(name);
      Files.createDirectories(file.getParent());
      return Files.writeString(file, text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns a copy of the installation. It keeps its times, and so its start-up caches. */
  public Path copyInstallation() {
    Path copy = dir().resolve("site");
    startProgram("cp", "-a", INSTALLATION, copy).awaitExit().assertSuccess();
    return copy;
  }

  /**
   * Runs mca to its end, with empty standard input. Arguments are taken as text; a Class stands for
   * {@code -cp PATH NAME}, and a collection for its items.
   */
  public Result run(Object... arguments) {
    return start(arguments).closeInput().awaitExit();
  }

  /** Starts mca with arguments as for {@link #run}, and a pipe as its standard input. */
  public Running start(Object... arguments) {
    return startProgram(SCRIPT, Arrays.asList(arguments));
  }

  /** Starts any program in the same surroundings. */
  public Running startProgram(Object... command) {
    var builder =
        new ProcessBuilder(words(Arrays.asList(command)).toList()).directory(dir().toFile());
    builder.environment().clear();
    builder.environment().putAll(environment);
    var running = new Running(builder, root);
    started.add(running);
    return running;
  }

  private static Stream<String> words(Object argument) {
    return switch (argument) {
      case Class<?> main -> Stream.of("-cp", classPathOf(main).toString(), main.getName());
      case Collection<?> items -> items.stream().flatMap(Mca::words);
      default -> Stream.of(argument.toString());
    };
  }

  /** Returns the folder or jar that a class comes from. */
  public static Path classPathOf(Class<?> type) {
    try {
      return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * Returns the words that start a plain java, with mca4j after these entries of the class path.
   */
  public List<Object> java(Object classPath) {
    return List.of(
        Path.of(System.getProperty("java.home"), "bin", "java"),
        "-cp",
        classPath + ":" + run("classpath").assertSuccess().out().strip());
  }

  /** Runs a Gogo command on every rank of a job. */
  public Result shell(String job, String command) {
    return run("shell", "--job", job, "-c", command);
  }

  /** Runs a Gogo command on one rank. */
  public Result shell(String job, int rank, String command) {
    return run("shell", "--job", job, "--rank", rank, "-c", command);
  }

  /** Returns what {@code mca ps --json} shows. */
  public List<JobRow> ps() {
    List<JobRow> jobs =
        List.of(new Gson().fromJson(run("ps", "--json").assertSuccess().out(), JobRow[].class));
    jobs.forEach(
        job -> job.ranks().forEach(rank -> ProcessHandle.of(rank.pid()).ifPresent(seen::add)));
    return jobs;
  }

  /** Waits until a job is listed and meets a condition. */
  public JobRow awaitJob(String name, Predicate<JobRow> condition) {
    return await("job " + name)
        .atMost(DEADLINE)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(200))
        .until(
            () -> ps().stream().filter(job -> job.name().equals(name)).findAny(),
            job -> job.filter(condition).isPresent())
        .orElseThrow();
  }

  /** Waits until a job is listed, which may be before its ranks are ready. */
  public JobRow awaitJob(String name) {
    return awaitJob(name, _ -> true);
  }

  /** Returns the pid of a rank's present JVM. */
  public long pid(String job, int rank) {
    return awaitJob(job).ranks().stream()
        .filter(row -> row.rank() == rank)
        .findAny()
        .orElseThrow()
        .pid();
  }

  /** Sends SIGKILL to a rank, and returns the pid that it had. */
  public long kill(String job, int rank) {
    long pid = pid(job, rank);
    assertThat(ProcessHandle.of(pid).map(ProcessHandle::destroyForcibly))
        .as("the kill of rank %d", rank)
        .contains(true);
    return pid;
  }

  /** Sends a signal, such as INT or STOP, to a process that the test started. */
  public void signal(String name, long pid) {
    startProgram("sh", "-c", "kill -" + name + " " + pid).awaitExit().assertSuccess();
  }

  /**
   * Returns whether a process runs. A zombie, which an orphan stays where init reaps nothing, does
   * not.
   */
  public static boolean isRunning(long pid) {
    try {
      String stat = Files.readString(Path.of("/proc/" + pid + "/stat"));
      return stat.charAt(stat.lastIndexOf(')') + 2) != 'Z';
    } catch (IOException _) {
      return false;
    }
  }

  @Override
  public void afterEach(ExtensionContext context) throws IOException {
    close();
  }

  @Override
  public void close() throws IOException {
    started.forEach(Running::close);
    seen.forEach(ProcessHandle::destroyForcibly);
    try (Stream<Path> files = Files.walk(root)) {
      files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
    } catch (UncheckedIOException _) {
      // A process that is just ending removed its own files.
    }
  }
}
