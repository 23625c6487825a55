package io.mca4j.mpi.core;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.mca4j.job.Communicator;
import io.mca4j.job.Parts;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A graph of which each rank knows only its own edges. Null weights mean none, which read as 1. */
public final class DistGraphTopology extends Topology {
  /** The far end of an edge. */
  public record Edge(int rank, int weight) {}

  private static final int INCOMING = 0;
  private static final int OUTGOING = 1;

  private final List<Edge> incoming;
  private final List<Edge> outgoing;
  private final boolean weighted;

  private DistGraphTopology(List<Edge> incoming, List<Edge> outgoing, boolean weighted) {
    this.incoming = List.copyOf(incoming);
    this.outgoing = List.copyOf(outgoing);
    this.weighted = weighted;
  }

  /** MPI_Dist_graph_create_adjacent. */
  public static MpiComm createAdjacent(
      MpiComm parent,
      int[] sources,
      int @Nullable [] sourceWeights,
      int[] destinations,
      int @Nullable [] destWeights) {
    List<Edge> in = edges(parent, sources, sourceWeights, "sources");
    List<Edge> out = edges(parent, destinations, destWeights, "destinations");
    return parent.withTopology(
        parent.size(), new DistGraphTopology(in, out, sourceWeights != null));
  }

  /** MPI_Dist_graph_create: any rank may name any edges, and tells both ends of each. */
  public static MpiComm create(
      MpiComm parent, int[] sources, int[] degrees, int[] destinations, int @Nullable [] weights) {
    int nodes = edges(parent, sources, null, "sources").size();
    int total = IntraCollectives.total(ErrorClass.ARG.atLeast(degrees, nodes, "degrees"), nodes);
    int[] targets =
        Arrays.copyOf(ErrorClass.ARG.atLeast(destinations, total, "destinations"), total);
    List<Edge> given = edges(parent, targets, weights, "destinations");
    List<IntStream.Builder> mail =
        Stream.generate(IntStream::builder).limit(parent.size()).toList();
    for (int node = 0, next = 0; node < nodes; next += degrees[node++]) {
      for (Edge edge : given.subList(next, next + degrees[node])) {
        mail.get(sources[node]).add(OUTGOING).add(edge.rank).add(edge.weight);
        mail.get(edge.rank).add(INCOMING).add(sources[node]).add(edge.weight);
      }
    }
    int[] own = deliver(parent.intra(), mail.stream().map(m -> m.build().toArray()).toList());
    List<Edge> in = new ArrayList<>();
    List<Edge> out = new ArrayList<>();
    for (int i = 0; i < own.length; i += 3) {
      (own[i] == INCOMING ? in : out).add(new Edge(own[i + 1], own[i + 2]));
    }
    return parent.withTopology(parent.size(), new DistGraphTopology(in, out, weights != null));
  }

  private static int[] deliver(Communicator comm, List<int[]> mail) {
    int[] sent = mail.stream().mapToInt(ints -> ints.length).toArray();
    int[] expected = new int[sent.length];
    comm.allToAll(MemorySegment.ofArray(sent), MemorySegment.ofArray(expected));
    int[] received = new int[IntStream.of(expected).sum()];
    comm.allToAll(
        MemorySegment.ofArray(mail.stream().flatMapToInt(IntStream::of).toArray()),
        Parts.of(JAVA_INT, sent),
        MemorySegment.ofArray(received),
        Parts.of(JAVA_INT, expected));
    return received;
  }

  private static List<Edge> edges(
      MpiComm comm, int[] ranks, int @Nullable [] weights, String name) {
    List<Edge> edges = new ArrayList<>();
    for (int rank : ErrorClass.ARG.nonNull(ranks, name)) {
      int weight =
          weights == null
              ? 1
              : ErrorClass.ARG.atLeast(weights, ranks.length, "weights")[edges.size()];
      edges.add(
          new Edge(
              ErrorClass.RANK.index(rank, comm.size(), "an entry of " + name),
              ErrorClass.ARG.nonNegative(weight, "an entry of weights")));
    }
    return edges;
  }

  public List<Edge> incoming() {
    return incoming;
  }

  public List<Edge> outgoing() {
    return outgoing;
  }

  public boolean isWeighted() {
    return weighted;
  }

  @Override
  int[] sources(MpiComm comm) {
    return incoming.stream().mapToInt(Edge::rank).toArray();
  }

  @Override
  int[] destinations(MpiComm comm) {
    return outgoing.stream().mapToInt(Edge::rank).toArray();
  }
}
