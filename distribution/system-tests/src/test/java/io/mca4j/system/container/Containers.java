package io.mca4j.system.container;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.system.Mca;
import io.mca4j.system.Running;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Starts real containers with the lines of docs/stock-felix.md, on a free port of the loopback
 * interface.
 */
final class Containers {
  private final Mca mca;
  private final String lines;
  private int commands;

  Containers(Mca mca, String kind) throws IOException {
    this.mca = mca;
    String manual = Files.readString(Mca.PROJECT.resolve("docs/stock-felix.md"));
    String common = block(manual, "## Three containers");
    lines = block(manual, "### " + kind);
    assertThat((common + lines).lines()).hasSizeLessThanOrEqualTo(10);

    try (Stream<Path> fetched =
        Files.list(Mca.PROJECT.resolve("distribution/system-tests/target/containers"))) {
      for (Path file : fetched.toList()) {
        Files.copy(file, mca.dir().resolve(file.getFileName()));
      }
    }
    int port;
    try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    mca.env("dist", Mca.INSTALLATION.toString())
        .env("PATH", System.getProperty("java.home") + "/bin:" + System.getenv("PATH"))
        .env("JDK_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
    mca.startProgram("sh", "-c", common.replace(":7700", ":" + port)).awaitExit().assertSuccess();
  }

  private static String block(String manual, String heading) {
    Matcher block = Pattern.compile("(?s)\n" + heading + "\n.*?```sh\n(.*?)```").matcher(manual);
    assertThat(block.find()).as(heading).isTrue();
    return block.group(1);
  }

  Running start(int rank) {
    return mca.startProgram("sh", "-c", "rank=" + rank + "\n" + lines);
  }

  /** Types a command at a container's console, and returns what it printed. */
  String type(Running container, String command) {
    int from = container.out().length();
    int fromErr = container.err().length();
    String mark = "typed-" + ++commands + "-";
    // Written in two parts, since a console may echo what is typed.
    container.input(command + "\necho " + mark + "''done\n").awaitOut(mark + "done");
    return container.out().substring(from) + container.err().substring(fromErr);
  }

  static ProcessHandle jvm(Running container) {
    return Stream.concat(Stream.of(container.handle()), container.handle().descendants())
        .filter(process -> process.info().command().orElse("").endsWith("/java"))
        .findAny()
        .orElseThrow();
  }

  /** Returns the names of the JVM's threads and mapped files that are a job's. */
  static List<String> traces(Running container) {
    Path process = Path.of("/proc/" + jvm(container).pid());
    try (Stream<Path> threads = Files.list(process.resolve("task"))) {
      return Stream.concat(
              threads
                  .map(thread -> read(thread.resolve("comm")).strip())
                  .filter(name -> name.startsWith("mca")),
              read(process.resolve("maps"))
                  .lines()
                  .filter(line -> line.contains("/dev/shm/") || line.contains("/direct/")))
          .toList();
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }

  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException threadHasEnded) {
      return "";
    }
  }
}
