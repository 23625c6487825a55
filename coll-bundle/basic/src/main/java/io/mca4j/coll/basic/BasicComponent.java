package io.mca4j.coll.basic;

import io.mca4j.coll.spi.Planner;
import io.mca4j.framework.ComponentInfo;
import io.mca4j.framework.McaComponent;
import io.mca4j.framework.McaContext;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.propertytypes.ServiceRanking;

/** One plain algorithm for each collective. */
@Component(service = McaComponent.class)
@ComponentInfo(framework = "coll", name = "basic")
@ServiceRanking(10)
public final class BasicComponent implements McaComponent<Planner> {
  @Override
  public Planner open(McaContext context) {
    return new BasicPlanner();
  }
}
