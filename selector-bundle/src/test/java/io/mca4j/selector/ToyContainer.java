package io.mca4j.selector;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.mca4j.framework.admin.ComponentState;
import io.mca4j.framework.admin.Selector;
import io.mca4j.selector.toy.stage.Stage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.felix.framework.Felix;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.FrameworkEvent;

/** An embedded Felix with SCR and the selector, as they are built. */
final class ToyContainer {
  static final Duration PATIENCE = Duration.ofSeconds(30);

  final Stage stage = new Stage();
  private final Felix felix;

  /** {@code params} is in the syntax of a parameter file. */
  ToyContainer(Path folder, String params) throws Exception {
    Files.createDirectories(folder.resolve("deploy"));
    Map<String, Object> properties = new HashMap<>();
    properties.put("org.osgi.framework.storage", folder.resolve("storage").toString());
    properties.put(
        "org.osgi.framework.system.packages.extra",
        "io.mca4j.framework;version=1.1.0,io.mca4j.framework.admin;version=1.1.0,org.osgi.service.cm;version=1.6.1,"
            + Stage.class.getPackageName());
    properties.put("felix.log.level", "0");
    properties.put("ds.log.enabled", "false");
    properties.put("mca4j.params", "mca_base_param_files = none\n" + params);
    properties.put("mca4j.deploy", folder.resolve("deploy").toString());
    properties.put("mca4j.rank", "3");
    properties.put("mca4j.launched", "true");
    felix = new Felix(properties);
    felix.init();
    context().registerService(Stage.class, stage, null);
    if (context().getBundles().length == 1) {
      install("org.osgi.util.function.Function");
      install("org.osgi.util.promise.Promise");
      install("org.osgi.service.component.ComponentContext");
      install("org.apache.felix.scr.impl.Activator");
      install(Activator.class.getName());
      add(ToyJar.api());
    }
  }

  /** Installs the bundle on the test's class path that holds this class. */
  void install(String className) throws Exception {
    context()
        .installBundle(
            "reference:"
                + Class.forName(className, false, getClass().getClassLoader())
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation())
        .start();
  }

  BundleContext context() {
    return felix.getBundleContext();
  }

  /** Installs and starts a bundle as a user of Felix would. */
  Bundle add(ToyJar jar) throws IOException, BundleException {
    Bundle bundle =
        context().installBundle("toy:" + UUID.randomUUID(), new ByteArrayInputStream(jar.bytes()));
    bundle.start();
    return bundle;
  }

  /** Starts the container with these bundles, without waiting for the selection. */
  ToyContainer launch(ToyJar... jars) throws IOException, BundleException {
    for (ToyJar jar : jars) {
      add(jar);
    }
    felix.start();
    return this;
  }

  /** Does what a launcher does: returns the warnings, once the first selection is made. */
  List<String> ready() throws Exception {
    selector().awaitActivated(Duration.ofMinutes(5));
    return selector().warnings();
  }

  Selector selector() {
    return context().getService(context().getServiceReference(Selector.class));
  }

  Stage.Gate gate() {
    return stage.gates.get("toy");
  }

  List<String> journal() {
    return List.copyOf(stage.journal);
  }

  List<ComponentState> rows() {
    return selector().frameworks().stream()
        .filter(each -> each.info().name().equals("toy"))
        .flatMap(each -> each.components().stream())
        .toList();
  }

  /** Returns "name state" for each candidate of "toy", best first. */
  List<String> states() {
    return rows().stream().map(row -> row.name() + " " + row.state()).toList();
  }

  ComponentState row(String name) {
    return rows().stream().filter(row -> row.name().equals(name)).findFirst().orElseThrow();
  }

  Bundle bundle(String name) {
    return context().getBundle(row(name).bundleId());
  }

  List<Bundle> bundles(String symbolicName) {
    return Arrays.stream(context().getBundles())
        .filter(bundle -> symbolicName.equals(bundle.getSymbolicName()))
        .toList();
  }

  String value(String key) {
    return selector().parameters().stream()
        .filter(each -> each.key().equals(key))
        .findFirst()
        .orElseThrow()
        .current()
        .value();
  }

  void awaitServing(String label) {
    eventually(() -> assertThat(gate().call()).isEqualTo(label));
  }

  /** Waits until only the components with these labels still have a class loader. */
  void awaitOnlyLoaded(String... labels) {
    eventually(
        () -> {
          System.gc();
          // A bundle that is stopped and started at once keeps its loader, so it may be listed
          // twice.
          Map<ClassLoader, String> alive = new HashMap<>();
          stage.loaders.forEach((key, loader) -> alive.put(loader.get(), key.split("#", 2)[0]));
          alive.remove(null);
          assertThat(List.copyOf(alive.values())).containsExactlyInAnyOrder(labels);
        });
  }

  static void eventually(org.awaitility.core.ThrowingRunnable check) {
    await()
        .atMost(PATIENCE)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20))
        .pollInSameThread()
        .ignoreExceptions()
        .untilAsserted(check);
  }

  void close() throws BundleException, InterruptedException {
    stage.unhang.countDown();
    felix.stop();
    assertThat(felix.waitForStop(PATIENCE.toMillis()).getType()).isEqualTo(FrameworkEvent.STOPPED);
  }
}
