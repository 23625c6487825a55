package io.mca4j.coll;

/**
 * MPI's operations. Integer arithmetic wraps. A minimum or maximum is NaN if an operand is, and
 * -0.0 is below 0.0. A logical operator takes anything but 0 as true, and gives 1 or 0.
 */
public enum Operator {
  SUM,
  PRODUCT,
  MIN,
  MAX,
  LOGICAL_AND,
  LOGICAL_OR,
  LOGICAL_XOR,
  BITWISE_AND,
  BITWISE_OR,
  BITWISE_XOR,
  /** Of pairs of a value and an index, the one with the least value, then the least index. */
  MIN_LOCATION,
  /** Of pairs of a value and an index, the one with the greatest value, then the least index. */
  MAX_LOCATION
}
