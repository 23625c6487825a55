package io.mca4j.coll.internal;

import static io.mca4j.coll.spi.Step.Transfer.NOBODY;
import static io.mca4j.framework.McaException.Kind.MISMATCH;
import static io.mca4j.framework.McaException.Kind.TRUNCATED;

import io.mca4j.coll.spi.Collective;
import io.mca4j.coll.spi.Range;
import io.mca4j.coll.spi.Step;
import io.mca4j.framework.McaException;
import io.mca4j.oob.Context;
import io.mca4j.oob.Oob;
import io.mca4j.oob.Request;
import io.mca4j.oob.Status;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Runs a group's plans, one at a time, with or without blocking.
 *
 * <p>A plan fails in one of two ways. If only a length is wrong, the ranks' steps still fit
 * together: the plan is <i>spoiled</i>, and runs to its end with empty messages that pass the news
 * on. Otherwise it is <i>aborted</i>: this rank tells all others, which ends their receives, and
 * discards its context, which ends their sends.
 */
final class Execution {
  /**
   * A longer send may wait for its receive. It must not keep this rank from seeing that the message
   * which it receives meanwhile is of another call.
   */
  private static final long SURELY_EAGER_BYTES = 32 << 10;

  private static final Thread STRANGER = new Thread();
  private static final Step[] NO_STEPS = {};

  private final Oob oob;
  private final int rank;
  private final int size;
  private final Workspace workspace;
  private final Status status = new Status();

  /** Null in format 1, where tags say only which collective it is. */
  private final @Nullable Context context;

  private Collective collective = Collective.BARRIER;
  private Step[] steps = NO_STEPS;
  private int next;
  private int tag;
  private Plan.@Nullable Slices slices;
  private @Nullable Arguments arguments;
  private @Nullable Request sending;
  private @Nullable Request receiving;
  private Step.@Nullable Transfer transfer;
  private @Nullable Throwable failure;
  private boolean aborted;

  Execution(Oob oob, @Nullable Context context, int rank, int size, Workspace workspace) {
    this.oob = oob;
    this.context = context;
    this.rank = rank;
    this.size = size;
    this.workspace = workspace;
  }

  /** Makes a plan the present one, as part of the program's call of {@code shape}. */
  void load(Plan plan, Arguments buffers, Shape shape, int number) {
    collective = shape.collective;
    tag =
        context == null
            ? Tags.ofFormat1(collective)
            : Tags.of(collective, plan.signature, number, shape.root);
    slices = plan.slicesOf(buffers.send, buffers.receive, workspace.scratch(plan.scratchBytes));
    arguments = buffers;
    steps = plan.steps;
    next = 0;
  }

  /** Runs the plan to its end. */
  void run() {
    while (next < steps.length) {
      step(true);
      if (sending != null) {
        complete(sending);
      }
    }
  }

  /** Runs steps until one has to wait. Returns whether the plan is at its end instead. */
  boolean advance() {
    while (sending == null && receiving == null) {
      if (next >= steps.length) {
        return true;
      }
      step(false);
    }
    return false;
  }

  /** Adds what {@link #advance} waits for. */
  void addRequests(List<Request> requests) {
    if (receiving != null) {
      requests.add(receiving);
    }
    if (sending != null) {
      requests.add(sending);
    }
  }

  /** Takes the outcome of one request that is complete, and returns false if none is. */
  boolean tryComplete() {
    Request done = isDone(receiving) ? receiving : isDone(sending) ? sending : null;
    if (done != null) {
      complete(done);
    }
    return done != null;
  }

  private boolean isDone(@Nullable Request request) {
    try {
      return request != null && oob.test(request);
    } catch (McaException e) {
      return true; // Waiting for it gives the same failure.
    }
  }

  /** Waits for one of this plan's requests, and takes its outcome. */
  void complete(Request request) {
    boolean isReceive = request.equals(receiving);
    try {
      if (isReceive) {
        receiving = null;
        status.set(NOBODY, Tags.ABORT, 0);
        oob.await(request, status);
        checkReceived(Objects.requireNonNull(transfer));
      } else {
        sending = null;
        oob.await(request, status);
      }
    } catch (McaException e) {
      onError(e, isReceive ? transfer : null);
    }
  }

  /** Ends a plan that is at its end, and returns why it failed. */
  @Nullable Throwable finish() {
    workspace.release();
    slices = null;
    arguments = null;
    Throwable outcome = failure;
    failure = null;
    return outcome;
  }

  boolean isAborted() {
    return aborted;
  }

  private void step(boolean blocking) {
    int index = next++;
    Step step = steps[index];
    if (step instanceof Step.Transfer both) {
      try {
        transfer(both, index, blocking);
      } catch (McaException e) {
        onError(e, both);
      } catch (RuntimeException | Error e) {
        abort(e);
      }
    } else if (failure == null) {
      try {
        compute(step, index);
      } catch (RuntimeException | Error e) {
        spoil(e);
      }
    }
  }

