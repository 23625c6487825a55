import java.nio.*;
import java.nio.file.*;
import java.util.stream.IntStream;
import mpi.*;

/** Three ranks use every way to read and write a file. */
public class FileCalls {
  static final int CREATE = MPI.MODE_CREATE | MPI.MODE_RDWR;

  static Intracomm world;
  static int me;

  static int[] contents(String name, ByteOrder order) throws Exception {
    return Check.ints(
        ByteBuffer.wrap(Files.readAllBytes(Path.of(name))).order(order).asIntBuffer());
  }

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    world = MPI.COMM_WORLD;
    me = world.getRank();
    views();
    sharedPointer();
    sizes();
    atomicity();
    badInput();
    MPI.Finalize();
    System.out.println("rank " + me + " done");
  }

  static void views() throws Exception {
    Datatype everyThird = Datatype.createResized(Datatype.createContiguous(2, MPI.INT), 0, 24);
    everyThird.commit();
    File file = new File(world, "striped", CREATE);
    file.setView(8L * me, MPI.INT, everyThird, "native");
    everyThird.free();
    int[] mine = IntStream.range(0, 40_000).map(i -> i / 2 * 6 + 2 * me + i % 2).toArray();
    file.writeAll(mine, 3, MPI.INT);
    Check.same(file.getPosition(), 3L);
    Check.same(file.getByteOffset(3), 8L * me + 28);
    file.iWrite(MPI.slice(mine, 3), 4, MPI.INT).waitFor();
    file.writeAtAllBegin(7, MPI.slice(mine, 7), mine.length - 7, MPI.INT);
    Check.same(file.writeAtAllEnd(mine).getCount(MPI.INT), mine.length - 7);
    file.sync();
    Check.same(contents("striped", ByteOrder.nativeOrder()), IntStream.range(0, 120_000).toArray());
    int[] got = new int[mine.length];
    file.readAtAll(0, got, got.length, MPI.INT);
    Check.same(got, mine);
    file.seek(-1, MPI.SEEK_END);
    Check.same(file.read(got, 5, MPI.INT).getCount(MPI.INT), 1);
    Check.same(got[0], mine[mine.length - 1]);
    Check.same(file.getView().getFileType().getExtent(), 6);

    file.setView(0, MPI.INT, MPI.INT, "native");
    Datatype odd = Datatype.createVector(2, 1, 2, MPI.INT);
    odd.commit();
    int[] spread = {-1, -1, -1};
    file.readAt(5, spread, 1, odd);
    Check.same(spread, Check.ints(5, -1, 6));
    file.close();

    file = new File(world, "portable", CREATE);
    file.setView(0, MPI.INT, MPI.INT, "external32");
    file.writeAtAll(me, Check.ints(me + 1), 1, MPI.INT);
    Check.same(contents("portable", ByteOrder.BIG_ENDIAN), Check.ints(1, 2, 3));
    file.read(spread, 3, MPI.INT);
    Check.same(spread, Check.ints(1, 2, 3));
    file.close();
  }

  static void sharedPointer() throws Exception {
    File file = new File(world, "shared", CREATE);
    file.setView(0, MPI.INT, MPI.INT, "native");
    file.writeOrdered(Check.ints(me, me), me, MPI.INT);
    for (int i = 0; i < 20; i++) {
      file.writeShared(Check.ints(3 + 20 * me + i), 1, MPI.INT);
    }
    file.sync();
    Check.same(file.getPositionShared(), 63L);
    int[] all = contents("shared", ByteOrder.nativeOrder());
    Check.same(IntStream.of(all).limit(3).toArray(), Check.ints(1, 2, 2));
    Check.same(IntStream.of(all).skip(3).sorted().toArray(), IntStream.range(3, 63).toArray());
    file.seekShared(-3, MPI.SEEK_END);
    int[] got = new int[1];
    file.readOrderedBegin(got, 1, MPI.INT);
    file.readOrderedEnd(got);
    Check.same(got[0], all[60 + me]);
    file.close();
    file = new File(world, "shared", MPI.MODE_WRONLY | MPI.MODE_APPEND | MPI.MODE_DELETE_ON_CLOSE);
    Check.same(new long[] {file.getPosition(), file.getPositionShared()}, new long[] {252, 252});
    file.close();
    Check.same(Files.exists(Path.of("shared")), false);
  }

  static void sizes() throws Exception {
    File file = new File(world, "sized", CREATE);
    file.setSize(10);
    file.preallocate(4);
    Check.same(file.getSize(), 10L);
    file.preallocate(100_000);
    Check.same(file.getSize(), 100_000L);
    file.setSize(0);
    Check.same(file.getSize(), 0L);
    world.barrier();
    file.writeAtAll((1L << 32) + me, new byte[1], 1, MPI.BYTE);
    Check.same(file.getSize(), (1L << 32) + 3);
    file.close();
  }

  /** Each write is 200 system calls, and a read must never see parts of two. */
  static void atomicity() throws Exception {
    Datatype sparse = Datatype.createResized(MPI.INT, 0, 200);
    sparse.commit();
    File file = new File(world, "atomic", CREATE);
    file.setView(0, MPI.INT, sparse, "native");
    file.setAtomicity(true);
    int[] got = new int[200];
    for (int i = 0; i < 30; i++) {
      file.writeAt(0, IntStream.generate(() -> me).limit(200).toArray(), 200, MPI.INT);
      file.readAt(0, got, 200, MPI.INT);
      Check.same(IntStream.of(got).distinct().count(), 1L);
    }
    file.close();
  }

  static void badInput() throws Exception {
    int[] one = new int[1];
    Check.fails("NO_SUCH_FILE", "", () -> new File(world, "missing", MPI.MODE_RDONLY));
    Check.fails(
        "NO_SUCH_FILE", "", () -> new File(world, me == 2 ? "missing" : "sized", MPI.MODE_RDONLY));
    Check.fails("NO_SUCH_FILE", "missing", () -> File.delete("missing"));
    Check.fails("FILE_EXISTS", "", () -> new File(world, "sized", CREATE | MPI.MODE_EXCL));
    Check.fails("AMODE", "", () -> new File(world, "sized", MPI.MODE_RDONLY | MPI.MODE_CREATE));
    Check.fails("BAD_FILE", "", () -> new File(world, ".", MPI.MODE_RDONLY));
    File file = new File(world, "portable", MPI.MODE_RDONLY);
    Check.fails("READ_ONLY", "MODE_RDONLY", () -> file.write(one, 1, MPI.INT));
    Check.fails("COUNT", "", () -> file.readAll(one, me == 1 ? 2 : 1, MPI.INT));
    Check.fails("ARG", "offset", () -> file.readAt(-1, one, 1, MPI.INT));
    Check.fails("ARG", "offset", () -> file.readAt(Long.MAX_VALUE, one, 1, MPI.INT));
    Check.fails("ARG", "whence", () -> file.seek(0, 0));
    Check.fails("NOT_SAME", "atomicity", () -> file.setAtomicity(me == 0));
    Check.fails("UNSUPPORTED_DATAREP", "datarep", () -> file.setView(0, MPI.INT, MPI.INT, "mine"));
    Check.fails("TYPE", "filetype", () -> file.setView(0, MPI.INT, MPI.SHORT, "native"));
    Check.fails("REQUEST", "readAllBegin", () -> file.readAllEnd(one));
    file.close();
    Check.fails("FILE", "closed", file::getSize);
  }
}
