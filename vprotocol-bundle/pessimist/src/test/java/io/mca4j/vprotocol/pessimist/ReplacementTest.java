package io.mca4j.vprotocol.pessimist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.mca4j.framework.Selected;
import io.mca4j.framework.testing.TestContext;
import io.mca4j.oob.Request;
import io.mca4j.oob.testing.Cluster;
import io.mca4j.vprotocol.LoggingProtocol;
import io.mca4j.vprotocol.Protocol;
import io.mca4j.vprotocol.internal.VprotocolFramework;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the base allows to happen to a logging protocol in a running job. */
final class ReplacementTest {
  private final TestContext context =
      Cluster.defaults()
          .with(PessimistComponent.LIMIT, 1L << 30)
          .with("vprotocol_base_replacement_timeout", Duration.ofMinutes(1));
  private final Cluster cluster = Cluster.threaded(1, context);
  private final Storage storage = new MemoryStorage();
  private final VprotocolFramework framework = new VprotocolFramework();

  @BeforeEach
  void open() {
    framework.attach(cluster.rank(0).interception());
    framework.open(context);
  }

  @AfterEach
  void close() {
    cluster.close();
  }

  private Pessimist module(LogHome home) {
    return new Pessimist(
        cluster.wiring(0), cluster.rank(0).notices(), context, home, Log.MIN_CHUNK_BYTES, null);
  }

  private <P extends Protocol> P serve(P module, boolean forced) {
    framework.serve(List.of(new Selected<>("pessimist", 0, module)), forced);
    return module;
  }

  private void assertStillLogs(Pessimist module) {
    long before = module.counters().get("events_logged");
    cluster.oob(0).clock();
    assertThat(module.counters()).containsEntry("events_logged", before + 1);
  }

  @Test
  void loggingCannotBeTurnedOn() {
    framework.serve(List.of(), false);
    assertThatThrownBy(() -> serve(module(() -> storage), false))
        .hasMessageContaining("cannot be turned on");
    assertThat(framework.logged()).isFalse();
  }

  @Test
  void loggingCannotBeTurnedOff() {
    Pessimist first = serve(module(() -> storage), false);
    assertThatThrownBy(() -> framework.serve(List.of(), false))
        .hasMessageContaining("cannot be turned off");
    assertThatThrownBy(() -> serve(new Protocol() {}, false))
        .hasMessageContaining("cannot be turned off");
    assertStillLogs(first);
  }

  @Test
  void failedUpgradeLeavesTheOldOneLogging() {
    Pessimist first = serve(module(() -> storage), false);
    assertThatThrownBy(
            () ->
                serve(
                    module(
                        () -> {
                          throw new IOException("broken");
                        }),
                    false))
        .hasMessageContainingAll("could not take over", "broken");
    assertStillLogs(first);
  }

  @Test
  void afterAForcedStopCallsWaitForASuccessor() throws InterruptedException {
    Pessimist first = serve(module(() -> storage), false);
    assertStillLogs(first);
    framework.serve(List.of(), true);
    first.finish();
    Thread caller = Thread.ofPlatform().start(cluster.oob(0)::clock);
    await().until(() -> Arrays.toString(caller.getStackTrace()).contains("WaitingProtocol"));
    Pessimist second = serve(module(() -> storage), false);
    caller.join();
    assertThat(second.counters()).containsEntry("events_logged", 2L);
    assertStillLogs(second);
  }

  @Test
  void withNoSuccessorCallsFail() {
    context.with("vprotocol_base_replacement_timeout", Duration.ofMillis(1));
    serve(module(() -> storage), false);
    serve(new Protocol() {}, true);
    assertThatThrownBy(cluster.oob(0)::clock)
        .hasMessageContainingAll("never runs unprotected", "vprotocol_base_replacement_timeout");
  }

  @Test
  void aProtocolThatStoresNoContextsRefusesThem() {
    LoggingProtocol old =
        (LoggingProtocol)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {LoggingProtocol.class},
                (proxy, method, arguments) ->
                    method.isDefault()
                        ? InvocationHandler.invokeDefault(proxy, method, arguments)
                        : "old");
    assertThat(old.logVersion()).isEqualTo(1);
    old.onSend(0, 0, 5, 0, MemorySegment.NULL);
    assertThatThrownBy(() -> old.onSend(0, 2, 5, 0, MemorySegment.NULL))
        .hasMessageContaining("stores no contexts");
  }

  @Test
  void checkpointIsRefusedWhileARequestIsPending() {
    serve(module(() -> storage), false);
    framework.restore(_ -> {});
    Request pending = cluster.oob(0).startReceive(MemorySegment.NULL, 0, 0);
    assertThatThrownBy(() -> framework.save(List.of())).hasMessageContaining("pending");
    cluster.oob(0).cancel(pending);
    framework.save(List.of());
  }
}
