package io.mca4j.launcher;

import io.mca4j.framework.ParameterException;
import io.mca4j.launcher.container.Installation;
import io.mca4j.launcher.control.App;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out what kind of program APP is, once for the job. What cannot run throws {@link
 * ParameterException}.
 */
final class AppResolver {
  private static final String EXAMPLES = "io.mca4j.examples.";
  private static final List<String> EXAMPLE_NAMES =
      List.of("cg", "collectives", "ep", "heat", "pingpong", "ring", "sort", "stream");

  private final Installation installation;
  private final List<Path> classPath;
  private final List<String> arguments;
  private final @Nullable MpiApi chosenApi;
  private boolean threadedMpi;

  /** What {@code java -jar} would take from the manifest of the program that was resolved. */
  final List<String> jvmOptions = new ArrayList<>();

  AppResolver(
      Installation installation,
      @Nullable String classPath,
      List<String> arguments,
      @Nullable MpiApi chosenApi) {
    this.chosenApi = chosenApi;
    this.installation = installation;
    this.classPath = classPath == null ? List.of() : expand(classPath);
    this.arguments = arguments;
  }

  App resolve(String app, Path classes) {
    try {
      Path file = Path.of(app).toAbsolutePath();
      boolean source = app.endsWith(".java");
      if (source || app.endsWith(".jar") || app.contains("/")) {
        if (!Files.isRegularFile(file)) {
          throw new ParameterException("There is no file " + app + ".");
        }
        return source ? source(Path.of(app), classes) : jar(file);
      }
      List<Path> searched = classPath.isEmpty() ? List.of(Path.of("").toAbsolutePath()) : classPath;
      if (holds(searched, app)) {
        return program(app, searched, MpiApi.OPENMPI);
      }
      String example =
          app.isEmpty() ? "" : EXAMPLES + Character.toUpperCase(app.charAt(0)) + app.substring(1);
      if (EXAMPLE_NAMES.contains(app)) {
        Path examples = installation.home().resolve("share/examples.jar");
        return app(false, example, concat(List.of(examples), classPath), chosenApi);
      }
      throw new ParameterException(
          ("'%s' is not a class in %s nor an example (%s). APP is a .jar file, a .java file, a"
                  + " main class that -cp leads to, or an example.")
              .formatted(app, Installation.join(searched), String.join(", ", EXAMPLE_NAMES)));
    } catch (IOException e) {
      throw new ParameterException("Cannot read " + app + ": " + e.getMessage());
    }
  }

  /** Returns whether the program that was resolved uses MPI, and may start threads. */
  boolean isThreadedMpi() {
    return threadedMpi;
  }

  /** Reports the errors against the API that the source looks written for, if neither will do. */
  private App source(Path file, Path classes) throws IOException {
    String text = Files.readString(file, StandardCharsets.ISO_8859_1);
    ParameterException first = null;
    for (MpiApi api : chosenApi == null ? MpiApi.likeliestFor(text) : List.of(chosenApi)) {
      List<Path> visible =
          concat(concat(installation.classPath(), api.jars(installation)), classPath);
      try {
        String main = SourceCompiler.compile(file, visible, classes);
        return program(main, concat(List.of(classes), classPath), api);
      } catch (ParameterException e) {
        first = first == null ? e : first;
      }
    }
    throw Objects.requireNonNull(first);
  }

  private App jar(Path file) throws IOException {
    Attributes headers;
    try (var jar = new JarFile(file.toFile())) {
      headers = Objects.requireNonNullElseGet(jar.getManifest(), Manifest::new).getMainAttributes();
    } catch (java.util.zip.ZipException e) {
      throw new ParameterException(file + " is not a jar: " + e.getMessage());
    }
    String main = headers.getValue(Attributes.Name.MAIN_CLASS);
    if (main != null) {
      for (String header : List.of("Add-Opens", "Add-Exports")) {
        for (String target :
            Objects.requireNonNullElse(headers.getValue(header), "").split("\\s+", -1)) {
          if (target.matches("[^/=]+/[^/=]+")) {
            jvmOptions.add("--" + header.toLowerCase(Locale.ROOT) + "=" + target + "=ALL-UNNAMED");
          }
        }
      }
      return program(main.strip(), concat(List.of(file), classPath), MpiApi.OPENMPI);
    }
    if (headers.getValue("Bundle-SymbolicName") == null) {
      throw new ParameterException(
          "%s has no Main-Class in its manifest and is not a bundle. Name the class: -cp %s CLASS"
              .formatted(file, file.getFileName()));
    }
    if (!classPath.isEmpty() || !arguments.isEmpty()) {
      throw new ParameterException(
          file
              + " is a bundle without a Main-Class, so it takes neither -cp nor arguments. Use"
              + " --deploy for its libraries and --mca for its settings.");
    }
    List<String> classes = List.of();
    if (String.valueOf(headers.getValue("Import-Package")).matches("(.*,)?\\s*mpi\\s*([;,].*)?")) {
      try (var jar = new JarFile(file.toFile())) {
        classes =
            jar.stream()
                .map(JarEntry::getName)
                .filter(name -> name.endsWith(".class"))
                .map(name -> name.substring(0, name.lastIndexOf('.')))
                .toList();
      }
    }
    return app(true, file.toString(), List.of(), api(List.of(file), classes, MpiApi.OPENMPI));
  }

  private App program(String mainClass, List<Path> entries, MpiApi either) throws IOException {
    return app(
        false, mainClass, entries, api(entries, List.of(mainClass.replace('.', '/')), either));
  }

  private @Nullable MpiApi api(List<Path> entries, List<String> classes, MpiApi either)
      throws IOException {
    try (URLClassLoader loader = loader(entries)) {
      var usage = new MpiUsage(loader, classes);
      MpiApi api = chosenApi != null ? chosenApi : usage.api(either);
      threadedMpi = api != null && usage.usesThreads();
      return api;
    }
  }

  /** The API comes first, to hide a copy of the original that the program brings. */
  private App app(boolean bundle, String target, List<Path> own, @Nullable MpiApi api) {
    List<Path> entries = api == null ? own : concat(api.jars(installation), own);
    for (Path entry : entries) {
      if (entry.toString().contains(File.pathSeparator)) {
        throw new ParameterException(
            "Java cannot have " + entry + " on a class path, because of its colon. Rename it.");
      }
    }
    return new App(bundle, target, Installation.join(entries), arguments, api == MpiApi.MPJ);
  }

  private static List<Path> concat(List<Path> first, List<Path> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }

  private static URLClassLoader loader(List<Path> classPath) throws IOException {
    List<URL> urls = new ArrayList<>();
    for (Path entry : classPath) {
      urls.add(entry.toUri().toURL());
    }
    return new URLClassLoader(urls.toArray(new URL[0]), null);
  }

  private static boolean holds(List<Path> classPath, String className) throws IOException {
    try (URLClassLoader loader = loader(classPath)) {
      return loader.findResource(className.replace('.', '/') + ".class") != null;
    }
  }

  private static List<Path> expand(String classPath) {
    List<Path> entries = new ArrayList<>();
    for (String entry : classPath.split(File.pathSeparator, -1)) {
      Path path = Path.of(entry).toAbsolutePath();
      if (path.endsWith("*")) {
        Path folder = Objects.requireNonNull(path.getParent());
        if (Files.isDirectory(folder)) {
          entries.addAll(Installation.jarsIn(folder));
        }
      } else {
        entries.add(path);
      }
    }
    return entries;
  }
}
