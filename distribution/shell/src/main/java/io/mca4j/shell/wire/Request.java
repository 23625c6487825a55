package io.mca4j.shell.wire;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/**
 * What a client asks for.
 *
 * @param kind what to do with the text
 * @param session names the variables that last from one command to the next; empty keeps none
 * @param directory the client's working directory
 * @param text a command line, or for completion the words before the cursor's, one a line
 * @param ranks where to do it; the rank that is asked passes it on to the others
 */
public record Request(
    Kind kind, String session, String directory, String text, List<Integer> ranks) {
  /** Leaves room for a million ranks. */
  private static final int MAX_BYTES = Wire.MAX_COMMAND_BYTES + (10 << 20);

  /** What a rank does with a request. */
  public enum Kind {
    /** Runs the command line. */
    RUN,
    /** Lists what may follow the words, one a line. */
    COMPLETE,
    /** Drops the session's variables. */
    FORGET
  }

  /** Returns the same request for other ranks. */
  public Request on(List<Integer> others) {
    return new Request(kind, session, directory, text, others);
  }

  public static Request read(InputStream in) throws IOException {
    return Codec.read(in, Request.class, MAX_BYTES);
  }
}
