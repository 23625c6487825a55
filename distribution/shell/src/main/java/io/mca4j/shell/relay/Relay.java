package io.mca4j.shell.relay;

import io.mca4j.framework.McaException;
import io.mca4j.oob.Notices;
import io.mca4j.shell.wire.Codec;
import io.mca4j.shell.wire.Reply;
import io.mca4j.shell.wire.Request;
import io.mca4j.shell.wire.Wire;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiFunction;

/**
 * Calls between ranks. The rank that holds the client's socket asks another to run a request; that
 * one may ask back for a jar. No call is sent twice, so a command runs at most once. Threads: any.
 *
 * <pre>
 * 0 kind | 1 call id (long) | 9 body
 * </pre>
 */
public final class Relay implements AutoCloseable {
  /** The largest jar that can be taken to another host. */
  public static final int MAX_FILE_BYTES = 64 << 20;

  private static final int HEADER_BYTES = 9;
  private static final byte RUN = 0;
  private static final byte READ = 1;

  /** Asks whether a call is still being served. Only a rank that has lost it answers. */
  private static final byte PROBE = 2;

  private static final byte RESULT = 3;
  private static final byte FAILURE = 4;
  private static final Duration DEADLINE = Wire.COMMAND_DEADLINE.plusSeconds(10);
  private static final int PROBES_PER_PATIENCE = 10;

  /** The most files that this rank holds in memory for others at once. */
  private static final int MAX_READS = 4;

  private record Call(int rank, long id) {}

  private final LongNotices longNotices;
  private final Duration probeInterval;
  private final BiFunction<Request, ClientFiles, Reply> runner;
  private final Map<Call, CompletableFuture<byte[]>> waiting = new ConcurrentHashMap<>();
  private final Set<Call> serving = ConcurrentHashMap.newKeySet();
  private final Semaphore reads = new Semaphore(MAX_READS, true);

  /**
   * Starts to serve other ranks.
   *
   * @param runner runs a request here
   * @param patience how long a rank may be silent
   */
  public Relay(Notices notices, BiFunction<Request, ClientFiles, Reply> runner, Duration patience) {
    this.runner = runner;
    this.probeInterval = patience.dividedBy(PROBES_PER_PATIENCE);
    this.longNotices = new LongNotices(notices, this::onMessage, patience);
    longNotices.open();
  }

  /** Runs a request on another rank. A rank that cannot be reached gives a failed reply. */
  public Reply run(int rank, Request request) throws InterruptedException {
    try {
      byte[] body = Codec.encode(request.on(List.of(rank)));
      longNotices.awaitRank(rank);
      return Reply.read(new ByteArrayInputStream(call(rank, RUN, body)));
    } catch (IOException | McaException e) {
      return Reply.failure(
          rank, "No answer, so the command may or may not have run: " + e.getMessage() + ".");
    }
  }

  @Override
  public void close() {
    longNotices.close();
    waiting
        .values()
        .forEach(
            answer ->
                answer.completeExceptionally(new IOException("the relaying rank is stopping")));
  }

  private byte[] call(int rank, byte kind, byte[] body) throws IOException, InterruptedException {
    var call = new Call(rank, longNotices.nextId());
    var answer = new CompletableFuture<byte[]>();
    waiting.put(call, answer);
    try {
      send(call, kind, body);
      for (long start = System.nanoTime(); System.nanoTime() - start < DEADLINE.toNanos(); ) {
        try {
          return answer.get(probeInterval.toNanos(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException e) {
          send(call, PROBE, new byte[0]);
        }
      }
      throw new IOException(
          "rank " + rank + " did not finish within " + DEADLINE.toSeconds() + " s");
    } catch (ExecutionException e) {
      throw new IOException(Objects.requireNonNullElse(e.getCause(), e).getMessage(), e);
    } finally {
      waiting.remove(call);
    }
  }

  private void send(Call call, byte kind, byte[] body) throws IOException, InterruptedException {
    longNotices.send(
        call.rank,
        ByteBuffer.allocate(HEADER_BYTES + body.length)
            .put(kind)
            .putLong(call.id)
            .put(body)
            .array());
  }

  private void onMessage(int source, byte[] message) {
    if (message.length < HEADER_BYTES) {
      return; // As from awaitRank.
    }
    byte kind = message[0];
    var call = new Call(source, ByteBuffer.wrap(message).getLong(1));
    byte[] body = Arrays.copyOfRange(message, HEADER_BYTES, message.length);
    if (kind == RESULT || kind == FAILURE) {
      CompletableFuture<byte[]> answer = waiting.get(call);
      if (answer != null && kind == RESULT) {
        answer.complete(body);
      } else if (answer != null) {
        answer.completeExceptionally(new IOException(new String(body, StandardCharsets.UTF_8)));
      }
    } else if (serving.add(call)) {
      // Every rank of a large job may ask for a file at once, but only one runs a command here.
      Thread.Builder builder = kind == READ ? Thread.ofVirtual() : Thread.ofPlatform().daemon();
      builder.name("mca4j-shell-relay").start(() -> serve(call, kind, body));
    }
  }

  private void serve(Call call, byte kind, byte[] body) {
    try {
      try {
        switch (kind) {
          case RUN -> serveRun(call, body);
          case READ -> serveRead(call, new String(body, StandardCharsets.UTF_8));
          default -> throw new IOException("it was restarted, or its answer was lost");
        }
      } catch (IOException e) {
        send(call, FAILURE, String.valueOf(e.getMessage()).getBytes(StandardCharsets.UTF_8));
      }
    } catch (IOException | InterruptedException | McaException _) {
      // The caller cannot be reached; its own probe or deadline tells the user.
    } finally {
      serving.remove(call);
    }
  }

  private void serveRun(Call call, byte[] body) throws IOException, InterruptedException {
    Reply reply =
        runner.apply(
            Request.read(new ByteArrayInputStream(body)),
            path -> call(call.rank, READ, path.getBytes(StandardCharsets.UTF_8)));
    send(call, RESULT, Codec.encode(reply));
  }

  private void serveRead(Call call, String name) throws IOException, InterruptedException {
    Path path = Path.of(name);
    if (!Files.isRegularFile(path) || !Files.isReadable(path)) {
      throw new IOException("it is not a readable file");
    }
    reads.acquire();
    try (InputStream in = Files.newInputStream(path)) {
      if (Files.size(path) > MAX_FILE_BYTES) {
        throw new IOException(
            "it is larger than "
                + (MAX_FILE_BYTES >> 20)
                + " MiB, the most that is taken to another host");
      }
      send(call, RESULT, in.readNBytes(MAX_FILE_BYTES));
    } finally {
      reads.release();
    }
  }
}
