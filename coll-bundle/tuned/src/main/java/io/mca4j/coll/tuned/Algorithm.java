package io.mca4j.coll.tuned;

import java.util.Locale;

/** The values of the parameters that force an algorithm. */
enum Algorithm {
  AUTO,
  LINEAR,
  BINOMIAL,
  BINARY,
  CHAIN,
  RECURSIVE_DOUBLING,
  REDUCE_SCATTER_ALLGATHER,
  RING,
  BRUCK,
  PAIRWISE,
  DISSEMINATION;

  String text() {
    return name().toLowerCase(Locale.ROOT);
  }
}
