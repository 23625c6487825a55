package io.mca4j.selector.params;

/** What a parameter is to the selector. */
public enum Role {
  /** A setting of a framework's base, or of the job. */
  BASE,
  /** A setting of one component. */
  COMPONENT,
  PRIORITY,
  VERBOSITY,
  /** A framework's list of components, and its two older spellings. */
  SELECTION,
  INCLUDE,
  EXCLUDE
}
