package io.mca4j.monitor;

import io.mca4j.framework.admin.SwapListener;
import io.mca4j.job.Job;
import io.mca4j.monitor.record.ClockSync;
import io.mca4j.monitor.record.Recorder;
import io.mca4j.monitor.record.TimedCalls;
import io.mca4j.oob.Notices;
import io.mca4j.oob.inspect.Inspection;
import io.mca4j.wireup.Identity;
import io.mca4j.wireup.Wiring;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/** Records this rank if the launcher asks for it, for {@code --profile} and {@code --trace}. */
@Component(service = {})
public final class RecordingComponent {
  /** The framework property that names the folder to record in. */
  public static final String FOLDER = "mca4j.record.folder";

  /** The framework property that says how many events the whole job may trace, or -1. */
  public static final String EVENTS = "mca4j.record.events";

  private static final long MIN_PERIOD_NS = 20_000_000;

  /** Periods grow with the job's age, so that their number stays small. */
  private static final int PERIODS_PER_AGE = 200;

  private Runnable stop = () -> {};

  @Activate
  public RecordingComponent(
      BundleContext context,
      @Reference Wiring wiring,
      @Reference Notices notices,
      @Reference Inspection inspection) {
    String folder = context.getProperty(FOLDER);
    if (folder == null) {
      return;
    }
    Identity identity = wiring.identity();
    long events = Long.parseLong(context.getProperty(EVENTS));
    Recorder recorder;
    try {
      recorder =
          new Recorder(Path.of(folder), identity, events < 0 ? -1 : events / identity.size());
    } catch (IOException e) {
      wiring.abort(1, "cannot record for --profile or --trace in " + folder + ": " + e);
      return;
    }
    ClockSync clock = new ClockSync(notices, recorder);
    Thread periods =
        Thread.ofPlatform()
            .daemon()
            .name("mca-record")
            .start(() -> endPeriods(recorder, identity, clock));
    Runnable end = () -> close(recorder, identity);

    Inspection.Observer finish =
        new Inspection.Observer() {
          @Override
          public void onFinish() {
            end.run(); // Before the last barrier, after which rank 0's launcher reads every file.
          }
        };
    inspection.observeMessages(recorder);
    inspection.addObserver(finish);
    var swaps = context.registerService(SwapListener.class, recorder, null);
    UnaryOperator<Job> timing = job -> TimedCalls.of(job, recorder);
    var registration =
        context.registerService(
            UnaryOperator.class,
            timing,
            FrameworkUtil.asDictionary(Map.of("mca4j.decorates", "job")));
    stop =
        () -> {
          registration.unregister();
          swaps.unregister();
          inspection.removeObserver(finish);
          inspection.observeMessages(null);
          clock.close();
          end.run();
          periods.interrupt();
        };
  }

  private static void endPeriods(Recorder recorder, Identity identity, ClockSync clock) {
    boolean synced = identity.singleHost() || identity.rank() == 0;
    long startNs = System.nanoTime();
    while (!Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(
          Math.max(MIN_PERIOD_NS, (System.nanoTime() - startNs) / PERIODS_PER_AGE));
      recorder.endPeriod();
      synced = synced || clock.start();
    }
  }

  private static void close(Recorder recorder, Identity identity) {
    try {
      recorder.close();
    } catch (IOException e) {
      System.err.println(
          "mca: warning: the record of rank " + identity.rank() + " ends early: " + e.getMessage());
    }
  }

  @Deactivate
  void deactivate() {
    stop.run();
  }
}
