package io.mca4j.vprotocol.pessimist;

import io.mca4j.oob.Oob;
import io.mca4j.oob.intercept.Choice;
import io.mca4j.oob.intercept.Journal;
import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * The choices that the application's own calls make, in order. A <i>miss</i>, which is a test,
 * probe or wait that finds nothing, or a decision for 0, only moves a counter, so polling does not
 * grow the log. Any other is a record: its tag is the kind, and its payload the choice's number and
 * its outcome.
 */
final class Choices {
  /** Positions in this list are stored. */
  private static final List<Choice> KINDS =
      List.of(
          Choice.TEST,
          Choice.AWAIT_ANY,
          Choice.PROBE,
          Choice.CANCEL,
          Choice.CLOCK,
          Choice.DECISION);

  private static final long NEVER = Long.MIN_VALUE;

  /**
   * How far the program has come.
   *
   * @param number of the next choice
   * @param record the index of the next record
   */
  record Position(long number, long record) {}

  private final Log log;
  private final Track track;
  private final MemorySegment scratch = MemorySegment.ofArray(new long[2]);

  /** The number after the last choice that an earlier incarnation made. */
  private final long logged;

  private long number;
  private long record;

  Choices(Log log, Position from) {
    this.log = log;
    track = log.choices();
    number = from.number();
    record = from.record();
    logged =
        Math.max(
            log.choicesMade(),
            record < track.end()
                ? track.read(track.end() - 1).payload().get(CheckedWord.LONG, 0) + 1
                : number);
  }

  Position position() {
    return new Position(number, record);
  }

  long left() {
    return Math.max(0, logged - number);
  }

  /** Returns the logged outcome of the next choice. There must be one {@link #left}. */
  long replay(Choice kind) {
    Journal.Entry next = record < track.end() ? track.read(record) : null;
    if (next == null || next.payload().get(CheckedWord.LONG, 0) != number) {
      if (missOf(kind) == NEVER) {
        throw diverged(kind, "a test or a probe");
      }
      number++;
      return missOf(kind);
    }
    if (KINDS.get(next.tag()) != kind) {
      throw diverged(kind, describe(KINDS.get(next.tag())));
    }
    number++;
    record++;
    return next.payload().get(CheckedWord.LONG, Long.BYTES);
  }

  void add(Choice kind, long outcome) {
    if (outcome == missOf(kind)) {
      log.setChoicesMade(++number);
      return;
    }
    scratch.set(CheckedWord.LONG, 0, number++);
    scratch.set(CheckedWord.LONG, Long.BYTES, outcome);
    track.append(KINDS.indexOf(kind), scratch);
    record++;
  }

  private static long missOf(Choice kind) {
    return switch (kind) {
      case TEST, DECISION -> 0;
      case PROBE -> -1;
      case AWAIT_ANY -> Oob.TIMED_OUT;
      case CANCEL, CLOCK -> NEVER;
    };
  }

  private LogFault diverged(Choice now, String before) {
    return LogFault.diverged(
        "timing choice " + number + " is " + describe(now) + " in the replay, but was " + before);
  }

  static String describe(Choice kind) {
    return switch (kind) {
      case TEST -> "a test";
      case AWAIT_ANY -> "an awaitAny";
      case PROBE -> "a probe";
      case CANCEL -> "a cancel";
      case CLOCK -> "a reading of the clock";
      case DECISION -> "a decision of a collective";
    };
  }
}
