package mpi;

/** The partners of a shift. Past the edge of a grid they are {@link MPI#PROC_NULL}. */
public class ShiftParms {
  public int rank_source;
  public int rank_dest;

  ShiftParms(int source, int dest) {
    rank_source = source;
    rank_dest = dest;
  }
}
