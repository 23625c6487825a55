package io.mca4j.coll.testing;

import io.mca4j.coll.Coll;
import io.mca4j.coll.internal.CollFramework;
import io.mca4j.coll.spi.Planner;
import io.mca4j.framework.Selected;
import io.mca4j.framework.testing.TestContext;
import io.mca4j.mpool.Pools;
import io.mca4j.oob.Oob;
import io.mca4j.wireup.Identity;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** One rank's coll framework. A planner of class {@code XyzPlanner} is named {@code xyz}. */
public final class TestColl {
  private final CollFramework framework;
  private final Coll coll;

  public TestColl(Oob oob, Identity identity, Pools pools, TestContext context, boolean logged) {
    framework = new CollFramework(() -> logged, () -> {}, () -> {});
    framework.open(context);
    coll = framework.newService(oob, identity, pools);
  }

  /** Returns the service of a rank with one thread and these planners, the best first. */
  public static Coll open(Oob oob, Identity identity, Pools pools, Planner... planners) {
    return new TestColl(oob, identity, pools, new TestContext(), false).serve(planners).coll();
  }

  /** Selects these planners, the best first. */
  public TestColl serve(Planner... planners) {
    framework.serve(selected(planners), false);
    return this;
  }

  public static List<Selected<Planner>> selected(Planner... planners) {
    List<Selected<Planner>> selected = new ArrayList<>();
    for (Planner planner : planners) {
      String name = planner.getClass().getSimpleName().replace("Planner", "");
      selected.add(new Selected<>(name.toLowerCase(Locale.ROOT), -selected.size(), planner));
    }
    return selected;
  }

  public Coll coll() {
    return coll;
  }

  public CollFramework framework() {
    return framework;
  }
}
