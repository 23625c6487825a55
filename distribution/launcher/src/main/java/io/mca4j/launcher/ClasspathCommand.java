package io.mca4j.launcher;

import io.mca4j.launcher.container.Installation;
import picocli.CommandLine.Command;

/** {@code mca classpath}. */
@Command(
    name = "classpath",
    description = "Prints the jars to compile against, and to run with a plain java.",
    footer = "%nTry: java -cp app.jar:$(mca classpath) org.example.Main")
final class ClasspathCommand implements Runnable {
  @Override
  public void run() {
    System.out.println(Installation.join(Installation.current().classPath()));
  }
}
