package io.mca4j.shell.wire;

import java.io.IOException;
import java.io.InputStream;

/**
 * How a request ended on one rank.
 *
 * @param out what it wrote to standard output
 * @param err what it wrote to standard error, and why it failed
 */
public record Reply(int rank, boolean ok, String out, String err) {
  /** Starts the error for a command line that ends inside a quote or a bracket, and has not run. */
  public static final String INCOMPLETE = "The command is not complete: ";

  /** Each byte of output that is not UTF-8 grows to three, and the cause of a failure follows. */
  private static final int MAX_TEXT_BYTES = 4 * Wire.MAX_OUTPUT_BYTES;

  public static Reply failure(int rank, String cause) {
    return new Reply(rank, false, "", cause + "\n");
  }

  public static Reply read(InputStream in) throws IOException {
    return Codec.read(in, Reply.class, 2 * MAX_TEXT_BYTES);
  }
}
