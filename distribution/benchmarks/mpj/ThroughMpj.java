import mpi.Intracomm;
import mpi.MPI;

/** Round trips and all-reduces of two ranks. The same class files run on mca4j and MPJ Express. */
public class ThroughMpj {
  public static void main(String[] args) {
    int repeats = Integer.parseInt(MPI.Init(args)[0]);
    Intracomm world = MPI.COMM_WORLD;
    int rank = world.Rank();
    for (int doubles : Timing.DOUBLES) {
      double[] values = new double[doubles];
      double[] sums = new double[doubles];
      Timing.report(
          "pingpong",
          doubles,
          repeats,
          rank,
          () -> {
            if (rank == 0) {
              world.Send(values, 0, doubles, MPI.DOUBLE, 1, 0);
              world.Recv(values, 0, doubles, MPI.DOUBLE, 1, 0);
            } else {
              world.Recv(values, 0, doubles, MPI.DOUBLE, 0, 0);
              world.Send(values, 0, doubles, MPI.DOUBLE, 0, 0);
            }
          });
      Timing.report(
          "allreduce",
          doubles,
          repeats,
          rank,
          () -> world.Allreduce(values, 0, sums, 0, doubles, MPI.DOUBLE, MPI.SUM));
    }
    MPI.Finalize();
  }
}
