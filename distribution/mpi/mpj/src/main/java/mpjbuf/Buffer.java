package mpjbuf;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Objects;

/**
 * What {@code Pack} fills, {@code MPI.PACKED} sends and {@code Unpack} reads. It grows as needed,
 * because nobody can know the room that objects will take.
 *
 * <p>A program may instead write typed sections of primitives, {@link #commit}, and read them back
 * in order. A section is its type's code and its count, an int each, and then the elements.
 *
 * <p>Threads: one at a time.
 */
public class Buffer {
  /** The length of a section's header. */
  public static final int SECTION_OVERHEAD = 8;

  /** What MPJ Express pads sections to. Room left for that goes unused. */
  public static final int ALIGNMENT_UNIT = 8;

  private final RawBuffer raw;
  private final int offset;
  private byte[] bytes = {};
  private int size;
  private boolean writable = true;
  private Type section = Type.UNDEFINED;
  private int sectionStart;
  private int unread;
  private int readPosition;

  public Buffer(int capacity) {
    this(BufferFactory.create(capacity), 0, capacity);
  }

  /** Makes an empty buffer. The arguments are only kept for the methods that return them. */
  public Buffer(RawBuffer raw, int offset, int capacity) {
    this.raw = raw;
    this.offset = offset;
  }

  public RawBuffer getStaticBuffer() {
    return raw;
  }

  public int offset() {
    return offset;
  }

  public int getCapacity() {
    return Math.max(raw.getCapacity(), getSize());
  }

  /** Returns the number of bytes that the buffer holds. */
  public int getSize() {
    return size;
  }

  /** Cuts or extends the contents. */
  public void setSize(int size) {
    array(size);
    this.size = size;
  }

