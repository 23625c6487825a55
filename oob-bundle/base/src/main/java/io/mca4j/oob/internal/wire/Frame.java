package io.mca4j.oob.internal.wire;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;

/**
 * The frames between two bases. The top byte of word 0 is the kind, and the rest is a number.
 *
 * <pre>
 * kind      number     word 1         payload
 * EAGER     sequence   context, tag   the message
 * OFFER     sequence   context, tag   the message's length, 8 bytes
 * ACCEPT    sequence
 * DATA      sequence   offset         a piece of the message
 * TAKEN     sequence                  (the receiver needs none of its bytes)
 * REFUSED   sequence                  (the receiver has finished)
 * QUERY     sequence                  (answer TAKEN unless it still waits for its receive)
 * WITHHELD                            (messages to resend wait for credit)
 * DEMAND                              (offer some of those all the same)
 * CREDIT               total returned
 * RESUME    next due   messages seen
 * BYE       messages sent in all
 * PING, PONG           token
 * NOTICE               topic length   topic, bytes
 * CONTACTS                            card
 * HELLO     VERSION    credit granted this end's contact, a blank, card
 * LAST                                card
 * LAST_ACK
 * </pre>
 *
 * The last four concern links, not messages. Only EAGER and OFFER are ordered, by sequence; the
 * others mean the same in any order, which is why a swap need not pause the traffic.
 */
public final class Frame {
  public static final int VERSION = 2;

  public static final int EAGER = 1;
  public static final int OFFER = 2;
  public static final int ACCEPT = 3;
  public static final int DATA = 4;
  public static final int TAKEN = 5;
  public static final int REFUSED = 6;
  public static final int CREDIT = 7;
  public static final int RESUME = 8;
  public static final int BYE = 9;
  public static final int PING = 10;
  public static final int PONG = 11;
  public static final int NOTICE = 12;
  public static final int QUERY = 13;
  public static final int WITHHELD = 14;
  public static final int DEMAND = 15;
  public static final int CONTACTS = 16;
  public static final int HELLO = 17;
  public static final int LAST = 18;
  public static final int LAST_ACK = 19;

  /** What an eager message costs in credit beyond its bytes, so that empty ones are bounded too. */
  public static final int ENVELOPE_COST = 64;

  public static final ValueLayout.OfLong LENGTH =
      ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

  private static final int NUMBER_BITS = 56;

  private Frame() {}

  public static long word(int kind, long number) {
    return (long) kind << NUMBER_BITS | number;
  }

  /** Returns word 1 of an envelope. */
  public static long label(int context, int tag) {
    return (long) context << 32 | Integer.toUnsignedLong(tag);
  }

  public static int context(long label) {
    return (int) (label >> 32);
  }

  public static int tag(long label) {
    return (int) label;
  }

  /**
   * Returns whether a frame of this kind, though no message, can end a wait or lead to one that
   * does.
   */
  public static boolean isAnswer(int kind) {
    return kind == ACCEPT || kind == TAKEN || kind == REFUSED || kind == QUERY;
  }

  public static int kind(long word) {
    return (int) (word >>> NUMBER_BITS);
  }

  public static long number(long word) {
    return word & ((1L << NUMBER_BITS) - 1);
  }

  public static MemorySegment of(String text) {
    return MemorySegment.ofArray(text.getBytes(StandardCharsets.US_ASCII));
  }

  public static byte[] bytes(MemorySegment payload, long offset, long length) {
    return payload.asSlice(offset, length).toArray(ValueLayout.JAVA_BYTE);
  }

  public static String text(MemorySegment payload, long offset, long length) {
    return new String(bytes(payload, offset, length), StandardCharsets.US_ASCII);
  }
}
