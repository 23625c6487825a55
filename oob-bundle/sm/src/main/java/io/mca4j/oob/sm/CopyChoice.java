package io.mca4j.oob.sm;

/**
 * Finds out whether long messages come faster through the ring or by a single copy. That depends on
 * which caches the two ranks share at the moment, so the slower way is tried again now and then.
 */
final class CopyChoice {
  static final int WINDOW_BYTES = 1 << 20;

  /** A way is judged by the better of its windows, since a rank may have lost its core in one. */
  static final int WINDOWS_PER_JUDGEMENT = 2;

  /** Trials of a way that is five times as slow then cost a few percent. */
  static final int JUDGEMENTS_PER_TRIAL = 256;

  private final Way ring = new Way();
  private final Way singleCopy = new Way();
  private Way wanted = ring;
  private int judgements;

  /** The first trials come sooner: they meet code that is not yet compiled, and misjudge it. */
  private int judgementsPerTrial = 4;

  private static final class Way {
    long bytes;
    long ns;
    int windows;
    double least = Double.MAX_VALUE;

    /** In nanoseconds for each byte; 0 asks for a trial. */
    double cost;

    /** Returns whether there is a new cost. */
    boolean add(int moreBytes, long moreNs) {
      bytes += moreBytes;
      ns += moreNs;
      if (bytes < WINDOW_BYTES) {
        return false;
      }
      least = Math.min(least, (double) ns / bytes);
      bytes = 0;
      ns = 0;
      if (++windows % WINDOWS_PER_JUDGEMENT != 0) {
        return false;
      }
      cost = least;
      least = Double.MAX_VALUE;
      return true;
    }
  }

  /** Notes how long it took to take a piece. Returns whether {@link #wantsSingleCopy} changed. */
  boolean record(boolean bySingleCopy, int bytes, long ns) {
    Way way = bySingleCopy ? singleCopy : ring;
    if (!way.add(bytes, ns)) {
      return false;
    }
    if (++judgements == judgementsPerTrial) {
      judgements = 0;
      judgementsPerTrial = Math.min(2 * judgementsPerTrial, JUDGEMENTS_PER_TRIAL);
      (way == ring ? singleCopy : ring).cost = 0;
    }
    Way before = wanted;
    wanted = singleCopy.cost < ring.cost ? singleCopy : ring;
    return wanted != before;
  }

  boolean wantsSingleCopy() {
    return wanted == singleCopy;
  }
}
