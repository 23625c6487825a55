import mpi.MPI;

/** Makes every kind of call on four ranks. */
public class Tour {
  public static void main(String[] args) throws Exception {
    Checks.refused(MPI.ERR_OTHER, "before MPI.Init", () -> MPI.COMM_WORLD.getRank());
    Checks.same(MPI.Init(args), new String[] {"one"});
    int rank = MPI.COMM_WORLD.getRank();
    Messages.check(MPI.COMM_WORLD, rank);
    Together.check(MPI.COMM_WORLD, rank);
    Communicators.check(MPI.COMM_WORLD, rank);
    BadInput.check(MPI.COMM_WORLD, rank);
    MPI.Finalize();
    Checks.refused(MPI.ERR_OTHER, "after MPI.Finalize", () -> MPI.COMM_WORLD.barrier());
    Checks.refused(MPI.ERR_OTHER, "twice", () -> MPI.Init(args));
    System.out.println("rank " + rank + " is done");
    System.exit(0);
  }
}
