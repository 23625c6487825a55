package io.mca4j.launcher;

import io.mca4j.framework.McaException;
import io.mca4j.framework.ParameterException;
import io.mca4j.launcher.container.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import javax.lang.model.SourceVersion;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code mca new}. The templates are whole components, named sample. */
@Command(
    name = "new",
    description = "Writes a Maven project for a component into ./NAME.",
    footer = {"", "Example:", "  mca new component oob unix && mvn -f unix package"})
final class NewCommand implements Callable<Integer> {
  @Parameters(index = "0", paramLabel = "component", description = "What to make.")
  private String kind = "";

  @Parameters(
      index = "1",
      paramLabel = "FRAMEWORK",
      description = "Its framework, such as oob or vprotocol.")
  private String framework = "";

  @Parameters(index = "2", paramLabel = "NAME", description = "Lower-case letters and digits.")
  private String name = "";

  @Override
  public Integer call() {
    Path share = Installation.current().home().resolve("share");
    try {
      check(share);
      write(share);
    } catch (IOException e) {
      throw new McaException("Cannot write the project " + name + ": " + e, e);
    }
    System.out.println(
        "Wrote "
            + name
            + ". With a JDK 25, 'mvn -f "
            + name
            + " package' builds it and runs its contract suite.");
    System.out.println("The Javadoc is in " + share.resolve("javadoc") + ".");
    return 0;
  }

  private void check(Path share) throws IOException {
    List<String> frameworks =
        list(share.resolve("templates")).stream()
            .filter(Files::isDirectory)
            .map(folder -> String.valueOf(folder.getFileName()))
            .toList();
    if (!kind.equals("component")) {
      throw new ParameterException(
          "Cannot make a " + kind + ". Write: mca new component FRAMEWORK NAME");
    }
    if (!frameworks.contains(framework)) {
      throw new ParameterException(
          "There is no framework named "
              + framework
              + ". Available: "
              + String.join(", ", frameworks)
              + ".");
    }
    if (!name.matches("(?!(base|mca)$)[a-z][a-z0-9]{0,63}") || SourceVersion.isKeyword(name)) {
      throw new ParameterException(
          "'"
              + name
              + "' cannot name a component. Use up to 64 lower-case letters and digits, starting with a letter; base, mca and Java's keywords are reserved.");
    }
    if (Files.exists(Path.of(name), LinkOption.NOFOLLOW_LINKS)) {
      throw new ParameterException(
          name + " exists already. Choose another name, or another folder.");
    }
    if (!Files.isDirectory(share.resolve("repository"))) {
      throw new McaException(
          McaException.Kind.UNSUPPORTED,
          "This installation was built without the contract suites. In the checkout, run ./mca new.");
    }
  }

  private void write(Path share) throws IOException {
    String capital = name.substring(0, 1).toUpperCase(Locale.ROOT) + name.substring(1);
    UnaryOperator<String> rename = text -> text.replace("sample", name).replace("Sample", capital);
    Path project = Files.createDirectory(Path.of(name));
    Files.writeString(
        project.resolve("pom.xml"),
        rename
            .apply(Files.readString(share.resolve("templates/pom.xml")))
            .replace(
                "@VERSION@", String.valueOf(Main.class.getPackage().getImplementationVersion()))
            .replace(
                "@REPOSITORY@",
                share.resolve("repository").toUri().toString().replace("&", "&amp;")));
    for (Path template : list(share.resolve("templates").resolve(framework))) {
      String file = String.valueOf(template.getFileName());
      Path folder =
          project.resolve(
              "src", file.endsWith("Test.java") ? "test" : "main", "java", "example", name);
      Files.writeString(
          Files.createDirectories(folder).resolve(rename.apply(file)),
          rename.apply(Files.readString(template)));
    }
  }

  private static List<Path> list(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.sorted().toList();
    }
  }
}
