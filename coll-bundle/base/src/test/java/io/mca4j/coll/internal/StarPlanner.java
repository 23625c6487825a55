package io.mca4j.coll.internal;

import io.mca4j.coll.spi.Call;
import io.mca4j.coll.spi.Planner;
import io.mca4j.coll.spi.Range;
import io.mca4j.coll.spi.Schedule;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

/** Plans barriers, broadcasts and all-reduces through one rank, which is its setting. */
class StarPlanner implements Planner {
  final AtomicInteger plans = new AtomicInteger();
  volatile int hub;
  volatile int revision = 1;

  /** Another component, whose messages do not fit a plain star's. */
  static final class OtherPlanner extends StarPlanner {
    OtherPlanner() {
      hub = 1;
    }
  }

  @Override
  public int revision() {
    return revision;
  }

  @Override
  public int settings() {
    return hub;
  }

  @Override
  public Optional<Schedule> plan(Call call, int settings) {
    plans.incrementAndGet();
    Schedule.Builder steps = new Schedule.Builder();
    Range values = call.output();
    switch (call.collective()) {
      case BROADCAST -> spread(call, call.root(), steps);
      case BARRIER, ALL_REDUCE -> {
        Range incoming = steps.scratch(values.bytes());
        steps.copy(call.input(), values);
        for (int i = 1; call.rank() == settings && i < call.size(); i++) {
          steps.receive(incoming, call.ahead(i));
          steps.combine(incoming, values, values);
        }
        if (call.rank() != settings) {
          steps.send(values, settings);
        }
        spread(call, settings, steps);
      }
      case ALL_TO_ALL -> {
        int peer = call.rank() ^ 1;
        steps.exchange(call.inputParts().get(peer), peer, call.outputParts().get(peer), peer);
      }
      default -> {
        return Optional.empty();
      }
    }
    return Optional.of(steps.build("star " + settings));
  }

  private static void spread(Call call, int from, Schedule.Builder steps) {
    for (int i = 1; call.rank() == from && i < call.size(); i++) {
      steps.send(call.output(), call.ahead(i));
    }
    if (call.rank() != from) {
      steps.receive(call.output(), from);
    }
  }
}
