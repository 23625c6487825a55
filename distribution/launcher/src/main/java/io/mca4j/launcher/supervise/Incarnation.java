package io.mca4j.launcher.supervise;

import io.mca4j.launcher.control.ControlChannel;
import io.mca4j.launcher.control.Message;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One JVM of a rank, with its control channel and its pipes. */
final class Incarnation {
  private final ServerSocketChannel server;
  private final Process process;
  private final PipeCopier out;
  private final PipeCopier err;
  private @Nullable Thread listener;
  private volatile @Nullable ControlChannel channel;

  /** Starts the JVM, whose command names {@code socket}. */
  Incarnation(ProcessBuilder command, Path socket, RankOutput output) throws IOException {
    Files.deleteIfExists(socket);
    server =
        ServerSocketChannel.open(StandardProtocolFamily.UNIX)
            .bind(UnixDomainSocketAddress.of(socket));
    process = command.start();
    out = new PipeCopier(process.getInputStream(), output::copyOut);
    err = new PipeCopier(process.getErrorStream(), output::copyErr);
  }

  /** Sends the greeting when the JVM connects, and passes its messages to the handler. */
  void listen(Message greeting, Consumer<Message> handler) {
    listener =
        Thread.ofPlatform()
            .daemon()
            .name("mca-control")
            .start(
                () -> {
                  try (var accepted = new ControlChannel(server.accept())) {
                    accepted.send(greeting);
                    channel = accepted;
                    for (Message message = accepted.receive();
                        message != null;
                        message = accepted.receive()) {
                      handler.accept(message);
                    }
                  } catch (IOException _) {
                    // The JVM ended before it connected.
                  }
                });
  }

  void send(Message message) {
    ControlChannel connected = channel;
    if (connected != null) {
      connected.send(message);
    }
  }

  boolean hasConnected() {
    return channel != null;
  }

  /** Returns the handle, through which a signal leaves the pipes open. */
  ProcessHandle handle() {
    return process.toHandle();
  }

  /** Returns the exit status, once the JVM has ended and its messages are handled. */
  int awaitExit() throws InterruptedException, IOException {
    int status = process.waitFor();
    server.close();
    Objects.requireNonNull(listener).join();
    return status;
  }

  void drainOutput() throws InterruptedException {
    out.drain();
    err.drain();
  }
}
