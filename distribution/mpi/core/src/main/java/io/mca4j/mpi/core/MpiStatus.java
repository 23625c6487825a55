package io.mca4j.mpi.core;

import org.jspecify.annotations.Nullable;

/**
 * The outcome of a receive, a probe or any request.
 *
 * @param bytes the packed length; see {@link MpiType#count} and {@link MpiType#elements}
 * @param index the request's place in the array of a wait or test, or {@link Mpi#UNDEFINED}
 * @param type the datatype of the receive, or null if there was none
 */
public record MpiStatus(
    int source, int tag, long bytes, boolean cancelled, int index, @Nullable MpiType type) {
  /** Of a send, a collective or a null request. */
  public static final MpiStatus EMPTY = of(Mpi.ANY_SOURCE, Mpi.ANY_TAG, 0, null);

  static final MpiStatus PROC_NULL = of(Mpi.PROC_NULL, Mpi.ANY_TAG, 0, null);
  static final MpiStatus CANCELLED =
      new MpiStatus(Mpi.ANY_SOURCE, Mpi.ANY_TAG, 0, true, Mpi.UNDEFINED, null);

  public static MpiStatus of(int source, int tag, long bytes, @Nullable MpiType type) {
    return new MpiStatus(source, tag, bytes, false, Mpi.UNDEFINED, type);
  }

  MpiStatus at(int place) {
    return new MpiStatus(source, tag, bytes, cancelled, place, type);
  }
}
