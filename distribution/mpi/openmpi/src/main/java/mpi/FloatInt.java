package mpi;

/** The layout of {@link MPI#FLOAT_INT}. */
public final class FloatInt extends Struct {
  private final int value = addFloat();
  private final int index = addInt();

  FloatInt() {}

  @Override
  protected Data newData() {
    return new Data();
  }

  /** A view of one pair. */
  public final class Data extends Struct.Data {
    public Data() {}

    public float getValue() {
      return getFloat(value);
    }

    public int getIndex() {
      return getInt(index);
    }

    public void putValue(float v) {
      putFloat(value, v);
    }

    public void putIndex(int v) {
      putInt(index, v);
    }
  }
}
