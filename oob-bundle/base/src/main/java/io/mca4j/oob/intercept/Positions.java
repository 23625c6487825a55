package io.mca4j.oob.intercept;

import java.util.List;

/**
 * All that the base needs to go on from a checkpoint.
 *
 * @param receives the ordinal of the next receive
 * @param channels one for each rank with which messages were exchanged, this rank included
 * @param clock the last reading of the clock, or 0
 */
public record Positions(long receives, List<Channel> channels, long clock) {
  /** Where a program begins. */
  public static final Positions START = new Positions(0, List.of());

  public Positions {
    channels = List.copyOf(channels);
  }

  /** Positions at which the clock has not been read. */
  public Positions(long receives, List<Channel> channels) {
    this(receives, channels, 0);
  }

  /**
   * The traffic with one rank. Delivered are the sequences below {@code arrived} that are not in
   * {@code undelivered}.
   *
   * @param rank the other end
   * @param sent the sequence of the next message to it
   * @param arrived the sequence after the last that arrived from it
   * @param undelivered arrived messages that no receive has matched, ascending
   */
  public record Channel(int rank, long sent, long arrived, List<Long> undelivered) {
    public Channel {
      undelivered = List.copyOf(undelivered);
    }

    /** Returns the sequence below which the other end may trim its journal. */
    public long oldestUndelivered() {
      return undelivered.isEmpty() ? arrived : undelivered.getFirst();
    }
  }
}