  /** Returns the array behind the buffer, which is first replaced if it is shorter than this. */
  public byte[] array(int length) {
    if (length > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(length, bytes.length + bytes.length / 2));
    }
    return bytes;
  }

  public boolean isWritable() {
    return writable;
  }

  /** Gives up the memory. The buffer is then empty. */
  public void free() {
    bytes = new byte[0];
    size = 0;
  }

  /** Empties the buffer, for writing. */
  public void clear() throws BufferException {
    setSize(0);
    writable = true;
    section = Type.UNDEFINED;
  }

  /** Ends writing, and starts reading at the first section. */
  public void commit() throws BufferException {
    writable = false;
    section = Type.UNDEFINED;
    readPosition = 0;
    unread = 0;
  }

  /** Starts a section. */
  public void putSectionHeader(Type type) throws BufferException {
    require(writable, "The buffer is committed. Call clear before writing.");
    section = type;
    sectionStart = getSize();
    extend(SECTION_OVERHEAD).copyFrom(MemorySegment.ofArray(new int[] {type.getCode(), 0}));
  }

  /** Moves to the next section, and returns its type. */
  public Type getSectionHeader() throws BufferException {
    require(!writable, "The buffer is being written. Call commit before reading.");
    require(unread == 0, "The last section has unread elements.");
    section = Type.getType(next(SECTION_OVERHEAD).get(JAVA_INT_UNALIGNED, 0));
    sectionStart = readPosition - SECTION_OVERHEAD;
    unread = getSectionSize();
    return section;
  }

  /** Returns the number of elements in the present section. */
  public int getSectionSize() throws BufferException {
    require(section != Type.UNDEFINED, "No section has been started.");
    return sectionSize().get(JAVA_INT_UNALIGNED, 0);
  }

  /** Returns the number of unread elements in the present section. */
  public int getRemaining() throws BufferException {
    return unread;
  }

  public void write(byte[] source, int offset, int count) throws BufferException {
    append(Type.BYTE, part(MemorySegment.ofArray(source), Byte.BYTES, offset, count), count);
  }

  public void write(char[] source, int offset, int count) throws BufferException {
    append(Type.CHAR, part(MemorySegment.ofArray(source), Character.BYTES, offset, count), count);
  }

  public void write(short[] source, int offset, int count) throws BufferException {
    append(Type.SHORT, part(MemorySegment.ofArray(source), Short.BYTES, offset, count), count);
  }

  public void write(int[] source, int offset, int count) throws BufferException {
    append(Type.INT, part(MemorySegment.ofArray(source), Integer.BYTES, offset, count), count);
  }

  public void write(long[] source, int offset, int count) throws BufferException {
    append(Type.LONG, part(MemorySegment.ofArray(source), Long.BYTES, offset, count), count);
  }

  public void write(float[] source, int offset, int count) throws BufferException {
    append(Type.FLOAT, part(MemorySegment.ofArray(source), Float.BYTES, offset, count), count);
  }

  public void write(double[] source, int offset, int count) throws BufferException {
    append(Type.DOUBLE, part(MemorySegment.ofArray(source), Double.BYTES, offset, count), count);
  }

  public void write(boolean[] source, int offset, int count) throws BufferException {
    Objects.checkFromIndexSize(offset, count, source.length);
    byte[] flags = new byte[count];
    for (int i = 0; i < count; i++) {
      flags[i] = (byte) (source[offset + i] ? 1 : 0);
    }
    append(Type.BOOLEAN, MemorySegment.ofArray(flags), count);
  }

  public void read(byte[] target, int offset, int count) throws BufferException {
    take(Type.BYTE, part(MemorySegment.ofArray(target), Byte.BYTES, offset, count), count);
  }

  public void read(char[] target, int offset, int count) throws BufferException {
    take(Type.CHAR, part(MemorySegment.ofArray(target), Character.BYTES, offset, count), count);
  }

  public void read(short[] target, int offset, int count) throws BufferException {
    take(Type.SHORT, part(MemorySegment.ofArray(target), Short.BYTES, offset, count), count);
  }

  public void read(int[] target, int offset, int count) throws BufferException {
    take(Type.INT, part(MemorySegment.ofArray(target), Integer.BYTES, offset, count), count);
  }

  public void read(long[] target, int offset, int count) throws BufferException {
    take(Type.LONG, part(MemorySegment.ofArray(target), Long.BYTES, offset, count), count);
  }

  public void read(float[] target, int offset, int count) throws BufferException {
    take(Type.FLOAT, part(MemorySegment.ofArray(target), Float.BYTES, offset, count), count);
  }

  public void read(double[] target, int offset, int count) throws BufferException {
    take(Type.DOUBLE, part(MemorySegment.ofArray(target), Double.BYTES, offset, count), count);
  }

  public void read(boolean[] target, int offset, int count) throws BufferException {
    Objects.checkFromIndexSize(offset, count, target.length);
    byte[] flags = new byte[count];
    take(Type.BOOLEAN, MemorySegment.ofArray(flags), count);
    for (int i = 0; i < count; i++) {
      target[offset + i] = flags[i] != 0;
    }
  }

  private void append(Type type, MemorySegment elements, int count) throws BufferException {
    require(writable && type == section, "Call putSectionHeader with this array's type first.");
    extend(elements.byteSize()).copyFrom(elements);
    sectionSize().set(JAVA_INT_UNALIGNED, 0, getSectionSize() + count);
  }

  private void take(Type type, MemorySegment elements, int count) throws BufferException {
    require(!writable && type == section, "The present section is not of this array's type.");
    require(count <= unread, "The present section has fewer elements left than count.");
    elements.copyFrom(next(elements.byteSize()));
    unread -= count;
  }

  private MemorySegment extend(long length) {
    int start = getSize();
    setSize(Math.toIntExact(start + length));
    return MemorySegment.ofArray(bytes).asSlice(start, length);
  }

  private MemorySegment next(long length) throws BufferException {
    require(length <= getSize() - readPosition, "The buffer has been read to its end.");
    readPosition += (int) length;
    return MemorySegment.ofArray(bytes).asSlice(readPosition - length, length);
  }

  private MemorySegment sectionSize() {
    return MemorySegment.ofArray(bytes).asSlice((long) sectionStart + Integer.BYTES);
  }

  private static MemorySegment part(MemorySegment array, long unit, int offset, int count) {
    return array.asSlice(offset * unit, count * unit);
  }

  private static void require(boolean condition, String otherwise) throws BufferException {
    if (!condition) {
      throw new BufferException(otherwise);
    }
  }
}
