package io.mca4j.system.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.system.Mca;
import io.mca4j.system.cluster.FaultyJob.Fault;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Jobs under a seeded mix of faults, up to three at once. Each must print the right lines, and
 * either succeed or end with a clear error that its last faults explain.
 */
final class FaultSoakTest {
  private static final long SEED = Long.getLong("soak.seed", 1);
  private static final int FAULTS = Integer.getInteger("soak.faults", 500);
  private static final int STEPS_PER_JOB = 25;

  /** Cuts and stalls come twice, since they find nothing to strike while sm serves. */
  private static final List<Fault> MIX =
      Stream.concat(Stream.of(Fault.values()), Stream.of(Fault.CUT, Fault.STALL)).toList();

  private final SplittableRandom jobs = new SplittableRandom(SEED);
  private final Map<Fault, Integer> counts = new EnumMap<>(Fault.class);
  private int total;

  @Test
  @Tag("soak")
  @Timeout(value = 1, unit = TimeUnit.HOURS)
  void everyRunGivesTheRightResultOrAClearError() throws Exception {
    for (int job = 0; total < FAULTS; job++) {
      run(job % 3 != 1, jobs.split());
    }
    assertThat(counts).containsOnlyKeys(Fault.values());
  }

  private void run(boolean logged, SplittableRandom random) throws Exception {
    try (Mca mca = new Mca();
        Hosts hosts = new Hosts(mca, 1)) {
      Hosts.require("tc");
      hosts.requireResets();
      FaultyJob job = new FaultyJob(mca, hosts, random, logged);
      for (int step = 1; step <= STEPS_PER_JOB && total < FAULTS && job.isAlive(); step++) {
        List<Fault> faults = new ArrayList<>();
        random
            .ints(1 + random.nextInt(3), 0, MIX.size())
            .mapToObj(MIX::get)
            .distinct()
            .forEach(faults::add);
        if (!logged) {
          // Without a log a kill ends the job, so it comes last.
          faults.remove(Fault.KILL);
          if (step == STEPS_PER_JOB) {
            faults.add(Fault.KILL);
          }
        }
        for (Fault struck : job.suffer(faults)) {
          counts.merge(struck, 1, Integer::sum);
          total++;
        }
      }
      String end = job.finish().map(error -> "ended with\n" + error).orElse("succeeded");
      System.out.printf("seed %d, %d faults %s: the job %s%n", SEED, total, counts, end);
    }
  }
}
