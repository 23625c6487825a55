package io.mca4j.oob.internal.progress;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

final class GateTest {
  @Test
  void theGateAdmitsOneThreadAtATime() throws Exception {
    Gate gate = new Gate(false, () -> {});
    gate.registerKernelBarrier();
    long[] count = {0};
    int turns = 20_000;
    Future<?> runtime =
        CompletableFuture.runAsync(
            () -> {
              for (int i = 0; i < turns; i++) {
                gate.lock();
                count[0]++;
                gate.unlock();
                LockSupport.parkNanos(1);
              }
            });
    long calls = 0;
    for (; !runtime.isDone(); calls++) {
      gate.enter();
      count[0]++;
      gate.exit();
    }
    runtime.get();
    assertThat(count[0]).isEqualTo(calls + turns);
  }

  @Test
  void theGateTellsOfACallerThatReturnsFromStandingAsideOrFromATimeout() {
    int[] returns = {0};
    Gate gate = new Gate(false, () -> returns[0]++);
    gate.enter();
    returns[0] = 0;
    gate.standAside(() -> {});
    assertThat(returns[0]).isEqualTo(1);
    gate.sleep(gate.ticket(), 1);
    assertThat(returns[0]).isEqualTo(2);
    gate.exit();
  }
}
