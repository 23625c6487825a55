package io.mca4j.system.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.system.Mca;
import io.mca4j.system.Result;
import io.mca4j.system.Running;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A job that is only slow, swapping, replaying or stopped is never taken for a deadlock. */
final class FalseAlarmTest {
  private static final long SEED = Long.getLong("seed", 1);
  private static final int PHASES_PER_FAULT = 20;

  @RegisterExtension final Mca mca = new Mca();

  @Test
  void aFewErraticPhases() throws InterruptedException {
    run(80);
  }

  @Test
  @Tag("soak")
  @Timeout(value = 20, unit = TimeUnit.MINUTES)
  void aThousandErraticPhases() throws InterruptedException {
    run(Integer.getInteger("phases", 1000));
  }

  private void run(int phases) throws InterruptedException {
    SplittableRandom random = new SplittableRandom(SEED);
    Running job =
        mca.start(
            "run",
            "-n",
            3,
            "--name",
            "j",
            "--mca",
            "vprotocol",
            "pessimist",
            "--mca",
            "mca_max_restarts",
            100,
            Erratic.class,
            SEED,
            phases,
            "end");
    for (int fault = 0; fault < phases / PHASES_PER_FAULT; fault++) {
      job.awaitOut(
          "phase " + (fault * PHASES_PER_FAULT + 1 + random.nextInt(PHASES_PER_FAULT)) + "\n");
      int rank = random.nextInt(3);
      switch (fault % 3) {
        case 0 -> mca.shell("j", "mca:swap oob " + (fault % 2 == 0 ? "tcp" : "sm")).assertSuccess();
        case 1 -> {
          long pid = mca.pid("j", rank);
          mca.signal("STOP", pid);
          Thread.sleep(Duration.ofSeconds(4)); // The fault itself: longer than the detector needs.
          mca.signal("CONT", pid);
        }
        default -> mca.kill("j", rank);
      }
    }
    mca.write("end", "");
    Result result = job.awaitExit().assertSuccess();
    assertThat(result.lines()).as("seed %d", SEED).hasSize(phases);
    assertThat(result.err()).contains("restart").doesNotContain("deadlock", "warning");
  }
}
