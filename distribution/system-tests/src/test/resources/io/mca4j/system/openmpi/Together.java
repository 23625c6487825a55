import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import mpi.*;

final class Together {
  static void check(Intracomm world, int rank) throws Exception {
    Datatype spaced = Datatype.createResized(MPI.INT, 0, 8);
    spaced.commit();
    moves(world, rank, spaced);
    reductions(world, rank, spaced);
  }

  static void moves(Intracomm world, int rank, Datatype spaced) throws Exception {
    int[] two = {rank, rank, rank};
    world.bcast(two, 2, spaced, 3);
    Checks.same(two, new int[] {3, rank, 3});

    for (int length : new int[] {3, 5000}) {
      byte[] text = new byte[rank == 1 ? length : 6000];
      java.util.Arrays.fill(text, (byte) rank);
      world.bcast(text, text.length, MPI.BYTE, 1);
      Checks.same(Checks.ints(text[length - 1], text[text.length - 1]), Checks.ints(1, rank));
    }

    int[] all = {rank, 0, rank, 0};
    world.gather(all, 1, MPI.INT, 2);
    Checks.same(all, rank == 2 ? new int[] {0, 1, 2, 3} : new int[] {rank, 0, rank, 0});
    world.scatter(all, 1, MPI.INT, all, 1, MPI.INT, 2);
    Checks.same(all[0], rank);

    int[] counts = {1, 0, 1, 1};
    int[] places = {2, 0, 1, 0};
    int[] wide = new int[5];
    if (rank == 0) {
      world.gatherv(new int[] {10}, 1, MPI.INT, wide, counts, places, spaced, 0);
      Checks.same(wide, new int[] {13, 0, 12, 0, 10});
      world.scatterv(wide, counts, places, spaced, 0);
    } else {
      world.gatherv(new int[] {10 + rank}, counts[rank], MPI.INT, null, null, null, null, 0);
      world.scatterv(wide, counts[rank], MPI.INT, 0);
      Checks.same(wide[0], counts[rank] * (10 + rank));
    }

    IntBuffer each = MPI.newIntBuffer(7).put(2 * rank, rank + 1);
    world.iAllGather(each, 1, spaced).waitFor();
    Checks.same(Checks.ints(each), new int[] {1, 0, 2, 0, 3, 0, 4});
    int[] three = new int[3];
    world.allGatherv(new int[] {rank}, counts[rank], MPI.INT, three, counts, places, MPI.INT);
    Checks.same(three, new int[] {3, 2, 0});

    int[] row = {rank, 10 + rank, 20 + rank, 30 + rank};
    int[] ones = {1, 1, 1, 1};
    Datatype[] types = {MPI.INT, spaced, MPI.INT, spaced};
    world.allToAllw(
        row, ones, new int[] {0, 4, 8, 12}, types, all, ones, new int[] {12, 8, 4, 0}, types);
    Checks.same(all, new int[] {10 * rank + 3, 10 * rank + 2, 10 * rank + 1, 10 * rank});
    world.allToAll(row, 1, MPI.INT, row, 1, MPI.INT);
    Checks.same(row, new int[] {10 * rank, 10 * rank + 1, 10 * rank + 2, 10 * rank + 3});
  }

  /** Writes digits side by side, so the order of ranks shows. An item is digits, gap, scale. */
  static final class Append extends UserFunction {
    @Override
    public void call(Object inVec, Object inOutVec, int count, Datatype type) {
      int[] in = (int[]) inVec;
      int[] inOut = (int[]) inOutVec;
      for (int i = 0; i < 3 * count; i += 3) {
        inOut[i] += in[i] * inOut[i + 2];
        inOut[i + 2] *= in[i + 2];
      }
    }
  }

  static void reductions(Intracomm world, int rank, Datatype spaced) throws Exception {
    int[] values = {rank, -1, 1};
    world.reduce(values, 2, spaced, MPI.SUM, 1);
    Checks.same(values, rank == 1 ? new int[] {6, -1, 4} : new int[] {rank, -1, 1});
    boolean[] flags = {rank == 2, false};
    world.allReduce(flags, 2, MPI.BOOLEAN, MPI.LOR);
    Checks.same(flags, new boolean[] {true, false});
    double[] unit = {0, 1};
    world.allReduce(unit, unit, 1, MPI.DOUBLE_COMPLEX, MPI.PROD);
    Checks.same(DoubleComplex.get(unit).getReal(), 1.0);

    ByteBuffer pairs = MPI.newByteBuffer(2 * MPI.doubleInt.getExtent());
    DoubleInt.Data second = MPI.doubleInt.getData(pairs, 1);
    second.putValue(rank % 2);
    second.putIndex(rank);
    world.iAllReduce(pairs, 2, MPI.DOUBLE_INT, MPI.MAXLOC).waitFor();
    Checks.same(second.getValue() + " " + second.getIndex(), "1.0 1");

    Datatype item = Datatype.createVector(2, 1, 2, MPI.INT);
    item.commit();
    Op append = new Op(new Append(), false);
    int[] digits = new int[3];
    world.allReduce(new int[] {rank + 1, -1, 10}, digits, 1, item, append);
    Checks.same(digits, new int[] {1234, 0, 10000});
    world.scan(new int[] {rank + 1, -1, 10}, digits, 1, item, append);
    Checks.same(digits[0], new int[] {1, 12, 123, 1234}[rank]);
    int[] before = {rank + 1};
    world.exScan(before, 1, MPI.INT, MPI.PROD);
    Checks.same(before[0], new int[] {1, 1, 2, 6}[rank]);
    int[] shares = {1, 2, 3, 4};
    world.reduceScatterBlock(shares, 1, MPI.INT, MPI.SUM);
    Checks.same(shares[0], 4 * (rank + 1));
  }
}
