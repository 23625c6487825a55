package io.mca4j.coll.testing;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.coll.Collectives;
import io.mca4j.coll.ElementType;
import io.mca4j.coll.Operation;
import io.mca4j.coll.Operator;
import io.mca4j.coll.spi.Collective;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** A call with random arguments on every rank, and its outcome as a sequential program gets it. */
public final class RandomCall {
  /** Elements of three bytes: maps x to ax + b, composed, and a plain sum. The order matters. */
  public static final Operation COMPOSE = new Operation.Custom(3, false, RandomCall::compose);

  private static final Operation SUM = Operation.of(Operator.SUM, ElementType.INT64);
  private static final Operation OWN_SUM = new Operation.Custom(8, true, RandomCall::add);

  private final Random random;
  private final Collective collective;
  private final int size;
  private final int root;
  private final Operation operation;
  private final int bytes;
  private final boolean varying;
  private final Rank[] ranks;

  /** Equal on all ranks, for the calls in which all know them. */
  private final long[] counts;

  private final class Rank {
    final boolean inPlace = random.nextInt(3) == 0;
    MemorySegment send = MemorySegment.NULL;
    MemorySegment receive = MemorySegment.NULL;
    Layout out = new Layout(new long[0], new long[0], 0);
    Layout in = out;
    byte[] expected = {};

    /** How much of the receive buffer is defined afterwards. */
    int defined = Integer.MAX_VALUE;
  }

  @SuppressWarnings("ArrayRecordComponent") // never compared
  private record Layout(long[] bytes, long[] offsets, int length) {
    MemorySegment part(MemorySegment whole, int rank) {
      return whole.asSlice(offsets[rank], bytes[rank]);
    }
  }

  /** {@code roughBytes} is about the length of a buffer, or of a part where there are parts. */
  public RandomCall(Random random, Collective collective, int size, long roughBytes) {
    this.random = random;
    this.collective = collective;
    this.size = size;
    root = random.nextInt(size);
    operation = List.of(SUM, OWN_SUM, COMPOSE).get(random.nextInt(3));
    boolean reduces =
        switch (collective) {
          case REDUCE, ALL_REDUCE, REDUCE_SCATTER, SCAN, EXCLUSIVE_SCAN -> true;
          default -> false;
        };
    int element = reduces ? (int) operation.elementBytes() : 1;
    bytes = (int) roughBytes / element * element;
    varying =
        collective.name().endsWith("_V")
            || (collective == Collective.REDUCE_SCATTER && random.nextBoolean());
    counts = counts(element);
    ranks = new Rank[size];
    Arrays.setAll(ranks, _ -> new Rank());
    switch (collective) {
      case BARRIER -> {}
      case BROADCAST -> broadcast();
      case GATHER, GATHER_V, ALL_GATHER, ALL_GATHER_V -> gather();
      case SCATTER, SCATTER_V -> scatter();
      case ALL_TO_ALL, ALL_TO_ALL_V -> allToAll();
      case REDUCE, ALL_REDUCE, REDUCE_SCATTER, SCAN, EXCLUSIVE_SCAN -> reduce();
    }
  }

  private long[] counts(int element) {
    long[] each = new long[size];
    Arrays.setAll(
        each,
        _ ->
            !varying
                ? bytes
                : random.nextInt(4) == 0 ? 0 : random.nextLong(2L * bytes / element + 1) * element);
    return each;
  }

  /** Varying parts lie in any order, with gaps. */
  private Layout layout(long[] lengths) {
    List<Integer> order = new ArrayList<>(IntStream.range(0, size).boxed().toList());
    boolean scattered = varying && collective != Collective.REDUCE_SCATTER && random.nextBoolean();
    if (scattered) {
      Collections.shuffle(order, random);
    }
    long[] offsets = new long[size];
    long end = 0;
    for (int rank : order) {
      offsets[rank] = end + (scattered ? random.nextInt(3) : 0);
      end = offsets[rank] + lengths[rank];
    }
    return new Layout(lengths, offsets, (int) end);
  }

