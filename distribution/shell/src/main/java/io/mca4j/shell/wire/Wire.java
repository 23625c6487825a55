package io.mca4j.shell.wire;

import java.time.Duration;

/** The shell protocol's limits. */
public final class Wire {
  /** The longest command line. */
  public static final int MAX_COMMAND_BYTES = 1 << 20;

  /** The most that one command may write to each of its two streams, on one rank. */
  public static final int MAX_OUTPUT_BYTES = 4 << 20;

  /** How long a rank lets a command run. */
  public static final Duration COMMAND_DEADLINE = Duration.ofMinutes(5);

  private Wire() {}
}
