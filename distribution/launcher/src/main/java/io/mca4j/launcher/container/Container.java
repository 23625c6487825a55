package io.mca4j.launcher.container;

import io.mca4j.framework.McaException;
import io.mca4j.framework.ParameterException;
import io.mca4j.framework.admin.Selector;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.felix.framework.FrameworkFactory;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.launch.Framework;
import org.osgi.framework.wiring.FrameworkWiring;
import org.osgi.util.tracker.ServiceTracker;

/** An embedded Felix that holds the installation's bundles. Failures throw {@link McaException}. */
public final class Container implements AutoCloseable {
  /** The framework property that holds APP and its arguments. It is empty where no program runs. */
  public static final String PROGRAM = "mca4j.program";

  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(60);
  private static final Duration SERVICE_TIMEOUT = Duration.ofSeconds(20);

  /** Each call of a component has a deadline of its own; this is only the backstop. */
  private static final Duration SELECTION_TIMEOUT = Duration.ofHours(1);

  private final Framework felix;

  private Container(Framework felix) {
    this.felix = felix;
  }

  /**
   * Makes a container whose bundles are installed but not yet running.
   *
   * @param storage Felix's folder; if an earlier container got as far as filling it, this one has
   *     that one's bundles
   * @param properties framework properties
   */
  public static Container create(
      Installation installation, Path storage, Map<String, String> properties) {
    Path complete = storage.resolve("mca4j-complete");
    boolean fresh = !Files.exists(complete);
    Map<String, String> configuration = new HashMap<>();
    configuration.put(Constants.FRAMEWORK_STORAGE, storage.toString());
    configuration.put(
        Constants.FRAMEWORK_STORAGE_CLEAN,
        fresh ? Constants.FRAMEWORK_STORAGE_CLEAN_ONFIRSTINIT : "none");
    // A new build of a component is installed beside the running one, even under the same version.
    configuration.put(Constants.FRAMEWORK_BSNVERSION, Constants.FRAMEWORK_BSNVERSION_MULTIPLE);
    configuration.put("felix.cache.locking", "false");
    // The ranks of a host start at once, and have no cores to spare.
    configuration.put("felix.resolver.parallelism", "1");
    // The JVM's one URL handler factory is left to the program.
    configuration.put("felix.service.urlhandlers", "false");
    // A bundle sees only what it imports, as in any other container.
    configuration.put("felix.bootdelegation.implicit", "false");
    // The selector reports failures in plain words; Felix and SCR would add traces to standard
    // output.
    configuration.put("felix.log.level", System.getProperty("felix.log.level", "0"));
    configuration.put("ds.log.enabled", System.getProperty("ds.log.enabled", "false"));
    configuration.put(Installation.PROPERTY, installation.home().toString());
    configuration.put("mca4j.launched", "true");
    configuration.put(PROGRAM, "");
    configuration.putAll(properties);
    try {
      Framework felix = new FrameworkFactory().newFramework(configuration, new ClassPathBundles());
      felix.init();
      ClassPathBundles.serve(felix.getBundleContext());
      if (fresh) {
        for (String location : ClassPathBundles.locations(installation)) {
          felix.getBundleContext().installBundle(location).start();
        }
        Files.createFile(complete);
      }
      return new Container(felix);
    } catch (BundleException | IOException e) {
      String cause = e.getMessage() + (e.getCause() == null ? "" : " (" + e.getCause() + ")");
      throw new McaException("Cannot set up Felix in " + storage + ": " + cause, e);
    }
  }

  /** Returns the location that installs a jar where it lies, without a copy. */
  public static String location(Path jar) {
    return "reference:file:" + jar.toUri().getRawPath();
  }

  /** Starts the bundles. */
  public void start() {
    try {
      // One pass costs a fraction of one for each bundle.
      felix.adapt(FrameworkWiring.class).resolveBundles(null);
      felix.start();
    } catch (BundleException e) {
      throw new McaException("Felix did not start: " + e.getMessage(), e);
    }
  }

  /**
   * Waits for the first selection, and returns the warnings about the parameters.
   *
   * @throws ParameterException if a parameter or an include list cannot be honoured
   */
  public List<String> awaitReady() {
    Selector selector = service(Selector.class);
    selector.awaitActivated(SELECTION_TIMEOUT);
    return selector.warnings();
  }

  /** Returns a service, waiting a while for a bundle to register it. */
  public <T> T service(Class<T> type) {
    var tracker = new ServiceTracker<T, T>(context(), type, null);
    tracker.open();
    try {
      T service = tracker.waitForService(SERVICE_TIMEOUT.toMillis());
      if (service == null) {
        throw new McaException(
            "No bundle offers %s, so the installation is incomplete.%s"
                .formatted(type.getName(), brokenBundles()));
      }
      return service;
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private String brokenBundles() {
    var text = new StringBuilder();
    for (Bundle bundle : context().getBundles()) {
      try {
        if (bundle.getState() == Bundle.INSTALLED) {
          bundle.start(Bundle.START_TRANSIENT);
        }
      } catch (BundleException e) {
        text.append('\n').append(e.getMessage());
      }
    }
    return text.toString();
  }

  /** Returns the system bundle's context. */
  public BundleContext context() {
    return felix.getBundleContext();
  }

  /** Stops the bundles, and waits no longer than {@code timeout} for them. */
  public void close(Duration timeout) {
    // Felix's stop itself waits while the framework is starting.
    Thread closer =
        Thread.ofPlatform()
            .daemon()
            .name("mca-close")
            .start(
                () -> {
                  try {
                    felix.stop();
                    felix.waitForStop(0);
                  } catch (BundleException | InterruptedException e) {
                    System.err.println("mca: Felix did not stop: " + e.getMessage());
                  }
                });
    try {
      closer.join(timeout);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void close() {
    close(CLOSE_TIMEOUT);
  }
}
