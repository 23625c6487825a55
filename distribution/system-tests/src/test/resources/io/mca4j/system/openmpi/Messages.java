import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import mpi.*;

final class Messages {
  static void check(Intracomm world, int rank) throws Exception {
    int peer = rank ^ 1;
    buffers(world, rank, peer);
    datatypes(world, rank, peer);
    modes(world, rank, peer);
    requests(world, rank, peer);
    habitsFromC(world, rank, peer);
  }

  static Status swap(Comm comm, int peer, Object out, Object in, int count, Datatype type)
      throws MPIException {
    return comm.sendRecv(out, count, type, peer, 0, in, count, type, peer, 0);
  }

  static void buffers(Intracomm world, int rank, int peer) throws Exception {
    IntBuffer direct = MPI.newIntBuffer(4).position(3).limit(3);
    swap(world, peer, MPI.slice(new int[] {9, rank, 7}, 1), MPI.slice(direct, 2), 2, MPI.INT);
    Checks.same(Checks.ints(direct.clear()), new int[] {0, 0, peer, 7});
    boolean[] flags = {rank % 2 == 0, true, false};
    world.sendRecvReplace(flags, 3, MPI.BOOLEAN, peer, 1, peer, 1);
    Checks.same(flags, new boolean[] {peer % 2 == 0, true, false});

    Path file = Files.write(Path.of("mapped" + rank), new byte[8]);
    try (var channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      swap(
          world,
          peer,
          new long[] {rank + 5},
          channel.map(FileChannel.MapMode.READ_WRITE, 0, 8),
          1,
          MPI.LONG);
      ByteBuffer readOnly = channel.map(FileChannel.MapMode.READ_ONLY, 0, 8);
      Checks.same(readOnly.order(ByteOrder.nativeOrder()).getLong(0), peer + 5L);
      Checks.refused(MPI.ERR_BUFFER, "read-only", () -> world.recv(readOnly, 1, MPI.LONG, peer, 0));
    }
    Status nobody = swap(world, MPI.PROC_NULL, new int[1], new int[1], 1, MPI.INT);
    Checks.same(
        Checks.ints(nobody.getSource(), nobody.getTag(), nobody.getCount(MPI.INT)),
        Checks.ints(MPI.PROC_NULL, MPI.ANY_TAG, 0));
  }

  static final class Particle extends Struct {
    final int charge = addByte();
    final int position = addDouble(2);

    @Override
    protected Data newData() {
      return new Data();
    }

    final class Data extends Struct.Data {
      void set(int value) {
        putByte(charge, (byte) value);
        putDouble(position, 1, value / 2.0);
      }

      String show() {
        return getByte(charge) + " " + getDouble(position, 1);
      }
    }
  }

  static void datatypes(Intracomm world, int rank, int peer) throws Exception {
    Datatype column = Datatype.createVector(3, 1, 2, MPI.INT);
    column.commit();
    Checks.same(Checks.ints(column.getSize(), column.getExtent()), Checks.ints(3, 5));
    int[] matrix = {-1, -1, -1, -1, -1, -1};
    Status part =
        world.sendRecv(
            new int[] {rank, 8}, 2, MPI.INT, peer, 0, MPI.slice(matrix, 1), 1, column, peer, 0);
    Checks.same(matrix, new int[] {-1, peer, -1, 8, -1, -1});
    Checks.same(
        Checks.ints(part.getCount(column), part.getElements(column)),
        Checks.ints(MPI.UNDEFINED, 2));

    byte[] packed = new byte[world.packSize(1, column) + world.packSize(1, MPI.DOUBLE)];
    int end = world.pack(new double[] {2.5}, 1, MPI.DOUBLE, packed, 0);
    world.pack(MPI.slice(matrix, 1), 1, column, packed, end);
    world.sendRecvReplace(packed, packed.length, MPI.PACKED, peer, 0, peer, 0);
    int[] row = new int[3];
    Checks.same(world.unpack(packed, end, row, 3, MPI.INT), packed.length);
    Checks.same(row, new int[] {rank, 8, -1});

    Particle particle = new Particle();
    ByteBuffer out = MPI.newByteBuffer(2 * particle.getExtent());
    byte[] in = new byte[out.capacity()];
    particle.<Particle.Data>getData(out, 1).set(rank);
    swap(world, peer, out, in, 2, particle.getType());
    Checks.same(particle.<Particle.Data>getData(in, 1).show(), peer + " " + peer / 2.0);
  }

