package io.mca4j.launcher.session;

import org.jspecify.annotations.Nullable;

/**
 * A rank as {@code mca ps} shows it.
 *
 * @param replay where the present incarnation started from, if it has said
 * @param shellSocket the path of the Unix socket that its shell listens on
 */
public record RankStatus(
    int rank, long pid, int restarts, @Nullable Replay replay, String shellSocket) {
  /** The checkpoint that a rank loaded, or 0, and how many events and sends it replays. */
  public record Replay(long checkpoint, long events, long sends) {}
}
