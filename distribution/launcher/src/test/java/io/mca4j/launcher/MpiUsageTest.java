package io.mca4j.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MpiUsageTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          false | Thread.sleep(1); Thread.currentThread().getName();
          false | java.util.List.of(1).stream().forEach(each -> System.out.println("" + each));
          false | java.util.concurrent.ThreadLocalRandom.current().nextInt();
          false | parallel = true; parallel();
          true  | new Thread() {}.start();
          true  | Thread.ofVirtual().start(() -> {});
          true  | java.util.concurrent.Executors.newCachedThreadPool();
          true  | java.util.stream.IntStream.of(1).parallel().sum();
          true  | java.util.List.of(1).parallelStream().count();
          """)
  void onlyAProgramThatMayStartThreadsCountsAsThreaded(boolean threaded, String body)
      throws IOException {
    String source =
        """
        public class App {
          static boolean parallel;
          static void parallel() {}
          public static void main(String[] args) throws Exception { %s }
        }
        """
            .formatted(body);
    Path classes = folder.resolve("classes");
    SourceCompiler.compile(
        Files.writeString(folder.resolve("App.java"), source), List.of(), classes);
    try (var loader = new URLClassLoader(new URL[] {classes.toUri().toURL()})) {
      assertThat(new MpiUsage(loader, List.of("App")).usesThreads()).isEqualTo(threaded);
    }
  }
}
