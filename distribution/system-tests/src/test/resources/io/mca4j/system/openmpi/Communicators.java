import java.nio.IntBuffer;
import mpi.*;

final class Communicators {
  static void check(Intracomm world, int rank) throws Exception {
    int key = Comm.createKeyval();
    world.setAttr(key, "kept");
    Intracomm copy = world.iDup();
    copy.getRequest().waitFor();
    Checks.same(copy.getAttr(key), "kept");
    Checks.same(Comm.compare(world, copy), MPI.CONGRUENT);
    Checks.same(Comm.compare(world, world.split(0, -rank)), MPI.SIMILAR);
    Checks.same(world.splitType(Comm.TYPE_SHARED, -rank, MPI.INFO_NULL).getRank(), 3 - rank);
    Checks.same(world.split(rank == 0 ? MPI.UNDEFINED : 1, 0).isNull(), rank == 0);
    Intracomm some = world.create(world.getGroup().rangeIncl(new int[][] {{3, 0, -2}}));
    Checks.same(some.isNull() ? -1 : some.getRank(), new int[] {-1, 1, -1, 0}[rank]);
    copy.free();
    Checks.refused(MPI.ERR_COMM, "freed", copy::barrier);
    twoGroups(world, rank);
    topologies(world, rank);
  }

  /** Rank 2 is one group, and the others are the other. */
  static void twoGroups(Intracomm world, int rank) throws Exception {
    boolean alone = rank == 2;
    Intracomm side = world.split(alone ? 0 : 1, 0);
    Intercomm both = world.createIntercomm(side, 0, alone ? 0 : 2, 9).dup();
    Checks.same(
        Checks.ints(both.getRank(), both.getRemoteSize()),
        Checks.ints(side.getRank(), alone ? 3 : 1));
    int[] value = {rank};
    if (rank == 3) {
      both.send(value, 1, MPI.INT, 0, 0);
    } else if (alone) {
      Checks.same(both.recv(value, 1, MPI.INT, MPI.ANY_SOURCE, 0).getSource(), 2);
    }
    value[0] = rank;
    both.bcast(value, 1, MPI.INT, alone ? 1 : rank == 1 ? MPI.ROOT : MPI.PROC_NULL);
    Checks.same(value[0], alone ? 1 : rank);
    IntBuffer sum = MPI.newIntBuffer(1);
    both.iAllReduce(MPI.newIntBuffer(1).put(0, rank), sum, 1, MPI.INT, MPI.SUM).waitFor();
    Checks.same(sum.get(0), alone ? 4 : 2);
    int[] all = new int[3];
    both.gather(new int[] {rank}, 1, MPI.INT, all, 1, MPI.INT, alone ? MPI.ROOT : 0);
    Checks.same(all, alone ? new int[] {0, 1, 3} : new int[3]);
    both.reduceScatter(
        new int[] {1, 2, 3}, all, alone ? new int[] {3} : new int[] {1, 1, 1}, MPI.INT, MPI.SUM);
    Checks.same(all, alone ? new int[] {3, 6, 9} : new int[] {side.getRank() + 1, 0, 0});
    Checks.same(both.merge(!alone).getRank(), new int[] {1, 2, 0, 3}[rank]);
  }

  static void topologies(Intracomm world, int rank) throws Exception {
    int[] dims = new int[2];
    CartComm.createDims(4, dims);
    CartComm grid = world.createCart(dims, new boolean[] {true, false}, false).dup();
    Checks.same(grid.getCoords(rank), new int[] {rank / 2, rank % 2});
    Checks.same(grid.shift(1, 1).getRankDest(), rank % 2 == 0 ? rank + 1 : MPI.PROC_NULL);
    Checks.same(grid.sub(new boolean[] {false, true}).getTopo().getCoord(0), rank % 2);
    int[] in = {-1, -1, -1, -1};
    grid.neighborAllToAll(new int[] {0, 1, 2, 3}, 1, MPI.INT, in, 1, MPI.INT);
    Checks.same(in, rank % 2 == 0 ? new int[] {1, 0, -1, 2} : new int[] {1, 0, 3, -1});

    GraphComm path = world.createGraph(new int[] {1, 3, 4}, new int[] {1, 0, 2, 1}, false);
    Checks.same(path.isNull(), rank == 3);
    if (rank < 3) {
      int[] around = path.getNeighbors(rank);
      IntBuffer got = MPI.newIntBuffer(around.length);
      path.iNeighborAllGather(MPI.newIntBuffer(1).put(0, rank), 1, MPI.INT, got, 1, MPI.INT)
          .waitFor();
      Checks.same(Checks.ints(got), around);
    }

    int[] opposite = {(rank + 2) % 4};
    GraphComm ring =
        world.createDistGraph(
            opposite,
            new int[] {1},
            new int[] {(rank + 3) % 4},
            new int[] {rank},
            MPI.INFO_NULL,
            false);
    DistGraphNeighbors own = ring.getDistGraphNeighbors();
    Checks.same(
        Checks.ints(own.getSource(0), own.getDestination(0), own.getDestinationWeight(0)),
        Checks.ints((rank + 3) % 4, (rank + 1) % 4, opposite[0]));
    Checks.same(ring.getTopology(), MPI.DIST_GRAPH);
  }
}