  static void habitsFromC(Intracomm world, int rank, int peer) throws Exception {
    int[] halves = {rank, 1, 0};
    world.bSend(halves, 1, MPI.LONG, peer, 0);
    world.recv(MPI.slice(halves, 1), 8, MPI.BYTE, peer, 0);
    Checks.same(halves, new int[] {rank, peer, 1});

    world.sendRecvReplace(halves, halves.length, MPI.CHAR, peer, 0, peer, 0);
    Checks.same(halves[0], peer);

    Datatype backwards = Datatype.createVector(3, 1, -1, MPI.INT);
    backwards.commit();
    IntBuffer direct = MPI.newIntBuffer(3).put(0, new int[] {1, 2, 3});
    world.sendRecv(MPI.slice(direct, 2), 1, backwards, peer, 0, halves, 3, MPI.INT, peer, 0);
    Checks.same(halves, new int[] {3, 2, 1});
    Checks.refused(
        MPI.ERR_COUNT,
        "elements -2",
        () -> world.send(MPI.slice(direct, 1), 1, backwards, peer, 0));

    Checks.same(
        Checks.ints(MPI.INT2.getExtent(), MPI.DOUBLE_COMPLEX.getExtent()), Checks.ints(8, 2));
    Checks.same(MPI.INFO_ENV.get("command") + " " + MPI.INFO_ENV.get("maxprocs"), "Tour 4");
  }

  static void modes(Intracomm world, int rank, int peer) throws Exception {
    byte[] room = new byte[(4 << 18) + MPI.BSEND_OVERHEAD];
    MPI.attachBuffer(room);
    int[] large = new int[1 << 18];
    large[77] = rank;
    world.bSend(large, large.length, MPI.INT, peer, 1);
    large[77] = -1;
    world.recv(large, large.length, MPI.INT, peer, 1);
    Checks.same(large[77], peer);
    Checks.same(MPI.detachBuffer() == room, true);

    Request synchronous = world.isSend(MPI.newIntBuffer(1).put(0, rank), 1, MPI.INT, peer, 2);
    Message message = new Message();
    Checks.same(world.probe(peer, MPI.ANY_TAG).getTag(), 2);
    Checks.same(synchronous.test(), false);
    world.barrier();
    Checks.same(message.mProbe(MPI.ANY_SOURCE, 2, world).getSource(), peer);
    Checks.same(world.iProbe(peer, 2), null);
    message.mRecv(large, 1, MPI.INT);
    Checks.same(large[0], peer);
    synchronous.waitFor();
    Checks.same(message.isNull() && synchronous.isNull(), true);
  }

  static void requests(Intracomm world, int rank, int peer) throws Exception {
    Datatype spaced = Datatype.createResized(MPI.INT, 0, 8);
    spaced.commit();
    IntBuffer out = MPI.newIntBuffer(3);
    IntBuffer in = MPI.newIntBuffer(3);
    Prequest[] pair = {
      world.recvInit(in, 2, spaced, peer, 3), world.sendInit(out, 2, spaced, peer, 3)
    };
    for (int round = 1; round <= 2; round++) {
      out.put(0, new int[] {round, -1, rank});
      Prequest.startAll(pair);
      Checks.same(Request.waitAny(pair) + Request.waitAny(pair), 1);
      Checks.same(Checks.ints(in), new int[] {round, 0, peer});
    }
    Checks.same(Request.waitAny(pair), MPI.UNDEFINED);
    Checks.same(pair[0].isNull(), false);

    Request[] mixed = {world.iRecv(in, 1, MPI.INT, peer, 4), null, world.iBarrier()};
    Checks.same(Request.waitSome(mixed), new int[] {2});
    Checks.same(Request.testAll(mixed), false);
    mixed[0].cancel();
    Checks.same(mixed[0].waitStatus().isCancelled(), true);

    world.iRecv(in, 2, spaced, peer, 5).free();
    swap(world, peer, null, null, 0, MPI.INT);
    world.send(new int[] {6, 7}, 2, MPI.INT, peer, 5);
    swap(world, peer, null, null, 0, MPI.INT);
    Checks.same(Checks.ints(in), new int[] {6, 0, 7});
  }
}
