import java.nio.*;
import java.nio.file.*;
import java.util.stream.IntStream;
import mpi.*;

/** Three ranks use every kind of epoch and access. */
public class Windows {
  static Intracomm world;
  static int me;
  static int next;
  static int previous;

  static IntBuffer of(int... values) {
    return MPI.newIntBuffer(values.length).put(values);
  }

  static Win over(Buffer buffer) throws MPIException {
    return new Win(buffer, buffer.capacity(), 1, MPI.INFO_NULL, world);
  }

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    world = MPI.COMM_WORLD;
    me = world.getRank();
    next = (me + 1) % 3;
    previous = (me + 2) % 3;
    fences();
    postAndStart();
    locks();
    whileTheTargetComputes();
    longAccesses();
    dynamic();
    badInput();
    System.out.println("rank " + me + " ready");
    untilReleased();
    MPI.Finalize();
  }

  static void fences() throws Exception {
    IntBuffer memory = of(0, 0, 0, 0, 0, 0, 10 + me);
    Win win = over(memory);
    Datatype odd = Datatype.createVector(3, 1, 2, MPI.INT);
    odd.commit();
    IntBuffer got = of(-1, -1, -1, -1, -1);
    win.fence(MPI.MODE_NOPRECEDE);
    win.put(of(1, 9, 2, 9, me), 1, odd, next, 1, 1, odd);
    win.accumulate(of(me + 1), 1, MPI.INT, 0, 0, 1, MPI.INT, MPI.SUM);
    win.put(got, 1, MPI.INT, MPI.PROC_NULL, 0, 1, MPI.INT);
    win.fence(0);
    Check.same(Check.ints(memory), Check.ints(me == 0 ? 6 : 0, 1, 0, 2, 0, previous, 10 + me));
    IntBuffer early = of(0, 0);
    win.rGet(early, 1, MPI.INT, next, 6, 1, MPI.INT).waitFor();
    Check.same(early.get(0), 10 + next);
    win.rPut(of(8), 1, MPI.INT, next, 2, 1, MPI.INT).waitFor();
    win.rGet(MPI.slice(early, 1), 1, MPI.INT, next, 3, 1, MPI.INT);
    win.get(got, 1, odd, next, 4, 3, MPI.INT);
    win.fence(MPI.MODE_NOSUCCEED);
    Check.same(Check.ints(got), Check.ints(0, -1, me, -1, 10 + next));
    Check.same(Check.ints(memory.get(2), early.get(1)), Check.ints(8, 2));
    win.free();

    ByteBuffer pairs = MPI.newByteBuffer(32);
    ByteBuffer mine =
        MPI.newByteBuffer(32)
            .putDouble(0, me + 1)
            .putInt(8, me)
            .putDouble(16, 9 - me)
            .putInt(24, me);
    win = over(pairs);
    win.fence(0);
    win.accumulate(mine, 2, MPI.DOUBLE_INT, 1, 0, 2, MPI.DOUBLE_INT, MPI.MAXLOC);
    win.fence(0);
    if (me == 1) {
      Check.same(
          new double[] {pairs.getDouble(0), pairs.getInt(8), pairs.getDouble(16), pairs.getInt(24)},
          new double[] {3, 2, 9, 0});
    }
    win.free();
  }

  static void postAndStart() throws Exception {
    IntBuffer memory = of(0, me);
    IntBuffer got = of(-1);
    Win win = over(memory);
    for (int round = 1; round <= 4; round++) {
      win.start(world.getGroup().incl(Check.ints(next)), 0);
      win.post(world.getGroup().incl(Check.ints(previous)), 0);
      win.put(of(round), 1, MPI.INT, next, 0, 1, MPI.INT);
      win.get(got, 1, MPI.INT, next, 1, 1, MPI.INT);
      win.complete();
      if (round % 2 == 0) {
        win.waitFor();
      } else {
        while (!win.test()) {
          Thread.yield();
        }
      }
      Check.same(Check.ints(memory.get(0), got.get(0)), Check.ints(round, next));
    }
    win.free();
  }

  static void locks() throws Exception {
    IntBuffer memory = of(0, 0, -1);
    IntBuffer value = of(0);
    Win win = over(memory);
    for (int i = 0; i < 10; i++) { // Right only if the lock excludes.
      win.lock(MPI.LOCK_EXCLUSIVE, 0, 0);
      win.rGet(value, 1, MPI.INT, 0, 0, 1, MPI.INT).waitFor();
      win.put(of(value.get(0) + 1), 1, MPI.INT, 0, 0, 1, MPI.INT);
      win.unlock(0);
    }
    world.barrier();
    win.lockAll(0);
    int[] sums = new int[2];
    for (int i = 0; i < 10; i++) {
      win.fetchAndOp(of(1), value, MPI.INT, 0, 1, MPI.SUM);
      win.flush(0);
      sums[0] += value.get(0);
    }
    win.compareAndSwap(of(me), of(-1), value, MPI.INT, 0, 2);
    win.flushAll();
    sums[1] = value.get(0) == -1 ? 1 : 0;
    world.allReduce(sums, 2, MPI.INT, MPI.SUM);
    Check.same(sums, Check.ints(29 * 30 / 2, 1));
    IntBuffer counters = of(0, 0);
    win.getAccumulate(null, 0, MPI.INT, counters, 2, MPI.INT, 0, 0, 2, MPI.INT, MPI.NO_OP);
    win.unlockAll();
    Check.same(Check.ints(counters), Check.ints(30, 30));
    win.free();
  }

  /** The target makes no call until the origin has finished. */
  static void whileTheTargetComputes() throws Exception {
    IntBuffer memory = of(0);
    Win win = over(memory);
    if (me == 0) {
      win.lock(MPI.LOCK_SHARED, 1, 0);
      win.put(of(5), 1, MPI.INT, 1, 0, 1, MPI.INT);
      win.unlock(1);
      Files.createFile(Path.of("answered"));
    } else if (me == 1) {
      while (!Files.exists(Path.of("answered"))) {
        Thread.sleep(5);
      }
      win.sync();
      Check.same(memory.get(0), 5);
    }
    win.free();
  }

  /** Longer than all the packets that may be in flight. */
  static void longAccesses() throws Exception {
    int[] values = IntStream.range(me, me + 700_000).toArray();
    IntBuffer got = MPI.newIntBuffer(values.length);
    Win win =
        new Win(values.length, 1, MPI.INFO_NULL, world, MPI.newIntBuffer(0), Win.FLAVOR_PRIVATE);
    win.fence(0);
    win.put(of(values), values.length, MPI.INT, next, 0, values.length, MPI.INT);
    win.fence(0);
    win.lock(MPI.LOCK_SHARED, next, MPI.MODE_NOCHECK);
    win.accumulate(of(values), values.length, MPI.INT, next, 0, values.length, MPI.INT, MPI.SUM);
    win.getAccumulate(
        of(values),
        values.length,
        MPI.INT,
        got,
        values.length,
        MPI.INT,
        next,
        0,
        values.length,
        MPI.INT,
        MPI.REPLACE);
    win.unlock(next);
    Check.same(Check.ints(got), IntStream.of(values).map(v -> 2 * v).toArray());
    win.free();
  }

  static void dynamic() throws Exception {
    IntBuffer first = of(0);
    IntBuffer second = of(0, 0);
    Win win = new Win(MPI.INFO_NULL, world);
    win.attach(first, 1);
    win.attach(second, 2);
    win.fence(0);
    win.put(of(7), 1, MPI.INT, next, 8, 1, MPI.INT);
    win.fence(0);
    Check.same(Check.ints(second), Check.ints(0, 7));
    win.detach(second);
    world.barrier();
    win.lock(MPI.LOCK_SHARED, next, 0);
    win.put(of(8), 1, MPI.INT, next, 8, 1, MPI.INT);
    Check.fails("RMA_RANGE", "targetDisp", () -> win.unlock(next));
    Check.fails("BASE", "base", () -> win.detach(second));
    win.free();
    Check.same(Check.ints(second), Check.ints(0, 7));
  }

  static void badInput() throws Exception {
    IntBuffer two = of(0, 0);
    Check.fails("DISP", "dispUnit", () -> new Win(two, 2, 0, MPI.INFO_NULL, world));
    Check.fails("BASE", "read-only", () -> over(two.asReadOnlyBuffer()));
    Win win = new Win(two, 100, 1, MPI.INFO_NULL, world);
    Check.fails("RMA_SYNC", "no epoch", () -> win.put(two, 1, MPI.INT, next, 0, 1, MPI.INT));
    Check.fails("RMA_SYNC", "not locked", () -> win.unlock(next));
    Check.fails("RMA_SYNC", "start", win::complete);
    Check.fails("RMA_SYNC", "post", win::waitFor);
    Check.fails("LOCKTYPE", "lockType", () -> win.lock(9, next, 0));
    Check.fails("RMA_FLAVOR", "dynamic", () -> win.attach(two, 1));
    win.lock(MPI.LOCK_SHARED, next, 0);
    Check.fails("RMA_SYNC", "already", () -> win.lock(MPI.LOCK_SHARED, next, 0));
    Check.fails("RMA_SYNC", "fence", () -> win.fence(0));
    Check.fails("RMA_RANGE", "targetDisp 1", () -> win.put(two, 2, MPI.INT, next, 1, 2, MPI.INT));
    Check.fails("DISP", "targetDisp -1", () -> win.get(two, 1, MPI.INT, next, -1, 1, MPI.INT));
    Check.fails("COUNT", "origin", () -> win.put(two, 3, MPI.INT, next, 0, 3, MPI.INT));
    Check.fails("COUNT", "targetCount", () -> win.put(two, 2, MPI.INT, next, 0, 1, MPI.INT));
    Check.fails("RANK", "targetRank", () -> win.put(two, 1, MPI.INT, 3, 0, 1, MPI.INT));
    Check.fails(
        "TYPE",
        "targetType",
        () -> win.accumulate(two, 1, MPI.INT, next, 0, 1, MPI.FLOAT, MPI.SUM));
    Check.fails("OP", "op", () -> win.accumulate(two, 1, MPI.INT, next, 0, 1, MPI.INT, MPI.MAXLOC));
    Check.fails(
        "TYPE",
        "commit",
        () -> win.get(two, 1, MPI.INT, next, 0, 1, Datatype.createContiguous(1, MPI.INT)));
    win.unlock(next);
    win.free();
    Check.fails("WIN", "freed", () -> win.fence(0));
  }

  /** Updates whose order shows, while the test swaps transports. */
  static void untilReleased() throws Exception {
    IntBuffer old = MPI.newIntBuffer(40);
    Win win = over(of(0));
    win.lockAll(0);
    int sent = 0;
    do {
      for (int i = 0; i < old.capacity(); i++) {
        win.rGetAccumulate(
            of(sent + i + 1),
            1,
            MPI.INT,
            MPI.slice(old, i),
            1,
            MPI.INT,
            next,
            0,
            1,
            MPI.INT,
            MPI.REPLACE);
      }
      win.flushAll();
      Check.same(Check.ints(old), IntStream.range(sent, sent += old.capacity()).toArray());
      Thread.sleep(1);
    } while (Files.exists(Path.of("hold")));
    win.unlockAll();
    win.free();
  }
}
