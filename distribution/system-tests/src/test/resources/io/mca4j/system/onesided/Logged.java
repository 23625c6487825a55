import java.nio.*;
import java.nio.file.*;
import mpi.*;

/** Fences and reads in a logged job. Rank 1 is killed once, half-way. */
public class Logged {
  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    int me = world.getRank();
    File input = new File(world, "input", MPI.MODE_RDONLY);
    input.setView(me, MPI.BYTE, MPI.BYTE, "native");
    ByteBuffer step = MPI.newByteBuffer(1);
    input.readAll(step, 1, MPI.BYTE);
    IntBuffer memory = MPI.newIntBuffer(1);
    IntBuffer old = MPI.newIntBuffer(1);
    Win win = new Win(memory, 1, 1, MPI.INFO_NULL, world);
    int seen = 0;
    win.fence(0);
    for (int round = 0; round < 10; round++) {
      win.fetchAndOp(MPI.newIntBuffer(1).put(step.get(0)), old, MPI.INT, 1 - me, 0, MPI.SUM);
      if (me == 1 && round == 5 && Files.deleteIfExists(Path.of("kill"))) {
        new ProcessBuilder("sh", "-c", "kill -KILL " + ProcessHandle.current().pid())
            .start()
            .waitFor();
      }
      win.fence(0);
      seen += old.get(0);
    }
    String refused = "UNSUPPORTED_OPERATION";
    Check.fails(refused, "Win.lock", () -> win.lock(MPI.LOCK_SHARED, 0, 0));
    Check.fails(refused, "Win.lockAll", () -> win.lockAll(0));
    Check.fails(refused, "Win.post", () -> win.post(world.getGroup(), 0));
    Check.fails(refused, "Win.start", () -> win.start(world.getGroup(), 0));
    Check.fails(refused, "File.readShared", () -> input.readShared(step, 1, MPI.BYTE));
    Check.fails(refused, "File.readOrdered", () -> input.readOrdered(step, 1, MPI.BYTE));
    Check.fails(refused, "MODE_RDWR", () -> new File(world, "input", MPI.MODE_RDWR));
    Check.fails(refused, "File.delete", () -> File.delete("input"));
    win.free();
    input.close();
    System.out.println("rank " + me + " holds " + memory.get(0) + " and saw " + seen);
    MPI.Finalize();
  }
}
