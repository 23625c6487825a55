package io.mca4j.launcher.shell;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.mca4j.shell.report.Table;
import io.mca4j.shell.wire.Codec;
import io.mca4j.shell.wire.Greeting;
import io.mca4j.shell.wire.Reply;
import io.mca4j.shell.wire.Request;
import java.io.BufferedReader;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.StringReader;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The client, against ranks that are only sockets of the test's own. */
class ExchangeTest {
  private final Map<Integer, Path> sockets = new TreeMap<>();
  private final List<ServerSocketChannel> servers = new ArrayList<>();
  private final ExecutorService ranks = Executors.newCachedThreadPool();

  @TempDir Path folder;

  @AfterEach
  void stop() throws IOException {
    ranks.shutdownNow();
    for (ServerSocketChannel server : servers) {
      server.close();
    }
  }

  private ServerSocketChannel listen(int rank) throws IOException {
    sockets.put(rank, folder.resolve("s" + rank));
    servers.add(
        ServerSocketChannel.open(StandardProtocolFamily.UNIX)
            .bind(UnixDomainSocketAddress.of(sockets.get(rank))));
    return servers.getLast();
  }

  /** Serves one client, and replies for all the ranks asked if {@code work} says so. */
  private void serve(int rank, Callable<Boolean> work) throws IOException {
    ServerSocketChannel server = listen(rank);
    var _ =
        ranks.submit(
            () -> {
              try (SocketChannel client = server.accept()) {
                var out = new DataOutputStream(Channels.newOutputStream(client));
                new Greeting(rank, 4).write(out);
                Request request =
                    Request.read(new DataInputStream(Channels.newInputStream(client)));
                if (work.call()) {
                  for (int asked : request.ranks()) {
                    out.write(Codec.encode(new Reply(asked, true, "via " + rank, "")));
                  }
                }
                return null;
              }
            });
  }

  private List<Reply> run(Duration deadline, Integer... asked) throws InterruptedException {
    return Exchange.run(
        new Targets(List.of(asked), sockets, () -> true),
        new Request(Request.Kind.RUN, "", "/", "lb", List.of(asked)),
        deadline);
  }

  @Test
  void allRanksHaveTheCommandAtOnce() throws Exception {
    var arrived = new CountDownLatch(3);
    for (int rank = 0; rank < 3; rank++) {
      serve(
          rank,
          () -> {
            arrived.countDown();
            return arrived.await(1, TimeUnit.MINUTES);
          });
    }
    assertThat(run(Duration.ofMinutes(1), 0, 1, 2))
        .extracting(Reply::out)
        .containsExactly("via 0", "via 1", "via 2");
  }

  @Test
  void silentAndMissingRanksFailAloneAndAnotherRelays() throws Exception {
    listen(0);
    sockets.put(1, folder.resolve("absent"));
    serve(2, () -> true);
    assertThat(run(Duration.ofSeconds(3), 0, 1, 2, 3))
        .containsExactly(
            Reply.failure(0, "Not reached: rank 0 was silent for 3 s."),
            Reply.failure(1, "Not reached: rank 1 was silent for 3 s."),
            new Reply(2, true, "via 2", ""),
            new Reply(3, true, "via 2", ""));
  }

  @Test
  void aRelayThatDiesLeavesTheOutcomeOpen() throws Exception {
    serve(0, () -> false);
    assertThat(run(Duration.ofMinutes(1), 0, 3))
        .hasSize(2)
        .allMatch(
            reply -> !reply.ok() && reply.err().contains("may or may not have run: rank 0 closed"));
  }

  @Test
  void anEndlessLineIsRefused() {
    var shell = new JobShell(new Targets(List.of(0), sockets, () -> true), false);
    assertThatThrownBy(
            () -> shell.runScript(new BufferedReader(new StringReader("x".repeat(2 << 20)))))
        .hasMessageContaining("at most 1 MiB");
  }

  @Test
  void ranksAreShownAsRanges() {
    assertThat(Table.ranges(List.of(0, 1, 2, 5, 200, 201))).isEqualTo("0-2,5,200-201");
  }
}
