package io.mca4j.launcher;

import io.mca4j.framework.ParameterException;
import io.mca4j.launcher.container.Container;
import io.mca4j.launcher.container.Installation;
import io.mca4j.launcher.control.App;
import io.mca4j.launcher.session.Session;
import io.mca4j.selector.params.LaunchSettings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The program and how to run it, as a picocli mixin. */
final class AppOptions {
  private static final String THREAD_MULTIPLE = "mca_thread_multiple";

  @Option(
      names = {"-cp", "--class-path"},
      paramLabel = "PATH",
      description =
          "Folders and jars of the program, separated by colons. DIR/* stands for every jar in"
              + " DIR.")
  @Nullable String classPath;

  @Option(
      names = "--mpi",
      paramLabel = "API",
      description =
          "Which package named mpi the program sees: openmpi or mpj (default: the one that it was written for).")
  private @Nullable MpiApi api;

  @Option(
      names = {"-J", "--jvm"},
      paramLabel = "OPTION",
      description = "Passes an option to each rank's JVM, as in -J-Xmx2g.")
  private List<String> jvmOptions = new ArrayList<>();

  @Option(
      names = "--deploy",
      paramLabel = "DIR",
      description = "Deploys the bundles in a folder, and follows its changes while the job runs.")
  private @Nullable Path deploy;

  @Parameters(
      index = "0",
      paramLabel = "APP",
      description =
          "A jar, a bundle, a .java file, a main class, or an example: cg, collectives, ep,"
              + " heat, pingpong, ring, sort, stream.")
  String app = "";

  @Parameters(index = "1..*", paramLabel = "ARG", description = "The program's arguments.")
  List<String> arguments = new ArrayList<>();

  private boolean threadedMpi;

  /** Finds the program. A source file is compiled into the session's folder. */
  App resolve(Session session) {
    var resolver = new AppResolver(Installation.current(), classPath, arguments, api);
    App resolved = resolver.resolve(app, session.folder().resolve("classes"));
    jvmOptions.addAll(0, resolver.jvmOptions);
    threadedMpi = resolver.isThreadedMpi();
    return resolved;
  }

  /**
   * Returns the settings for the program that was resolved. MPI programs take it for granted that
   * their threads may call at once, which a logged job cannot allow.
   */
  LaunchSettings settings(McaOptions parameters, LaunchSettings given) {
    return threadedMpi && given.text(THREAD_MULTIPLE).isEmpty() && !McaOptions.namesProtocol(given)
        ? parameters.readWith(Map.of(THREAD_MULTIPLE, "true"))
        : given;
  }

  List<String> jvmOptions() {
    for (String option : jvmOptions) {
      if (!option.startsWith("-") && !option.startsWith("@")) {
        throw new ParameterException(
            "'"
                + option
                + "' is not a JVM option. Write each as one word, as in -J-Xmx2g or"
                + " -J--add-modules=jdk.incubator.vector");
      }
    }
    return jvmOptions;
  }

  /** Returns the framework properties that these options set. */
  Map<String, String> frameworkProperties() {
    String program =
        Stream.concat(Stream.of(app), arguments.stream()).collect(Collectors.joining(" "));
    if (deploy == null) {
      return Map.of(Container.PROGRAM, program);
    }
    if (!Files.isDirectory(deploy)) {
      throw new ParameterException("--deploy " + deploy + " is not a folder. Create it first.");
    }
    return Map.of(Container.PROGRAM, program, "mca4j.deploy", deploy.toAbsolutePath().toString());
  }
}
