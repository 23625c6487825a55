package io.mca4j.selector.params;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.framework.ParameterException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class ParserPropertyTest {
  private static final long SEED = Long.getLong("seed", 20_261);
  private static final List<String> PIECES =
      List.of(
          "net",
          "net_base_count",
          "net_base_limit",
          "net_base_wait",
          "net_base_check",
          "net_base_mode",
          "net_base_note",
          "net_base_verbose",
          "net_base_exclude",
          "mca_file_format",
          " = ",
          " = ",
          "=",
          " ",
          " ",
          "\t",
          "\n",
          "\n",
          "\r\n",
          "\r",
          "#",
          "//",
          "/*",
          "*/",
          "\"",
          "'",
          "--mca ",
          "-mca ",
          "-x ",
          "-",
          "^",
          ",",
          "0",
          "0x",
          "7",
          "99999999999",
          ".",
          "k",
          "ms",
          "fast",
          "\\",
          "\uFEFF",
          "\u00A0",
          "\u00E9",
          "\uFFFD",
          "\0",
          "\uD83D",
          "\u2028");

  @Test
  void everyInputEndsInValuesOrALocatedError() {
    var random = new SplittableRandom(SEED);
    var table = new ParameterTable(Installation.DECLARED, "");
    int withValues = 0;
    int withErrors = 0;
    for (int round = 0; round < 30_000; round++) {
      var text =
          new StringBuilder(random.nextBoolean() ? PIECES.get(random.nextInt(9)) + " = " : "");
      for (int i = random.nextInt(8); i > 0; i--) {
        text.append(PIECES.get(random.nextInt(PIECES.size())));
      }
      List<String> errors;
      try {
        List<RawSetting> entries = FileParser.parse(text.toString(), Source.FILE, "f").entries();
        errors = new Resolution(table, entries.reversed()).errors();
        withValues += errors.isEmpty() && !entries.isEmpty() ? 1 : 0;
      } catch (ParameterException e) {
        errors = List.of(e.getMessage());
      }
      for (String error : errors) {
        withErrors++;
        assertThat(error)
            .as("seed %d, input %s", SEED, UserText.shown(text.toString()))
            .containsPattern("f line [1-8]\\b")
            .doesNotContain("\n");
      }
    }
    assertThat(withValues).isGreaterThan(500);
    assertThat(withErrors).isGreaterThan(500);
  }

  @Test
  void anyQuotedTextComesBackUnchangedWithItsLine() {
    var random = new SplittableRandom(SEED);
    List<String> usable =
        PIECES.stream()
            .filter(piece -> piece.chars().noneMatch(c -> "\"\r\n\0\uFFFD".indexOf(c) >= 0))
            .toList();
    List<String> fillers = List.of("\n", " \r\n", "# k = 1\n", "// \"\r", "/* ' */\n");
    for (int round = 0; round < 5_000; round++) {
      String value =
          random
              .ints(random.nextInt(8), 0, usable.size())
              .mapToObj(usable::get)
              .collect(Collectors.joining());
      int skipped = random.nextInt(4);
      String text =
          fillers.get(random.nextInt(fillers.size())).repeat(skipped)
              + (random.nextBoolean() ? "k = \"" : "--mca k \"")
              + value
              + "\" "
              + fillers.get(random.nextInt(fillers.size()));
      assertThat(FileParser.parse(text, Source.FILE, "f").entries())
          .as("seed %d", SEED)
          .containsExactly(new RawSetting("k", value, Source.FILE, "f", skipped + 1));
    }
  }
}
