package io.mca4j.launch;

import io.mca4j.framework.McaException;
import io.mca4j.launcher.container.Installation;
import io.mca4j.launcher.session.Sessions;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Runs a main class on several ranks of this machine, each in a new JVM with this JVM's class path.
 *
 * {@snippet :
 * Outcome outcome = Launch.of(Hello.class).ranks(2).parameter("oob", "tcp").run().orThrow();
 * }
 *
 * <p>Threads: one at a time; separate launches may run at once.
 */
public final class Launch {
  private static final Duration STOP_GRACE = Duration.ofSeconds(10);

  private final Class<?> main;
  private final List<String> options = new ArrayList<>();
  private List<String> arguments = List.of();
  private int ranks = 1;
  private Duration timeout = Duration.ofMinutes(10);

  private Launch(Class<?> main) {
    this.main = main;
  }

  /** Prepares a job of one rank that runs this class's main method. */
  public static Launch of(Class<?> main) {
    return new Launch(main);
  }

  /** Sets the number of ranks. */
  public Launch ranks(int count) {
    ranks = count;
    return this;
  }

  /** Sets a parameter, as {@code --mca} does. */
  public Launch parameter(String key, String value) {
    Collections.addAll(options, "--mca", key, value);
    return this;
  }

  /** Adds an option of each rank's JVM. */
  public Launch jvmOption(String option) {
    options.add("--jvm=" + option);
    return this;
  }

  /** Sets the program's arguments. */
  public Launch arguments(String... values) {
    arguments = List.of(values);
    return this;
  }

  /** Sets how long the job may run. The default is 10 minutes. */
  public Launch timeout(Duration limit) {
    timeout = limit;
    return this;
  }

  /**
   * Runs the job with empty standard input, and blocks until it has ended.
   *
   * @throws McaException if it cannot be started, or, after it has been stopped, if the time is up
   *     or the thread is interrupted
   */
  public Outcome run() {
    Path scratch = null;
    try {
      scratch = Files.createTempDirectory("mca4j-launch");
      Path out = scratch.resolve("out");
      Path err = scratch.resolve("err");
      Path mca = Installation.unpack(scratch.resolve("mca4j")).home().resolve("bin/mca");
      List<String> command =
          new ArrayList<>(List.of("sh", mca.toString(), "run", "-n", Integer.toString(ranks)));
      command.addAll(options);
      Collections.addAll(
          command,
          "-cp",
          System.getProperty("java.class.path") + File.pathSeparator + Installation.origin(main),
          main.getName());
      command.addAll(arguments);
      var builder =
          new ProcessBuilder(command)
              .redirectInput(new File("/dev/null"))
              .redirectOutput(out.toFile())
              .redirectError(err.toFile());
      builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
      // This copy is gone before a start-up cache could pay.
      builder.environment().put("MCA4J_AOT", "off");
      Process launcher = builder.start();
      if (!endsInTime(launcher)) {
        String why =
            Thread.currentThread().isInterrupted()
                ? "the thread was interrupted"
                : "it ran for longer than " + timeout;
        throw new McaException(
            "The job was stopped because " + why + ". Its output:\n" + read(out) + read(err));
      }
      return new Outcome(launcher.exitValue(), read(out), read(err));
    } catch (IOException e) {
      throw new McaException("Cannot run " + main.getName() + ": " + e, e);
    } finally {
      if (scratch != null) {
        Sessions.remove(scratch);
      }
    }
  }

  private boolean endsInTime(Process launcher) {
    Thread stopper = new Thread(launcher::destroy);
    Runtime.getRuntime().addShutdownHook(stopper);
    try {
      return launcher.waitFor(timeout);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      return false;
    } finally {
      launcher.destroy();
      launcher
          .onExit()
          .completeOnTimeout(launcher, STOP_GRACE.toMillis(), TimeUnit.MILLISECONDS)
          .join()
          .destroyForcibly();
      Runtime.getRuntime().removeShutdownHook(stopper);
    }
  }

  private static String read(Path file) throws IOException {
    return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
  }
}
