package io.mca4j.monitor;

import io.mca4j.framework.McaException;
import io.mca4j.framework.McaException.Kind;
import io.mca4j.framework.admin.Selector;
import io.mca4j.monitor.stack.CallSite;
import io.mca4j.monitor.top.Sample;
import io.mca4j.oob.Oob;
import io.mca4j.oob.PeerState;
import io.mca4j.oob.inspect.Inspection;
import io.mca4j.shell.report.Reports;
import io.mca4j.wireup.Wiring;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.felix.service.command.Descriptor;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** {@code mca:top}. */
@Component(
    service = TopCommand.class,
    property = {"osgi.command.scope=mca", "osgi.command.function=top"})
public final class TopCommand {

  private static final Duration WINDOW = Duration.ofMillis(400);

  private final Selector selector;
  private final Wiring wiring;
  private final Oob oob;
  private final Inspection inspection;

  @Activate
  public TopCommand(
      @Reference Selector selector,
      @Reference Wiring wiring,
      @Reference Oob oob,
      @Reference Inspection inspection) {
    this.selector = selector;
    this.wiring = wiring;
    this.oob = oob;
    this.inspection = inspection;
  }

  @Descriptor("show this rank's current call, its share of time waiting, rates, queues and memory")
  public void top(@Descriptor("none") String[] words) throws IOException, InterruptedException {
    if (words.length == 0) {
      System.out.print(Sample.table(List.of(sample())));
    } else if (Sample.ENCODED.equals(words[0])) {
      System.out.println(sample().encode());
    } else {
      throw new McaException(Kind.BAD_ARGUMENT, "Usage: mca:top");
    }
  }

  private Sample sample() throws IOException, InterruptedException {
    Map<String, Long> before = counters();
    long startNs = System.nanoTime();
    long waitedNs = inspection.activity().waitedNs();
    Thread.sleep(WINDOW);
    Inspection.Activity activity = inspection.activity();
    long tookNs = System.nanoTime() - startNs;
    Map<String, Long> after = counters();
    ToLongFunction<String> rate =
        name ->
            Math.round(
                (after.getOrDefault(name, 0L) - before.getOrDefault(name, 0L)) * 1e9 / tookNs);
    Inspection.Snapshot snapshot = inspection.snapshot(0);
    Optional<CallSite> call =
        CallSite.of(snapshot.waiter() != null ? snapshot.waiter() : activity.caller());
    Runtime jvm = Runtime.getRuntime();
    return new Sample(
        wiring.identity().rank(),
        wiring.identity().host(),
        ProcessHandle.current().pid(),
        activity.finished(),
        call.map(CallSite::call).orElse(null),
        call.map(CallSite::site).orElse(null),
        activity.sleepNs() / 1_000_000,
        Math.clamp(Math.round((activity.waitedNs() - waitedNs) * 100.0 / tookNs), 0, 100),
        rate.applyAsLong("messages_sent"),
        rate.applyAsLong("messages_received"),
        rate.applyAsLong("bytes_sent"),
        rate.applyAsLong("bytes_received"),
        snapshot.held(),
        snapshot.posted(),
        oob.peers().stream()
            .filter(peer -> !peer.state().equals("idle"))
            .map(PeerState::transport)
            .filter(name -> !name.isEmpty())
            .distinct()
            .sorted()
            .toList(),
        jvm.totalMemory() - jvm.freeMemory(),
        residentBytes());
  }

  private Map<String, Long> counters() {
    return Reports.framework(selector.frameworks(), "oob").counters();
  }

  private static long residentBytes() throws IOException {
    try (Stream<String> lines =
        Files.lines(Path.of("/proc/self/status"), StandardCharsets.ISO_8859_1)) {
      return lines
          .filter(line -> line.startsWith("VmRSS:"))
          .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) << 10)
          .sum();
    }
  }
}
