package io.mca4j.launcher.rank;

import io.mca4j.framework.McaException;
import io.mca4j.launcher.container.Container;
import io.mca4j.launcher.container.Installation;
import io.mca4j.launcher.control.ControlChannel;
import io.mca4j.launcher.control.Message;
import io.mca4j.launcher.control.SaveSignal;
import io.mca4j.wireup.LocalLauncher;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;

/**
 * The main class of a supervised rank. Its arguments are the control socket, which brings all the
 * rest, the secret included, and the launcher's pid.
 */
public final class RankMain {
  private static final Duration ORPHAN_GRACE = Duration.ofSeconds(4);

  private static final Duration ORPHAN_POLL = Duration.ofMillis(100);

  private RankMain() {}

  public static void main(String[] args) {
    RuntimeThreads.runMain(() -> run(args));
  }

  private static void run(String[] args) throws IOException {
    Path socket = Path.of(args[0]);
    var channel = new ControlChannel(SocketChannel.open(UnixDomainSocketAddress.of(socket)));
    if (!(channel.receive() instanceof Message.Start start)) {
      throw new IOException("The launcher has gone");
    }
    if (start.properties().containsKey(SaveSignal.PROPERTY)) {
      SaveSignal.leaveToLauncher();
    }
    var link = new LauncherLink(channel, start);
    link.streams.install();
    Thread.ofPlatform()
        .daemon()
        .name("mca-control")
        .start(
            () -> {
              link.listen();
              endIfOrphaned(Long.parseLong(args[1]));
            });
    Container container;
    try {
      container =
          Container.create(
              Installation.current(), socket.resolveSibling("felix"), start.properties());
    } catch (McaException e) {
      link.fail(1, String.valueOf(e.getMessage()));
      System.exit(1);
      return;
    }
    container.context().registerService(LocalLauncher.class, link, null);
    new Rank(container, link).runAndExit(start.app());
  }

  /** Gives the shutdown hooks their chance, but outlives the launcher by no more than the grace. */
  private static void endIfOrphaned(long launcherPid) {
    try {
      // The channel also ends when this rank closes it, and a program's own hook may run on.
      while (ProcessHandle.current()
          .parent()
          .filter(parent -> parent.pid() == launcherPid)
          .isPresent()) {
        Thread.sleep(ORPHAN_POLL);
      }
      ProcessHandle.current().descendants().forEach(ProcessHandle::destroy);
      Thread.ofPlatform().daemon().start(() -> System.exit(1));
      Thread.sleep(ORPHAN_GRACE);
    } catch (InterruptedException _) {
      // Then the end comes sooner.
    }
    Runtime.getRuntime().halt(1);
  }
}
