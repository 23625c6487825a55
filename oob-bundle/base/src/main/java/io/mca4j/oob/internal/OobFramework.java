package io.mca4j.oob.internal;

import io.mca4j.framework.Framework;
import io.mca4j.framework.FrameworkInfo;
import io.mca4j.framework.McaContext;
import io.mca4j.framework.Policy;
import io.mca4j.framework.Selected;
import io.mca4j.framework.admin.ComponentState;
import io.mca4j.framework.admin.Selector;
import io.mca4j.mpool.Pools;
import io.mca4j.oob.Notices;
import io.mca4j.oob.Oob;
import io.mca4j.oob.inspect.Inspection;
import io.mca4j.oob.intercept.Interception;
import io.mca4j.oob.transport.Transport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/** The selector's view of oob. Opening it makes the engine and registers the stable services. */
@Component(service = Framework.class, immediate = true)
public final class OobFramework implements Framework<Transport> {
  private final BundleContext bundle;
  private final WireupFramework wireup;
  private final Pools pools;
  private final List<ServiceRegistration<?>> services = new ArrayList<>();
  private volatile @Nullable Engine engine;

  @Activate
  public OobFramework(
      BundleContext bundle, @Reference WireupFramework wireup, @Reference Pools pools) {
    this.bundle = bundle;
    this.wireup = wireup;
    this.pools = pools;
  }

  @Override
  public FrameworkInfo info() {
    return new FrameworkInfo(
        "oob",
        "Carries tagged messages between ranks",
        Policy.MANY,
        true,
        List.of("mpool", "wireup"));
  }

  @Override
  public Class<Transport> moduleType() {
    return Transport.class;
  }

  /** The launcher knows better than the JVM if this rank is bound to a core. */
  private int hostCpus() {
    String told = bundle.getProperty("mca4j.host.cpus");
    return told == null ? Runtime.getRuntime().availableProcessors() : Integer.parseInt(told);
  }

  @Override
  public void open(McaContext context) {
    if (engine != null) {
      return;
    }
    Engine opened =
        new Engine(
            context,
            wireup.selected(),
            pools::retain,
            this::declinedTransports,
            System::nanoTime,
            hostCpus(),
            null);
    engine = opened;
    services.add(bundle.registerService(Oob.class, opened.endpoint, null));
    services.add(bundle.registerService(Notices.class, opened.notices, null));
    services.add(bundle.registerService(Inspection.class, opened.inspector, null));
    services.add(bundle.registerService(Interception.class, opened.recovery, null));
  }

  /** Goes on the card, so that a peer that cannot reach this rank can say why. */
  private String declinedTransports() {
    ServiceReference<Selector> reference = bundle.getServiceReference(Selector.class);
    if (reference == null) {
      return "";
    }
    try {
      return bundle.getService(reference).frameworks().stream()
          .filter(framework -> framework.info().name().equals("oob"))
          .flatMap(framework -> framework.components().stream())
          .filter(component -> component.state() == ComponentState.State.DECLINED)
          .map(component -> component.name() + ": " + component.reason())
          .collect(Collectors.joining("; "));
    } finally {
      bundle.ungetService(reference);
    }
  }

  private Swaps swaps() {
    return Objects.requireNonNull(engine, "oob is not open").swaps;
  }

  @Override
  public void serve(List<Selected<Transport>> modules, boolean forced) {
    swaps().serve(modules, forced);
  }

  @Override
  public Optional<String> drain(Transport module, Duration timeout) {
    return swaps().drain(module, timeout);
  }

  @Override
  public boolean abandon(Transport module) {
    swaps().abandon(module);
    return true;
  }

  @Override
  public Map<String, Long> counters() {
    Engine opened = engine;
    return opened == null ? Map.of() : opened.local.counters.read();
  }

  @Override
  @Deactivate
  public synchronized void close() {
    if (engine != null) {
      swaps().close();
      services.forEach(ServiceRegistration::unregister);
      services.clear();
      engine = null;
    }
  }
}
