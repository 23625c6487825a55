package io.mca4j.vprotocol.pessimist;

import io.mca4j.oob.Notices;
import java.nio.charset.StandardCharsets;
import java.util.List;

/**
 * What the ranks tell each other about a save. Any notice may be lost, repeated or late.
 *
 * @param id the save that it is about, or for a request and its answer, that request
 * @param number see the purposes; otherwise 0
 * @param text see the purposes; otherwise empty
 */
record SaveNotice(Purpose purpose, String id, long number, String text) {
  /** A change to the notices needs a new topic, since two builds may serve one job. */
  static final String TOPIC = "pessimist.save.1";

  private static final int MAX_TEXT_CHARS = 2000;

  /** Rank 0 sends the steps to all, and each rank says when it has taken one. */
  enum Purpose {
    /** Step 1 does nothing. So nobody is held while a rank is down or a link is being made. */
    READY,
    /** Step 2: hold the program, for at most {@code number} microseconds. */
    HOLD,
    /** Step 3: all are held, so take the snapshot. */
    SNAPSHOT,
    /** Step 4: let the program go, and copy. The text is the base, then the saves that exist. */
    COPY,
    /**
     * The attempt is over; {@code number} is 1 if it counts, -1 if it failed. The text is the saves
     * to keep.
     */
    END,
    /** To rank 0: the step that the text names is done; {@code number} bytes were copied. */
    DONE,
    /** To rank 0: a restart, a swap or the end of a hold came in between. */
    INTERRUPTED,
    /** To rank 0: the text says why this rank's part cannot be written. */
    FAILED,
    /** To rank 0: save, and if {@code number} is 1, stop. */
    REQUEST,
    /** From rank 0: the text is the outcome of a request; {@code number} is 1 if it was met. */
    ANSWER
  }

  SaveNotice(Purpose purpose, String id) {
    this(purpose, id, 0, "");
  }

  List<String> words() {
    return List.of(text.split(" ", -1));
  }

  /**
   * One that cannot be queued is lost like any other. Rank 0's own is handled before the return.
   */
  void send(Notices notices, int rank) {
    String cut = text.substring(0, Math.min(text.length(), MAX_TEXT_CHARS));
    byte[] bytes =
        String.join(" ", purpose.name(), id, Long.toString(number), cut)
            .getBytes(StandardCharsets.UTF_8);
    boolean _ = notices.trySend(rank, TOPIC, bytes);
  }

  static SaveNotice decode(byte[] bytes) {
    String[] fields = new String(bytes, StandardCharsets.UTF_8).split(" ", 4);
    return new SaveNotice(
        Purpose.valueOf(fields[0]), fields[1], Long.parseLong(fields[2]), fields[3]);
  }
}
