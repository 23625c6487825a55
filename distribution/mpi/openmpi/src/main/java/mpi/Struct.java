package mpi;

import io.mca4j.mpi.core.MpiType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The layout of a record in bytes. A subclass adds its fields, each of which follows the last with
 * no padding, and keeps the offsets that it gets for its {@link Data} to use.
 */
public abstract class Struct {
  private record Field(int offset, int count, MpiType type) {}

  private final List<Field> fields = new ArrayList<>();
  private int end;
  private @Nullable Datatype type;

  public Struct() {}

  /** Returns a new view, which the caller then places. */
  protected abstract Data newData();

  public final int getExtent() throws MPIException {
    return (int) Datatype.core(getType()).extent();
  }

  /** Returns the committed datatype. No field can be added afterwards. */
  public final Datatype getType() throws MPIException {
    if (type == null) {
      MpiType made =
          Calls.call(
              () ->
                  MpiType.struct(
                      fields.stream().mapToInt(Field::count).toArray(),
                      fields.stream().mapToLong(Field::offset).toArray(),
                      fields.stream().map(Field::type).toArray(MpiType[]::new)));
      // The extent counts from the record's start, and covers a gap that setOffset left at its end.
      made = made.resized(0, Math.max(end, made.lb() + made.extent())).inBytes();
      made.commit();
      type = new Datatype(made);
    }
    return type;
  }

  @SuppressWarnings("TypeParameterUnusedInFormals") // as programs call it
  public final <T extends Data> T getData(ByteBuffer buffer) throws MPIException {
    return getData(buffer, 0);
  }

  @SuppressWarnings("TypeParameterUnusedInFormals") // as programs call it
  public final <T extends Data> T getData(ByteBuffer buffer, int index) throws MPIException {
    return view(buffer, index * getExtent());
  }

  @SuppressWarnings("TypeParameterUnusedInFormals") // as programs call it
  public final <T extends Data> T getData(byte[] array) throws MPIException {
    return getData(array, 0);
  }

