package io.mca4j.coll.internal;

import io.mca4j.coll.Coll;
import io.mca4j.framework.Framework;
import io.mca4j.mpool.Pools;
import io.mca4j.oob.Oob;
import io.mca4j.vprotocol.Checkpoints;
import io.mca4j.wireup.Wiring;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/** Registers the framework, and its stable service while it is open. */
@Component(
    immediate = true,
    service = {})
public final class CollBase {
  private final BundleContext bundle;
  private final Wiring wiring;
  private final Pools pools;
  private final CollFramework framework;
  private final ServiceRegistration<?> registration;
  private volatile @Nullable ServiceRegistration<Coll> service;

  @Activate
  public CollBase(
      BundleContext bundle,
      @Reference Checkpoints checkpoints,
      @Reference Wiring wiring,
      @Reference Pools pools) {
    this.bundle = bundle;
    this.wiring = wiring;
    this.pools = pools;
    framework = new CollFramework(checkpoints::logged, this::publish, this::withdraw);
    registration = bundle.registerService(Framework.class.getName(), framework, null);
  }

  /** Oob registers its service only once it is open, and this framework must be known before. */
  private void publish() {
    Oob oob = bundle.getService(bundle.getServiceReference(Oob.class));
    Coll coll = framework.newService(oob, wiring.identity(), pools);
    service = bundle.registerService(Coll.class, coll, null);
  }

  private void withdraw() {
    ServiceRegistration<Coll> published = service;
    service = null;
    if (published != null) {
      published.unregister();
    }
  }

  @Deactivate
  void deactivate() {
    registration.unregister();
    withdraw();
  }
}
