package example.sample;

import io.mca4j.coll.spi.Planner;
import io.mca4j.framework.ComponentInfo;
import io.mca4j.framework.McaComponent;
import io.mca4j.framework.McaContext;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.propertytypes.ServiceRanking;

/** It ranks below the planners that ship, until mca:swap puts it first. */
@Component(service = McaComponent.class)
@ComponentInfo(framework = "coll", name = "sample")
@ServiceRanking(5)
public final class SampleComponent implements McaComponent<Planner> {
  @Override
  public Planner open(McaContext context) {
    return new SamplePlanner();
  }
}
