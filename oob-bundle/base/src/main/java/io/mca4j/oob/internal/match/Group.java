package io.mca4j.oob.internal.match;

import io.mca4j.oob.Oob;
import java.util.Arrays;

/** The ranks that a context joins. A member is a place among them; a rank is the job's. */
public final class Group {
  public final Matcher matcher;

  /** Members below it have finished, as far as a wait for any source has checked. */
  public int firstUnfinished;

  private final int[] ranks;
  private final int[] contexts;

  /** Each rank above its member, ascending; or none if every member is its rank. */
  private final long[] members;

  public Group(Matcher matcher, int[] ranks, int[] contexts) {
    this.matcher = matcher;
    this.ranks = ranks;
    this.contexts = contexts;
    boolean plain = true;
    long[] pairs = new long[ranks.length];
    for (int member = 0; member < ranks.length; member++) {
      plain &= ranks[member] == member;
      pairs[member] = (long) ranks[member] << 32 | member;
    }
    members = plain ? new long[0] : pairs;
    Arrays.sort(members);
  }

  public static Group world(Matcher matcher, int size) {
    int[] ranks = new int[size];
    for (int rank = 0; rank < size; rank++) {
      ranks[rank] = rank;
    }
    return new Group(matcher, ranks, new int[size]);
  }

  public int size() {
    return ranks.length;
  }

  /** Leaves the wildcard as it is. */
  public int rank(int member) {
    return member < 0 ? member : ranks[member];
  }

  /** Returns the id under which a member receives. */
  public int context(int member) {
    return contexts[member];
  }

  /** Returns {@link Oob#ANY_SOURCE} for a rank outside the group. */
  public int member(int rank) {
    if (members.length == 0) {
      return rank < ranks.length ? rank : Oob.ANY_SOURCE;
    }
    int at = Arrays.binarySearch(members, (long) rank << 32);
    at = at < 0 ? -at - 1 : at;
    return at < members.length && members[at] >> 32 == rank ? (int) members[at] : Oob.ANY_SOURCE;
  }
}
