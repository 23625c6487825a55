package io.mca4j.coll.spi;

/**
 * The kinds of call. In those that end in {@code _V} the parts vary in length, and only in {@link
 * #ALL_GATHER_V} does every rank know them all. The parts of {@link #REDUCE_SCATTER} may vary too,
 * and every rank knows them.
 */
public enum Collective {
  BARRIER("barrier"),
  BROADCAST("broadcast"),
  REDUCE("reduce"),
  ALL_REDUCE("allReduce"),
  GATHER("gather"),
  SCATTER("scatter"),
  GATHER_V("gather with counts"),
  SCATTER_V("scatter with counts"),
  ALL_GATHER("allGather"),
  ALL_GATHER_V("allGather with counts"),
  ALL_TO_ALL("allToAll"),
  ALL_TO_ALL_V("allToAll with counts"),
  REDUCE_SCATTER("reduceScatter"),
  SCAN("scan"),
  EXCLUSIVE_SCAN("exclusiveScan");

  private final String method;

  Collective(String method) {
    this.method = method;
  }

  /** Returns the name that a program knows it by. */
  public String method() {
    return method;
  }
}
