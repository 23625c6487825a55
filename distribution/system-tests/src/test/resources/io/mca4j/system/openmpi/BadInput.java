import mpi.*;

final class BadInput {
  static void check(Intracomm world, int rank) throws Exception {
    int[] four = new int[4];
    Datatype raw = Datatype.createContiguous(2, MPI.INT);
    Checks.refused(MPI.ERR_COUNT, "count 5", () -> world.send(four, 5, MPI.INT, 0, 0));
    Checks.refused(MPI.ERR_COUNT, "count", () -> world.recv(MPI.slice(four, 2), 3, MPI.INT, 0, 0));
    Checks.refused(
        MPI.ERR_COUNT, "count", () -> world.iSend(MPI.newIntBuffer(1), 2, MPI.INT, 0, 0));
    Checks.refused(MPI.ERR_COUNT, "-1", () -> world.send(four, -1, MPI.INT, 0, 0));
    Checks.refused(MPI.ERR_BUFFER, "buf is null", () -> world.send(null, 1, MPI.INT, 0, 0));
    Checks.refused(MPI.ERR_BUFFER, "String", () -> world.send("text", 1, MPI.CHAR, 0, 0));
    Checks.refused(
        MPI.ERR_BUFFER, "attached", () -> world.bSend(new int[2000], 2000, MPI.INT, 0, 0));
    Checks.refused(MPI.ERR_TYPE, "MPI_FLOAT", () -> world.send(four, 4, MPI.FLOAT, 0, 0));
    Checks.refused(MPI.ERR_TYPE, "MPI_DOUBLE", () -> world.recv(four, 3, MPI.DOUBLE, 0, 0));
    Checks.refused(MPI.ERR_TYPE, "MPI_FLOAT", () -> world.allReduce(four, 1, MPI.FLOAT, MPI.SUM));
    Checks.refused(MPI.ERR_TYPE, "committed", () -> world.send(four, 1, raw, 0, 0));
    Checks.refused(MPI.ERR_TYPE, "datatype", () -> world.bcast(four, 1, MPI.DATATYPE_NULL, 0));
    Checks.refused(MPI.ERR_TYPE, "predefined", MPI.INT::free);
    Checks.refused(MPI.ERR_RANK, "dest", () -> world.send(four, 1, MPI.INT, 4, 0));
    Checks.refused(MPI.ERR_RANK, "source", () -> world.probe(-7, 0));
    Checks.refused(MPI.ERR_TAG, "tag", () -> world.send(four, 1, MPI.INT, 0, MPI.ANY_TAG));
    Checks.refused(MPI.ERR_ROOT, "root", () -> world.bcast(four, 1, MPI.INT, 4));
    Checks.refused(
        MPI.ERR_OP, "MPI_BAND", () -> world.allReduce(new double[1], 1, MPI.DOUBLE, MPI.BAND));
    Checks.refused(
        MPI.ERR_COUNT, "recvbuf", () -> world.allGather(four, 2, MPI.INT, new int[7], 2, MPI.INT));
    Checks.refused(
        MPI.ERR_COUNT, "counts", () -> world.allGatherv(four, new int[3], four, MPI.INT));
    Checks.refused(MPI.ERR_TRUNCATE, "outbuf", () -> world.pack(four, 4, MPI.INT, new byte[16], 1));
    Checks.refused(MPI.ERR_RANK, "twice", () -> world.getGroup().incl(new int[] {1, 1}));
    Checks.refused(
        MPI.ERR_DIMS, "dims", () -> world.createCart(new int[] {5}, new boolean[1], false));
    Checks.refused(
        MPI.ERR_TOPOLOGY,
        "topology",
        () -> world.neighborAllGather(four, 1, MPI.INT, four, 1, MPI.INT));
    Checks.refused(MPI.ERR_KEYVAL, "keyval", () -> world.setAttr(MPI.TAG_UB, 1));
    Checks.refused(MPI.ERR_INFO_NOKEY, "absent", () -> new Info().delete("absent"));
    Checks.refused(MPI.ERR_UNSUPPORTED_OPERATION, "openPort", Intracomm::openPort);
    Checks.refused(
        MPI.ERR_UNSUPPORTED_OPERATION, "spawn", () -> world.spawn("x", null, 1, null, 0, null));

    int peer = rank ^ 1;
    world.send(four, 4, MPI.INT, peer, 0);
    world.send(four, 4, MPI.INT, peer, 0);
    Checks.refused(MPI.ERR_TRUNCATE, "count 3", () -> world.recv(four, 3, MPI.INT, peer, 0));
    Request tooShort = world.iRecv(MPI.newIntBuffer(4), 2, MPI.INT, peer, 0);
    Checks.refused(MPI.ERR_TRUNCATE, "count 2", tooShort::waitFor);
    int[] survivors = {1};
    world.allReduce(survivors, 1, MPI.INT, MPI.SUM);
    Checks.same(survivors[0], 4);
  }
}
