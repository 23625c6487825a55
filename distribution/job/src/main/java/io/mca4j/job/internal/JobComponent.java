package io.mca4j.job.internal;

import io.mca4j.coll.Coll;
import io.mca4j.framework.admin.Selector;
import io.mca4j.job.Job;
import io.mca4j.job.current.CurrentJob;
import io.mca4j.mpool.Pools;
import io.mca4j.oob.Oob;
import io.mca4j.vprotocol.Checkpoints;
import io.mca4j.wireup.Wiring;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;

/** Registers the job once every include list is satisfied. */
@Component(
    service = {},
    reference =
        @Reference(
            name = "ready",
            service = org.osgi.service.condition.Condition.class,
            target = JobComponent.READY))
public final class JobComponent {
  /**
   * In a stock Felix bundles arrive in any order, so the job also waits for those that it cannot do
   * without.
   */
  static final String READY =
      "(&(osgi.condition.id="
          + Selector.READY_CONDITION
          + ")(mca.selected=vprotocol)(mca.equipped=wireup)(mca.equipped=mpool)(mca.equipped=coll))";

  private final ServiceRegistration<Job> registration;

  @Activate
  public JobComponent(
      BundleContext context,
      @Reference Oob oob,
      @Reference Coll coll,
      @Reference Selector selector,
      @Reference Wiring wiring,
      @Reference Pools pools,
      @Reference Checkpoints checkpoints,
      @Reference(cardinality = ReferenceCardinality.OPTIONAL, target = "(mca4j.decorates=job)")
          @Nullable UnaryOperator<Job> timing) {
    OobJob job =
        new OobJob(
            oob, coll, wiring.identity(), pools, checkpoints, () -> threadMultiple(selector));
    Job shown = timing == null ? job : timing.apply(job); // For --profile and --trace.
    CurrentJob.set(shown, oob::start, job::finish);
    // This comes last: an application bundle may run to its end inside the registration.
    registration = context.registerService(Job.class, shown, null);
  }

  private static boolean threadMultiple(Selector selector) {
    return selector.parameters().stream()
        .anyMatch(
            each ->
                each.key().equals("mca_thread_multiple") && each.current().value().equals("true"));
  }

  @Deactivate
  void deactivate() {
    registration.unregister();
    CurrentJob.clear();
  }
}
