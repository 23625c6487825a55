package io.mca4j.mpi.core.window;

import io.mca4j.job.Communicator;
import io.mca4j.oob.Request;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Carries out the accesses since the last fence. Every rank sends and serves in rank order, so that
 * a replay does the same.
 */
final class Fence {
  private static final int PACKET_TAG = 0;
  private static final int REPLY_TAG = 1;

  /** In place of a count of packets: this rank has none for anybody. */
  private static final int IDLE = -1;

  private Fence() {}

  static void run(Communicator ranks, List<Target> targets, Exposure exposure) {
    List<List<Packet>> outgoing = targets.stream().map(Target::takeKept).toList();
    int[] sent = outgoing.stream().mapToInt(List::size).toArray();
    if (outgoing.stream().allMatch(List::isEmpty)) {
      Arrays.fill(sent, IDLE);
    }
    int[] due = new int[sent.length];
    ranks.allToAll(MemorySegment.ofArray(sent), MemorySegment.ofArray(due));
    if (Arrays.stream(due).allMatch(count -> count == IDLE)) {
      return;
    }
    List<Request> sends = new ArrayList<>();
    for (int rank = 0; rank < sent.length; rank++) {
      for (Packet packet : outgoing.get(rank)) {
        sends.add(ranks.startSend(packet.bytes(), rank, PACKET_TAG));
      }
    }
    MemorySegment room = MemorySegment.ofArray(new byte[Packet.MAX_BYTES]);
    for (int rank = 0; rank < due.length; rank++) {
      int origin = rank;
      for (int i = 0; i < due[origin]; i++) {
        List<MemorySegment> reply = new ArrayList<>(1);
        exposure.serve(receive(ranks, room, origin, PACKET_TAG), reply::add);
        sends.add(ranks.startSend(reply.getFirst(), origin, REPLY_TAG));
      }
    }
    for (int rank = 0; rank < sent.length; rank++) {
      for (Packet packet : outgoing.get(rank)) {
        packet.onReply(receive(ranks, room, rank, REPLY_TAG));
      }
    }
    ranks.awaitAll(sends.toArray(Request[]::new));
    // A lock that follows must find every rank's accesses done, not only this one's.
    ranks.barrier();
    targets.forEach(Target::checkOutcome);
  }

  private static MemorySegment receive(Communicator ranks, MemorySegment room, int rank, int tag) {
    return room.asSlice(0, ranks.receive(room, rank, tag).bytes());
  }
}
