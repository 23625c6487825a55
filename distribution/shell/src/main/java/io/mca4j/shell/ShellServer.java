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
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.felix.service.command.CommandProcessor;
import org.apache.felix.service.command.CommandSession;
import org.apache.felix.service.command.Descriptor;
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
    service = ShellServer.class,
    immediate = true,
    property = {"osgi.command.scope=mca", "osgi.command.function=all", "osgi.command.function=on"})
public final class ShellServer {
  static final String SOCKET = "mca4j.shell.socket";

  /** Longer than a garbage collection or a broken connection should keep a rank silent. */
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private static final Duration START_PATIENCE = Duration.ofSeconds(20);

  private final Interpreter interpreter;
  private final boolean launched;
  private final @Nullable ShellSocket socket;

  private final CountDownLatch selectorSeen = new CountDownLatch(1);
  private volatile @Nullable Selector selector;
  private volatile @Nullable Relay relay;

  @Reference(cardinality = ReferenceCardinality.OPTIONAL)
  volatile @Nullable Wiring wiring;

  @Activate
  public ShellServer(@Reference CommandProcessor processor, BundleContext context) {
    interpreter =
        new Interpreter(
            processor,
            session -> BundleCommands.addTo(session, context),
            () -> Optional.ofNullable(selector),
            Wire.COMMAND_DEADLINE);
    launched = Boolean.parseBoolean(context.getProperty("mca4j.launched"));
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
    // In a stock container, any rank's console may be the one that sends.
    if (socket != null || !launched) {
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
          ("mca4j: mca shell will not reach this rank, which cannot listen on %s: %s. Choose a"
                  + " short, writable mca_session_dir.")
              .formatted(path, e.getMessage()));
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
    try {
      answer(
          self,
          request,
          reply -> {
            try {
              out.write(Codec.encode(reply));
              out.flush();
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          });
    } catch (UncheckedIOException e) {
      throw new IOException(e);
    }
  }

  @Descriptor("run a command on every rank of the job")
  public void all(
      CommandSession session, @Descriptor("COMMAND [WORD]..., or one quoted line") String[] words)
      throws InterruptedException {
    Greeting self = greeting();
    send(session, self, IntStream.range(0, self.size()).boxed().toList(), List.of(words));
  }

  @Descriptor("run a command on one rank of the job")
  public void on(CommandSession session, @Descriptor("RANK COMMAND [WORD]...") String[] words)
      throws InterruptedException {
    boolean numbered = words.length > 0 && words[0].matches("[0-9]{1,9}");
    send(
        session,
        greeting(),
        List.of(numbered ? Integer.parseInt(words[0]) : 0),
        numbered ? List.of(words).subList(1, words.length) : List.of());
  }

  private void send(CommandSession session, Greeting self, List<Integer> ranks, List<String> words)
      throws InterruptedException {
    if (words.isEmpty()) {
      throw new McaException(
          McaException.Kind.BAD_ARGUMENT, "Usage: mca:all COMMAND, or mca:on RANK COMMAND");
    }
    // The console has taken the quotes off the words, which must not be read as Gogo a second time.
    String line =
        words.size() == 1
            ? words.getFirst()
            : words.stream()
                .map(
                    word ->
                        word.matches("[\\w:./-]+") ? word : "'" + word.replace("'", "'\\''") + "'")
                .collect(Collectors.joining(" "));
    List<Reply> replies = new ArrayList<>();
    answer(
        self,
        new Request(
            Request.Kind.RUN,
            "",
            Interpreter.directory(session).toAbsolutePath().toString(),
            line,
            ranks),
        replies::add);
    replies.sort(Comparator.comparingInt(Reply::rank));
    for (Reply reply : replies) {
      reply
          .out()
          .lines()
          .forEach(text -> System.out.println("[rank " + reply.rank() + "] " + text));
      reply
          .err()
          .lines()
          .forEach(text -> System.err.println("[rank " + reply.rank() + "] " + text));
    }
    String failed =
        replies.stream()
            .filter(reply -> !reply.ok())
            .map(reply -> "" + reply.rank())
            .collect(Collectors.joining(", "));
    if (!failed.isEmpty()) {
      throw new McaException("The command failed on rank " + failed + ".");
    }
  }

  /** All ranks at once: a change of transport waits for the peers to make it too. */
  private void answer(Greeting self, Request request, Consumer<Reply> taker)
      throws InterruptedException {
    try (ExecutorService others = Executors.newVirtualThreadPerTaskExecutor()) {
      var replies = new ArrayList<Future<Reply>>();
      for (int rank : request.ranks()) {
        if (rank != self.rank()) {
          replies.add(others.submit(relayed(self, rank, request)));
        }
      }
      if (request.ranks().contains(self.rank())) {
        taker.accept(interpreter.answer(request.on(List.of(self.rank())), null));
      }
      for (Future<Reply> reply : replies) {
        taker.accept(reply.get());
      }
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
