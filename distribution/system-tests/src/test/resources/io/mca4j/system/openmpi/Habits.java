import mpi.*;

/** Does what its argument says. */
public class Habits {
  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    Comm world = MPI.COMM_WORLD;
    int rank = world.getRank();
    switch (args[0]) {
      case "abort" -> {
        if (rank == 1) {
          world.abort(7);
        }
      }
      case "fatal" -> {
        world.setErrhandler(MPI.ERRORS_ARE_FATAL);
        try {
          world.send(new int[1], 1, MPI.INT, 99, 0);
        } catch (MPIException e) {
          System.out.println("caught");
        }
      }
      case "threads" -> Listener.echo(world, rank);
      default -> {}
    }
    int[] sum = {rank + 1};
    world.allReduce(sum, 1, MPI.INT, MPI.SUM);
    MPI.Finalize();
    if (rank == 0) {
      System.out.println("sum " + sum[0]);
    }
  }

  /** Sits in a receive that only a later send of the main thread brings to an end. */
  static final class Listener extends Thread {
    static void echo(Comm world, int rank) throws Exception {
      Listener listener = new Listener();
      listener.start();
      for (int i = 0; i < 2000; i++) {
        world.send(new int[1], 1, MPI.INT, (rank + 1) % world.getSize(), 0);
      }
      listener.join();
    }

    @Override
    public void run() {
      try {
        for (int i = 0; i < 2000; i++) {
          MPI.COMM_WORLD.recv(new int[1], 1, MPI.INT, MPI.ANY_SOURCE, 0);
        }
      } catch (MPIException e) {
        e.printStackTrace();
        System.exit(3);
      }
    }
  }
}
