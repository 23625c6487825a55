package io.mca4j.oob.internal.progress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.mca4j.framework.McaException;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;

/** The races of the gate, for jcstress. Two threads inside it at once lose a plain increment. */
public final class GateRaces {
  /** Enough for the other thread to arrive, and a bound for when it is not running. */
  private static final int PATIENCE = 2000;

  private GateRaces() {}

  private static final class Counter {
    private final Gate gate = new Gate(false, () -> {});
    private volatile boolean biased;
    private volatile boolean interrupted;
    private int count;
    private int byApplication;
    private int byOther;

    Counter(boolean kernelBarrier) {
      if (kernelBarrier) {
        gate.registerKernelBarrier();
      }
    }

    void callUntilInterrupted() {
      byApplication += call();
      biased = true;
      for (int i = 0; i < PATIENCE && !interrupted; i++) {
        byApplication += call();
      }
    }

    /** Returns 0 for a call that the gate refuses, as it does one made during another. */
    private int call() {
      try {
        gate.enter();
      } catch (McaException refused) {
        return 0;
      }
      count++;
      gate.exit();
      return 1;
    }

    void lockOnce() {
      awaitBias();
      gate.lock();
      count++;
      gate.unlock();
      byOther = 1;
      interrupted = true;
    }

    void callOnce() {
      awaitBias();
      byOther = call();
      interrupted = true;
    }

    private void awaitBias() {
      for (int i = 0; i < PATIENCE && !biased; i++) {
        Thread.onSpinWait();
      }
    }

    int lost() {
      return byApplication + byOther - count;
    }
  }

  /** The runtime takes the gate from a caller that has no fence of its own. */
  @JCStressTest
  @Outcome(id = "0", expect = ACCEPTABLE, desc = "One at a time")
  @Outcome(expect = FORBIDDEN, desc = "Both inside")
  @State
  public static class KernelBarrier {
    private final Counter counter = new Counter(true);

    @Actor
    public void application() {
      counter.callUntilInterrupted();
    }

    @Actor
    public void runtime() {
      counter.lockOnce();
    }

    @Arbiter
    public void lost(I_Result result) {
      result.r1 = counter.lost();
    }
  }

  /** The same where membarrier is forbidden, and the caller fences. */
  @JCStressTest
  @Outcome(id = "0", expect = ACCEPTABLE, desc = "One at a time")
  @Outcome(expect = FORBIDDEN, desc = "Both inside")
  @State
  public static class OwnFence {
    private final Counter counter = new Counter(false);

    @Actor
    public void application() {
      counter.callUntilInterrupted();
    }

    @Actor
    public void runtime() {
      counter.lockOnce();
    }

    @Arbiter
    public void lost(I_Result result) {
      result.r1 = counter.lost();
    }
  }

  /** A second application thread is refused, or has the gate to itself. */
  @JCStressTest
  @Outcome(id = "0", expect = ACCEPTABLE, desc = "One at a time")
  @Outcome(expect = FORBIDDEN, desc = "Both inside")
  @State
  public static class SecondCaller {
    private final Counter counter = new Counter(true);

    @Actor
    public void application() {
      counter.callUntilInterrupted();
    }

    @Actor
    public void second() {
      counter.callOnce();
    }

    @Arbiter
    public void lost(I_Result result) {
      result.r1 = counter.lost();
    }
  }
}
