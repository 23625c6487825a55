package io.mca4j.launcher.control;

import io.mca4j.launcher.session.RankStatus;
import io.mca4j.wireup.Identity;
import java.util.List;
import java.util.Map;

/** A control message. Both ends come from one installation, so there is no version. */
public sealed interface Message {
  /** The longest, which is past any command line or table of cards. */
  int MAX_BYTES = 1 << 28;

  /** To the rank, first. Its {@code folder} outlives its JVM. */
  record Start(Map<String, String> properties, Identity identity, String folder, App app)
      implements Message {}

  /** To the rendezvous: an incarnation has a card, and waits for {@link Cards}. */
  record Join(int rank, String card) implements Message {}

  /** To the rendezvous: a rank that has joined has a new card. */
  record Republish(int rank, String card) implements Message {}

  /** To the rendezvous: an incarnation waits for {@link Event#RELEASED}. */
  record Leave(int rank) implements Message {}

  /** To the rendezvous: a rank starts again, so its join and its leave no longer count. */
  record Restart(int rank) implements Message {}

  /**
   * To the rendezvous: a rank that has joined waits for {@link Cards} with that of {@code peer}.
   */
  record WantCard(int rank, int peer) implements Message {}

  /** To this rank, once all have joined: the cards of some ranks, from {@code first} on. */
  record Cards(int rank, int first, List<String> cards) implements Message {}

  /** To all other ranks: a rank's new card. */
  record NewCard(int rank, String card) implements Message {}

  /** To the rank: the job ends. The {@code culprit} is a rank, or -1. */
  record Stop(int culprit, String reason) implements Message {}

  /** To the launcher: the rank wants standard input from this position on. */
  record Read(long position) implements Message {}

  /** To the rank: standard input; nothing at its end. */
  @SuppressWarnings("ArrayRecordComponent") // Messages are never compared.
  record Input(byte[] bytes) implements Message {}

  /** To the launcher: warnings about the parameters. */
  record Warn(List<String> warnings) implements Message {}

  /** To the launcher: what this incarnation starts from. */
  record Replaying(RankStatus.Replay replay) implements Message {}

  /** To the launcher: the program ends of its own accord, with a status other than 0. */
  record Exit(int status) implements Message {}

  /** To the launcher: the job must end with this status. */
  record Fail(int status, String message) implements Message {}

  /** The messages that have no content. */
  enum Event implements Message {
    /** To the launcher: the job logs its messages. */
    PROTECT,
    /** To the launcher: a signal ends the rank, which is about to clean up. */
    SIGNALLED,
    /** To the rank: its {@link Exit}, {@link Fail} or {@link #SIGNALLED} is on record. */
    NOTED,
    /** To all ranks: every rank has left. */
    RELEASED
  }
}
