import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import mpi.*;

/** Checks every message of a mixed exchange, and stops some rounds after a file appears. */
public class Survivor {
  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    Intracomm ring = MPI.COMM_WORLD.split(0, -MPI.COMM_WORLD.getRank());
    int rank = ring.getRank();
    int size = ring.getSize();
    Datatype column = Datatype.createVector(2, 1, 2, MPI.INT);
    column.commit();
    IntBuffer in = MPI.newIntBuffer(3);
    IntBuffer stop = MPI.newIntBuffer(1);
    for (int round = 0; stop.get(0) == 0; round++) {
      // Only the job's rank 0, which is never killed, looks outside.
      stop.put(0, rank == size - 1 && Files.exists(Path.of("stop")) ? 1 : 0);
      Request[] pending = {
        ring.iRecv(in, 1, column, MPI.ANY_SOURCE, 0), ring.iAllReduce(stop, 1, MPI.INT, MPI.MAX)
      };
      ring.sSend(new int[] {round, rank}, 2, MPI.INT, (rank + 1) % size, 0);
      Checks.same(Request.waitAny(pending) + Request.waitAny(pending), 1);
      Checks.same(Checks.ints(in), new int[] {round, 0, (rank + size - 1) % size});
      double[] time = {MPI.wtime()};
      ring.allReduce(time, 1, MPI.DOUBLE, MPI.MAX);
      if (rank == size - 1 && round % 50 == 0) {
        System.out.println("round " + round);
      }
      Thread.sleep(2);
    }
    MPI.Finalize();
    System.out.println("rank " + rank + " is done");
  }
}
