package io.mca4j.coll.internal;

import io.mca4j.coll.spi.Collective;

/**
 * The tag of a message says what its sender thinks the group is doing.
 *
 * <pre>
 *  31  30        29 ... 4                             3 ... 0
 *  0   SPOILED   signature + call number + root       collective
 * </pre>
 *
 * The parts are added, so a difference in the root alone, or in the call number alone, always
 * shows.
 */
@SuppressWarnings("EnumOrdinal") // the order of the collectives is part of the protocol
final class Tags {
  /** The sender's call has failed, and this empty message stands in for the one that was due. */
  static final int SPOILED = 1 << 30;

  /** The sender makes no more calls in this group. No collective has its low bits. */
  static final int ABORT = Integer.MAX_VALUE;

  private static final int COLLECTIVE_BITS = 4;

  private Tags() {}

  static int of(Collective collective, int signature, int number, int root) {
    int mixed = signature + number * 0x1B873593 + root;
    return (mixed << COLLECTIVE_BITS | collective.ordinal()) & (SPOILED - 1);
  }

  static int ofFormat1(Collective collective) {
    return -2 - collective.ordinal();
  }

  static Collective collective(int tag) {
    return Collective.values()[tag & ((1 << COLLECTIVE_BITS) - 1)];
  }
}
