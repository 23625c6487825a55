package io.mca4j.coll.tuned;

import static io.mca4j.coll.spi.Step.Transfer.NOBODY;

import io.mca4j.coll.spi.Call;
import io.mca4j.coll.spi.Range;
import io.mca4j.coll.spi.Schedule;
import java.util.ArrayList;
import java.util.List;

/**
 * A rank's neighbours in a tree, and the pipelines through it. A tree is laid over a list of ranks
 * so that each subtree is a run of the list that starts with its head.
 */
final class Tree {
  private int parent = NOBODY;

  /** The nearest first. */
  private final List<Integer> children = new ArrayList<>();

  private Tree() {}

  /** A tree from rank 0, in which a reduction meets the ranks in order. */
  static Tree inRankOrder(Call call, Algorithm shape) {
    List<Integer> ranks = new ArrayList<>();
    for (int rank = 0; rank < call.size(); rank++) {
      ranks.add(rank);
    }
    Tree tree = new Tree();
    tree.join(ranks, call.rank(), shape);
    return tree;
  }

  /** A tree within each host, and one over their heads: only one edge enters a host. */
  static Tree byHost(Call call, int root, Algorithm shape) {
    List<Integer> neighbours = new ArrayList<>();
    List<Integer> heads = new ArrayList<>();
    boolean[] seen = new boolean[call.size()];
    int ownHost = call.hosts().get(call.rank());
    for (int i = 0; i < call.size(); i++) {
      int rank = (root + i) % call.size();
      int host = call.hosts().get(rank);
      if (host == ownHost) {
        neighbours.add(rank);
      }
      if (!seen[host]) {
        seen[host] = true;
        heads.add(rank);
      }
    }
    Tree tree = new Tree();
    tree.join(neighbours, call.rank(), shape);
    if (tree.parent == NOBODY) {
      tree.join(heads, call.rank(), shape);
    }
    return tree;
  }

  private void join(List<Integer> ranks, int rank, Algorithm shape) {
    int place = ranks.indexOf(rank);
    int head = 0;
    int end = ranks.size();
    for (int child = 1; child < end; ) {
      int childEnd =
          switch (shape) {
            case BINOMIAL -> Math.min(end, 2 * child - head);
            case BINARY -> Math.min(end, child + (end - head) / 2);
            default -> end;
          };
      if (head == place) {
        children.add(ranks.get(child));
      }
      if (place >= child && place < childEnd) {
        parent = ranks.get(head);
        head = child;
        end = childEnd;
        child++;
      } else {
        child = childEnd;
      }
    }
  }

  /** Each piece goes down, the largest subtree first, while the next one comes in. */
  void broadcast(Range buffer, Pieces pieces, Schedule.Builder steps) {
    steps.receive(pieces.get(buffer, 0), parent);
    for (int i = 0; i < pieces.count(); i++) {
      boolean last = i + 1 == pieces.count();
      for (int child = children.size() - 1; child > 0; child--) {
        steps.send(pieces.get(buffer, i), children.get(child));
      }
      steps.exchange(
          pieces.get(buffer, i),
          children.isEmpty() ? NOBODY : children.getFirst(),
          last ? Range.EMPTY : pieces.get(buffer, i + 1),
          last ? NOBODY : parent);
    }
  }

  /** Only the root uses {@code result}. */
  void reduce(Range input, Range result, Pieces pieces, Schedule.Builder steps) {
    long longest = children.isEmpty() ? 0 : pieces.longest(input.bytes());
    Range incoming = steps.scratch(longest);
    Range partial = steps.scratch(parent == NOBODY ? 0 : longest);
    for (int i = 0; i < pieces.count(); i++) {
      Range values = pieces.get(input, i);
      long bytes = values.bytes();
      for (int child : children) {
        Range target = parent == NOBODY ? pieces.get(result, i) : partial.slice(0, bytes);
        steps.receive(incoming.slice(0, bytes), child);
        steps.combine(values, incoming.slice(0, bytes), target);
        values = target;
      }
      if (parent == NOBODY) {
        steps.copy(values, pieces.get(result, i));
      } else {
        steps.send(values, parent);
      }
    }
  }
}
