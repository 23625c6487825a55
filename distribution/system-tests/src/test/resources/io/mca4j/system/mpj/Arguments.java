import java.util.List;
import mpi.MPI;

/** Shows what main and Init give, and aborts or leaves early if it is asked to. */
public class Arguments {
  public static void main(String[] args) {
    List<String> own = List.of(MPI.Init(args));
    System.out.println(List.of(args) + " " + own);
    if (own.contains("abort") && MPI.COMM_WORLD.Rank() == 1) {
      MPI.COMM_WORLD.Abort(42);
    }
    MPI.COMM_WORLD.Barrier();
    if (own.contains("leave") && MPI.COMM_WORLD.Rank() == 1) {
      return;
    }
    MPI.Finalize();
  }
}
