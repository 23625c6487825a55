package io.mca4j.system.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jdi.Bootstrap;
import com.sun.jdi.connect.AttachingConnector;
import com.sun.tools.attach.VirtualMachine;
import io.mca4j.system.Mca;
import io.mca4j.system.Running;
import java.nio.file.Path;
import java.util.List;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

final class JvmToolsTest {
  private static final Path BIN = Path.of(System.getProperty("java.home"), "bin");

  @RegisterExtension final Mca mca = new Mca();

  private void jcmd(long pid, String... command) {
    mca.startProgram(BIN.resolve("jcmd"), pid, List.of(command)).awaitExit().assertSuccess();
  }

  @Test
  @SuppressWarnings("BanJNDI") // The address is that of a rank which this test started.
  void jpsJfrAndJmxSeeARank() throws Exception {
    Running job =
        mca.start(
                "run",
                "-n",
                2,
                "--name",
                "j",
                "--mca",
                "vprotocol",
                "pessimist",
                "-J-Djava.rmi.server.hostname=127.0.0.1",
                Erratic.class,
                1,
                100_000,
                "never")
            .awaitOut("phase 1\n");
    long pid = mca.pid("j", 0);
    assertThat(mca.startProgram(BIN.resolve("jps")).awaitExit().out()).contains(pid + " RankMain");
    jcmd(pid, "JFR.start", "name=r", "settings=none");
    long phases = job.out().lines().count();
    mca.shell("j", "mca:swap oob tcp").assertSuccess();
    mca.kill("j", 1);
    job.awaitErr("restart 1");
    job.awaitOut("phase " + Math.max(phases + 26, job.out().lines().count() + 3) + "\n");
    Path file = mca.dir().resolve("r.jfr");
    jcmd(pid, "JFR.dump", "name=r", "filename=" + file);
    List<RecordedEvent> events = RecordingFile.readAllEvents(file);
    assertThat(events.stream().map(event -> event.getEventType().getName()))
        .contains("io.mca4j.Swap", "io.mca4j.Restart", "io.mca4j.Checkpoint", "io.mca4j.LongWait");

    VirtualMachine rank = VirtualMachine.attach(Long.toString(pid));
    try (JMXConnector connector =
        JMXConnectorFactory.connect(new JMXServiceURL(rank.startLocalManagementAgent()))) {
      MBeanServerConnection server = connector.getMBeanServerConnection();
      ObjectName oob = new ObjectName("io.mca4j:type=Counters,framework=oob");
      Awaitility.await().atMost(Mca.DEADLINE).until(() -> server.isRegistered(oob));
      assertThat((Long) server.getAttribute(oob, "messages_sent")).isGreaterThan(10);
    } finally {
      rank.detach();
    }
  }

  @Test
  void oneRankWaitsForADebugger() throws Exception {
    mca.run("run", "-n", 2, "--debug", "2", "ring", 5).assertRefused("--debug 2", "0 to 1");
    Running job = mca.start("run", "-n", 2, "--debug", "1:0", "ring", 5).awaitOut("at address: ");
    job.awaitThat("the port", () -> job.out().endsWith("\n"));
    AttachingConnector sockets =
        Bootstrap.virtualMachineManager().attachingConnectors().stream()
            .filter(each -> each.transport().name().equals("dt_socket"))
            .findAny()
            .orElseThrow();
    var arguments = sockets.defaultArguments();
    arguments.get("hostname").setValue("127.0.0.1");
    arguments.get("port").setValue(job.out().replaceAll("\\D", ""));
    sockets.attach(arguments).dispose();
    assertThat(job.awaitExit().assertSuccess().value("hops")).isEqualTo("5");
  }
}
