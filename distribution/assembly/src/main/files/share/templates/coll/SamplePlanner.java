package example.sample;

import io.mca4j.coll.spi.Call;
import io.mca4j.coll.spi.Collective;
import io.mca4j.coll.spi.Planner;
import io.mca4j.coll.spi.Schedule;
import java.util.Optional;

/** Broadcasts along a chain, and leaves every other call to the next component. */
final class SamplePlanner implements Planner {
  /** Raise it whenever a call would get another schedule. */
  @Override
  public int revision() {
    return 1;
  }

  @Override
  public Optional<Schedule> plan(Call call, int settings) {
    if (call.collective() != Collective.BROADCAST) {
      return Optional.empty();
    }
    Schedule.Builder steps = new Schedule.Builder();
    if (call.rank() != call.root()) {
      steps.receive(call.output(), call.ahead(-1));
    }
    if (call.ahead(1) != call.root()) {
      steps.send(call.output(), call.ahead(1));
    }
    return Optional.of(steps.build("sample_chain"));
  }
}
