package io.mca4j.job.internal;

import static io.mca4j.framework.McaException.Kind.BAD_ARGUMENT;
import static io.mca4j.framework.McaException.Kind.MISMATCH;

import io.mca4j.job.Communicator;
import io.mca4j.job.Intercommunicator;
import io.mca4j.job.PendingCommunicator;
import io.mca4j.oob.Request;
import io.mca4j.oob.Status;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes communicators out of a communicator. Each rank picks an id of its own for the new one, and
 * the members only tell each other, so there is nothing to agree on.
 */
class OobCommunicator extends CollectiveMessaging implements Communicator {
  /** Below {@link #ANY_TAG}, so no receive of the program's matches it. */
  private static final int SUBSET_TAG = -2;

  // What each rank tells the others in a split.
  private static final int ID = 0;
  private static final int KEY = 1;
  private static final int COLOR = 2;
  private static final int FIELDS = 3;

  OobCommunicator(Communicators table, Members group) {
    super(table, group);
  }

  @Override
  public final int rank() {
    return group.rank;
  }

  @Override
  public final int size() {
    return group.size();
  }

  @Override
  public final int jobRank(int rank) {
    checkRank("rank", rank);
    return group.jobRank(rank);
  }

  @Override
  public final Communicator duplicate() {
    int[] ids = ownIdOnly();
    allGather(IN_PLACE, MemorySegment.ofArray(ids));
    return open(group.renamed(ids));
  }

  @Override
  public final PendingCommunicator startDuplicate() {
    int[] ids = ownIdOnly();
    return new Duplication(coll().allGather(IN_PLACE, MemorySegment.ofArray(ids)).start(), ids);
  }

  private int[] ownIdOnly() {
    int[] ids = new int[size()];
    ids[rank()] = newId();
    return ids;
  }

  private final class Duplication extends TrackedRequest implements PendingCommunicator {
    private final int[] ids;
    private @Nullable Communicator made;

    Duplication(Request gathering, int[] ids) {
      super(gathering);
      this.ids = ids;
    }

    @Override
    public synchronized Communicator get() {
      if (made == null) {
        await(this);
        made = open(group.renamed(ids));
      }
      return made;
    }
  }

  @Override
  public final Communicator split(int color, int key) {
    return splitByColor(newId(), color, key);
  }

  @Override
  public final Communicator splitByHost() {
    int id = newId();
    UUID hash = UUID.nameUUIDFromBytes(table.identity.host().getBytes(StandardCharsets.UTF_8));
    // A job may resume on other hosts, and must still send what its log has.
    return splitByColor(id, table.oob.decide(hash.getMostSignificantBits() >>> 1), 0);
  }

  private Communicator splitByColor(int id, long color, int key) {
    long[] all = new long[FIELDS * size()];
    allGather(MemorySegment.ofArray(new long[] {id, key, color}), MemorySegment.ofArray(all));
    int[] members =
        IntStream.range(0, size())
            .filter(r -> all[FIELDS * r + COLOR] == color)
            .boxed()
            .sorted(Comparator.comparingLong(r -> all[FIELDS * r + KEY]))
            .mapToInt(r -> r)
            .toArray();
    int[] ids = IntStream.of(members).map(r -> (int) all[FIELDS * r + ID]).toArray();
    return open(group.select(id, placeIn(members), members, ids));
  }

  /** The first member collects the ids and hands them out: coll cannot leave ranks out. */
  @Override
  public final Communicator subset(int... ranks) {
    checkMembers("ranks", ranks);
    int place = placeIn(ranks);
    if (place < 0) {
      throw failure(
          BAD_ARGUMENT, "subset: ranks lacks the caller, " + rank() + ". Only members call it.");
    }
    int[] own = {newId(), Arrays.hashCode(ranks)};
    int[] ids = new int[ranks.length];
    Status status = new Status();
    boolean agreed = true;
    if (place == 0) {
      ids[0] = own[0];
      int[] theirs = new int[own.length];
      for (int i = 1; i < ranks.length; i++) {
        receiveWithAnyTag(MemorySegment.ofArray(theirs), ranks[i], SUBSET_TAG, status);
        ids[i] = theirs[0];
        agreed &= theirs[1] == own[1];
      }
      for (int i = 1; i < ranks.length; i++) {
        sendWithAnyTag(MemorySegment.ofArray(agreed ? ids : new int[0]), ranks[i], SUBSET_TAG);
      }
    } else {
      sendWithAnyTag(MemorySegment.ofArray(own), ranks[0], SUBSET_TAG);
      receiveWithAnyTag(MemorySegment.ofArray(ids), ranks[0], SUBSET_TAG, status);
      agreed = status.bytes() > 0;
    }
    if (!agreed) {
      throw failure(MISMATCH, "subset: the members gave different ranks. Pass the same list.");
    }
    return open(group.select(own[0], place, ranks, ids));
  }

  /** Each rank tells its id to those that it names, and 0 to the rest. */
  @Override
  public final Intercommunicator connect(int... remoteRanks) {
    checkMembers("remoteRanks", remoteRanks);
    int id = newId();
    int[] told = new int[size()];
    for (int remote : remoteRanks) {
      told[remote] = id;
    }
    int[] heard = new int[size()];
    allToAll(MemorySegment.ofArray(told), MemorySegment.ofArray(heard));
    for (int other = 0; other < size(); other++) {
      if ((told[other] == 0) != (heard[other] == 0)) {
        throw failure(
            MISMATCH,
            "connect: of ranks "
                + rank()
                + " and "
                + other
                + ", only one has the other in its remoteRanks.");
      }
    }
    int[] ids = IntStream.of(remoteRanks).map(remote -> heard[remote]).toArray();
    return table.add(
        new OobIntercommunicator(table, group.select(id, Members.REMOTE, remoteRanks, ids)));
  }

  private void checkMembers(String argument, int[] ranks) {
    if (ranks.length == 0) {
      throw failure(BAD_ARGUMENT, argument + " is empty. Name at least one rank.");
    }
    BitSet seen = new BitSet();
    for (int rank : ranks) {
      checkRank("entry of " + argument, rank);
      if (seen.get(rank)) {
        throw failure(BAD_ARGUMENT, argument + " names rank " + rank + " twice.");
      }
      seen.set(rank);
    }
  }

  private int placeIn(int[] members) {
    return IntStream.range(0, members.length)
        .filter(i -> members[i] == rank())
        .findAny()
        .orElse(-1);
  }

  private int newId() {
    checkOpen();
    return table.newId();
  }

  private Communicator open(Members members) {
    return table.add(new OobCommunicator(table, members));
  }
}
