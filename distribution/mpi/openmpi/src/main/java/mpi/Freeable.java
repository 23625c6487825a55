package mpi;

/** An object that MPI frees on request. */
public interface Freeable {
  void free() throws MPIException;
}
