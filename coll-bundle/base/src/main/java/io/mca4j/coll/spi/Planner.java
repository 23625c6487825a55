package io.mca4j.coll.spi;

import io.mca4j.framework.McaModule;
import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * The module of a coll component: a pure function from a call to this rank's schedule for it.
 *
 * <p>A planner holds nothing. A group changes planners only when all its ranks can, so {@link
 * #plan} may still be called after {@link #finish}, and after the bundle has stopped.
 *
 * <p>Threads: any, at once. Nothing may block.
 */
@ConsumerType
public interface Planner extends McaModule {
  /**
   * Names this planner's schedules. Change it whenever a call would get a different one: versions
   * of a component with one revision stand in for each other, between ranks and in a replay.
   */
  int revision();

  /**
   * Returns the present values of the parameters that {@link #plan} depends on, packed in any way.
   * A group's ranks all plan with those of its first rank, and a replay with those of the past.
   */
  default int settings() {
    return 0;
  }

  /**
   * Plans a call, from the arguments alone.
   *
   * @return the schedule, or empty, on every rank alike, to leave the call to the next component
   */
  Optional<Schedule> plan(Call call, int settings);
}
