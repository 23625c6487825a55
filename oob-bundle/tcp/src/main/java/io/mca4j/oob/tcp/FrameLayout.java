package io.mca4j.oob.tcp;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/**
 * The layout of a frame, little-endian. A link is one stream of them, whatever connections carry
 * it.
 *
 * <pre>
 * 0 length 4 | 4 ack 4 | 8 word0 8 | 16 word1 8 | 24 payload
 * </pre>
 *
 * The ack is the low half of how many bytes of the opposite stream have arrived.
 */
final class FrameLayout {
  static final int HEADER_BYTES = 24;
  static final int ACK_OFFSET = 4;
  static final int WORD0_OFFSET = 8;
  static final int WORD1_OFFSET = 16;
  static final int MAX_PAYLOAD_BYTES = 1 << 20;

  /** In place of a length: the frame carries only its ack. */
  static final int ACK_ONLY = -1;

  /** In place of a length: the sender has closed the link. */
  static final int GOODBYE = -2;

  static final ValueLayout.OfInt INT =
      ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
  static final ValueLayout.OfLong LONG =
      ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

  private FrameLayout() {}

  static void putHeader(
      MemorySegment into, long at, int length, long received, long word0, long word1) {
    into.set(INT, at, length);
    into.set(INT, at + ACK_OFFSET, (int) received);
    into.set(LONG, at + WORD0_OFFSET, word0);
    into.set(LONG, at + WORD1_OFFSET, word1);
  }
}
