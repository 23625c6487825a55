package io.mca4j.wireup.direct;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.mca4j.framework.ParameterException;
import io.mca4j.framework.testing.TestContext;
import io.mca4j.wireup.Wireup;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Ranks as objects in this JVM, over loopback. Finishing one is what a kill looks like to the rest.
 */
class DirectWireupTest {
  private static final String SECRET = "0123456789abcdef-secret";

  @TempDir Path folder;
  private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
  private final List<Rank> started = new CopyOnWriteArrayList<>();
  private int port;

  private final class Rank implements Wireup.Listener {
    final TestContext context;
    final DirectWireup wireup;
    final List<String> news = new CopyOnWriteArrayList<>();
    final Future<?> joined;

    Rank(int rank, int size, boolean logged, String card, UnaryOperator<TestContext> change)
        throws IOException {
      context = change.apply(context(folder, "127.0.0.1:" + port, rank, size));
      wireup = new DirectWireup(Settings.read(context), context::warn, _ -> {});
      started.add(this);
      joined =
          threads.submit(
              () -> {
                wireup.init();
                if (logged) {
                  wireup.protect();
                }
                wireup.join(card, this);
                return null;
              });
    }

    @Override
    public void onCard(int rank, String card) {
      news.add(rank + " has " + card);
    }

    @Override
    public void onFailure(int rank, String reason) {
      news.add(rank + " failed: " + reason);
    }

    void awaitWarning(String text) {
      await()
          .untilAsserted(
              () -> assertThat(context.warnings()).anyMatch(line -> line.contains(text)));
    }

    void assertFails(String text) {
      assertThatThrownBy(joined::get).hasMessageContaining(text);
    }
  }

  static TestContext context(Path folder, String address, int rank, int size) {
    return new TestContext()
        .with(Settings.ADDRESS, address)
        .with(Settings.RANK, rank)
        .with(Settings.SIZE, size)
        .with(Settings.SECRET_FILE, folder.resolve("secret").toString())
        .with(Settings.TIMEOUT, Duration.ofMinutes(1))
        .with("mca_session_dir", folder.resolve("sessions").toString());
  }

  @BeforeEach
  void prepare() throws IOException {
    secret("secret", SECRET + "\n", "rw-------");
    try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
  }

  @AfterEach
  void stop() {
    threads.shutdownNow();
    started.forEach(rank -> rank.wireup.finish());
  }

  private String secret(String name, String text, String mode) throws IOException {
    return Files.setPosixFilePermissions(
            Files.writeString(folder.resolve(name), text), PosixFilePermissions.fromString(mode))
        .toString();
  }

  private Rank start(int rank, int size, boolean logged, String card) throws IOException {
    return new Rank(rank, size, logged, card, context -> context);
  }

  private void finishTogether(Rank... ranks) throws Exception {
    for (Future<?> left :
        List.of(ranks).stream().map(rank -> threads.submit(rank.wireup::leave)).toList()) {
      left.get();
    }
  }

  @Test
  void waitingNamesWhoIsMissingAndHasALimit() throws Exception {
    Rank two = start(2, 4, false, "");
    two.awaitWarning("Rank 2 waits for rank 0 at 127.0.0.1:" + port + " (Connection refused)");
    start(0, 4, false, "");
    two.awaitWarning("Rank 2 waits for ranks 1, 3 of 4.");
    new Rank(1, 4, false, "", context -> context.with(Settings.TIMEOUT, Duration.ofSeconds(2)))
        .assertFails("gave up waiting for rank 3 of 4 after wireup_direct_timeout");
  }

  @Test
  void processesThatDoNotBelongAreRefusedByNameAndTheJobGoesOn() throws Exception {
    Rank zero = start(0, 2, false, "a");
    Rank one = start(1, 2, false, "b");
    one.joined.get();
    zero.joined.get();
    String other = secret("other", "another secret of enough bytes", "r--------");

    new Rank(1, 2, false, "", context -> context.with(Settings.SECRET_FILE, other))
        .assertFails("another secret");
    start(1, 2, false, "").assertFails("rank 1 is claimed twice");
    start(0, 2, false, "").assertFails("rank 0 is claimed twice");
    start(2, 3, false, "").assertFails("its wireup_direct_size is 3, and rank 0's is 2");

    zero.awaitWarning("Refused a process at 127.0.0.1: it has another secret");
    finishTogether(zero, one);
    assertThat(zero.news).isEmpty();
    assertThat(one.news).isEmpty();
  }

  @Test
  void badSettingsSayWhatToDo() throws IOException {
    String[][] cases = {
      {Settings.SECRET_FILE, secret("world", SECRET, "rw----r--"), "open to other users"},
      {Settings.SECRET_FILE, secret("group", SECRET, "rw-r-----"), "chmod 600"},
      {Settings.SECRET_FILE, secret("short", "abc", "rw-------"), "must hold 16 to 4096 bytes"},
      {Settings.SECRET_FILE, "", "is not a file"},
      {Settings.ADDRESS, "localhost", "HOST:PORT"},
      {Settings.ADDRESS, "localhost:70000", "HOST:PORT"},
      {Settings.ADDRESS, "", "HOST:PORT"}
    };
    for (String[] each : cases) {
      assertThatThrownBy(
              () -> Settings.read(context(folder, "[::1]:1", 0, 2).with(each[0], each[1])))
          .isInstanceOf(ParameterException.class)
          .hasMessageContainingAll(each[0], each[2]);
    }
    assertThatThrownBy(() -> Settings.read(context(folder, "[::1]:1", 2, 2)))
        .hasMessageContaining("Give 0 to 1");
  }

