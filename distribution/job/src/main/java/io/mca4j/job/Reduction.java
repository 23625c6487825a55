package io.mca4j.job;

/**
 * How a reduction of numbers or whole arrays combines the ranks' values, element by element.
 * Integer arithmetic wraps. For other operations and types there is {@link
 * io.mca4j.coll.Operation}.
 */
public enum Reduction {
  SUM,
  PRODUCT,
  MIN,
  MAX
}
