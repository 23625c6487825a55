package io.mca4j.launcher.supervise;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.mca4j.launcher.control.OutputFrame;
import io.mca4j.launcher.rank.ProgramOutput;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RankOutputTest {
  private static final String NOISE = "JVM warning\n";

  private final ByteArrayOutputStream shown = new ByteArrayOutputStream();
  private final Terminal terminal = new Terminal(shown, shown, true, _ -> {});

  /**
   * A program writes pieces and takes checkpoints, and is killed and restarted, with JVM messages
   * in between.
   */
  @Test
  void everyLineShowsOnceWhereverTheKillsFall() throws IOException {
    for (int seed = 0; seed < 300; seed++) {
      var random = new Random(seed);
      List<String> pieces =
          IntStream.range(0, 40)
              .mapToObj(
                  i ->
                      (i + "x").repeat(random.nextInt(10) == 0 ? 3000 : 1)
                          + "\n".repeat(i == 39 ? 1 : random.nextInt(3)))
              .toList();
      Set<Integer> checkpoints = random.ints(4, 0, 40).boxed().collect(Collectors.toSet());
      shown.reset();
      var output = new RankOutput(terminal, "", false);
      int savedPosition = 0;
      long savedLines = 0;
      for (int kills = 4; kills >= 0; kills--) {
        var pipe = new ByteArrayOutputStream();
        var program = new ProgramOutput(pipe);
        program.resumeAfter(savedLines);
        int end = kills == 0 ? pieces.size() : random.nextInt(pieces.size() + 1);
        for (int i = savedPosition; i < end; i++) {
          program.write(ascii(pieces.get(i)));
          if (random.nextInt(8) == 0) {
            pipe.write(ascii(NOISE));
          }
          long lines = checkpoints.contains(i) ? program.mark() : -1;
          // The kill may fall before the checkpoint commits.
          if (lines >= 0 && i + 1 < end) {
            savedPosition = i + 1;
            savedLines = lines;
          }
        }
        output.copyOut(new ByteArrayInputStream(pipe.toByteArray()));
        output.end(kills > 0);
      }
      assertThat(shown.toString(StandardCharsets.US_ASCII).replace(NOISE, ""))
          .as("seed %d", seed)
          .isEqualTo(String.join("", pieces));
    }
  }

  @Test
  void aLoneRanksBytesPassUnchanged() throws IOException {
    byte[] bytes = new byte[300_000];
    new Random(1).nextBytes(bytes);
    ByteBuffer.wrap(bytes).putLong(100, OutputFrame.MAGIC + 1).put(bytes.length - 1, (byte) 0xFF);
    var output = new RankOutput(terminal, "", true);
    output.copyOut(new ByteArrayInputStream(bytes));
    output.end(false);
    assertThat(shown.toByteArray()).isEqualTo(bytes);
  }

  @Test
  void onlyALinePastTheLimitIsBroken() throws IOException {
    String longest = "x".repeat(OutputFrame.MAX_LINE_BYTES);
    var output = new RankOutput(terminal, "[0] ", false);
    output.copyErr(new ByteArrayInputStream(ascii(longest + "\n" + longest + "yz")));
    output.end(false);
    assertThat(shown.toString(StandardCharsets.US_ASCII).replace(longest, "X"))
        .isEqualTo("[0] X\n[0] X\n[0] yz\n");
  }

  @Test
  void aLineWaitsForTheEndOfOneThatAlreadyShows() throws IOException {
    var slow = new RankOutput(terminal, "[0] ", false);
    var other = new RankOutput(terminal, "[1] ", false);
    slow.copyOut(new ByteArrayInputStream(ascii("half")));
    await().until(() -> shown.size() > 0);
    synchronized (terminal) {
      other.copyErr(new ByteArrayInputStream(ascii("one\ntwo\n")));
      slow.copyOut(new ByteArrayInputStream(ascii(" and half\n")));
    }
    other.end(false);
    assertThat(shown.toString(StandardCharsets.US_ASCII))
        .isEqualTo("[0] half and half\n[1] one\n[1] two\n");
  }

  private static byte[] ascii(String text) {
    return text.getBytes(StandardCharsets.US_ASCII);
  }
}
