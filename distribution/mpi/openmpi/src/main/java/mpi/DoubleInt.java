package mpi;

/** The layout of {@link MPI#DOUBLE_INT}. */
public final class DoubleInt extends Struct {
  private final int value = addDouble();
  private final int index = addInt();

  DoubleInt() {}

  @Override
  protected Data newData() {
    return new Data();
  }

  /** A view of one pair. */
  public final class Data extends Struct.Data {
    public Data() {}

    public double getValue() {
      return getDouble(value);
    }

    public int getIndex() {
      return getInt(index);
    }

    public void putValue(double v) {
      putDouble(value, v);
    }

    public void putIndex(int v) {
      putInt(index, v);
    }
  }
}
