import java.nio.file.*;
import java.util.*;
import mpi.*;

/** Rank 0 adds up the others' results in any order. Each round waits while a file holds it. */
public class Farm {
  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    int rounds = Integer.parseInt(args[3]);
    long[] total = new long[1];
    double[] between = new double[1];
    for (int round = 0; round < rounds; round++) {
      long[] block = new long[10_000];
      if (world.Rank() == 0) {
        for (int i = 1; i < world.Size(); i++) {
          Object[] note = new Object[1];
          int source = world.Recv(note, 0, 1, MPI.OBJECT, MPI.ANY_SOURCE, 0).source;
          world.Recv(block, 0, block.length, MPI.LONG, source, 1);
          total[0] += (Integer) ((List<?>) note[0]).getFirst() + Arrays.stream(block).sum();
        }
        System.out.println("round " + round);
      } else {
        Arrays.fill(block, world.Rank());
        world.Isend(new Object[] {List.of(round)}, 0, 1, MPI.OBJECT, 0, 0);
        world.Send(block, 0, block.length, MPI.LONG, 0, 1);
      }
      while (Files.exists(Path.of("hold-" + round))) {
        Thread.sleep(10);
      }
      world.Bcast(total, 0, 1, MPI.LONG, 0);
      if (round == 4) { // MPJ Express lets a program begin again.
        MPI.Finalize();
        between[0] = MPI.Wtime();
        MPI.Init(args);
        world.Bcast(between, 0, 1, MPI.DOUBLE, 0);
      }
    }
    double[] latest = new double[1];
    world.Allreduce(between, 0, latest, 0, 1, MPI.DOUBLE, MPI.MAX);
    if (latest[0] != between[0]) {
      throw new AssertionError("A replay read another time.");
    }
    world.Allreduce(total, 0, total, 0, 1, MPI.LONG, MPI.MIN);
    MPI.Finalize();
    if (world.Rank() == 0) {
      System.out.println("total " + total[0]);
    }
  }
}
