package io.mca4j.job.internal;

import io.mca4j.oob.Context;
import io.mca4j.oob.Oob;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Who is in a communicator, and how to address them. The communicator with id k has two of oob's
 * contexts: 2k for the program's messages, and 2k + 1 for the collectives'.
 */
final class Members {
  /** As {@link #rank}: these are the remote ranks of an intercommunicator. */
  static final int REMOTE = -1;

  final int id;
  final int rank;
  private final int[] jobRanks;

  /** What each member calls the communicator. */
  private final int[] ids;

  Members(int id, int rank, int[] jobRanks, int[] ids) {
    this.id = id;
    this.rank = rank;
    this.jobRanks = jobRanks;
    this.ids = ids;
  }

  static Members world(int rank, int size) {
    return new Members(0, rank, IntStream.range(0, size).toArray(), new int[size]);
  }

  /** Returns the group of some of these ranks, which call it by {@code newIds}. */
  Members select(int newId, int newRank, int[] members, int[] newIds) {
    int[] selected = new int[members.length];
    Arrays.setAll(selected, i -> jobRanks[members[i]]);
    return new Members(newId, newRank, selected, newIds);
  }

  /** Returns the same ranks under new ids. */
  Members renamed(int[] newIds) {
    return new Members(newIds[rank], rank, jobRanks, newIds);
  }

  int size() {
    return jobRanks.length;
  }

  int jobRank(int member) {
    return jobRanks[member];
  }

  Context messageContext(Oob oob) {
    return context(oob, 0);
  }

  Context collectiveContext(Oob oob) {
    return context(oob, 1);
  }

  private Context context(Oob oob, int which) {
    int[] contexts = new int[ids.length];
    Arrays.setAll(contexts, i -> 2 * ids[i] + which);
    return oob.context(2 * id + which, jobRanks, contexts);
  }

  int storedBytes() {
    return (3 + 2 * size()) * Integer.BYTES;
  }

  void write(ByteBuffer out) {
    out.putInt(id).putInt(rank).putInt(size());
    for (int i = 0; i < size(); i++) {
      out.putInt(jobRanks[i]).putInt(ids[i]);
    }
  }

  static Members read(ByteBuffer in) {
    int id = in.getInt();
    int rank = in.getInt();
    int[] jobRanks = new int[in.getInt()];
    int[] ids = new int[jobRanks.length];
    for (int i = 0; i < ids.length; i++) {
      jobRanks[i] = in.getInt();
      ids[i] = in.getInt();
    }
    return new Members(id, rank, jobRanks, ids);
  }
}
