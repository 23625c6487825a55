package io.mca4j.vprotocol.pessimist;

import io.mca4j.oob.Notices;
import io.mca4j.oob.intercept.Positions;

/**
 * Frees payloads. One is kept until the receiver's checkpoint has it, since it may have to be
 * resent, and until the sender's has passed it, since a replay is compared with it. A notice is one
 * little-endian long: the sequence below which the rank that sends it needs nothing more.
 */
final class Trimmer implements Notices.Handler {
  static final String TOPIC = "pessimist.trim";

  private final Log log;
  private final Notices notices;
  private final int rank;
  // By peer, as of this rank's last checkpoint.
  private final long[] sent;
  private final long[] delivered;
  private final long[] told;

  /** By peer, how many messages had arrived by the checkpoint that this module began with. */
  private final long[] arrivedBefore;

  private boolean paused;

  Trimmer(Log log, Notices notices, int rank, int ranks) {
    this.log = log;
    this.notices = notices;
    this.rank = rank;
    sent = new long[ranks];
    delivered = new long[ranks];
    told = new long[ranks];
    arrivedBefore = new long[ranks];
  }

  /**
   * Takes the positions that the module begins with. After a restart a peer resends everything from
   * the oldest undelivered message on, duplicates too. It must keep all that until it is through,
   * which only a later message shows.
   *
   * @param restarted the rank goes on from these positions, rather than from a hand-over
   */
  void begin(Positions positions, boolean restarted) {
    for (Positions.Channel channel : positions.channels()) {
      arrivedBefore[channel.rank()] = channel.arrived();
      delivered[channel.rank()] = restarted ? channel.oldestUndelivered() : 0;
    }
  }

  /** Takes the positions of a committed checkpoint. */
  void advance(Positions positions) {
    for (Positions.Channel channel : positions.channels()) {
      int peer = channel.rank();
      sent[peer] = channel.sent();
      if (peer == rank) {
        log.acknowledge(peer, channel.oldestUndelivered());
      } else if (channel.arrived() > arrivedBefore[peer]) {
        delivered[peer] = channel.oldestUndelivered();
      }
      trim(peer);
    }
  }

  /**
   * Tells nobody until {@link #resume}. A checkpoint that came too late for a save must not free
   * messages that their senders have yet to put into it.
   */
  void pause() {
    paused = true;
  }

  void resume() {
    paused = false;
    tellAll();
  }

  void tellAll() {
    for (int peer = 0; peer < told.length; peer++) {
      if (delivered[peer] > told[peer]) {
        tell(peer);
      }
    }
  }

  /** A notice that is lost does no harm: the next one says more. */
  void tell(int peer) {
    byte[] notice = new byte[Long.BYTES];
    Mark.words(notice).put(delivered[peer]);
    if (!paused && peer != rank && delivered[peer] > 0 && notices.trySend(peer, TOPIC, notice)) {
      told[peer] = delivered[peer];
    }
  }

  @Override
  public void onNotice(int source, byte[] bytes) {
    log.acknowledge(source, Mark.words(bytes).get());
    trim(source);
  }

  private void trim(int peer) {
    log.sends(peer).trim(Math.min(sent[peer], log.acknowledged(peer)));
  }
}
