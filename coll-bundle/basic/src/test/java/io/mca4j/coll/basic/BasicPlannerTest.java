package io.mca4j.coll.basic;

import io.mca4j.coll.spi.Planner;
import io.mca4j.coll.testing.PlannerContract;

final class BasicPlannerTest extends PlannerContract {
  @Override
  protected Planner planner() {
    return new BasicPlanner();
  }
}
