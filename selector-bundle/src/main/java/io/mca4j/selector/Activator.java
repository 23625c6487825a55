package io.mca4j.selector;

import static org.osgi.framework.wiring.BundleRevision.PACKAGE_NAMESPACE;

import io.mca4j.framework.Framework;
import io.mca4j.framework.McaComponent;
import io.mca4j.framework.Param;
import io.mca4j.framework.admin.Selector;
import io.mca4j.selector.bundles.BundleIndex;
import io.mca4j.selector.bundles.Loader;
import io.mca4j.selector.bundles.Starts;
import io.mca4j.selector.bundles.TimedCall;
import io.mca4j.selector.deploy.DeployFolder;
import io.mca4j.selector.params.ParameterStore;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.bundle.Header;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleEvent;
import org.osgi.framework.Constants;
import org.osgi.framework.FrameworkEvent;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.ServiceEvent;
import org.osgi.framework.hooks.bundle.EventHook;
import org.osgi.framework.wiring.BundleWiring;

/** Builds the selector and connects it to the container's events. */
@Header(name = Constants.BUNDLE_ACTIVATOR, value = "${@class}")
@Param(
    key = Host.START_TIMEOUT,
    type = Param.Type.DURATION,
    byDefault = "30s",
    min = "10ms",
    max = "1h",
    level = 6,
    live = true,
    help =
        "How long one life-cycle call of a component, such as its query or its start, may take."
            + " Past that the component counts as failed. Joining the job through a wire-up has its"
            + " own limit.")
@Param(
    key = Host.DRAIN_TIMEOUT,
    type = Param.Type.DURATION,
    byDefault = "5s",
    max = "1h",
    level = 5,
    live = true,
    help =
        "How long a swap waits for the old module to drain. Past that it stays loaded as draining,"
            + " and is closed when its last use ends.")
public final class Activator implements BundleActivator {
  private static final String STATE = "mca4j.state";

  private @Nullable Lifecycle running;
  private Runnable onStop = () -> {};

  @Override
  public void start(BundleContext context) throws InvalidSyntaxException {
    // Without a launcher's folder, live settings outlast a kill in this bundle's storage.
    boolean ownState =
        context.getProperty(STATE) == null && context.getProperty("mca4j.launched") == null;
    ParameterStore store =
        ParameterStore.create(
            key ->
                ownState && key.equals(STATE)
                    ? context.getDataFile("").getPath()
                    : context.getProperty(key),
            System.getenv());
    onStop = ownState ? store::discardKept : () -> {};
    Host host = new Host(store, context.getProperty("mca4j.rank"));
    BundleIndex index = new BundleIndex(context);
    Starts starts = new Starts();
    Loader loader = new Loader(context, host::startTimeout, starts);
    Readiness readiness =
        new Readiness(context, host, Boolean.parseBoolean(context.getProperty("mca4j.launched")));
    Reconciler reconciler = new Reconciler(context, host, index, loader, readiness);
    String deploy = context.getProperty("mca4j.deploy");
    DeployFolder folder =
        deploy == null
            ? null
            : new DeployFolder(Path.of(deploy), reconciler.deployments(), index, loader);
    Lifecycle lifecycle = new Lifecycle(host, reconciler, loader, readiness, folder);
    Commands commands = new Commands(host, lifecycle, reconciler, readiness, index, loader);
    running = lifecycle;

    context.addBundleListener(starts::onFired);
    // Of all the ways to hear of a stop, only this hook always comes before SCR's deactivation.
    context.registerService(
        EventHook.class,
        (event, _) -> {
          starts.onFiring(event);
          record(event, host);
          onBundleEvent(event, lifecycle, loader);
        },
        null);
    context.addServiceListener(
        event -> onServiceEvent(event, lifecycle),
        "(|(objectClass="
            + Framework.class.getName()
            + ")(objectClass="
            + McaComponent.class.getName()
            + "))");
    context.registerService(Selector.class, commands, null);

    Runnable configure =
        () -> {
          if (imports(context.getBundle(), "org.osgi.service.cm")) {
            ConfigurationLink.connect(context, host, commands);
          }
        };
    context.addFrameworkListener(
        event -> {
          if (event.getType() == FrameworkEvent.STARTED) {
            lifecycle.begin(configure);
          }
        });
    if (context.getBundle(Constants.SYSTEM_BUNDLE_LOCATION).getState() == Bundle.ACTIVE) {
      lifecycle.begin(configure);
    }
  }

  /** The selector's own loading and unloading would drown what users do. */
  private static void record(BundleEvent event, Host host) {
    String what =
        switch (event.getType()) {
          case BundleEvent.INSTALLED -> "installed ";
          case BundleEvent.STARTED -> TimedCall.isWorker() ? null : "started ";
          case BundleEvent.STOPPED -> TimedCall.isWorker() ? null : "stopped ";
          case BundleEvent.UPDATED -> "updated ";
          case BundleEvent.UNINSTALLED -> "uninstalled ";
          default -> null;
        };
    if (what != null) {
      host.record(false, what + event.getBundle());
    }
  }

  private static void onBundleEvent(BundleEvent event, Lifecycle lifecycle, Loader loader) {
    int type = event.getType();
    Bundle bundle = event.getBundle();
    if (type == BundleEvent.STOPPING) {
      if (bundle.getBundleId() == Constants.SYSTEM_BUNDLE_ID) {
        lifecycle.close();
      } else {
        loader.onStopping(bundle);
        lifecycle.evict(bundle);
      }
    } else if (!TimedCall.isWorker()
        && (type
                & (BundleEvent.INSTALLED
                    | BundleEvent.STARTED
                    | BundleEvent.STOPPED
                    | BundleEvent.UPDATED
                    | BundleEvent.UNINSTALLED))
            != 0) {
      lifecycle.changed(type == BundleEvent.STARTED ? bundle : null);
    }
  }

  /** A service can come and go without its bundle, when SCR enables or disables its component. */
  private static void onServiceEvent(ServiceEvent event, Lifecycle lifecycle) {
    Bundle bundle = event.getServiceReference().getBundle();
    if (bundle == null || TimedCall.isWorker()) {
      return;
    }
    if (event.getType() == ServiceEvent.UNREGISTERING) {
      lifecycle.evict(bundle);
    } else if (event.getType() == ServiceEvent.REGISTERED) {
      lifecycle.changed(bundle);
    }
  }

  private static boolean imports(Bundle bundle, String packageName) {
    return bundle.adapt(BundleWiring.class).getRequiredWires(PACKAGE_NAMESPACE).stream()
        .map(wire -> wire.getCapability().getAttributes().get(PACKAGE_NAMESPACE))
        .anyMatch(packageName::equals);
  }

  @Override
  public void stop(BundleContext context) {
    if (running != null) {
      running.close();
    }
    onStop.run();
  }
}
