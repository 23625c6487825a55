package io.mca4j.mpi.core;

/** MPI's send modes. */
public enum SendMode {
  STANDARD,
  BUFFERED,
  SYNCHRONOUS,
  /** Sent as {@link #STANDARD}, which the standard allows. */
  READY
}
