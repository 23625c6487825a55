package io.mca4j.mpi.core;

import io.mca4j.job.Parts;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * One side of a collective call: a buffer with a block for each peer. Nothing is checked until it
 * is used, since many arguments matter only at the root. It serves for one call.
 */
public final class Blocks {
  /** MPI_IN_PLACE. */
  public static final Blocks IN_PLACE = of(null, 0, 0, MpiType.BYTE, "buf");

  /** The root's side, on a rank that says it is not the root. */
  public static final Blocks NONE = of(null, 0, null, null, MpiType.BYTE, "buf");

  private final @Nullable Object buffer;
  private final int offset;
  private final @Nullable MpiType type;
  private final String name;
  private int count;
  private boolean varying;
  private int @Nullable [] counts;
  private int @Nullable [] displacements;
  private @Nullable MpiType @Nullable [] types;

  // Set by open.
  private MpiBuffer[] staged = {};
  private MemorySegment segment = MemorySegment.NULL;
  private @Nullable Parts parts;

  private Blocks(@Nullable Object buffer, int offset, @Nullable MpiType type, String name) {
    this.buffer = buffer;
    this.offset = offset;
    this.type = type;
    this.name = name;
  }

  /** Blocks of {@code count} items each, end to end. See {@link MpiBuffer#of}. */
  public static Blocks of(
      @Nullable Object buffer, int offset, int count, @Nullable MpiType type, String name) {
    Blocks blocks = new Blocks(buffer, offset, type, name);
    blocks.count = count;
    return blocks;
  }

  /** Blocks of varying counts, at displacements in extents of {@code type}. */
  public static Blocks of(
      @Nullable Object buffer,
      int offset,
      int @Nullable [] counts,
      int @Nullable [] displacements,
      @Nullable MpiType type,
      String name) {
    Blocks blocks = new Blocks(buffer, offset, type, name);
    blocks.varying = true;
    blocks.counts = counts;
    blocks.displacements = displacements;
    return blocks;
  }

  /** Blocks of varying counts and types, at displacements in bytes. */
  public static Blocks ofTypes(
      @Nullable Object buffer,
      int @Nullable [] counts,
      int @Nullable [] displacements,
      @Nullable MpiType[] types,
      String name) {
    Blocks blocks = of(buffer, 0, counts, displacements, MpiType.BYTE, name);
    blocks.types = types;
    return blocks;
  }

  boolean varies() {
    return varying;
  }

  boolean holdsObjects() {
    return type != null && type.holdsObjects();
  }

  /** Returns the only block of a side that has one. */
  MpiBuffer one() {
    if (varying) {
      throw ErrorClass.ROOT.error("root is another rank, and only the root can be in place.");
    }
    return items(count);
  }

  /** Returns the first {@code size} blocks. */
  MpiBuffer[] each(int size) {
    MpiBuffer start = items(0);
    MpiBuffer[] blocks = new MpiBuffer[size];
    for (int i = 0; i < size; i++) {
      if (!varying) {
        blocks[i] = start.part((long) i * count, count);
      } else if (types == null) {
        blocks[i] = start.part(displacements(size)[i], counts(size)[i]);
      } else {
        MpiType own = MpiType.given(i < types.length ? types[i] : null).committed();
        blocks[i] = start.part(displacements(size)[i], counts(size)[i], own);
      }
    }
    return blocks;
  }

  /** Returns the packed form of {@code size} blocks, to send. */
  MemorySegment read(int size) {
    return open(size, true, false);
  }

  /** Returns room for {@code size} blocks, which holds their data if {@code loaded}. */
  MemorySegment write(int size, boolean loaded) {
    return open(size, loaded, true);
  }

  /** Returns where the blocks lie in what {@link #read} or {@link #write} gave, if either did. */
  Parts parts() {
    return parts == null ? new Parts(0) : parts;
  }

  /** Stores what has arrived in the room that {@link #write} gave. */
  void store() {
    for (int i = 0; i < staged.length; i++) {
      staged[i].unpack(parts == null ? segment : segment.asSlice(parts.offset(i), parts.bytes(i)));
    }
  }

  private MemorySegment open(int size, boolean loaded, boolean written) {
    MpiBuffer whole = varying ? span(size) : items((long) count * size);
    if (whole != null) {
      staged = whole.contiguous() == null ? new MpiBuffer[] {whole} : staged;
      MpiBuffer checked = written ? whole.writable() : whole;
      segment = loaded ? checked.packed() : checked.room();
      return segment;
    }
    staged = each(size);
    Parts packed = new Parts(size);
    long end = 0;
    for (int i = 0; i < size; i++) {
      packed.set(i, end, (written ? staged[i].writable() : staged[i]).bytes());
      end += packed.bytes(i);
    }
    byte[] array = new byte[MpiBuffer.packable(end)];
    for (int i = 0; loaded && i < size; i++) {
      staged[i].pack(array, (int) packed.offset(i));
    }
    parts = packed;
    segment = MemorySegment.ofArray(array);
    return segment;
  }

  /** Returns the run of items that covers all blocks, if they can travel from where they are. */
  private @Nullable MpiBuffer span(int size) {
    MpiType item = MpiType.given(type);
    if (types != null || !item.isContiguous(2) || buffer instanceof boolean[]) {
      return null;
    }
    int[] lengths = counts(size);
    int[] starts = displacements(size);
    Parts places = new Parts(size);
    long end = 0;
    for (int i = 0; i < size; i++) {
      if (starts[i] < 0 || lengths[i] < 0) {
        return null;
      } else if (lengths[i] > 0) {
        places.set(i, starts[i] * item.size(), lengths[i] * item.size());
        end = Math.max(end, (long) starts[i] + lengths[i]);
      }
    }
    parts = places;
    return items(end);
  }

  private MpiBuffer items(long total) {
    if (total > Integer.MAX_VALUE) {
      throw ErrorClass.COUNT.error("The counts of " + name + " add up to more than it can hold.");
    }
    return MpiBuffer.of(buffer, offset, total < 0 ? count : (int) total, type, name);
  }

  private int[] counts(int size) {
    return ErrorClass.COUNT.atLeast(counts, size, "counts");
  }

  private int[] displacements(int size) {
    return ErrorClass.ARG.atLeast(displacements, size, "displs");
  }
}
