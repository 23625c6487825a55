package io.mca4j.oob.internal.match;

import io.mca4j.framework.McaException.Kind;
import io.mca4j.oob.Oob;
import io.mca4j.oob.internal.local.Failure;
import io.mca4j.oob.internal.local.ProtocolHooks;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;

/** Puts messages into the receives that they have matched. */
public final class Delivery {
  private static final VarHandle WORD =
      ValueLayout.JAVA_LONG_UNALIGNED.varHandle().withInvokeExactBehavior();

  /** A cast to it saves virtual calls wherever the profile has seen segments on the heap too. */
  private static final Class<? extends MemorySegment> NATIVE = MemorySegment.NULL.getClass();

  private final ProtocolHooks hooks;
  private final Requests requests;

  public Delivery(ProtocolHooks hooks, Requests requests) {
    this.hooks = hooks;
    this.requests = requests;
  }

  /** Binds a message to its receive. Returns false, having failed that, if it does not fit. */
  public boolean match(Op receive, int source, int tag, long sequence, long bytes) {
    receive.withdraw();
    hooks.onMatch(receive.number, receive.rank == Oob.ANY_SOURCE, source, sequence, bytes);
    receive.rank = source;
    receive.tag = tag;
    receive.number = sequence;
    receive.bytes = bytes;
    if (bytes > receive.buffer.byteSize()) {
      requests.fail(receive, tooSmall(receive));
      return false;
    }
    if (receive.confined != null) {
      receive.buffer = RequestBuffers.scratch(bytes);
    }
    return true;
  }

  private static Failure tooSmall(Op receive) {
    String text =
        "The receive buffer is too small: it holds %s bytes, and the message from rank %s has %s."
                .formatted(receive.buffer.byteSize(), receive.rank, receive.bytes)
            + " The message is dropped; probe first to learn its size.";
    return new Failure(Kind.TRUNCATED, text);
  }

  /** Copies a whole message into its receive, which is then complete. */
  public void fill(Op receive, MemorySegment payload, long offset) {
    copy(receive, 0, payload, offset, receive.bytes);
    requests.complete(receive);
  }

  public static void copy(Op receive, long at, MemorySegment payload, long offset, long length) {
    try {
      MemorySegment buffer = receive.buffer;
      if (length != Long.BYTES) { // One word is cheaper to move than a copy is to set up.
        MemorySegment.copy(payload, offset, buffer, at, length);
      } else if (NATIVE.isInstance(buffer) && NATIVE.isInstance(payload)) {
        WORD.set(NATIVE.cast(buffer), at, (long) WORD.get(NATIVE.cast(payload), offset));
      } else {
        WORD.set(buffer, at, (long) WORD.get(payload, offset));
      }
    } catch (IllegalStateException closed) {
      receive.failure = closedEarly("its message from rank " + receive.rank);
    }
  }

  public static Failure closedEarly(String what) {
    return new Failure(
        Kind.BAD_STATE,
        "A buffer was closed before " + what + " was complete. Wait for the request first.");
  }
}