  private void compute(Step step, int index) {
    if (step instanceof Step.Combine combine) {
      workspace.reducer.combine(
          Objects.requireNonNull(arguments).operation,
          segment(combine.left(), index, 0),
          segment(combine.right(), index, 1),
          segment(combine.target(), index, 2));
    } else if (step instanceof Step.Copy copy) {
      segment(copy.to(), index, 1).copyFrom(segment(copy.from(), index, 0));
    }
  }

  private void transfer(Step.Transfer step, int index, boolean blocking) {
    int destination = step.destination();
    int source = step.source();
    MemorySegment out =
        failure != null || destination == NOBODY
            ? MemorySegment.NULL
            : segment(step.out(), index, 0);
    int sendTag = failure != null ? tag | Tags.SPOILED : tag;
    if (source == NOBODY) {
      if (blocking) {
        oob.send(out, destination, sendTag);
      } else {
        sending = oob.startSend(out, destination, sendTag);
      }
      return;
    }
    MemorySegment in = segment(step.in(), index, 1);
    int receiveTag = context == null ? tag : Oob.ANY_TAG;
    if (!blocking) {
      transfer = step;
      receiving = oob.startReceive(in, source, receiveTag);
      if (destination != NOBODY) {
        sending = oob.startSend(out, destination, sendTag);
      }
      return;
    }
    status.set(NOBODY, Tags.ABORT, 0);
    if (destination != NOBODY && out.byteSize() <= SURELY_EAGER_BYTES) {
      oob.sendReceive(out, destination, sendTag, in, source, receiveTag, status);
    } else {
      if (destination != NOBODY) {
        sending = oob.startSend(forAnyThread(out), destination, sendTag);
      }
      oob.receive(in, source, receiveTag, status);
    }
    checkReceived(step);
  }

  /** Spares oob a copy. A confined arena cannot close while its thread is in a blocking call. */
  @SuppressWarnings("restricted")
  private static MemorySegment forAnyThread(MemorySegment buffer) {
    return buffer.isAccessibleBy(STRANGER) ? buffer : buffer.reinterpret(Arena.global(), null);
  }

  private MemorySegment segment(Range range, int step, int operand) {
    return Objects.requireNonNull(slices).get(range, step * Plan.RANGES_PER_STEP + operand);
  }

  private void checkReceived(Step.Transfer step) {
    if (status.tag() != tag || status.bytes() != step.in().bytes()) {
      onUnexpected(step);
    }
  }

  private void onUnexpected(Step.Transfer step) {
    int theirs = status.tag();
    String peer = "rank " + step.source();
    if (theirs == tag) {
      spoil(
          mismatch(
              "expected "
                  + step.in().bytes()
                  + " bytes from "
                  + peer
                  + " but got "
                  + status.bytes()
                  + ". Every rank must pass a buffer of the same length."));
    } else if (theirs == (tag | Tags.SPOILED)) {
      spoil(
          mismatch(
              "the call failed on "
                  + peer
                  + ". Every rank must pass a buffer of the same length, and no operation may"
                  + " throw."));
    } else if (theirs == Tags.ABORT) {
      abort(
          mismatch(
              "a collective of this communicator failed on "
                  + peer
                  + ", whose error says why. All ranks must make the same calls in the same order,"
                  + " with the same root and the same length."));
    } else if (Tags.collective(theirs) != collective) {
      abort(
          mismatch(
              peer
                  + " called "
                  + Tags.collective(theirs).method()
                  + " instead. All ranks must make the same calls in the same order."));
    } else {
      abort(
          mismatch(
              peer
                  + " called it with other arguments, or has made another number of calls. Every"
                  + " rank must pass the same root, the same operation and a buffer of the same"
                  + " length."));
    }
  }

  private McaException mismatch(String problem) {
    return new McaException(MISMATCH, Group.where(collective, rank) + problem);
  }

  private void onError(McaException error, Step.@Nullable Transfer step) {
    if (error.kind() == TRUNCATED && step != null) {
      onUnexpected(step);
    } else {
      abort(new McaException(collective.method() + " failed: " + error.getMessage(), error));
    }
  }

  private void spoil(Throwable cause) {
    if (context == null) {
      abort(cause);
    } else if (failure == null) {
      failure = cause;
    }
  }

  /** Skips the rest of the plan. Requests that cannot be withdrawn are still waited for. */
  void abort(Throwable cause) {
    if (failure == null) {
      failure = cause;
    }
    steps = NO_STEPS;
    try {
      if (receiving != null && oob.cancel(receiving)) {
        receiving = null;
      }
    } catch (McaException e) {
      failure.addSuppressed(e);
    }
    if (context != null && !aborted) {
      aborted = true;
      tellOthersAndDiscard(context);
    }
  }

  private void tellOthersAndDiscard(Context closing) {
    List<Request> sends = new ArrayList<>();
    for (int other = 0; other < size; other++) {
      try {
        if (other != rank) {
          sends.add(oob.startSend(MemorySegment.NULL, other, Tags.ABORT));
        }
      } catch (McaException unreachable) {
        // A rank that has failed or finished waits for nothing.
      }
    }
    try {
      closing.discard();
      oob.awaitAll(sends.toArray(new Request[0]));
    } catch (McaException unreachable) {
      // Likewise.
    }
  }
}
