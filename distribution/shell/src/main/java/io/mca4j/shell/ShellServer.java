package io.mca4j.shell;

import io.mca4j.framework.McaException;
import io.mca4j.framework.admin.Selector;
import io.mca4j.oob.Notices;
import io.mca4j.shell.relay.Relay;
import io.mca4j.shell.wire.Codec;
import io.mca4j.shell.wire.Greeting;
import io.mca4j.shell.wire.Reply;
import io.mca4j.shell.wire.Request;
import io.mca4j.shell.wire.Wire;
import io.mca4j.wireup.Wiring;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.felix.service.command.CommandProcessor;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicy;

/**
 * Lets {@code mca shell} into this container, if the framework property {@value #SOCKET} is set. It
 * needs nothing but Gogo, so it is still there when a user has stopped another bundle.
 */
@Component(
    service = {},
    immediate = true)
public final class ShellServer {
  static final String SOCKET = "mca4j.shell.socket";

  /** Longer than a garbage collection or a broken connection should keep a rank silent. */
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private static final Duration START_PATIENCE = Duration.ofSeconds(20);

  private final Interpreter interpreter;
  private final @Nullable ShellSocket socket;

  private final CountDownLatch selectorSeen = new CountDownLatch(1);
  private volatile @Nullable Selector selector;
  private volatile @Nullable Relay relay;

  @Reference(cardinality = ReferenceCardinality.OPTIONAL)
  volatile @Nullable Wiring wiring;

  @Activate
  public ShellServer(@Reference CommandProcessor processor, BundleContext context) {
    interpreter =
        new Interpreter(processor, () -> Optional.ofNullable(selector), Wire.COMMAND_DEADLINE);
    String path = context.getProperty(SOCKET);
    socket = path == null ? null : listen(path);
  }

  @Reference(cardinality = ReferenceCardinality.OPTIONAL, policy = ReferencePolicy.DYNAMIC)
  void bindSelector(Selector service) {
    selector = service;
    selectorSeen.countDown();
  }

  void unbindSelector(Selector service) {
    if (service.equals(selector)) {
      selector = null;
    }
  }

  @Reference(cardinality = ReferenceCardinality.OPTIONAL, policy = ReferencePolicy.DYNAMIC)
  void bindNotices(Notices notices) {
    if (socket != null) {
      relay = new Relay(notices, interpreter::answer, PATIENCE);
    }
  }

  void unbindNotices(Notices notices) {
    Relay old = relay;
    relay = null;
    if (old != null) {
      old.close();
    }
  }

  private @Nullable ShellSocket listen(String path) {
    try {
      return ShellSocket.listen(Path.of(path), this::serve);
    } catch (IOException e) {
      System.err.println(
          "mca4j: mca shell will not reach this rank, which cannot listen on "
              + path
              + ": "
              + e.getMessage()
              + ". Choose a short, writable mca_session_dir.");
      return null;
    }
  }

  @Deactivate
  void deactivate() {
    try {
      if (socket != null) {
        socket.close();
      }
    } catch (IOException e) {
      System.err.println("mca4j: cannot remove the shell's socket: " + e.getMessage());
    }
  }

  private void serve(SocketChannel client) throws IOException, InterruptedException {
    var out = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(client)));
    Greeting self = greeting();
    self.write(out);
    out.flush();
    Request request = Request.read(Channels.newInputStream(client));
    // All ranks at once: a change of transport waits for the peers to make it too.
    try (ExecutorService others = Executors.newVirtualThreadPerTaskExecutor()) {
      var replies = new ArrayList<Future<Reply>>();
      for (int rank : request.ranks()) {
        if (rank != self.rank()) {
          replies.add(others.submit(relayed(self, rank, request)));
        }
      }
      if (request.ranks().contains(self.rank())) {
        out.write(Codec.encode(interpreter.answer(request.on(List.of(self.rank())), null)));
      }
      for (Future<Reply> reply : replies) {
        out.flush();
        out.write(Codec.encode(reply.get()));
      }
      out.flush();
    } catch (ExecutionException e) {
      throw new IllegalStateException("A relayed command failed unexpectedly", e);
    }
  }

  private Callable<Reply> relayed(Greeting self, int rank, Request request) {
    Relay route = relay;
    if (route == null || rank < 0 || rank >= self.size()) {
      return () ->
          Reply.failure(rank, "Rank " + self.rank() + " has no route to rank " + rank + ".");
    }
    return () -> route.run(rank, request);
  }

  /** Waits for the first selection, so that a client of a starting job sees the whole picture. */
  private Greeting greeting() throws InterruptedException {
    boolean _ = selectorSeen.await(START_PATIENCE.toNanos(), TimeUnit.NANOSECONDS);
    Selector current = selector;
    try {
      if (current != null) {
        current.awaitReady(START_PATIENCE);
      }
    } catch (McaException _) {
      // The shell is how a user finds out why.
    }
    Wiring wired = wiring;
    try {
      if (wired != null) {
        return new Greeting(wired.identity().rank(), wired.identity().size());
      }
    } catch (McaException | IllegalStateException _) {
      // Without wire-up the container is on its own.
    }
    return new Greeting(0, 1);
  }
}
