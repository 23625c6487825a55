package io.mca4j.launcher.rank;

import io.mca4j.framework.testing.TestContext;
import io.mca4j.launcher.container.Installation;
import io.mca4j.launcher.control.App;
import io.mca4j.launcher.control.ControlChannel;
import io.mca4j.launcher.control.Message;
import io.mca4j.launcher.session.Session;
import io.mca4j.launcher.session.Sessions;
import io.mca4j.launcher.supervise.JobPlan;
import io.mca4j.launcher.supervise.LocalRendezvous;
import io.mca4j.launcher.supervise.SupervisedJob;
import io.mca4j.selector.params.LaunchSettings;
import io.mca4j.wireup.local.LocalComponent;
import io.mca4j.wireup.testing.WireupContract;
import io.mca4j.wireup.testing.WireupProbe;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The {@code local} wire-up is tested here, where its launcher is. */
class LocalWireupTest extends WireupContract {
  @Override
  protected List<String> launcher(int ranks) {
    return List.of(
        "env",
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-XX:TieredStopAtLevel=1",
        "-XX:-UsePerfData",
        "-D" + Installation.PROPERTY + "=" + folder,
        "-cp",
        System.getProperty("java.class.path"),
        Supervising.class.getName(),
        Integer.toString(ranks));
  }

  @Override
  protected Class<?> probe() {
    return Probe.class;
  }

  /**
   * The real supervisor. The probe's command goes in as JVM options, so it takes the place of the
   * rank's main class.
   */
  static final class Supervising {
    void main(String[] args) throws Exception {
      int size = Integer.parseInt(args[0]);
      Path home = Installation.current().home();
      Files.createDirectories(home.resolve("lib"));
      Session session = new Sessions(home.resolve("s")).create(null, "", true);
      var plan =
          new JobPlan(
              session.id(),
              Session.randomText(32),
              size,
              new HostShare(size, 2),
              IntStream.range(0, size).boxed().toList(),
              new App(false, "", "", List.of(), false),
              LaunchSettings.read(List.of(), List.of(), Map.of("HOME", home.toString()), home),
              Map.of(),
              List.of(args).subList(2, args.length),
              false,
              Map.of());
      System.exit(new SupervisedJob(plan, session, new LocalRendezvous(size)).run());
    }
  }

  static final class Probe {
    void main(String[] args) throws Exception {
      LauncherLink link = null;
      if (List.of(args).contains(RankMain.class.getName())) {
        var channel =
            new ControlChannel(
                SocketChannel.open(UnixDomainSocketAddress.of(args[args.length - 2])));
        link = new LauncherLink(channel, (Message.Start) channel.receive());
        Thread.ofPlatform().daemon().start(link::listen);
      }
      WireupProbe.run(
          new LocalComponent(link),
          new TestContext().with("wireup_local_timeout", Duration.ofMinutes(1)),
          args);
    }
  }
}
