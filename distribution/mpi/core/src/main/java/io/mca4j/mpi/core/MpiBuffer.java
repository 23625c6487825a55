package io.mca4j.mpi.core;

import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * MPI's buffer, count and datatype, checked against each other. The description is immutable, so
 * any thread may use it; the program owns the contents.
 */
public final class MpiBuffer {
  /** The longest array that the JVM makes, and so the limit for data that need packing. */
  static final int MAX_PACKED_BYTES = Integer.MAX_VALUE - 8;

  /** No data. */
  public static final MpiBuffer EMPTY = new MpiBuffer(null, Storage.NONE, 0, 0, MpiType.BYTE, "");

  private static final int RECENT = 16;

  /*
   * Programs pass the same few buffers again and again, so the last descriptions are kept, and a
   * call neither checks nor allocates. The table is held weakly, so that it keeps no array alive.
   * Threads race on it harmlessly: its entries have only final fields.
   */
  private static WeakReference<@Nullable MpiBuffer @Nullable []> recent = new WeakReference<>(null);
  private static int nextRecent;

  private final @Nullable Object buffer;
  private final Storage storage;
  private final long offset;
  private final int count;
  private final MpiType type;
  private final String name;
  private final long bytes;
  private final @Nullable MemorySegment contiguous;
  private final TypeMap map;
  private final boolean reinterprets;

  private MpiBuffer(
      @Nullable Object buffer, Storage storage, long offset, int count, MpiType type, String name) {
    this.buffer = buffer;
    this.storage = storage;
    this.offset = offset;
    this.count = count;
    this.type = type;
    this.name = name;
    if (count < 0) {
      throw ErrorClass.COUNT.error("count of " + name + " is " + count + ". It must be 0 or more.");
    }
    bytes = TypeBuilder.product(count, type.size());
    map = TypeMap.repeat(count, type.extent(), type.map());
    reinterprets = bytes > 0 && !storage.holds(type);
    if (bytes == 0) {
      contiguous = Storage.NONE.memory();
      return;
    }
    check();
    contiguous =
        storage.hasView() && map.dense()
            ? storage.memory().asSlice(origin() + map.first(), bytes)
            : null;
  }

  /**
   * Describes {@code count} items of {@code type}, or throws an error that names the argument.
   *
   * @param buffer an array, a {@link java.nio.Buffer} or a {@link MemorySegment}
   * @param offset in elements of {@code buffer}
   * @param name a constant that error messages call the buffer by, such as "sendbuf"
   */
  public static MpiBuffer of(
      @Nullable Object buffer, int offset, int count, @Nullable MpiType datatype, String name) {
    MpiBuffer described = ofAnyElement(buffer, offset, count, datatype, name);
    if (described.reinterprets) {
      throw described.misfit();
    }
    return described;
  }

  /**
   * Like {@link #of}, but an array's bytes may be taken as another primitive, as in C. That is
   * still refused if it overruns the array, or if the count shows that its elements were meant.
   */
  public static MpiBuffer ofAnyElement(
      @Nullable Object buffer, int offset, int count, @Nullable MpiType datatype, String name) {
    MpiType type = MpiType.given(datatype).committed();
    @Nullable MpiBuffer[] table = recent.get();
    if (table == null) {
      table = new MpiBuffer[RECENT];
      recent = new WeakReference<>(table);
      nextRecent = 0;
    }
    for (MpiBuffer known : table) {
      if (known != null
          && known.buffer == buffer
          && known.count == count
          && known.type == type
          && known.offset == (long) offset * known.storage.element().bytes()
          && known.name.equals(name)) {
        return known;
      }
    }
    MpiBuffer made = describe(buffer, offset, count, type, name);
    table[nextRecent++ & (RECENT - 1)] = made;
    return made;
  }

  private static MpiBuffer describe(
      @Nullable Object buffer, int offset, int count, MpiType type, String name) {
    if (offset < 0) {
      throw ErrorClass.BUFFER.error(
          "offset of " + name + " is " + offset + ". It must be 0 or more.");
    }
    Storage storage = buffer == null ? Storage.NONE : Storage.of(buffer, name);
    long bytes = (long) offset * storage.element().bytes();
    boolean reachesBack = type.trueLb() < 0 || type.extent() < 0;
    return new MpiBuffer(
        buffer, reachesBack ? storage.widened() : storage, bytes, count, type, name);
  }

