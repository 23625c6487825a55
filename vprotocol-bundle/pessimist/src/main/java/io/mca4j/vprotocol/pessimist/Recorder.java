package io.mca4j.vprotocol.pessimist;

import io.mca4j.oob.intercept.Choice;
import io.mca4j.oob.intercept.Journal;
import io.mca4j.oob.intercept.Positions;
import io.mca4j.wireup.Supervisor;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The protocol over an open log: it replays what an earlier incarnation logged, and logs the rest.
 * One thread made the sends and the choices, in one order, so a new one of either while a logged
 * one is still to come means that the program has taken another path.
 */
final class Recorder {
  private final Log log;
  private final Trimmer trimmer;
  private final Choices choices;
  private final Matches matches;
  private Mark mark;
  private long sendsLeft;

  /** Goes on from the log's last checkpoint. */
  Recorder(Log log, Trimmer trimmer, int ranks) {
    this.log = log;
    this.trimmer = trimmer;
    Journal.Entry last = lastCheckpoint(log);
    mark =
        last == null
            ? Mark.START
            : Mark.decode(
                Mark.words(last.payload().asSlice(0, last.tag()).toArray(ValueLayout.JAVA_BYTE)));
    choices = new Choices(log, mark.choices());
    matches = new Matches(log.matches(), mark.matchRecord(), mark.positions().receives());
    for (int peer = 0; peer < ranks; peer++) {
      sendsLeft += log.sends(peer).end();
    }
    for (Positions.Channel channel : mark.positions().channels()) {
      sendsLeft -= channel.sent();
    }
    trimmer.begin(mark.positions(), true);
    trim();
  }

  /** Goes on from what {@link #handOver} wrote. */
  Recorder(Log log, Trimmer trimmer, LongBuffer in) {
    this.log = log;
    this.trimmer = trimmer;
    sendsLeft = in.get();
    choices = new Choices(log, new Choices.Position(in.get(), in.get()));
    long ordinal = in.get();
    mark = Mark.decode(in);
    matches =
        new Matches(
            log.matches(),
            ordinal == Long.MAX_VALUE ? log.matches().end() : mark.matchRecord(),
            ordinal);
    trimmer.begin(mark.positions(), false);
    trim();
  }

  /** Returns {@code before}, then this recorder's state. */
  byte[] handOver(long[] before) {
    byte[] encoded = mark.encode();
    byte[] bytes = new byte[(before.length + 4) * Long.BYTES + encoded.length];
    Choices.Position position = choices.position();
    Mark.words(bytes)
        .put(before)
        .put(sendsLeft)
        .put(position.number())
        .put(position.record())
        .put(matches.nextOrdinal())
        .put(Mark.words(encoded));
    return bytes;
  }

  Log log() {
    return log;
  }

  Trimmer trimmer() {
    return trimmer;
  }

  Mark mark() {
    return mark;
  }

  long sendsLeft() {
    return sendsLeft;
  }

  long eventsLeft() {
    return choices.left() + matches.left();
  }

  /** Logs a send and returns true, or checks it against the log. */
  boolean send(int destination, int context, int tag, long sequence, MemorySegment payload) {
    Track track = log.sends(destination);
    if (sequence == track.end() && sendsLeft == 0 && choices.left() == 0) {
      track.append(context, tag, payload);
      return true;
    }
    compare(track, destination, context, tag, sequence, payload);
    sendsLeft--;
    return false;
  }

  private void compare(
      Track track, int destination, int context, int tag, long sequence, MemorySegment payload) {
    if (sequence >= track.end()) {
      throw early("sends " + message(sequence, destination));
    }
    Journal.Entry logged = track.read(sequence);
    long length = logged.payload().byteSize();
    if (logged.context() != context) {
      throw LogFault.diverged(
          message(sequence, destination)
              + " belongs to another communicator, or kind of call, in the replay");
    }
    if (logged.tag() != tag || length != payload.byteSize()) {
      throw LogFault.diverged(
          message(sequence, destination)
              + " has tag "
              + tag
              + " and "
              + payload.byteSize()
              + " bytes in the replay, but had tag "
              + logged.tag()
              + " and "
              + length);
    }
    long offset = payload.mismatch(logged.payload());
    if (offset >= 0) {
      throw LogFault.diverged(
          message(sequence, destination)
              + " (tag "
              + tag
              + ", "
              + length
              + " bytes) differs from the log at byte "
              + offset);
    }
  }

  Journal.Entry readForResending(int destination, long sequence) {
    Track track = log.sends(destination);
    if (sequence < track.start() && sequence < log.acknowledged(destination)) {
      throw new LogFault(
          "the log of rank "
              + destination
              + " is out of date: it needs message "
              + sequence
              + ", which was freed because a later checkpoint of that rank had it. Resume from the folder that the job last wrote, which all hosts must share, or delete it to start over.");
    }
    return track.read(sequence);
  }

  private static String message(long sequence, int destination) {
    return "message " + sequence + " to rank " + destination;
  }

  boolean hasMatch(long ordinal) {
    return matches.nextOrdinal() == ordinal;
  }

  int replayMatch(int source) {
    return matches.replay(source);
  }

  void addMatch(long ordinal, int source) {
    matches.add(ordinal, source);
  }

  boolean hasChoice() {
    return choices.left() > 0;
  }

  long replayChoice(Choice kind) {
    return choices.replay(kind);
  }

  /** Checks, before the call waits on timing, that the log does not expect something else first. */
  void allowChoice(Choice kind) {
    if (sendsLeft > 0) {
      throw early("makes " + Choices.describe(kind));
    }
  }

  void addChoice(Choice kind, long outcome) {
    choices.add(kind, outcome);
  }

  void finish() {
    if (sendsLeft > 0 || eventsLeft() > 0) {
      throw early("ends");
    }
  }

  private LogFault early(String step) {
    return LogFault.diverged(
        "the replay "
            + step
            + " where the log still has "
            + sendsLeft
            + " other sends and "
            + eventsLeft()
            + " timing choices");
  }

  /** Returns the application's bytes in the last checkpoint, or null if there is none. */
  @Nullable MemorySegment savedState() {
    Journal.Entry last = lastCheckpoint(log);
    return last == null ? null : last.payload().asSlice(last.tag()).asReadOnly();
  }

  /**
   * A checkpoint is one record, so it commits like any other. Its tag is the length of the mark in
   * front.
   */
  void checkpoint(Positions positions, Supervisor.Lines lines, List<MemorySegment> state) {
    Mark next =
        new Mark(
            choices.position(),
            matches.left() == 0 ? log.matches().end() : mark.matchRecord(),
            lines,
            positions);
    byte[] encoded = next.encode();
    List<MemorySegment> parts = new ArrayList<>(state);
    parts.addFirst(MemorySegment.ofArray(encoded));
    log.checkpoints().append(encoded.length, parts);
    mark = next;
    trim();
    trimmer.tellAll();
  }

  private void trim() {
    log.checkpoints().trim(log.checkpoints().end() - 1);
    log.matches().trim(mark.matchRecord());
    log.choices().trim(mark.choices().record());
    trimmer.advance(mark.positions());
  }

  private static Journal.@Nullable Entry lastCheckpoint(Log log) {
    long count = log.checkpoints().end();
    return count == 0 ? null : log.checkpoints().read(count - 1);
  }
}
