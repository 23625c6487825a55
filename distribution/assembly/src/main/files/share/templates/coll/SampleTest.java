package example.sample;

import io.mca4j.coll.spi.Collective;
import io.mca4j.coll.spi.Planner;
import io.mca4j.coll.testing.PlannerContract;
import java.util.List;

class SampleTest extends PlannerContract {
  @Override
  protected Planner planner() {
    return new SamplePlanner();
  }

  @Override
  protected List<Collective> collectives() {
    return List.of(Collective.BROADCAST);
  }
}
