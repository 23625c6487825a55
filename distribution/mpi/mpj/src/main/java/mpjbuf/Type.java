package mpjbuf;

/** The kind of element in a message, or in a section of a {@link Buffer}. */
public enum Type {
  BYTE,
  CHAR,
  SHORT,
  BOOLEAN,
  INT,
  LONG,
  FLOAT,
  DOUBLE,
  OBJECT,
  BYTE_DYNAMIC,
  CHAR_DYNAMIC,
  SHORT_DYNAMIC,
  BOOLEAN_DYNAMIC,
  INT_DYNAMIC,
  LONG_DYNAMIC,
  FLOAT_DYNAMIC,
  DOUBLE_DYNAMIC,
  UNDEFINED;

  /** Returns the number that {@link #getType} takes. */
  @SuppressWarnings("EnumOrdinal") // the order is MPJ Express's, and so fixed
  public int getCode() {
    return ordinal();
  }

  /** Returns the type with this code, or {@link #UNDEFINED}. */
  public static Type getType(int code) {
    Type[] types = values();
    return code >= 0 && code < types.length ? types[code] : UNDEFINED;
  }
}
