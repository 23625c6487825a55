package io.mca4j.coll.internal;

import io.mca4j.coll.spi.Collective;
import io.mca4j.framework.McaException;
import io.mca4j.oob.Context;
import io.mca4j.oob.Oob;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One rank's state of a group. Its calls run one after the other, started ones too, so all ranks
 * count the same calls and a call's messages are never mixed with the next one's.
 *
 * <p>Threads: the caller's while no call is started, else whichever holds {@link Progress}.
 */
final class Group {
  final Execution execution;

  /** The started calls that are incomplete. The first is running. */
  final ArrayDeque<Started> queue = new ArrayDeque<>(1);

  /** Whether a thread is waiting in oob for this group's requests. */
  boolean claimed;

  /** Whether it is to close when its queue is empty. */
  boolean closing;

  private final CollService service;
  private final int rank;
  private final int size;
  private final Selection selection;
  private final Workspace workspace;

  /** These two are null in format 1. */
  private final @Nullable Context context;

  private final @Nullable Agreement agreement;

  /** Counts the plans that have run. It may wrap. */
  private int number;

  private boolean loaded;
  private boolean agreeing;
  private @Nullable Throwable abortedBy;

  Group(CollService service, Oob oob, @Nullable Context context, int rank, int size) {
    this.service = service;
    this.context = context;
    this.rank = rank;
    this.size = size;
    selection = new Selection(service.planners);
    workspace = service.takeWorkspace();
    execution = new Execution(oob, context, rank, size, workspace);
    agreement =
        context == null
            ? null
            : new Agreement(oob, rank, size, service.host, service.planners, selection);
  }

  static String where(Collective collective, int rank) {
    return collective.method() + " on rank " + rank + ": ";
  }

  /** Makes a blocking call. */
  void run(Arguments call) {
    Throwable failure;
    do {
      load(call);
      execution.run();
      failure = finish();
    } while (agreeing && failure == null);
    if (failure != null) {
      throw Started.unchecked(failure);
    }
  }

  /** Runs the first started call until it has to wait. Returns whether it is complete instead. */
  boolean advance() {
    Started call = queue.element();
    Throwable failure;
    do {
      if (!loaded) {
        load(call.arguments);
      }
      loaded = !execution.advance();
      if (loaded) {
        return false;
      }
      failure = finish();
    } while (agreeing && failure == null);
    queue.remove().complete(failure);
    return true;
  }

  private void load(Arguments call) {
    Shape shape = call.shape;
    try {
      if (abortedBy != null) {
        throw refusal(shape.collective, abortedBy);
      }
      if (agreement != null && agreement.isDue(shape.collective)) {
        agreeing = true;
        agreement.load(execution, shape, number++);
      } else {
        agreeing = false;
        Plan plan = selection.cached(shape);
        execution.load(plan != null ? plan : plan(shape), call, shape, number++);
      }
    } catch (RuntimeException | Error e) {
      execution.abort(e);
    }
  }

  private Plan plan(Shape shape) {
    if (agreement != null) {
      return selection.plan(shape, rank, agreement.hosts());
    }
    if (selection.choices[0] == 0) {
      List<Planners.Slot> basic = List.of(service.basic());
      long[] choices = new long[Selection.MAX_CHOICES];
      choices[0] = Selection.choice(basic.getFirst());
      selection.adopt(choices, 0, basic);
    }
    return selection.plan(shape, rank, Collections.nCopies(size, 0));
  }

  private @Nullable Throwable finish() {
    Throwable failure = execution.finish();
    if (failure == null) {
      if (agreeing && agreement != null) {
        agreement.conclude();
      }
    } else if (abortedBy == null && execution.isAborted()) {
      abortedBy = failure;
    }
    return failure;
  }

  private McaException refusal(Collective collective, Throwable earlier) {
    return new McaException(
        where(collective, rank)
            + "this communicator can make no more collective calls, since one has failed. "
            + earlier.getMessage(),
        earlier);
  }

  byte[] save() {
    if (!queue.isEmpty() || abortedBy != null) {
      throw new McaException(
          McaException.Kind.BAD_STATE,
          "Rank "
              + rank
              + " cannot take a checkpoint: "
              + (abortedBy == null
                  ? "a collective is incomplete. Wait for it first."
                  : "a collective has failed. Close its communicator first."));
    }
    return agreement == null ? new byte[0] : agreement.save(number);
  }

  void restore(byte[] state) {
    if (agreement != null) {
      number = agreement.restore(state);
    }
  }

  void close() {
    selection.close();
    service.giveBack(workspace);
    if (context != null && !execution.isAborted()) {
      context.close();
    }
  }
}
