package io.mca4j.oob.intercept;

import java.lang.foreign.MemorySegment;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * The messages that this rank has sent, in this incarnation or an earlier one. It is called like an
 * {@link Interceptor}.
 */
@ConsumerType
public interface Journal {
  /** Returns the sequence after that of the last message logged for this destination. */
  long end(int destination);

  /**
   * Returns a message that {@link Interceptor#onSend} has seen. The base asks only for those that
   * the destination's latest checkpoint may lack, mostly in ascending order.
   */
  Entry read(int destination, long sequence);

  /**
   * A logged message.
   *
   * @param context the id under which its destination receives it
   * @param tag its tag
   * @param payload its bytes, readable by any thread until the next call of the journal or
   *     interceptor
   */
  record Entry(int context, int tag, MemorySegment payload) {
    /** A message of the whole job's context. */
    public Entry(int tag, MemorySegment payload) {
      this(0, tag, payload);
    }
  }
}
