package io.mca4j.launcher.shell;

import io.mca4j.framework.McaException;
import io.mca4j.shell.wire.Codec;
import io.mca4j.shell.wire.Greeting;
import io.mca4j.shell.wire.Reply;
import io.mca4j.shell.wire.Request;
import io.mca4j.shell.wire.Wire;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * One request on all its ranks at once. Each rank on this host is asked over its own socket, and
 * the first of them to answer relays to the ranks elsewhere. A deadline interrupts a conversation,
 * which closes its socket.
 */
final class Exchange {
  /** Covers a rank that is starting or restarting. */
  static final Duration GREETING_DEADLINE = Duration.ofSeconds(30);

  /** Later than the ranks' own deadlines, whose messages say more. */
  private static final Duration REPLY_DEADLINE = Wire.COMMAND_DEADLINE.plusMinutes(1);

  private static final Duration RETRY_PAUSE = Duration.ofMillis(100);

  private final Targets targets;
  private final Request request;
  private final Duration greetingDeadline;
  private final List<Integer> elsewhere;
  private final AtomicBoolean relayTaken = new AtomicBoolean();
  private final SortedMap<Integer, Reply> replies = new ConcurrentSkipListMap<>();

  private Exchange(Targets targets, Request request, Duration greetingDeadline) {
    this.targets = targets;
    this.request = request;
    this.greetingDeadline = greetingDeadline;
    this.elsewhere =
        request.ranks().stream().filter(rank -> !targets.sockets().containsKey(rank)).toList();
  }

  /** Returns a reply for each of the request's ranks, in order. */
  static List<Reply> run(Targets targets, Request request, Duration greetingDeadline)
      throws InterruptedException {
    return new Exchange(targets, request, greetingDeadline).run();
  }

  private List<Reply> run() throws InterruptedException {
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      var conversations = new ArrayList<Callable<Boolean>>();
      for (int rank : targets.sockets().keySet()) {
        if (request.ranks().contains(rank) || !elsewhere.isEmpty()) {
          conversations.add(Executors.callable(() -> converse(rank), true));
        }
      }
      var _ = threads.invokeAll(conversations, REPLY_DEADLINE.toNanos(), TimeUnit.NANOSECONDS);
    }
    return request.ranks().stream()
        .map(
            rank ->
                replies.getOrDefault(
                    rank,
                    Reply.failure(
                        rank,
                        "Not reached: no rank on this host answers, to pass the command on.")))
        .toList();
  }

  private void converse(int rank) {
    var asked = new ArrayList<Integer>();
    if (request.ranks().contains(rank)) {
      asked.add(rank);
    }
    String outcome = "Not reached: ";
    var greeted = new CompletableFuture<Boolean>();
    Thread self = Thread.currentThread();
    var _ =
        greeted
            .completeOnTimeout(false, greetingDeadline.toNanos(), TimeUnit.NANOSECONDS)
            .thenAccept(
                inTime -> {
                  if (!inTime) {
                    self.interrupt();
                  }
                });
    try (SocketChannel socket = connect(Objects.requireNonNull(targets.sockets().get(rank)))) {
      var in = new DataInputStream(new BufferedInputStream(Channels.newInputStream(socket)));
      Greeting greeting = Greeting.read(in);
      if (!greeted.complete(true)) {
        throw new InterruptedException();
      }
      if (greeting.rank() != rank) {
        throw new IOException("it has not joined the job");
      }
      if (!relayTaken.getAndSet(true)) {
        asked.addAll(elsewhere);
      }
      outcome = "No answer, so the command may or may not have run: ";
      Channels.newOutputStream(socket).write(Codec.encode(request.on(asked)));
      while (!asked.isEmpty()) {
        Reply reply = Reply.read(in);
        asked.remove(Integer.valueOf(reply.rank()));
        replies.put(reply.rank(), reply);
      }
    } catch (IOException | InterruptedException | McaException e) {
      String cause = e.getMessage();
      if (e instanceof InterruptedException || self.isInterrupted()) {
        cause =
            "rank %s was silent for %s s"
                .formatted(
                    rank, (greeted.getNow(false) ? REPLY_DEADLINE : greetingDeadline).toSeconds());
      } else if (e instanceof EOFException) {
        cause = "rank " + rank + " closed the connection";
      }
      for (int missed : asked) {
        replies.put(missed, Reply.failure(missed, outcome + cause + "."));
      }
    } finally {
      greeted.complete(true);
    }
  }

  private SocketChannel connect(Path socket) throws IOException, InterruptedException {
    while (true) {
      try {
        return SocketChannel.open(UnixDomainSocketAddress.of(socket));
      } catch (SocketException e) {
        if (!targets.running().getAsBoolean()) {
          throw new IOException("the job has ended", e);
        }
        Thread.sleep(RETRY_PAUSE);
      }
    }
  }
}
