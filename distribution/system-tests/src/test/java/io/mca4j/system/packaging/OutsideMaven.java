package io.mca4j.system.packaging;

import io.mca4j.system.Mca;
import io.mca4j.system.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Builds the project in a test's folder, offline, as if this build had been installed. */
final class OutsideMaven {
  private static final String VERSION = System.getProperty("mca4j.version");

  private final Mca mca;

  OutsideMaven(Mca mca) {
    this.mca = mca;
  }

  Result run(String phase) throws IOException {
    return run(phase, repository(true));
  }

  /** Runs a project that must find mca4j's artifacts by itself, in a folder. */
  Result runWithoutThisBuild(String phase) throws IOException {
    return run(phase, repository(false));
  }

  private Result run(String phase, Path repository) {
    Path mvn = Path.of(System.getProperty("maven.home"), "bin", "mvn");
    mca.env("MAVEN_OPTS", "-XX:TieredStopAtLevel=1");
    return mca.startProgram(
            mvn,
            "-B",
            "--offline",
            "-Daether.offline.protocols=file",
            "-Dmaven.repo.local=" + repository,
            phase)
        .awaitExit()
        .assertSuccess();
  }

  /**
   * Returns a repository with this build's artifacts, and links to the libraries that Maven has
   * fetched.
   */
  private Path repository(boolean withThisBuild) throws IOException {
    Path repository = mca.home().resolve("repository");
    Path fetched = Path.of(System.getProperty("maven.repository"));
    Path ours = Files.createDirectories(repository.resolve("io/mca4j"));
    for (String folder : List.of("", "io")) {
      try (Stream<Path> groups = Files.list(fetched.resolve(folder))) {
        for (Path group : groups.toList()) {
          Path link = repository.resolve(fetched.relativize(group));
          if (!Files.exists(link)) {
            Files.createSymbolicLink(link, group);
          }
        }
      }
    }
    if (!withThisBuild) {
      return repository;
    }
    for (Pom pom : Stream.concat(Stream.of(Pom.ROOT), Pom.modules().stream()).toList()) {
      String name = pom.artifactId() + "-" + VERSION;
      Path folder = Files.createDirectories(ours.resolve(pom.artifactId()).resolve(VERSION));
      Files.copy(pom.file(), folder.resolve(name + ".pom"));
      for (String jar : List.of(name + ".jar", name + "-tests.jar")) {
        Path built = pom.file().resolveSibling("target/" + jar);
        if (Files.exists(built)) {
          Files.copy(built, folder.resolve(jar));
        }
      }
    }
    return repository;
  }
}
