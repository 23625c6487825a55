package io.mca4j.mpi.core;

/** What a Java array holds, and so what a basic datatype is made of. */
public enum Element {
  BYTE(byte.class, 1),
  BOOLEAN(boolean.class, 1),
  CHAR(char.class, 2),
  SHORT(short.class, 2),
  INT(int.class, 4),
  LONG(long.class, 8),
  FLOAT(float.class, 4),
  DOUBLE(double.class, 8),
  /** Its size is nominal: it makes counts, extents and truncation work as for the others. */
  OBJECT(Object.class, 8);

  private final Class<?> type;
  private final int bytes;

  Element(Class<?> type, int bytes) {
    this.type = type;
    this.bytes = bytes;
  }

  public int bytes() {
    return bytes;
  }

  /** Returns the component type of an array of these. */
  public Class<?> type() {
    return type;
  }

  @Override
  public String toString() {
    return type.getSimpleName();
  }
}
