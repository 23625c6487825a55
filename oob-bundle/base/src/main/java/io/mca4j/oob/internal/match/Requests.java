package io.mca4j.oob.internal.match;

import io.mca4j.framework.McaException;
import io.mca4j.framework.McaException.Kind;
import io.mca4j.oob.internal.local.Failure;
import io.mca4j.oob.internal.local.LocalRank;
import java.lang.foreign.MemorySegment;

/** Keeps count of the application's requests, and ends sends and receives. */
public final class Requests {
  private final LocalRank local;
  public final RequestBuffers buffers;
  private int incomplete;

  /** Requests that the application has not seen to be complete. */
  public long unreported;

  /** Only grows, so that a wait for any of many need not scan them at each poll. */
  public long completions;

  public Requests(LocalRank local, RequestBuffers buffers) {
    this.local = local;
    this.buffers = buffers;
  }

  public Op create() {
    if (incomplete >= local.settings.maxRequests()) {
      throw new McaException(
          Kind.LIMIT,
          "Rank %s has %s incomplete requests. Wait for some, or raise oob_base_max_requests."
              .formatted(local.rank, incomplete));
    }
    return new Op();
  }

  /** Lets a request outlive its call. */
  public void keep(Op op) {
    if (!op.done) {
      buffers.hold(op);
      op.counted = true;
      incomplete++;
    }
  }

  public void complete(Op op) {
    op.unlink();
    op.done = true;
    if (op.counted) {
      incomplete--;
      buffers.release(op);
    }
    completions++;
  }

  public void fail(Op op, Failure failure) {
    op.withdraw();
    op.failure = failure;
    complete(op);
  }

  /** Notes that the application has seen a request to be done. */
  public void report(Op op) {
    if (op.reported) {
      return;
    }
    if (op.confined != null && op.failure == null && op.bytes > 0) {
      op.confined.copyFrom(op.buffer);
    }
    op.buffer = MemorySegment.NULL;
    op.reported = true;
    unreported--;
  }
}
