package io.mca4j.oob.internal;

import io.mca4j.framework.Selected;
import io.mca4j.framework.testing.TestContext;
import io.mca4j.mpool.Block;
import io.mca4j.oob.Notices;
import io.mca4j.oob.Oob;
import io.mca4j.oob.inspect.Inspection;
import io.mca4j.oob.intercept.Interception;
import io.mca4j.oob.internal.wire.Contacts;
import io.mca4j.oob.transport.Transport;
import io.mca4j.wireup.Wireup;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A real engine outside a container. */
public final class TestRank implements AutoCloseable {
  /** The card of a rank that has not joined. */
  public static final String NO_CONTACTS = new Contacts(0, -1, false, "test", "", List.of()).text();

  private final Engine engine;
  private List<Transport> serving = List.of();
  private final List<Transport> open = new ArrayList<>();

  /**
   * With {@code whileWaiting} the engine has no threads, and a waiting call runs that between
   * polls.
   */
  public TestRank(
      TestContext context,
      Wireup wireup,
      Function<MemorySegment, @Nullable Block> retain,
      LongSupplier clockNs,
      @Nullable Runnable whileWaiting) {
    int cpus = Runtime.getRuntime().availableProcessors();
    engine = new Engine(context, wireup, retain, () -> "", clockNs, cpus, whileWaiting);
  }

  /** Returns a context with a value for each of the base's parameters. */
  public static TestContext defaults() {
    return new TestContext()
        .with("oob_base_credit", 8L << 20)
        .with("oob_base_max_requests", 1_000_000)
        .with("oob_base_route_timeout", Duration.ofSeconds(60))
        .with("oob_base_restart_timeout", Duration.ofSeconds(120))
        .with("oob_base_swap_timeout", Duration.ofSeconds(30));
  }

  public Oob oob() {
    return engine.endpoint;
  }

  public Notices notices() {
    return engine.notices;
  }

  public Inspection inspection() {
    return engine.inspector;
  }

  public Interception interception() {
    return engine.recovery;
  }

  public Map<String, Long> counters() {
    return engine.local.counters.read();
  }

  /** Polls once, as the background thread would. Returns how much was done. */
  public int poll() {

    return engine.progress.exclusively(
        () -> {
          if (!engine.local.hasJoined()) {
            return 0;
          }
          engine.poller.checkDeadlines();
          return engine.poller.poll();
        });
  }

  /** Sends new work to these initialised transports, best first. */
  public void serve(boolean forced, Transport... transports) {
    Stream.of(transports).filter(transport -> !open.contains(transport)).forEach(open::add);
    engine.swaps.serve(
        Stream.of(transports).map(t -> new Selected<>(t.contact().getScheme(), 0, t)).toList(),
        forced);
    serving = List.of(transports);
  }

  /**
   * Finishes each transport that no longer serves, once it has drained. Returns what holds one, if
   * anything.
   */
  public Optional<String> drain(Duration timeout) {
    for (Transport transport : List.copyOf(open)) {
      if (!serving.contains(transport)) {
        Optional<String> holder = engine.swaps.drain(transport, timeout);
        if (holder.isPresent()) {
          return holder;
        }
        open.remove(transport);
        transport.finish();
      }
    }
    return Optional.empty();
  }

  @Override
  public void close() {
    engine.swaps.close();
    open.forEach(Transport::finish);
    open.clear();
  }
}
