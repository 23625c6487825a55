package io.mca4j.launcher.rank;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HostShareTest {
  @TempDir Path launcher;
  @TempDir Path cgroups;

  @Test
  void ranksShareTheCpusOfTheirLauncherAsFarAsAQuotaAllows() throws IOException {
    assertThat(HostShare.under(launcher, 4, cgroups).cpus())
        .isEqualTo(Runtime.getRuntime().availableProcessors());
    Files.writeString(
        launcher.resolve("status"), "Name:\tmpirun\nCpus_allowed_list:\t0-1023,2000,2002-2003\n");
    Files.writeString(cgroups.resolve("cpu.max"), "max 100000\n");
    assertThat(HostShare.under(launcher, 4, cgroups)).isEqualTo(new HostShare(4, 1027));
    Files.writeString(cgroups.resolve("cpu.max"), "100050000 100000\n");
    assertThat(HostShare.under(launcher, 4, cgroups).cpus()).isEqualTo(1001);
  }
}
