package io.mca4j.mpi.core.file;

import io.mca4j.mpi.core.ErrorClass;
import io.mca4j.mpi.core.MpiType;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/**
 * The bytes of a file that one rank sees: copies of the file type, end to end from a displacement
 * on. A position counts only the bytes that are seen; an offset counts all. Immutable.
 */
public final class View {
  /** The most separate runs in a file type. Each takes 16 bytes here. */
  static final int MAX_RUNS = 1 << 24;

  private static final String EXTERNAL = "external32";
  private static final List<String> REPRESENTATIONS = List.of("native", "internal", EXTERNAL);

  static final View WHOLE = new View(0, MpiType.BYTE, MpiType.BYTE, "native");

  /** Is given a stretch of the file. It returns false to be given no more. */
  interface RunVisitor {
    boolean visit(long offset, long length) throws IOException;
  }

  private final long displacement;
  private final long unit;
  private final long tileBytes;
  private final long tileExtent;
  private final boolean bigEndian;

  // Run i of a tile starts at offsets[i], and holds positions[i] to positions[i + 1].
  private long[] offsets = new long[2];
  private long[] positions = new long[2];
  private int runs;

  public View(long displacement, MpiType etype, MpiType filetype, String representation) {
    if (displacement < 0) {
      throw ErrorClass.ARG.error("disp is " + displacement + ". It must be 0 or more.");
    }
    if (!REPRESENTATIONS.contains(ErrorClass.ARG.nonNull(representation, "datarep"))) {
      throw ErrorClass.UNSUPPORTED_DATAREP.error(
          "datarep is \"" + representation + "\". Use one of " + REPRESENTATIONS + ".");
    }
    this.displacement = displacement;
    unit = etype.committed().size();
    tileBytes = filetype.committed().size();
    tileExtent = filetype.extent();
    bigEndian = representation.equals(EXTERNAL);
    if (unit == 0 || tileBytes % unit != 0 || (tileBytes > 0 && tileExtent <= 0)) {
      throw ErrorClass.TYPE.error("filetype must be made of etype, and both must have an extent.");
    }
    filetype.forEachRun(1, (at, bytes, _) -> add(at, bytes));
  }

  private void add(long at, long bytes) {
    if (at < (runs == 0 ? 0 : offsets[runs - 1])) {
      throw ErrorClass.TYPE.error(
          "filetype's displacements must be 0 or more, and never decrease.");
    }
    if (runs > 0 && at == offsets[runs - 1] + positions[runs] - positions[runs - 1]) {
      positions[runs] += bytes;
      return;
    }
    if (runs == MAX_RUNS) {
      throw ErrorClass.TYPE.error(
          "filetype has over " + MAX_RUNS + " separate blocks. Use a shorter one: it repeats.");
    }
    if (runs + 1 == offsets.length) {
      offsets = Arrays.copyOf(offsets, 2 * offsets.length);
      positions = Arrays.copyOf(positions, offsets.length);
    }
    offsets[runs] = at;
    positions[runs + 1] = positions[runs] + bytes;
    runs++;
  }

  boolean isBigEndian() {
    return bigEndian;
  }

  /** Returns the position of an etype, or throws if no file could reach it. */
  long position(long etypes) {
    long most =
        Long.MAX_VALUE / 4 / unit / Math.ceilDiv(Math.max(1, tileExtent), Math.max(1, tileBytes));
    if (etypes < 0 || etypes > most) {
      throw ErrorClass.ARG.error("offset is " + etypes + ". It must be from 0 to " + most + ".");
    }
    return etypes * unit;
  }

  /** Returns how many etypes these bytes reach into. */
  long etypes(long bytes) {
    return Math.ceilDiv(bytes, unit);
  }

  /** Throws unless a call may move this many bytes. */
  void check(long bytes) {
    if (bytes % unit != 0 || (bytes > 0 && tileBytes == 0)) {
      throw ErrorClass.TYPE.error(
          "count and type make " + bytes + " bytes, which are not whole etypes of this view.");
    }
  }

  long offset(long position) {
    if (tileBytes == 0) {
      return displacement;
    }
    long within = position % tileBytes;
    int run = run(within);
    return displacement
        + position / tileBytes * tileExtent
        + offsets[run]
        + within
        - positions[run];
  }

  private int run(long within) {
    int found = Arrays.binarySearch(positions, 0, runs, within);
    return found >= 0 ? found : -found - 2;
  }

  /** Returns the first etype that starts at or after the end of a file of this length. */
  long end(long fileBytes) {
    long low = 0;
    long high = tileBytes == 0 ? 0 : (fileBytes / tileExtent + 1) * (tileBytes / unit);
    while (low < high) {
      long middle = (low + high) >>> 1;
      if (offset(middle * unit) < fileBytes) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  void forEachRun(long position, long bytes, RunVisitor visitor) throws IOException {
    boolean gapless = runs == 1 && tileBytes == tileExtent;
    long end = position + bytes;
    for (long at = position; at < end; ) {
      long within = at % tileBytes;
      long length = gapless ? bytes : Math.min(end - at, positions[run(within) + 1] - within);
      if (!visitor.visit(offset(at), length)) {
        return;
      }
      at += length;
    }
  }
}
