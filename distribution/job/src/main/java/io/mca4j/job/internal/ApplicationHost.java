package io.mca4j.job.internal;

import io.mca4j.framework.McaException;
import io.mca4j.job.Application;
import io.mca4j.job.Job;
import io.mca4j.oob.Oob;
import io.mca4j.wireup.Wiring;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.time.Duration;
import java.util.Collections;
import java.util.Objects;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.Version;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicy;

/**
 * Does in a container what a launcher does for a main class: joins the job, and runs an {@link
 * Application}.
 */
@Component(service = {})
public final class ApplicationHost {
  /** How long the stop of an application's bundle waits for the step to end. */
  private static final Duration STEP_PATIENCE = Duration.ofSeconds(10);

  /** The other ranks may be gone already, and then the step never ends. */
  private static final Duration SHUTDOWN_PATIENCE = Duration.ofSeconds(1);

  private final Job job;
  private final Oob oob;
  private final Wiring wiring;
  private final Bundle container;
  private final boolean launched;
  private final Versions versions = new Versions();
  private volatile @Nullable Thread runner;
  private volatile boolean closed;

  @Activate
  public ApplicationHost(
      BundleContext context, @Reference Job job, @Reference Oob oob, @Reference Wiring wiring) {
    this.job = job;
    this.oob = oob;
    this.wiring = wiring;
    container = context.getBundle(Constants.SYSTEM_BUNDLE_LOCATION);
    launched = Boolean.parseBoolean(context.getProperty("mca4j.launched"));
    if (!launched && job.size() > 1) {
      // The peers' programs and consoles need this rank's card, whether or not it has a program
      // yet.
      Thread.ofPlatform().daemon().name("mca4j-join").start(this::join);
    }
  }

  private void join() {
    try {
      oob.start();
    } catch (McaException e) {
      if (!isStopping()) {
        warn(String.valueOf(e.getMessage()));
      }
    }
  }

  @Reference(cardinality = ReferenceCardinality.MULTIPLE, policy = ReferencePolicy.DYNAMIC)
  synchronized void bindApplication(
      Application application, ServiceReference<Application> reference) {
    Bundle bundle = reference.getBundle();
    Version version = bundle.getVersion();
    // A deployment may add a qualifier, and another one on each rank.
    String label =
        bundle.getSymbolicName()
            + " "
            + new Version(version.getMajor(), version.getMinor(), version.getMicro());
    versions.add(
        new Versions.Version(id(bundle, label), bundle.getLastModified(), label, application));
    if (runner == null) {
      runner = Thread.ofPlatform().daemon().name("mca4j-application").start(this::run);
    }
    if (launched) {
      // A launcher's rank lasts as long as the threads that the program's bundle starts.
      Thread.ofPlatform().daemon(false).name("mca4j-application-end").start(this::awaitEnd);
    }
  }

  void unbindApplication(Application application) throws InterruptedException {
    versions.remove(application, isStopping() ? SHUTDOWN_PATIENCE : STEP_PATIENCE);
  }

  /** Two builds under one version number must not count as the same code. */
  private static long id(Bundle bundle, String label) {
    long id = label.hashCode();
    for (URL entry :
        Collections.list(
            Objects.requireNonNullElse(
                bundle.findEntries("/", "*.class", true), Collections.emptyEnumeration()))) {
      try (InputStream in = entry.openStream()) {
        CRC32 crc = new CRC32();
        crc.update(in.readAllBytes());
        id += crc.getValue() << 24;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return (id & (Long.MAX_VALUE >> 1)) + 1;
  }

  private void run() {
    try {
      new StepLoop(job, oob::decide, versions, this::warn).run();
      versions.releaseAll();
      if (!launched) {
        oob.finish();
        warn("The application has finished on every rank.");
      }
    } catch (Exception | LinkageError e) {
      if (!isStopping()) {
        if (!(e instanceof McaException)) {
          e.printStackTrace();
        }
        wiring.abort(
            1,
            "The application failed on rank "
                + job.rank()
                + ": "
                + (e instanceof McaException ? e.getMessage() : e));
        if (launched) {
          job.exit(1);
        }
      }
    } finally {
      versions.releaseAll();
    }
  }

  private void awaitEnd() {
    try {
      Objects.requireNonNull(runner).join();
    } catch (InterruptedException _) {
      // Then nobody waits for the application.
    }
  }

  private boolean isStopping() {
    return closed || container.getState() == Bundle.STOPPING;
  }

  private void warn(String message) {
    System.err.println("mca4j on rank " + job.rank() + ": " + message);
  }

  @Deactivate
  void deactivate() {
    closed = true;
    Thread thread = runner;
    if (thread != null) {
      thread.interrupt();
    }
  }
}