  @Test
  void underLoggingAnyRankRejoinsAndRankZeroLearnsTheJobFromTheOthers() throws Exception {
    Rank zero = start(0, 3, true, "a");
    Rank one = start(1, 3, true, "b");
    Rank two = start(2, 3, true, "c");
    for (Rank rank : started) {
      rank.joined.get();
    }
    Path log = Files.writeString(one.wireup.directory().resolve("log"), "kept");

    one.wireup.finish();
    zero.awaitWarning("Lost rank 1");
    one = start(1, 3, true, "b1");
    one.joined.get();
    assertThat(one.wireup.identity().incarnation()).isEqualTo(1);
    await().until(() -> two.news.contains("1 has b1"));

    zero.wireup.finish();
    one.wireup.finish();
    two.awaitWarning("lost rank 0");
    one = start(1, 3, true, "b2");
    zero = start(0, 3, true, "a1");
    zero.joined.get();
    one.joined.get();

    assertThat(zero.wireup.identity().incarnation()).isEqualTo(1);
    assertThat(one.wireup.identity().incarnation()).isEqualTo(2);
    assertThat(zero.wireup.identity().secret()).isEqualTo(two.wireup.identity().secret());
    assertThat(zero.wireup.card(2)).isEqualTo("c");
    assertThat(one.wireup.directory().resolve("log")).hasContent("kept");
    finishTogether(zero, one, two);
    assertThat(two.news).containsExactlyInAnyOrder("1 has b1", "1 has b2", "0 has a1");
    one.wireup.finish();
    assertThat(log).doesNotExist();
  }

  @Test
  void aRankZeroThatComesBackWithAnotherSecretOrSizeDoesNotEndTheJob() throws Exception {
    Rank zero = start(0, 2, true, "a");
    Rank one = start(1, 2, true, "b");
    zero.joined.get();
    one.joined.get();
    zero.wireup.finish();

    String other = secret("other", "another secret of enough bytes", "r--------");
    zero = new Rank(0, 2, true, "", context -> context.with(Settings.SECRET_FILE, other));
    zero.awaitWarning("it has another secret");
    zero.wireup.finish();
    zero = start(0, 3, true, "");
    zero.awaitWarning("its wireup_direct_size is 2, and rank 0's is 3");
    zero.wireup.finish();

    zero = start(0, 2, true, "a1");
    zero.joined.get();
    finishTogether(zero, one);
    assertThat(one.news).containsExactly("0 has a1");
  }

  @Test
  void aLoggedRankThatStaysAwayFailsTheJob() throws Exception {
    Rank zero =
        new Rank(0, 2, true, "a", context -> context.with(Settings.TIMEOUT, Duration.ofSeconds(3)));
    Rank one = start(1, 2, true, "b");
    zero.joined.get();
    one.wireup.finish();

    assertThatThrownBy(zero.wireup::leave)
        .hasMessageContaining("Rank 1 has failed: it did not come back within");
  }

  @Test
  void withoutLoggingALossIsAFailureAndRanksThatAreRestartedInTurnFormANewJob() throws Exception {
    Rank zero = start(0, 2, false, "a");
    Rank one = start(1, 2, false, "b");
    zero.joined.get();
    one.wireup.finish();
    assertThatThrownBy(zero.wireup::leave).hasMessageContaining("does not log its messages");

    one = start(1, 2, false, "b");
    one.awaitWarning("waits for a new rank 0");
    zero.wireup.finish();
    Rank next = start(0, 2, false, "a");
    one.joined.get();
    assertThat(one.wireup.identity().jobId()).isNotEqualTo(zero.wireup.identity().jobId());
    assertThat(one.wireup.identity().incarnation()).isZero();

    next.wireup.finish();
    assertThatThrownBy(one.wireup::leave).hasMessageContaining("Rank 0 has failed");
  }

  @Test
  void theWireShowsNoSecretAndAChangedMessageIsNotTaken() throws Exception {
    var seen = new ByteArrayOutputStream();
    var damage = new AtomicBoolean();
    try (var relay = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Rank zero = start(0, 2, false, "card-of-zero");
      zero.awaitWarning("waits for rank 1");
      Rank one =
          new Rank(
              1,
              2,
              false,
              "card-of-one",
              context -> context.with(Settings.ADDRESS, "127.0.0.1:" + relay.getLocalPort()));
      try (Socket near = relay.accept();
          Socket far = new Socket(InetAddress.getLoopbackAddress(), port)) {
        threads.execute(() -> copy(near, far, seen, damage));
        threads.execute(() -> copy(far, near, seen, new AtomicBoolean()));
        zero.joined.get();
        one.joined.get();
        assertThat(seen.toString(StandardCharsets.ISO_8859_1))
            .contains("mca4jwd")
            .doesNotContain(SECRET, one.wireup.identity().secret(), "card-of");

        damage.set(true);
        one.wireup.republish("changed on the way");
        await().until(() -> !zero.news.isEmpty());
        assertThat(zero.news).singleElement().asString().startsWith("1 failed");
        assertThat(zero.wireup.card(1)).isEqualTo("card-of-one");
      }
    }
  }

  private static void copy(
      Socket from, Socket to, ByteArrayOutputStream seen, AtomicBoolean damage) {
    byte[] bytes = new byte[4096];
    try {
      for (int n = from.getInputStream().read(bytes);
          n > 0;
          n = from.getInputStream().read(bytes)) {
        bytes[n - 1] ^= (byte) (damage.get() ? 1 : 0);
        seen.write(bytes, 0, n);
        to.getOutputStream().write(bytes, 0, n);
      }
    } catch (IOException _) {
      // The test has closed the sockets.
    }
  }
}
