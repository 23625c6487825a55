package io.mca4j.launcher;

import io.mca4j.framework.McaException;
import io.mca4j.framework.admin.Selector;
import io.mca4j.launcher.container.Container;
import io.mca4j.launcher.container.Installation;
import io.mca4j.launcher.control.App;
import io.mca4j.launcher.control.Message;
import io.mca4j.launcher.info.Inventory;
import io.mca4j.launcher.rank.LauncherLink;
import io.mca4j.launcher.session.Session;
import io.mca4j.launcher.session.Sessions;
import io.mca4j.selector.params.LaunchSettings;
import io.mca4j.wireup.Identity;
import io.mca4j.wireup.LocalLauncher;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** A one-rank container that runs no program, in a temporary folder that goes with it. */
final class ScratchContainer implements AutoCloseable {
  private static final String SOCKET = "shell";

  private final Path folder;
  private final Container container;
  private final AtomicBoolean closed = new AtomicBoolean();

  private ScratchContainer(Path folder, Container container) {
    this.folder = folder;
    this.container = container;
  }

  /** Starts the bundles, with a shell socket if asked. It is also closed when the JVM exits. */
  static ScratchContainer start(LaunchSettings settings, boolean shell) {
    Path folder;
    Identity self;
    try {
      self = new Identity(Sessions.newId(), 0, 1, 1, 0, Sessions.host(), Session.randomText(32));
      folder = Files.createTempDirectory("mca4j");
    } catch (IOException e) {
      throw new McaException(
          "Cannot make a temporary folder in " + System.getProperty("java.io.tmpdir") + ": " + e,
          e);
    }
    var properties = new HashMap<>(settings.frameworkProperties());
    if (shell) {
      properties.put("mca4j.shell.socket", folder.resolve(SOCKET).toString());
    }
    // With a launcher the same components are selected as under mca run.
    var launcher =
        new LauncherLink(
            null,
            new Message.Start(
                properties, self, folder.toString(), new App(false, "", "", List.of(), false)));
    ScratchContainer scratch;
    try {
      scratch =
          new ScratchContainer(
              folder,
              Container.create(Installation.current(), folder.resolve("felix"), properties));
    } catch (McaException e) {
      Sessions.remove(folder);
      throw e;
    }
    Runtime.getRuntime().addShutdownHook(new Thread(scratch::close, "mca-scratch"));
    scratch.container.context().registerService(LocalLauncher.class, launcher, null);
    scratch.container.start();
    return scratch;
  }

  Inventory inventory(List<String> warnings) {
    Selector selector = container.service(Selector.class);
    return new Inventory(selector.frameworks(), selector.parameters(), warnings);
  }

  Path shellSocket() {
    return folder.resolve(SOCKET);
  }

  /** Waits for the first selection, and shows the warnings as a job would. */
  List<String> awaitReady() {
    List<String> warnings = container.awaitReady();
    warnings.forEach(warning -> System.err.println("mca: warning: " + warning));
    return warnings;
  }

  @Override
  public void close() {
    if (!closed.getAndSet(true)) {
      container.close();
      Sessions.remove(folder);
    }
  }
}
