package io.mca4j.coll.tuned;

import io.mca4j.coll.spi.Call;
import java.util.Arrays;

/** The ranks in a circle that enters each host once. */
final class Ring {
  /** Each holds a rank's host above the rank, so they sort by host. */
  private final long[] members;

  private final int place;

  Ring(Call call) {
    members = new long[call.size()];
    for (int rank = 0; rank < members.length; rank++) {
      members[rank] = (long) call.hosts().get(rank) << Integer.SIZE | rank;
    }
    long own = members[call.rank()];
    Arrays.sort(members);
    place = Arrays.binarySearch(members, own);
  }

  /** Returns the rank so many places after this one. It may be negative. */
  int ahead(int places) {
    return (int) members[Math.floorMod(place + places, members.length)];
  }
}
