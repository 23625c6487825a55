import mpi.*;

/** Leaves a thread in a receive, for Finalize to end. */
public class Listener {
  public static void main(String[] args) {
    MPI.Init(args);
    Thread listener = new Thread(Listener::listen);
    listener.start();
    while (listener.getState() != Thread.State.TIMED_WAITING) {
      Thread.onSpinWait();
    }
    MPI.Finalize();
  }

  private static void listen() {
    try {
      MPI.COMM_WORLD.Recv(new int[1], 0, 1, MPI.INT, MPI.ANY_SOURCE, 0);
    } catch (MPIException e) {
      System.out.println("ended");
    }
  }
}
