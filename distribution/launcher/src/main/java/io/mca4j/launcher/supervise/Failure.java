package io.mca4j.launcher.supervise;

import java.util.Map;

/**
 * Why a job ends early.
 *
 * @param rank the rank to blame, or -1
 * @param message for standard error; empty if there is nothing to say
 * @param death whether the rank vanished without a word
 */
record Failure(int rank, int status, String message, boolean death) {
  /** A shell's exit status for a signal is this plus the signal's number. */
  static final int SIGNALLED = 128;

  private static final Map<Integer, String> SIGNALS =
      Map.of(
          1, "SIGHUP", 2, "SIGINT", 6, "SIGABRT", 7, "SIGBUS", 9, "SIGKILL", 11, "SIGSEGV", 15,
          "SIGTERM");

  static Failure killed(int rank, long pid, int status) {
    int signal = status - SIGNALLED;
    String name = SIGNALS.containsKey(signal) ? " (" + SIGNALS.get(signal) + ")" : "";
    return new Failure(
        rank,
        status,
        "rank " + rank + " (pid " + pid + ") was killed by signal " + signal + name,
        true);
  }

  static Failure ofJob(int status, String message) {
    return new Failure(-1, status, message, false);
  }

  Failure and(String more) {
    return new Failure(rank, status, message + more, death);
  }
}
