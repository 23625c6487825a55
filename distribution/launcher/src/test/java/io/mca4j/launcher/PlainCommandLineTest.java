package io.mca4j.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class PlainCommandLineTest {
  private static final List<String> WORDS =
      List.of("-n", "-np", "-cp", "--mca", "2", "2", "010", "app", "", "-5", "--", "--help", "@x");

  @Test
  void whatItReadsItReadsAsPicocliDoes() {
    var random = new Random(1);
    int withOptions = 0;
    for (int i = 0; i < 6000; i++) {
      List<String> words = new ArrayList<>(List.of("run"));
      random.ints(random.nextInt(7), 0, WORDS.size()).forEach(word -> words.add(WORDS.get(word)));
      Callable<Integer> plain = PlainCommandLine.read(words);
      if (plain != null && (words.get(1).startsWith("-") || i % 20 == 0)) {
        withOptions += words.get(1).startsWith("-") ? 1 : 0;
        var parsed = new RunCommand();
        new CommandLine(parsed)
            .setExpandAtFiles(false)
            .setStopAtPositional(true)
            .parseArgs(words.subList(1, words.size()).toArray(String[]::new));
        assertThat(plain).as("%s", words).usingRecursiveComparison().isEqualTo(parsed);
      }
    }
    assertThat(withOptions).isGreaterThan(50);
  }
}
