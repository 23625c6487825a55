package io.mca4j.monitor;

import io.mca4j.framework.admin.Selector;
import io.mca4j.monitor.deadlock.Detector;
import io.mca4j.monitor.deadlock.Leftovers;
import io.mca4j.monitor.deadlock.RankState;
import io.mca4j.monitor.deadlock.Report;
import io.mca4j.oob.Notices;
import io.mca4j.oob.Oob;
import io.mca4j.oob.inspect.Inspection;
import io.mca4j.wireup.Wiring;
import java.util.List;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/** Acts on a deadlock as {@code mca_deadlock} says, and warns of leftovers at the end. */
@Component(service = {})
public final class DeadlockComponent {
  private final Selector selector;
  private final Wiring wiring;
  private final Inspection inspection;
  private final Detector detector;
  private final Leftovers leftovers = new Leftovers();
  private final int rank;

  private List<String> lastReport = List.of();

  @Activate
  public DeadlockComponent(
      BundleContext context,
      @Reference Selector selector,
      @Reference Wiring wiring,
      @Reference Oob oob,
      @Reference Notices notices,
      @Reference Inspection inspection) {
    this.selector = selector;
    this.wiring = wiring;
    this.inspection = inspection;
    rank = wiring.identity().rank();
    boolean threaded =
        !Boolean.parseBoolean(context.getProperty("mca4j.launched")) || inspection.threadMultiple();
    inspection.addObserver(leftovers);
    detector = new Detector(wiring.identity(), oob, notices, inspection, threaded);
    detector.start(() -> !mode().equals("off"), this::onDeadlock);
  }

  private String mode() {
    return selector.parameters().stream()
        .filter(parameter -> parameter.key().equals("mca_deadlock"))
        .map(parameter -> parameter.current().value())
        .findAny()
        .orElseThrow();
  }

  private void onDeadlock(List<RankState> ranks) {
    List<String> report = Report.of(ranks);
    if (report.isEmpty() || report.equals(lastReport)) {
      return;
    }
    lastReport = report;
    String lines = "\n  " + String.join("\n  ", report);
    String deadlock = "deadlock: every rank waits or has finished, and no message is on its way.";
    if (!Detector.isCertain(ranks)) {
      System.err.println(
          "mca: warning: possible " + deadlock + " Only another thread can end it." + lines);
    } else if (mode().equals("warn")) {
      System.err.println("mca: warning: " + deadlock + lines);
    } else {
      wiring.abort(1, deadlock + lines);
    }
  }

  @Deactivate
  void deactivate() {
    detector.close();
    inspection.removeObserver(leftovers);
    if (inspection.activity().finished()) {
      leftovers.warning(rank).ifPresent(text -> System.err.println("mca: warning: " + text));
    }
  }
}
