package io.mca4j.shell.relay;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.shell.wire.Reply;
import io.mca4j.shell.wire.Request;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RelayTest {
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private final Network network = Network.start();
  private final Relay gateway = relay(0, (_, _) -> Reply.failure(0, "not asked"));

  @TempDir Path folder;

  @AfterEach
  void stop() {
    network.close();
  }

  private Relay relay(int rank, BiFunction<Request, ClientFiles, Reply> runner) {
    return new Relay(network.rank(rank), runner, PATIENCE);
  }

  private static Request request(String text) {
    return new Request(Request.Kind.RUN, "", "/", text, List.of(1, 2));
  }

  /** Answers with the file that the command names. */
  private static Reply cat(Request request, ClientFiles files) {
    int rank = request.ranks().getFirst();
    try {
      return new Reply(rank, true, HexFormat.of().formatHex(files.read(request.text())), "");
    } catch (IOException | InterruptedException e) {
      return Reply.failure(rank, e.getMessage());
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 7972, 7973, 7974, 1_500_000})
  void aFileAndTheOutputArriveWholeThoughNoticesOvertakeEachOther(int size) throws Exception {
    byte[] bytes = new byte[size];
    new SplittableRandom(size).nextBytes(bytes);
    Path file = Files.write(folder.resolve("a.jar"), bytes);
    relay(2, RelayTest::cat);
    assertThat(gateway.run(2, request(file.toString())))
        .isEqualTo(new Reply(2, true, HexFormat.of().formatHex(bytes), ""));
    assertThat(network.mostQueued).hasValueLessThan(3 * LongNotices.WINDOW);
  }

  @Test
  void aMissingOrOversizedFileIsRefused() throws Exception {
    relay(1, RelayTest::cat);
    Path file = folder.resolve("a.jar");
    assertThat(gateway.run(1, request(file.toString())).err()).contains("not a readable file");
    try (var sparse = new RandomAccessFile(file.toFile(), "rw")) {
      sparse.setLength(Relay.MAX_FILE_BYTES + 1L);
    }
    assertThat(gateway.run(1, request(file.toString())).err()).contains("larger than 64 MiB");
  }

  @Test
  void aSilentRankFailsAtTheDeadline() throws Exception {
    var impatient = new Relay(network.rank(3), RelayTest::cat, Duration.ofMillis(100));
    assertThat(impatient.run(1, request("lb")))
        .matches(
            reply ->
                !reply.ok()
                    && reply.rank() == 1
                    && reply.err().contains("rank 1 has not answered"));
  }

  @Test
  void aCommandWaitsForARankThatIsRestarting() throws Exception {
    var _ =
        network.oneWasLost.thenRun(
            () -> relay(1, (request, _) -> new Reply(1, true, request.text(), "")));
    assertThat(gateway.run(1, request("lb"))).isEqualTo(new Reply(1, true, "lb", ""));
  }

  @Test
  void aFailedRankIsNamed() throws Exception {
    network.failed.add(1);
    assertThat(gateway.run(1, request("lb")).err()).contains("rank 1 has failed");
  }

  @Test
  void aRankThatRestartsInMidCommandIsReportedAndTheCommandIsNotRepeated() throws Exception {
    var runs = new AtomicInteger();
    var never = new CompletableFuture<Reply>();
    BiFunction<Request, ClientFiles, Reply> restarted =
        (_, _) -> Reply.failure(1, "run " + runs.incrementAndGet());
    relay(
        1,
        (_, _) -> {
          runs.incrementAndGet();
          relay(1, restarted);
          return never.join();
        });
    assertThat(gateway.run(1, request("lb")).err())
        .contains("may or may not have run", "restarted");
    assertThat(runs).hasValue(1);
    never.complete(Reply.failure(1, "late"));
  }

  @Test
  void randomNoticesDoNoHarm() throws Exception {
    relay(1, (request, _) -> new Reply(1, true, request.text(), ""));
    var random = new SplittableRandom(11);
    for (int i = 0; i < 2000; i++) {
      byte[] notice = new byte[random.nextInt(40)];
      random.nextBytes(notice);
      if (notice.length > 18 && random.nextBoolean()) {
        ByteBuffer.wrap(notice)
            .put((byte) 1)
            .put((byte) 0)
            .putLong(i)
            .putInt(notice.length - 18 + random.nextInt(-1, 2))
            .putInt(random.nextInt(-1, 2));
      }
      assertThat(network.rank(2).trySend(1, LongNotices.TOPIC, notice)).isTrue();
    }
    assertThat(gateway.run(1, request("still here")).out()).isEqualTo("still here");
  }
}
