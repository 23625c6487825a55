package io.mca4j.system.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.system.Mca;
import io.mca4j.system.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Links that break between two living ranks. */
class LinkFaultTest {
  @RegisterExtension final Mca mca = new Mca();

  @Test
  void aCutLinkThatCannotResumeIsNotTakenForADeadRank() throws IOException {
    try (Hosts hosts = new Hosts(mca, 1)) {
      hosts.requireResets();
      Running job =
          hosts.startOn(
              1,
              List.of(Mca.SCRIPT, "run", "-n", 2, "--mca", "vprotocol", "pessimist"),
              List.of("--mca", "oob", "tcp", "--mca", "oob_tcp_resume", false),
              List.of("--mca", "oob_tcp_port_range", Hosts.PORTS),
              // Longer than the test waits, so that only a prompt error passes.
              List.of("--mca", "oob_base_restart_timeout", "1h"),
              Chatter.class);
      Path mark = mca.write("mark", "");
      job.awaitThat("a round", () -> !Files.exists(mark));
      assertThat(hosts.reset(1)).isPositive();
      assertThat(job.awaitExit().assertStatus(1).err()).contains("tcp link", "oob_tcp_resume");
    }
  }
}
