package io.mca4j.system.container;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.system.Bundles;
import io.mca4j.system.Mca;
import io.mca4j.system.Running;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Ranks that a loop starts, and an application bundle under the launcher. */
class NoLauncherTest {
  @RegisterExtension final Mca mca = new Mca();

  @Test
  void mcaRankAndAPlainJavaFormAJobAndNeitherRunsAlone() throws IOException {
    Path secret =
        Files.setPosixFilePermissions(
            mca.write("secret", "0123456789abcdefgh"),
            PosixFilePermissions.fromString("rw-------"));
    try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      mca.env("MCA4J_wireup_direct_address", "127.0.0.1:" + free.getLocalPort());
    }
    mca.env("MCA4J_wireup_direct_size", "2")
        .env("MCA4J_wireup_direct_secret_file", secret.toString())
        .env("MCA4J_vprotocol", "pessimist");
    List<String> zero = List.of("rank", "--mca", "wireup_direct_rank", "0");
    assertThat(mca.run(zero, "--mca", "wireup", "^direct", "ring", 10).assertStatus(1).err())
        .contains("will not run alone");

    Running first = mca.start(zero, "ring", 10);
    Running second =
        mca.env("MCA4J_wireup_direct_rank", "1")
            .startProgram(
                System.getProperty("java.home") + "/bin/java",
                "-cp",
                mca.run("classpath").assertSuccess().out().strip()
                    + ":"
                    + Mca.INSTALLATION.resolve("share/examples.jar"),
                "io.mca4j.examples.Ring",
                10);

    second.awaitExit().assertSuccess();
    assertThat(first.awaitExit().assertSuccess().value("hops")).isEqualTo("10");
  }

  @Test
  void theLauncherRunsAnApplicationBundleToItsEnd() {
    Path jar =
        Bundles.withHeaders(
            Mca.INSTALLATION.resolve("share/example-application.jar"),
            Map.of("Example-Steps", "10"),
            mca.dir().resolve("short.jar"));
    assertThat(mca.run("run", "-n", 2, jar).assertSuccess().lines()).contains("steps 10 sum 110");
  }
}
