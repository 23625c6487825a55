package io.mca4j.vprotocol.pessimist;

import io.mca4j.oob.Oob;
import io.mca4j.oob.intercept.Interceptor;
import io.mca4j.oob.intercept.Journal;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Who matched each wildcard receive, and which receives were cancelled. These happen in any order,
 * so a record has the receive's ordinal as its payload. Its tag is the source, or {@link
 * Interceptor#NO_SOURCE}.
 */
final class Matches {
  private record Match(long ordinal, int source) {}

  private final Track track;
  private final MemorySegment scratch = MemorySegment.ofArray(new long[1]);

  /** What is left to replay, by ordinal. */
  private final ArrayDeque<Match> logged = new ArrayDeque<>();

  /** Loads the records from {@code record} on that concern the receives from {@code ordinal} on. */
  Matches(Track track, long record, long ordinal) {
    this.track = track;
    List<Match> found = new ArrayList<>();
    for (long index = record; index < track.end(); index++) {
      Journal.Entry entry = track.read(index);
      Match match = new Match(entry.payload().get(CheckedWord.LONG, 0), entry.tag());
      if (match.ordinal() >= ordinal) {
        found.add(match);
      }
    }
    found.sort(Comparator.comparingLong(Match::ordinal));
    for (Match match : found) {
      // The last record of a receive wins: a replay may cancel it before its logged match, which
      // the program never saw, arrives again.
      if (!logged.isEmpty() && logged.getLast().ordinal() == match.ordinal()) {
        logged.removeLast();
      }
      logged.add(match);
    }
  }

  int left() {
    return logged.size();
  }

  /** Returns the ordinal of the next receive to replay, or {@link Long#MAX_VALUE}. */
  long nextOrdinal() {
    return logged.isEmpty() ? Long.MAX_VALUE : logged.getFirst().ordinal();
  }

  /** Returns the source to post the receive at {@link #nextOrdinal} with. */
  int replay(int source) {
    Match match = logged.removeFirst();
    if (source != Oob.ANY_SOURCE && match.source() != Interceptor.NO_SOURCE) {
      throw LogFault.diverged(
          "receive "
              + match.ordinal()
              + " is from rank "
              + source
              + " in the replay, but was from any source");
    }
    return match.source();
  }

  void add(long ordinal, int source) {
    scratch.set(CheckedWord.LONG, 0, ordinal);
    track.append(source, scratch);
  }
}
