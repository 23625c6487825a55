package io.mca4j.mpi.core;

import java.util.Arrays;
import java.util.stream.IntStream;

/** An ordered set of the job's ranks. Immutable. */
public final class MpiGroup {
  public static final MpiGroup EMPTY = new MpiGroup(new int[0]);

  /** How two groups, or two communicators, compare. */
  public enum Likeness {
    IDENT,
    CONGRUENT,
    SIMILAR,
    UNEQUAL
  }

  private final int[] members;

  /** For each job rank up to the highest member, its rank here. */
  private final int[] ranks;

  MpiGroup(int[] members) {
    this.members = members;
    int highest = -1;
    for (int member : members) {
      highest = Math.max(highest, member);
    }
    ranks = new int[highest + 1];
    Arrays.fill(ranks, Mpi.UNDEFINED);
    for (int rank = 0; rank < members.length; rank++) {
      ranks[members[rank]] = rank;
    }
  }

  private static MpiGroup of(IntStream members) {
    int[] array = members.toArray();
    return array.length == 0 ? EMPTY : new MpiGroup(array);
  }

  public int size() {
    return members.length;
  }

  /** Returns the caller's rank here, or {@link Mpi#UNDEFINED}. */
  public int rank() {
    return rankOf(Mpi.job().rank());
  }

  /** Returns the rank here of a rank of the job, or {@link Mpi#UNDEFINED}. */
  public int rankOf(int jobRank) {
    return jobRank < ranks.length ? ranks[jobRank] : Mpi.UNDEFINED;
  }

  /** Returns a member's rank in the job. */
  public int jobRank(int rank) {
    return members[ErrorClass.RANK.index(rank, members.length, "rank")];
  }

  /** Returns the ranks in {@code other} of these members. */
  public int[] translate(int[] ranks, MpiGroup other) {
    return Arrays.stream(ErrorClass.ARG.nonNull(ranks, "ranks"))
        .map(rank -> rank == Mpi.PROC_NULL ? rank : other.rankOf(jobRank(rank)))
        .toArray();
  }

  public Likeness compare(MpiGroup other) {
    if (Arrays.equals(members, other.members)) {
      return Likeness.IDENT;
    }
    return size() == other.size() && contains(other) ? Likeness.SIMILAR : Likeness.UNEQUAL;
  }

  public boolean contains(MpiGroup other) {
    return other.members().allMatch(this::has);
  }

  public MpiGroup union(MpiGroup other) {
    return of(IntStream.concat(members(), other.members().filter(member -> !has(member))));
  }

  public MpiGroup intersection(MpiGroup other) {
    return of(members().filter(other::has));
  }

  public MpiGroup difference(MpiGroup other) {
    return of(members().filter(member -> !other.has(member)));
  }

  public MpiGroup include(int[] ranks) {
    boolean[] seen = new boolean[size()];
    for (int rank : ErrorClass.ARG.nonNull(ranks, "ranks")) {
      if (seen[ErrorClass.RANK.index(rank, size(), "an entry of ranks")]) {
        throw ErrorClass.RANK.error("ranks names rank " + rank + " twice.");
      }
      seen[rank] = true;
    }
    return of(Arrays.stream(ranks).map(this::jobRank));
  }

  public MpiGroup exclude(int[] ranks) {
    return difference(include(ranks));
  }

  /** Each range is a first rank, a last rank and a stride. */
  public MpiGroup includeRanges(int[][] ranges) {
    IntStream.Builder ranks = IntStream.builder();
    for (int[] range : ErrorClass.ARG.nonNull(ranges, "ranges")) {
      int stride = ErrorClass.ARG.atLeast(range, 3, "an entry of ranges")[2];
      if (stride == 0 || Long.signum((long) range[1] - range[0]) == -Integer.signum(stride)) {
        throw ErrorClass.ARG.error(
            "ranges has " + Arrays.toString(range) + ", whose stride never reaches its end.");
      }
      for (long rank = range[0]; stride > 0 ? rank <= range[1] : rank >= range[1]; rank += stride) {
        ranks.add(ErrorClass.RANK.index((int) rank, size(), "a rank in ranges"));
      }
    }
    return include(ranks.build().toArray());
  }

  public MpiGroup excludeRanges(int[][] ranges) {
    return difference(includeRanges(ranges));
  }

  /** Returns the members' ranks in the job. */
  public IntStream members() {
    return Arrays.stream(members);
  }

  private boolean has(int jobRank) {
    return rankOf(jobRank) != Mpi.UNDEFINED;
  }
}
