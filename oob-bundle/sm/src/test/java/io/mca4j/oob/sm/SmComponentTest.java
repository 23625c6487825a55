package io.mca4j.oob.sm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.mca4j.framework.Answer;
import io.mca4j.framework.ParameterException;
import io.mca4j.framework.testing.TestContext;
import io.mca4j.oob.testing.Cluster;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class SmComponentTest {
  @TempDir Path directory;

  private Answer query(int ranks, long ringBytes, Path folder) {
    try (Cluster cluster = Cluster.stepped(ranks, Cluster.defaults(), 0, () -> {})) {
      return new SmComponent(cluster.wiring(0))
          .query(
              new TestContext()
                  .with(SmComponent.DIRECTORY, folder.toString())
                  .with(SmComponent.RING_SIZE, ringBytes));
    }
  }

  @Test
  void declinesWithNeededAndFreeBytesWhenTheRingsCannotFit() {
    assertThat(query(2, 1 << 20, directory)).isEqualTo(new Answer.Available());
    assertThat(query(500, 1 << 30, directory))
        .asString()
        .containsPattern("500 ranks need \\d{15} bytes in .*, and \\d+ are free");
  }

  @Test
  void declinesWithoutItsFolder() {
    assertThat(query(2, 1 << 20, directory.resolve("none"))).asString().contains("is not a folder");
  }

  @Test
  void aRingSizeThatIsNoPowerOfTwoIsABadParameter() {
    assertThatThrownBy(() -> query(2, 50_000, directory))
        .isInstanceOf(ParameterException.class)
        .hasMessageContaining("Use 32768 or 65536");
  }

  @Test
  void aRingThatIsTooSmallIsABadParameter() {
    assertThatThrownBy(() -> query(2, 16 << 10, directory))
        .isInstanceOf(ParameterException.class)
        .hasMessageContaining("Use 32k or more");
  }

  @Test
  void sixtyFourRanksThatAllTalkFitIn256MiB() {
    assertThat(RingSizes.jobBytes(64, RingSizes.choose(64, Long.MAX_VALUE))).isLessThan(256L << 20);
  }

  @ParameterizedTest
  @CsvSource({
    "11, 8192, 2048",
    "12, 8192, 1024",
    "16, 8192, 1024",
    "17, 8192, 512",
    "22, 8192, 512",
    "23, 8192, 256",
    "3, 64, 2048",
    "4, 64, 1024",
    "8, 64, 256",
    "2, 0, 32",
    "64, 8192, 32"
  })
  void ringsShrinkWithMoreRanksOrLessRoom(int ranks, long freeMib, int ringKib) {
    assertThat(RingSizes.choose(ranks, freeMib << 20)).isEqualTo(ringKib << 10);
  }
}
