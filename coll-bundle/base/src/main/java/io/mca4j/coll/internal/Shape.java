package io.mca4j.coll.internal;

import io.mca4j.coll.spi.Call;
import io.mca4j.coll.spi.Collective;
import io.mca4j.coll.spi.Range;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * All of a call's arguments that its schedule or its tag depends on. It is mutable so that looking
 * up a schedule allocates nothing.
 */
final class Shape {
  static final long[] EQUAL_PARTS = {};

  Collective collective = Collective.BARRIER;
  int root;
  boolean inPlace;
  long sendLength;
  long receiveLength;
  long elementBytes = 1;
  boolean commutative = true;

  /** Tells the built-in operations apart, and is 0 for any other. */
  int operationCode;

  long[] sendBytes = EQUAL_PARTS;
  long[] sendOffsets = EQUAL_PARTS;
  long[] receiveBytes = EQUAL_PARTS;
  long[] receiveOffsets = EQUAL_PARTS;

  Shape copy() {
    Shape copy = new Shape();
    copy.collective = collective;
    copy.root = root;
    copy.inPlace = inPlace;
    copy.sendLength = sendLength;
    copy.receiveLength = receiveLength;
    copy.elementBytes = elementBytes;
    copy.commutative = commutative;
    copy.operationCode = operationCode;
    copy.sendBytes = copyOf(sendBytes);
    copy.sendOffsets = copyOf(sendOffsets);
    copy.receiveBytes = copyOf(receiveBytes);
    copy.receiveOffsets = copyOf(receiveOffsets);
    return copy;
  }

  private static long[] copyOf(long[] values) {
    return values.length == 0 ? EQUAL_PARTS : values.clone();
  }

  /** Compares two shapes of one collective. */
  boolean matches(Shape other) {
    return root == other.root
        && inPlace == other.inPlace
        && sendLength == other.sendLength
        && receiveLength == other.receiveLength
        && elementBytes == other.elementBytes
        && commutative == other.commutative
        && operationCode == other.operationCode
        && Arrays.equals(sendBytes, other.sendBytes)
        && Arrays.equals(sendOffsets, other.sendOffsets)
        && Arrays.equals(receiveBytes, other.receiveBytes)
        && Arrays.equals(receiveOffsets, other.receiveOffsets);
  }

  /**
   * Hashes what must be the same on every rank and might not show in the length of a message: parts
   * that travel together can differ and still have the same sum.
   */
  int commonHash() {
    long[] counts = collective == Collective.ALL_GATHER_V ? receiveBytes : sendBytes;
    boolean known =
        collective == Collective.ALL_GATHER_V || collective == Collective.REDUCE_SCATTER;
    int hash = operationCode * 31 + Long.hashCode(elementBytes) * 2 + (commutative ? 1 : 0);
    for (int i = 0; known && i < counts.length; i++) {
      hash = hash * 0x2C1B3C6D + Long.hashCode(counts[i]);
    }
    return hash;
  }

  Call toCall(int rank, List<Integer> hosts) {
    int size = hosts.size();
    Range output = new Range(Range.Buffer.RECEIVE, 0, receiveLength);
    Range input = inPlace ? output : new Range(Range.Buffer.SEND, 0, sendLength);
    List<Range> inputParts = List.of();
    List<Range> outputParts = List.of();
    switch (collective) {
      case GATHER, GATHER_V, ALL_GATHER, ALL_GATHER_V -> {
        if (rank == root
            || collective == Collective.ALL_GATHER
            || collective == Collective.ALL_GATHER_V) {
          outputParts = parts(output, receiveBytes, receiveOffsets, size);
          input = inPlace ? outputParts.get(rank) : input;
        }
      }
      case SCATTER, SCATTER_V -> {
        input = new Range(Range.Buffer.SEND, 0, sendLength);
        if (rank == root) {
          inputParts = parts(input, sendBytes, sendOffsets, size);
          output = inPlace ? inputParts.get(rank) : output;
        }
      }
      case ALL_TO_ALL, ALL_TO_ALL_V -> {
        outputParts = parts(output, receiveBytes, receiveOffsets, size);
        inputParts = inPlace ? outputParts : parts(input, sendBytes, sendOffsets, size);
      }
      case REDUCE_SCATTER -> {
        inputParts = parts(input, sendBytes, EQUAL_PARTS, size);
        output = output.slice(0, inputParts.get(rank).bytes());
      }
      default -> {}
    }
    return new Call(
        collective,
        rank,
        hosts,
        root,
        elementBytes,
        commutative,
        input,
        output,
        inputParts,
        outputParts);
  }

  private static List<Range> parts(Range whole, long[] bytes, long[] offsets, int size) {
    List<Range> parts = new ArrayList<>(size);
    long end = 0;
    for (int i = 0; i < size; i++) {
      long length = bytes.length == 0 ? whole.bytes() / size : bytes[i];
      // The offset of an empty part means nothing, and programs leave anything there.
      parts.add(whole.slice(offsets.length == 0 ? end : length == 0 ? 0 : offsets[i], length));
      end += length;
    }
    return List.copyOf(parts);
  }
}
