package io.mca4j.system.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.mca4j.system.Mca;
import io.mca4j.system.Result;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class ExamplesTest {
  @RegisterExtension final Mca mca = new Mca();

  @ParameterizedTest
  @CsvSource({"1,sm", "1,tcp", "3,sm", "3,tcp", "4,sm", "4,tcp"})
  void epGivesTheNasSums(int ranks, String oob) {
    Result result = mca.run("run", "-n", ranks, "--mca", "oob", oob, "ep", "S").assertSuccess();
    assertThat(Double.parseDouble(result.value("sx")))
        .isCloseTo(-3247.834652034740, withinPercentage(1e-6));
    assertThat(Double.parseDouble(result.value("sy")))
        .isCloseTo(-6958.407078382297, withinPercentage(1e-6));
    assertThat(result.value("pairs")).isEqualTo("13176389");
    assertThat(result.err()).isEmpty();
  }

  @Test
  void heatHasOneChecksumForAnyNumberOfRanks() {
    String alone = heat(1, 6);
    assertThat(heat(2, 6)).isEqualTo(alone);
    assertThat(heat(4, 6)).as("with more ranks than rows").isEqualTo(alone);
    assertThat(heat(1, 7)).as("a step later").isNotEqualTo(alone);
  }

  private String heat(int ranks, int steps) {
    return mca.run("run", "-n", ranks, "heat", 3, steps).assertSuccess().value("checksum");
  }

  @Test
  void streamHarmsNoMessage() {
    Result result = mca.run("run", "-n", 3, "stream", 1).assertSuccess();
    assertThat(result.value("received")).isEqualTo(result.value("sent")).isNotEqualTo("0");
    assertThat(result.lines()).contains("lost 0", "duplicated 0", "reordered 0", "corrupt 0");
    assertThat(result.lines().getLast()).matches("longest_gap [0-9.]+ ms");
  }

  @Test
  void pingpongPrintsItsFiveLinesWhileLoggedWithinItsLimit() {
    Result result =
        mca.run(
                "run",
                "-n",
                2,
                "--mca",
                "vprotocol",
                "pessimist",
                "--mca",
                "vprotocol_pessimist_limit",
                "512M",
                "pingpong",
                "any-source")
            .assertSuccess();
    assertThat(result.out().replaceAll(" [0-9]+\\.[0-9]{3} ", " ").lines())
        .containsExactly(
            "latency_8B us",
            "latency_1KiB us",
            "bandwidth_64KiB MB/s",
            "bandwidth_1MiB MB/s",
            "rate_8B Mmsg/s");
  }

  @Test
  void badArgumentIsShownOnce() {
    assertThat(
            mca.run("run", "-n", 2, "heat", "1e3", 5).assertRefused("SIDE must be", "'1e3'").err())
        .containsOnlyOnce("usage:");
  }
}