  private MemorySegment buffer(long length) {
    byte[] content = new byte[(int) length];
    random.nextBytes(content);
    return random.nextBoolean()
        ? MemorySegment.ofArray(content)
        : Arena.ofAuto().allocate(length).copyFrom(MemorySegment.ofArray(content));
  }

  /** Gives a rank a receive buffer, and returns what it is expected to hold. */
  private MemorySegment expect(Rank rank, long length) {
    rank.receive = buffer(length);
    rank.expected = rank.receive.toArray(JAVA_BYTE);
    return MemorySegment.ofArray(rank.expected);
  }

  private void broadcast() {
    MemorySegment data = buffer(bytes);
    for (Rank rank : ranks) {
      expect(rank, bytes).copyFrom(data);
    }
    ranks[root].receive.copyFrom(data);
  }

  private void gather() {
    List<MemorySegment> parts = Arrays.stream(counts).mapToObj(this::buffer).toList();
    for (int i = 0; i < size; i++) {
      Rank rank = ranks[i];
      rank.send = parts.get(i);
      if (i == root || collective.name().startsWith("ALL")) {
        rank.in = layout(counts);
        MemorySegment expected = expect(rank, rank.in.length);
        for (int from = 0; from < size; from++) {
          rank.in.part(expected, from).copyFrom(parts.get(from));
        }
        if (rank.inPlace) {
          rank.in.part(rank.receive, i).copyFrom(rank.send);
          rank.send = Collectives.IN_PLACE;
        }
      }
    }
  }

  private void scatter() {
    Rank first = ranks[root];
    first.out = layout(counts);
    first.send = buffer(first.out.length);
    for (int i = 0; i < size; i++) {
      expect(ranks[i], counts[i]).copyFrom(first.out.part(first.send, i));
    }
    if (first.inPlace) {
      first.receive = Collectives.IN_PLACE;
      first.expected = new byte[0];
    }
  }

  private void allToAll() {
    long[][] sent = new long[size][];
    Arrays.setAll(sent, _ -> counts(1));
    for (int i = 0; i < size; i++) {
      for (int j = 0; ranks[i].inPlace && j < size; j++) {
        sent[j][i] = sent[i][j];
      }
    }
    for (int i = 0; i < size; i++) {
      int to = i;
      Rank rank = ranks[i];
      rank.in = layout(Arrays.stream(sent).mapToLong(row -> row[to]).toArray());
      expect(rank, rank.in.length);
      rank.out = rank.inPlace ? rank.in : layout(sent[i]);
      rank.send = rank.inPlace ? rank.receive : buffer(rank.out.length);
    }
    for (int i = 0; i < size; i++) {
      for (int j = 0; j < size; j++) {
        MemorySegment expected = MemorySegment.ofArray(ranks[j].expected);
        ranks[j].in.part(expected, i).copyFrom(ranks[i].out.part(ranks[i].send, j));
      }
      ranks[i].send = ranks[i].inPlace ? Collectives.IN_PLACE : ranks[i].send;
    }
  }

  private void reduce() {
    boolean scatters = collective == Collective.REDUCE_SCATTER;
    Layout parts = layout(counts);
    int length = scatters ? parts.length : bytes;
    List<MemorySegment> prefixes = new ArrayList<>();
    for (Rank rank : ranks) {
      rank.send = buffer(length);
      MemorySegment prefix = MemorySegment.ofArray(rank.send.toArray(JAVA_BYTE));
      if (!prefixes.isEmpty()) {
        (operation instanceof Operation.Custom own
                ? own.combiner()
                : (Operation.Combiner) RandomCall::add)
            .combine(prefixes.getLast(), prefix);
      }
      prefixes.add(prefix);
    }
    for (int i = 0; i < size; i++) {
      Rank rank = ranks[i];
      if (collective == Collective.REDUCE && i != root) {
        continue;
      }
      MemorySegment expected = expect(rank, scatters && !rank.inPlace ? counts[i] : length);
      if (rank.inPlace) {
        expected.copyFrom(rank.receive.copyFrom(rank.send));
        rank.send = Collectives.IN_PLACE;
      }
      switch (collective) {
        case SCAN -> expected.copyFrom(prefixes.get(i));
        case EXCLUSIVE_SCAN -> expected.copyFrom(i == 0 ? expected : prefixes.get(i - 1));
        case REDUCE_SCATTER -> {
          expected.copyFrom(parts.part(prefixes.getLast(), i));
          rank.defined = (int) counts[i];
        }
        default -> expected.copyFrom(prefixes.getLast());
      }
    }
  }