  /** Describes {@code count} items in a new array of bytes, or of the type's own elements. */
  public static MpiBuffer allocate(int count, MpiType type, boolean bytes) {
    Element element = bytes || type.element() == null ? Element.BYTE : type.element();
    return allocate(count, type, element, element.type());
  }

  /** Describes as many items in a new array, of the same class if this is one of objects. */
  MpiBuffer allocateLike() {
    return buffer instanceof Object[] objects
        ? allocate(count, type, Element.OBJECT, objects.getClass().componentType())
        : allocate(count, type, false);
  }

  private static MpiBuffer allocate(int count, MpiType type, Element element, Class<?> component) {
    long span = TypeBuilder.product(Math.max(0, count - 1), type.extent());
    long low = Math.min(0, span) + type.trueLb();
    long high = Math.max(0, span) + Math.max(type.trueLb() + type.trueExtent(), type.extent());
    long before = Math.ceilDiv(Math.max(0, -low), element.bytes());
    long after = Math.ceilDiv(Math.max(0, high), element.bytes());
    Object array = Array.newInstance(component, packable(before + after));
    return new MpiBuffer(
        array, Storage.of(array, "buf"), before * element.bytes(), count, type, "buf");
  }

  /** Describes other items of the same buffer, from {@code displacement} bytes after these. */
  public MpiBuffer part(long displacement, int count, MpiType type) {
    MpiBuffer part = new MpiBuffer(buffer, storage, offset + displacement, count, type, name);
    if (part.reinterprets) {
      throw part.misfit();
    }
    return part;
  }

  /** Describes {@code count} items from item {@code first} on, which may lie beyond these. */
  public MpiBuffer part(long first, int count) {
    return part(TypeBuilder.product(first, type.extent()), count, type);
  }

  private void check() {
    if (buffer == null) {
      throw ErrorClass.BUFFER.error(name + " is null, but count is " + count + ".");
    }
    long span = TypeBuilder.product(count - 1, type.extent());
    long low = origin() + type.trueLb() + Math.min(0, span);
    long high = origin() + type.trueLb() + type.trueExtent() + Math.max(0, span);
    int unit = storage.element().bytes();
    boolean overruns = low < 0 || high > storage.end();
    // Programs that came from C use CHAR, like BYTE, for raw data.
    boolean countsElements =
        type != MpiType.BYTE && type != MpiType.CHAR && count == (storage.end() - origin()) / unit;
    if (reinterprets && (overruns || countsElements || !storage.hasView() || type.holdsObjects())) {
      throw misfit();
    }
    if (overruns) {
      ErrorClass error = origin() > storage.end() ? ErrorClass.BUFFER : ErrorClass.COUNT;
      throw error.error(
          "count %d of %s at offset %d needs elements %d to %d of %s, which has %d."
              .formatted(
                  count,
                  type,
                  offset / unit,
                  Math.floorDiv(low - storage.start(), unit),
                  Math.floorDiv(high - 1 - storage.start(), unit),
                  name,
                  (storage.end() - storage.start()) / unit));
    }
  }

  private MpiError misfit() {
    return ErrorClass.TYPE.error(
        "datatype %s does not fit %s, which holds elements of type %s."
            .formatted(type, name, storage.element()));
  }

  private long origin() {
    return storage.start() + offset;
  }

  /** Returns this, or throws if the buffer is read-only. */
  public MpiBuffer writable() {
    if (bytes > 0 && storage.memory().isReadOnly()) {
      throw ErrorClass.BUFFER.error(name + " is read-only.");
    }
    return this;
  }

  /** Returns the array or buffer as it was given. */
  public @Nullable Object buffer() {
    return buffer;
  }

  /** Returns the offset, in elements of {@link #buffer}. */
  public int offset() {
    return (int) (offset / storage.element().bytes());
  }

  public int count() {
    return count;
  }

  public MpiType type() {
    return type;
  }

  boolean hasObjects() {
    return bytes > 0 && type.holdsObjects();
  }

  /** Returns the packed length. */
  public long bytes() {
    return bytes;
  }

