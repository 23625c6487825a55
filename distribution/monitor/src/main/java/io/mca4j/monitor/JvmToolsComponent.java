package io.mca4j.monitor;

import io.mca4j.framework.admin.Selector;
import io.mca4j.framework.admin.SwapListener;
import io.mca4j.monitor.jvm.CounterBeans;
import io.mca4j.monitor.jvm.FlightEvents;
import io.mca4j.oob.inspect.Inspection;
import io.mca4j.wireup.Wiring;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/** Connects this rank to JFR and JMX. */
@Component(service = {})
public final class JvmToolsComponent {
  private final ServiceRegistration<SwapListener> swaps;
  private final Inspection inspection;
  private final FlightEvents events;
  private final Thread beans;

  @Activate
  public JvmToolsComponent(
      BundleContext context,
      @Reference Selector selector,
      @Reference Wiring wiring,
      @Reference Inspection inspection) {

    this.inspection = inspection;
    events = new FlightEvents(wiring.identity().rank());
    inspection.addObserver(events);
    swaps = context.registerService(SwapListener.class, events, null);
    if (wiring.identity().incarnation() > 0) {
      events.onRestart(wiring.identity().rank());
    }
    beans = Thread.ofPlatform().daemon().name("mca-jmx").start(new CounterBeans(selector));
  }

  @Deactivate
  void deactivate() {
    beans.interrupt();
    swaps.unregister();
    inspection.removeObserver(events);
  }
}
