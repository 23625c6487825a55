package io.mca4j.job;

import static io.mca4j.framework.McaException.Kind.BAD_ARGUMENT;

import io.mca4j.framework.McaException;
import java.lang.foreign.MemoryLayout;

/**
 * Where each rank's part lies in a buffer, for the collectives with varying counts. A call reads it
 * before it returns, so the caller may change and reuse it. Threads: one at a time.
 *
 * @since 1.1
 */
public final class Parts {
  private final long[] offsets;
  private final long[] lengths;

  /** Makes an empty part for each of {@code size} ranks. */
  public Parts(int size) {
    if (size < 0) {
      throw new McaException(
          BAD_ARGUMENT, "Parts: size is " + size + ". Pass the number of ranks.");
    }
    offsets = new long[size];
    lengths = new long[size];
  }

  /** Returns parts that lie end to end, with these numbers of elements. */
  public static Parts of(MemoryLayout element, int... counts) {
    Parts parts = new Parts(counts.length);
    long offset = 0;
    for (int rank = 0; rank < counts.length; rank++) {
      parts.set(rank, offset, element.byteSize() * notNegative("counts", rank, counts[rank]));
      offset += parts.bytes(rank);
    }
    return parts;
  }

  /** Returns parts with these numbers of elements, which start at these elements. */
  public static Parts of(MemoryLayout element, int[] counts, int[] displacements) {
    if (counts.length != displacements.length) {
      throw new McaException(
          BAD_ARGUMENT,
          "Parts: there are "
              + counts.length
              + " counts but "
              + displacements.length
              + " displacements.");
    }
    Parts parts = of(element, counts);
    for (int rank = 0; rank < counts.length; rank++) {
      parts.offsets[rank] =
          element.byteSize() * notNegative("displacements", rank, displacements[rank]);
    }
    return parts;
  }

  /** Places a rank's part, in bytes. */
  public void set(int rank, long offset, long bytes) {
    if (rank < 0 || rank >= size()) {
      throw new McaException(
          BAD_ARGUMENT, "Parts: rank " + rank + " is not among the " + size() + " parts.");
    }
    notNegative("offset", rank, offset);
    lengths[rank] = notNegative("bytes", rank, bytes);
    offsets[rank] = offset;
  }

  /** Returns the number of parts. */
  public int size() {
    return lengths.length;
  }

  /** Returns the byte at which a rank's part starts. */
  public long offset(int rank) {
    return offsets[rank];
  }

  /** Returns the length of a rank's part. */
  public long bytes(int rank) {
    return lengths[rank];
  }

  private static long notNegative(String argument, int rank, long value) {
    if (value < 0) {
      throw new McaException(
          BAD_ARGUMENT,
          "Parts: " + argument + " for rank " + rank + " is " + value + ". Use 0 or more.");
    }
    return value;
  }
}