  @SuppressWarnings("TypeParameterUnusedInFormals") // as programs call it
  public final <T extends Data> T getData(byte[] array, int index) throws MPIException {
    return getData(ByteBuffer.wrap(array).order(ByteOrder.nativeOrder()), index);
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // the subclass knows its Data
  private <T extends Data> T view(ByteBuffer buffer, int offset) {
    Data data = newData();
    data.buffer = buffer;
    data.offset = offset;
    return (T) data;
  }

  /** Puts the next field at this offset, which cannot lie before the end of the last. */
  public final Struct setOffset(int offset) {
    if (offset < end) {
      throw new IllegalArgumentException(
          "offset is " + offset + ", but the fields end at " + end + ".");
    }
    end = offset;
    return this;
  }

  private int add(MpiType field, int count) {
    if (type != null) {
      throw new IllegalStateException("The struct is in use, so no field can be added.");
    }
    int offset = end;
    fields.add(new Field(offset, count, field));
    end = Math.toIntExact(offset + count * field.extent());
    return offset;
  }

  public final int addByte() {
    return addByte(1);
  }

  public final int addByte(int count) {
    return add(MpiType.BYTE, count);
  }

  public final int addChar() {
    return addChar(1);
  }

  public final int addChar(int count) {
    return add(MpiType.CHAR, count);
  }

  public final int addShort() {
    return addShort(1);
  }

  public final int addShort(int count) {
    return add(MpiType.SHORT, count);
  }

  public final int addInt() {
    return addInt(1);
  }

  public final int addInt(int count) {
    return add(MpiType.INT, count);
  }

  public final int addLong() {
    return addLong(1);
  }

  public final int addLong(int count) {
    return add(MpiType.LONG, count);
  }

  public final int addFloat() {
    return addFloat(1);
  }

  public final int addFloat(int count) {
    return add(MpiType.FLOAT, count);
  }

  public final int addDouble() {
    return addDouble(1);
  }

  public final int addDouble(int count) {
    return add(MpiType.DOUBLE, count);
  }

  public final int addStruct(Struct struct) throws MPIException {
    return addStruct(struct, 1);
  }

  public final int addStruct(Struct struct, int count) throws MPIException {
    return addData(struct.getType(), count);
  }

  public final int addData(Datatype type) throws MPIException {
    return addData(type, 1);
  }

  public final int addData(Datatype type, int count) throws MPIException {
    return add(Calls.call(() -> Datatype.core(type)), count);
  }

  /** A view of one record. A field is named by its offset, and an index counts within it. */
  @SuppressWarnings("ClassCanBeStatic") // subclasses link against the inner class's constructor
  public abstract class Data {
    private ByteBuffer buffer = ByteBuffer.allocate(0);
    private int offset;

    public Data() {}

    /** Returns a buffer that starts at this record. */
    public final ByteBuffer getBuffer() {
      return MPI.slice(buffer, offset);
    }

    protected final byte getByte(int field) {
      return getByte(field, 0);
    }

    protected final byte getByte(int field, int index) {
      return buffer.get(offset + field + index * Byte.BYTES);
    }

    protected final void putByte(int field, byte v) {
      putByte(field, 0, v);
    }

    protected final void putByte(int field, int index, byte v) {
      buffer.put(offset + field + index * Byte.BYTES, v);
    }

    protected final char getChar(int field) {
      return getChar(field, 0);
    }

    protected final char getChar(int field, int index) {
      return buffer.getChar(offset + field + index * Character.BYTES);
    }

    protected final void putChar(int field, char v) {
      putChar(field, 0, v);
    }

    protected final void putChar(int field, int index, char v) {
      buffer.putChar(offset + field + index * Character.BYTES, v);
    }

    protected final short getShort(int field) {
      return getShort(field, 0);
    }

    protected final short getShort(int field, int index) {
      return buffer.getShort(offset + field + index * Short.BYTES);
    }

    protected final void putShort(int field, short v) {
      putShort(field, 0, v);
    }

    protected final void putShort(int field, int index, short v) {
      buffer.putShort(offset + field + index * Short.BYTES, v);
    }

    protected final int getInt(int field) {
      return getInt(field, 0);
    }

    protected final int getInt(int field, int index) {
      return buffer.getInt(offset + field + index * Integer.BYTES);
    }

    protected final void putInt(int field, int v) {
      putInt(field, 0, v);
    }

    protected final void putInt(int field, int index, int v) {
      buffer.putInt(offset + field + index * Integer.BYTES, v);
    }

    protected final long getLong(int field) {
      return getLong(field, 0);
    }

    protected final long getLong(int field, int index) {
      return buffer.getLong(offset + field + index * Long.BYTES);
    }

    protected final void putLong(int field, long v) {
      putLong(field, 0, v);
    }

    protected final void putLong(int field, int index, long v) {
      buffer.putLong(offset + field + index * Long.BYTES, v);
    }

    protected final float getFloat(int field) {
      return getFloat(field, 0);
    }

    protected final float getFloat(int field, int index) {
      return buffer.getFloat(offset + field + index * Float.BYTES);
    }

    protected final void putFloat(int field, float v) {
      putFloat(field, 0, v);
    }

    protected final void putFloat(int field, int index, float v) {
      buffer.putFloat(offset + field + index * Float.BYTES, v);
    }

    protected final double getDouble(int field) {
      return getDouble(field, 0);
    }

    protected final double getDouble(int field, int index) {
      return buffer.getDouble(offset + field + index * Double.BYTES);
    }

    protected final void putDouble(int field, double v) {
      putDouble(field, 0, v);
    }

    protected final void putDouble(int field, int index, double v) {
      buffer.putDouble(offset + field + index * Double.BYTES, v);
    }

    @SuppressWarnings("TypeParameterUnusedInFormals") // as programs call it
    protected final <S extends Struct, D extends Struct.Data> D getData(S struct, int field)
        throws MPIException {
      return getData(struct, field, 0);
    }

    @SuppressWarnings("TypeParameterUnusedInFormals") // as programs call it
    protected final <S extends Struct, D extends Struct.Data> D getData(
        S struct, int field, int index) throws MPIException {
      return ((Struct) struct).view(buffer, offset + field + index * struct.getExtent());
    }

    protected final ByteBuffer getBuffer(Datatype type, int field) {
      return MPI.slice(buffer, offset + field);
    }

    protected final ByteBuffer getBuffer(Datatype type, int field, int index) throws MPIException {
      return MPI.slice(buffer, offset + field + index * type.getExtent() * type.element().bytes());
    }
  }
}