  private static void add(MemorySegment in, MemorySegment inOut) {
    for (long at = 0; at < in.byteSize(); at += Long.BYTES) {
      long sum = in.get(JAVA_LONG_UNALIGNED, at) + inOut.get(JAVA_LONG_UNALIGNED, at);
      inOut.set(JAVA_LONG_UNALIGNED, at, sum);
    }
  }

  private static void compose(MemorySegment in, MemorySegment inOut) {
    byte[] first = in.toArray(JAVA_BYTE);
    byte[] then = inOut.toArray(JAVA_BYTE);
    for (int at = 0; at < first.length; at += 3) {
      // Odd factors, so that a product of many never becomes 0.
      then[at + 1] = (byte) ((then[at] | 1) * first[at + 1] + then[at + 1]);
      then[at] = (byte) ((then[at] | 1) * (first[at] | 1));
      then[at + 2] = (byte) (then[at + 2] + first[at + 2]);
    }
    inOut.copyFrom(MemorySegment.ofArray(then));
  }

  /** Returns a rank's call. Its send buffer is read-only. */
  @SuppressWarnings("MemorySegmentReferenceEquality") // IN_PLACE is known by its identity
  public Collectives.Invocation on(Collectives group, int index) {
    Rank rank = ranks[index];
    MemorySegment send = rank.send == Collectives.IN_PLACE ? rank.send : rank.send.asReadOnly();
    MemorySegment receive = rank.receive;
    Layout out = rank.out;
    Layout in = rank.in;
    return switch (collective) {
      case BARRIER -> group.barrier();
      case BROADCAST -> group.broadcast(index == root ? receive.asReadOnly() : receive, root);
      case GATHER -> group.gather(send, receive, root);
      case GATHER_V -> group.gather(send, receive, in.bytes, in.offsets, root);
      case SCATTER -> group.scatter(send, receive, root);
      case SCATTER_V -> group.scatter(send, out.bytes, out.offsets, receive, root);
      case ALL_GATHER -> group.allGather(send, receive);
      case ALL_GATHER_V -> group.allGather(send, receive, in.bytes, in.offsets);
      case ALL_TO_ALL -> group.allToAll(send, receive);
      case ALL_TO_ALL_V ->
          group.allToAll(send, out.bytes, out.offsets, receive, in.bytes, in.offsets);
      case REDUCE -> group.reduce(send, receive, operation, root);
      case ALL_REDUCE -> group.allReduce(send, receive, operation);
      case REDUCE_SCATTER ->
          varying
              ? group.reduceScatter(send, receive, counts, operation)
              : group.reduceScatter(send, receive, operation);
      case SCAN -> group.scan(send, receive, operation);
      case EXCLUSIVE_SCAN -> group.exclusiveScan(send, receive, operation);
    };
  }

  /** Asserts that a rank's buffer holds its result, and that the gaps in it are untouched. */
  public void check(int index) {
    Rank rank = ranks[index];
    int length = Math.min(rank.defined, rank.expected.length);
    assertThat(
            Arrays.mismatch(rank.receive.toArray(JAVA_BYTE), 0, length, rank.expected, 0, length))
        .as("the first wrong byte on rank %d (in place: %s) of %s", index, rank.inPlace, this)
        .isEqualTo(-1);
  }

  @Override
  public String toString() {
    return "%s of %d bytes on %d ranks, root %d, counts %s, commutative %s"
        .formatted(collective, bytes, size, root, Arrays.toString(counts), operation.commutative());
  }
}
