package io.mca4j.monitor.jvm;

import io.mca4j.framework.admin.SwapListener;
import io.mca4j.oob.inspect.Inspection;
import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;

/**
 * Gives JFR its events. Their classes are slow to load, so none is touched until JFR has started.
 */
@SuppressWarnings("UnusedVariable") // JFR reads the fields
public final class FlightEvents implements Inspection.Observer, SwapListener {
  @Category("mca4j")
  private abstract static class RankEvent extends Event {
    @Label("Rank")
    int rank;
  }

  @Name("io.mca4j.Swap")
  @Label("Swap")
  @StackTrace(false)
  private static final class Swap extends RankEvent {
    @Label("Change")
    String change = "";
  }

  @Name("io.mca4j.Restart")
  @Label("Restart")
  @Description("This rank is in touch with a new incarnation of a rank, which may be its own")
  @StackTrace(false)
  private static final class Restart extends RankEvent {
    @Label("Restarted Rank")
    int restarted;
  }

  @Name("io.mca4j.Checkpoint")
  @Label("Checkpoint")
  private static final class Checkpoint extends RankEvent {}

  @Name("io.mca4j.LongWait")
  @Label("Long Wait")
  @Description("A messaging call has just ended a long wait")
  private static final class LongWait extends RankEvent {
    @Label("Waited")
    @Timespan
    long waited;
  }

  /** A class of its own, so that verifying the outer one loads no event. */
  private static final class Commits {
    static void swap(int rank, String change) {
      Swap event = new Swap();
      event.change = change;
      commit(event, rank);
    }

    static void restart(int rank, int restarted) {
      Restart event = new Restart();
      event.restarted = restarted;
      commit(event, rank);
    }

    static void checkpoint(int rank) {
      commit(new Checkpoint(), rank);
    }

    static void longWait(int rank, long waitedNs) {
      LongWait event = new LongWait();
      event.waited = waitedNs;
      commit(event, rank);
    }

    private static void commit(RankEvent event, int rank) {
      event.rank = rank;
      event.commit();
    }
  }

  private final int rank;

  public FlightEvents(int rank) {
    this.rank = rank;
  }

  @Override
  public void onSwap(String swap) {
    if (FlightRecorder.isInitialized()) {
      Commits.swap(rank, swap);
    }
  }

  @Override
  public void onRestart(int restarted) {
    if (FlightRecorder.isInitialized()) {
      Commits.restart(rank, restarted);
    }
  }

  @Override
  public void onCheckpoint() {
    if (FlightRecorder.isInitialized()) {
      Commits.checkpoint(rank);
    }
  }

  @Override
  public void onLongWait(long waitedNs) {
    if (FlightRecorder.isInitialized()) {
      Commits.longWait(rank, waitedNs);
    }
  }
}
