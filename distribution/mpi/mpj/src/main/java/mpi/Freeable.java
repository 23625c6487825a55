package mpi;

interface Freeable {
  void free() throws MPIException;
}