  /** Returns a view of the data if they are their own packed form, and otherwise null. */
  public @Nullable MemorySegment contiguous() {
    return contiguous;
  }

  /** Returns the packed form: a view if there is one, and otherwise a copy. */
  public MemorySegment packed() {
    return contiguous != null ? contiguous : packedCopy();
  }

  /** Returns a copy of the packed form. */
  public MemorySegment packedCopy() {
    byte[] packed = new byte[packable(bytes)];
    pack(packed, 0);
    return MemorySegment.ofArray(packed);
  }

  /** Describes a copy of the packed form. */
  MpiBuffer snapshot() {
    return describe(packedCopy(), 0, packable(bytes), MpiType.PACKED, name);
  }

  /** Returns room to receive the packed form in. Pass what arrived to {@link #unpack}. */
  public MemorySegment room() {
    writable();
    return contiguous != null ? contiguous : MemorySegment.ofArray(new byte[packable(bytes)]);
  }

  /** Stores packed data, which may be short. It does nothing if they are in place already. */
  public void unpack(MemorySegment packed) {
    writable();
    long length = Math.min(bytes, packed.byteSize());
    Object base = packed.heapBase().orElse(null);
    if (contiguous != null) {
      if (packed.address() != contiguous.address() || base != contiguous.heapBase().orElse(null)) {
        MemorySegment.copy(packed, 0, contiguous, 0, length);
      }
    } else if (base instanceof byte[] array) {
      copy(array, (int) packed.address(), (int) length, false);
    } else {
      unpack(MemorySegment.ofArray(new byte[packable(length)]).copyFrom(packed.asSlice(0, length)));
    }
  }

  /** MPI_Pack: returns the position after the data. */
  public int pack(byte @Nullable [] packed, int position) {
    copy(fit(packed, position, "outbuf"), position, (int) bytes, true);
    return position + (int) bytes;
  }

  /** MPI_Unpack: returns the position after the data. */
  public int unpack(byte @Nullable [] packed, int position) {
    writable().copy(fit(packed, position, "inbuf"), position, (int) bytes, false);
    return position + (int) bytes;
  }

  private byte[] fit(byte @Nullable [] packed, int position, String packedName) {
    byte[] array = ErrorClass.BUFFER.nonNull(packed, packedName);
    if (bytes > array.length - ErrorClass.ARG.nonNegative(position, "position")) {
      throw ErrorClass.TRUNCATE.error(
          "%s has %d bytes, but count %d needs %d from position %d."
              .formatted(packedName, array.length, count, bytes, position));
    }
    return array;
  }

  void copy(byte[] packed, int position, int length, boolean packs) {
    if (length == 0) {
      return;
    }
    if (type.holdsObjects()) {
      throw ErrorClass.TYPE.error("datatype holds objects, which this call does not take.");
    }
    new Packer(storage.memory(), storage.array(), packed, position, position + length, packs)
        .copy(map, origin());
  }

  /** Returns the objects that this describes, in order. The type must hold objects. */
  public @Nullable Object[] objects() {
    List<@Nullable Object> objects = new ArrayList<>();
    map.forEachRun(
        origin(),
        (at, length, element) -> {
          for (long i = at; i < at + length; i += element.bytes()) {
            objects.add(Array.get(buffer, (int) (i / element.bytes())));
          }
        });
    return objects.toArray();
  }

  /** Stores objects, which may be fewer than this describes. The type must hold objects. */
  public void store(@Nullable Object[] objects) {
    int[] next = {0};
    map.forEachRun(
        origin(),
        (at, length, element) -> {
          for (long i = at; i < at + length && next[0] < objects.length; i += element.bytes()) {
            Object object = objects[next[0]++];
            try {
              Array.set(buffer, (int) (i / element.bytes()), object);
            } catch (IllegalArgumentException e) {
              String found = object == null ? "null" : object.getClass().getTypeName();
              throw new MpiError(ErrorClass.TYPE, name + " cannot hold a " + found + ".", e);
            }
          }
        });
  }

  static int packable(long length) {
    if (length > MAX_PACKED_BYTES) {
      throw ErrorClass.COUNT.error(
          "count makes " + length + " bytes to pack, and the limit is 2 GiB. Send them in parts.");
    }
    return (int) length;
  }
}
