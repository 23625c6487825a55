package io.mca4j.launcher;

import io.mca4j.launcher.container.Installation;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code mca classpath}. */
@Command(
    name = "classpath",
    description = "Prints the jars to compile against, and to run with a plain java.",
    footer = "%nTry: java -cp app.jar:$(mca classpath) org.example.Main")
final class ClasspathCommand implements Runnable {
  @Parameters(
      arity = "0..1",
      paramLabel = "API",
      description = "Adds a package named mpi: openmpi or mpj.")
  private @Nullable MpiApi api;

  @Override
  public void run() {
    Installation installation = Installation.current();
    List<Path> jars = new ArrayList<>(installation.classPath());
    if (api != null) {
      jars.addAll(api.jars(installation));
    }
    System.out.println(Installation.join(jars));
  }
}
