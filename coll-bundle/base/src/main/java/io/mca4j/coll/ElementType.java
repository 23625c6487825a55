package io.mca4j.coll;

/**
 * What an {@link Operator} works on, in native byte order. A {@code _PAIR} is a value and an index
 * of one type. An {@code _INT} is a value and a 32-bit index, padded as a C struct is.
 */
public enum ElementType {
  BOOLEAN(1),
  INT8(1),
  UINT8(1),
  INT16(2),
  UINT16(2),
  INT32(4),
  UINT32(4),
  INT64(8),
  UINT64(8),
  FLOAT(4),
  DOUBLE(8),
  FLOAT_COMPLEX(8),
  DOUBLE_COMPLEX(16),
  INT16_PAIR(4),
  INT32_PAIR(8),
  INT64_PAIR(16),
  FLOAT_PAIR(8),
  DOUBLE_PAIR(16),
  INT16_INT(8),
  INT64_INT(16),
  FLOAT_INT(8),
  DOUBLE_INT(16);

  private final int bytes;

  ElementType(int bytes) {
    this.bytes = bytes;
  }

  /** Returns the length of one element, with its padding. */
  public int bytes() {
    return bytes;
  }

  /** Returns whether the operator is defined for this type. */
  public boolean supports(Operator operator) {
    boolean integer = within(INT8, UINT64);
    return switch (operator) {
      case SUM, PRODUCT -> within(INT8, DOUBLE_COMPLEX);
      case MIN, MAX -> within(INT8, DOUBLE);
      case LOGICAL_AND, LOGICAL_OR, LOGICAL_XOR -> integer || this == BOOLEAN;
      case BITWISE_AND, BITWISE_OR, BITWISE_XOR -> integer;
      case MIN_LOCATION, MAX_LOCATION -> within(INT16_PAIR, DOUBLE_INT);
    };
  }

  private boolean within(ElementType first, ElementType last) {
    return compareTo(first) >= 0 && compareTo(last) <= 0;
  }
}
