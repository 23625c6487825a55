package io.mca4j.launcher.container;

import io.mca4j.framework.McaException;
import java.io.File;
import java.io.IOException;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The unpacked distribution that this JVM runs from. */
public record Installation(Path home) {
  /** The system property, set by bin/mca, that names the folder. */
  public static final String PROPERTY = "mca4j.home";

  /** Where the jar that Maven projects depend on carries a copy of the distribution. */
  private static final String EMBEDDED = "META-INF/mca4j";

  /** Returns the installation of a JVM that bin/mca, or its launcher, started. */
  public static Installation current() {
    String home = System.getProperty(PROPERTY);
    if (home == null) {
      throw new McaException("The launcher must be started by bin/mca.");
    }
    return new Installation(Path.of(home));
  }

  /** Returns the installation whose lib folder this class comes from, if it does. */
  public static Optional<Installation> ofClassPath() {
    Path jar = origin(Installation.class);
    return jar.endsWith("lib/launcher.jar")
        ? Optional.of(new Installation(jar.resolve("../..").normalize()))
        : Optional.empty();
  }

  /** Returns the copy that the class path carries, after unpacking it into {@code home}. */
  public static Installation unpack(Path home) throws IOException {
    URL script = Installation.class.getResource("/" + EMBEDDED + "/bin/mca");
    if (script == null) {
      throw new McaException(
          McaException.Kind.UNSUPPORTED,
          "The class path lacks mca4j's components. Add what 'mca classpath' prints, or depend on io.mca4j:mca4j.");
    }
    if (!(script.openConnection() instanceof JarURLConnection connection)) {
      return new Installation(path(script).resolve("../..").normalize());
    }
    try (FileSystem jar = FileSystems.newFileSystem(path(connection.getJarFileURL()));
        Stream<Path> entries = Files.walk(jar.getPath(EMBEDDED))) {
      for (Path entry : entries.toList()) {
        Files.copy(entry, home.resolve(jar.getPath(EMBEDDED).relativize(entry).toString()));
      }
    }
    return new Installation(home);
  }

  /** Returns the jar or folder that a class comes from. */
  public static Path origin(Class<?> type) {
    return path(type.getProtectionDomain().getCodeSource().getLocation());
  }

  static Path path(URL file) {
    try {
      return Path.of(file.toURI());
    } catch (URISyntaxException e) {
      throw new McaException("The class path has the unusable entry " + file, e);
    }
  }

  /** Returns the jars that a rank has on its class path, before the program's. */
  public List<Path> classPath() {
    return jarsIn(home.resolve("lib"));
  }

  /** Returns a class path as the JDK's tools take it. */
  public static String join(List<Path> classPath) {
    return classPath.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator));
  }

  /** Returns the bundles that every container gets: those of the OSGi runtime, then mca4j's. */
  List<Path> bundles() {
    return Stream.concat(
            jarsIn(home.resolve("bundles/osgi")).stream(), jarsIn(home.resolve("bundles")).stream())
        .toList();
  }

  /** Returns the jars in a folder, by name. */
  public static List<Path> jarsIn(Path folder) {
    try (Stream<Path> files = Files.list(folder)) {
      return files.filter(file -> file.toString().endsWith(".jar")).sorted().toList();
    } catch (IOException e) {
      throw new McaException("Cannot list the jars in " + folder + ": " + e, e);
    }
  }
}
