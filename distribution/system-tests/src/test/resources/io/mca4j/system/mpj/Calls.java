import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.stream.IntStream;
import mpi.*;

/** Three ranks use every part of MPJ Express's API, with its habits and with bad input. */
public class Calls {
  record Word(String text) implements Serializable {}

  static Intracomm world;
  static int me;
  static int next;
  static int previous;
  static int checks;

  static void same(Object actual, Object expected) {
    checks++;
    if (!Objects.deepEquals(actual, expected)) {
      throw new AssertionError(Arrays.deepToString(new Object[] {"rank " + me, actual, expected}));
    }
  }

  static void fails(String errorClass, String argument, Runnable call) {
    checks++;
    try {
      call.run();
    } catch (MPIException e) {
      if (e.getMessage().startsWith("MPI_ERR_" + errorClass) && e.getMessage().contains(argument)) {
        return;
      }
      throw e;
    }
    throw new AssertionError("No " + errorClass + " for " + argument);
  }

  static int[] ints(int... values) {
    return values;
  }

  public static void main(String[] args) throws Exception {
    fails("OTHER", "before MPI.Init", () -> MPI.COMM_WORLD.Barrier());
    fails("OTHER", "before MPI.Init", () -> MPI.COMM_WORLD.Rank());
    String[] own = MPI.Init(args);
    world = MPI.COMM_WORLD;
    me = world.Rank();
    next = (me + 1) % 3;
    previous = (me + 2) % 3;
    same(args, new String[] {"" + me, "3", "mca4j", "first"});
    same(own, new String[] {"first"});
    for (Runnable part :
        List.<Runnable>of(
            Calls::habits,
            Calls::requests,
            Calls::datatypes,
            Calls::objects,
            Calls::collectives,
            Calls::communicators,
            Calls::topologies,
            Calls::badInput)) {
      part.run();
      world.Barrier();
    }
    int[] last = new int[50_000];
    if (me == 0) {
      last[49_999] = 7;
      world.Isend(last, 0, last.length, MPI.INT, 1, 0); // Nobody waits for it.
    } else if (me == 1) {
      world.Recv(last, 0, last.length, MPI.INT, 0, 0);
      same(last[49_999], 7);
    }
    world.Send(last, 0, 30_000, MPI.INT, next, 1); // Nobody receives these two.
    world.Send(new Object[] {last}, 0, 1, MPI.OBJECT, next, 1);
    MPI.Finalize();
    same(MPI.Initialized(), false);
    same(MPI.Wtime() > 0, true);
    fails("OTHER", "after MPI.Finalize", () -> world.Send(last, 0, 1, MPI.INT, next, 0));
    System.out.println("rank " + world.Rank() + " of " + world.Size() + " went on");
  }

  static void habits() {
    for (int bytes : ints(0, 8192, 8193, 65_537, 131_072)) {
      byte[] out = new byte[bytes];
      byte[] in = new byte[bytes];
      for (int round = 0; round < 3; round++) {
        Arrays.fill(out, (byte) (me + round));
        world.Send(out, 0, bytes, MPI.BYTE, next, 1); // All send before any receives.
      }
      world.Isend(out, 0, bytes, MPI.BYTE, next, 2).Wait();
      world.Barrier();
      for (int round = 0; round < 3; round++) {
        world.Recv(in, 0, bytes, MPI.BYTE, previous, 1);
        Arrays.fill(out, (byte) (previous + round));
        same(in, out);
      }
      same(world.Recv(in, 0, bytes, MPI.BYTE, previous, 2).count, bytes);
    }
    int[] large = new int[300_000];
    large[299_999] = 1;
    Request sent = world.Isend(large, 0, large.length, MPI.INT, next, 3);
    large[299_999] = 2;
    world.Barrier();
    world.Recv(large, 0, large.length, MPI.INT, previous, 3);
    same(large[299_999], 1);
    sent.Wait();
    for (int tag : ints(-1, -7, Integer.MAX_VALUE, (Integer) world.Attr_get(MPI.TAG_UB))) {
      world.Send(ints(9, me, me), 1, 2, MPI.INT, next, tag);
      same(world.Probe(previous, tag).Get_count(MPI.INT), 2);
      int[] in = new int[4];
      Status status = world.Recv(in, 1, 3, MPI.INT, MPI.ANY_SOURCE, MPI.ANY_TAG);
      same(in, ints(0, previous, previous, 0));
      same(ints(status.source, status.tag, status.count, status.numEls), ints(previous, tag, 2, 2));
    }
    world.Send(large, 0, 1, MPI.INT, MPI.PROC_NULL, 0);
    same(world.Recv(large, 0, 1, MPI.INT, MPI.PROC_NULL, 0).source, MPI.PROC_NULL);
    boolean[] flags = {false, me == 0, true};
    world.Sendrecv_replace(flags, 1, 2, MPI.BOOLEAN, next, 4, previous, 4);
    same(flags, new boolean[] {false, previous == 0, true});
  }

  static void requests() {
    int[] in = new int[3];
    Request[] requests = {
      null,
      MPI.REQUEST_NULL,
      world.Irecv(in, 0, 1, MPI.INT, previous, 5),
      world.Irecv(in, 1, 1, MPI.INT, previous, 6)
    };
    same(Request.Testany(requests), null);
    same(Request.Testall(requests), null);
    same(Request.Testsome(requests).length, 0);
    same(world.Iprobe(previous, 5), null);
    world.Barrier();
    world.Ssend(ints(6), 0, 1, MPI.INT, next, 6);
    same(Request.Waitany(requests).index, 3);
    same(requests[3].Is_null(), true);
    world.Barrier();
    world.Rsend(ints(5), 0, 1, MPI.INT, next, 5);
    same(Request.Waitsome(requests)[0].index, 2);
    same(in, ints(5, 6, 0));
    same(Request.Waitany(requests).index, MPI.UNDEFINED);
    same(Request.Testany(requests), null);
    Request withdrawn = world.Irecv(in, 0, 1, MPI.INT, previous, 99);
    withdrawn.Cancel();
    same(withdrawn.Wait().Test_cancelled(), true);

    MPI.Buffer_attach(ByteBuffer.allocate(2 * (world.Pack_size(1, MPI.INT) + MPI.BSEND_OVERHEAD)));
    int[] out = new int[1];
    Prequest[] both = {
      world.Bsend_init(out, 0, 1, MPI.INT, next, 7), world.Recv_init(in, 2, 1, MPI.INT, previous, 7)
    };
    for (int round = 1; round < 3; round++) {
      out[0] = round;
      Prequest.Startall(both);
      same(Request.Waitall(both)[1].source, previous);
      same(in[2], round);
    }
    MPI.Buffer_detach();
  }

  static void datatypes() {
    Datatype column = Datatype.Vector(3, 1, 3, MPI.DOUBLE); // Never committed.
    same(ints(column.Size(), column.Extent(), column.Lb(), column.Ub()), ints(3, 7, 0, 7));
    double[] got = new double[3];
    double[] matrix = IntStream.range(0, 9).asDoubleStream().toArray();
    Status status =
        world.Sendrecv(matrix, 1, 1, column, next, 0, got, 0, 3, MPI.DOUBLE, previous, 0);
    same(got, new double[] {1, 4, 7});
    same(ints(status.Get_count(column), status.Get_elements(column)), ints(1, 3));
    same(status.Get_count(MPI.DOUBLE2), MPI.UNDEFINED);
    Datatype empty = Datatype.Contiguous(0, MPI.DOUBLE);
    world.Send(matrix, 0, 5, empty, next, 0);
    status = world.Recv(got, 0, 5, empty, previous, 0);
    same(ints(status.Get_count(empty), status.Get_elements(empty)), ints(5, MPI.UNDEFINED));
    same(Datatype.Hvector(3, 2, 5, MPI.INT2).Extent(), 14);
    same(Datatype.Hindexed(ints(1, 2), ints(3, 7), MPI.INT2).Lb(), 3);
    same(Datatype.Indexed(ints(1, 2), ints(3, 7), MPI.INT2).Ub(), 18);
    Datatype narrow = Datatype.Struct(ints(1, 1), ints(0, 1), new Datatype[] {column, MPI.UB});
    world.Scatter(matrix, 0, 1, narrow, got, 0, 3, MPI.DOUBLE, 0);
    same(got, new double[] {me, me + 3, me + 6});

    mpjbuf.Buffer packed =
        new mpjbuf.Buffer(mpjbuf.BufferFactory.create(16), MPI.SEND_OVERHEAD, 16);
    int end = world.Pack(matrix, 2, 1, column, packed, 0);
    end = world.Pack(new Word[] {new Word("from " + me)}, 0, 1, MPI.OBJECT, packed, end);
    end = world.Pack(new char[] {'a', 'b'}, 1, 1, MPI.CHAR, packed, end);
    world.Send(packed, 0, end, MPI.PACKED, next, 1);
    mpjbuf.Buffer arrived = new mpjbuf.Buffer(16);
    world.Recv(arrived, 0, world.Probe(previous, 1).Get_count(MPI.PACKED), MPI.PACKED, previous, 1);
    Word[] word = new Word[1];
    char[] letter = new char[1];
    int position = world.Unpack(arrived, 0, got, 0, 3, MPI.DOUBLE);
    position = world.Unpack(arrived, position, word, 0, 1, MPI.OBJECT);
    same(world.Unpack(arrived, position, letter, 0, 1, MPI.CHAR), end);
    same(
        new Object[] {got, word[0].text(), letter[0]},
        new Object[] {new double[] {2, 5, 8}, "from " + previous, 'b'});
  }

  static void objects() {
    int[][] rows = {{0}, new int[100_000], {me, me}, null};
    int[][] got = new int[5][];
    Request pending = world.Irecv(got, 1, 4, MPI.OBJECT, previous, 0);
    world.Send(rows, 1, 3, MPI.OBJECT, next, 0);
    same(pending.Wait().Get_count(MPI.OBJECT), 3);
    same(got, new int[][] {null, rows[1], {previous, previous}, null, null});
    Object[] list = {me == 1 ? new ArrayList<>(List.of(new Word("x"))) : null};
    world.Bcast(list, 0, 1, MPI.OBJECT, 1);
    same(list[0], List.of(new Word("x")));
    Word[] mine = {null, new Word("" + me)};
    Word[] all = new Word[3];
    world.Allgather(mine, 1, 1, MPI.OBJECT, all, 0, 1, MPI.OBJECT);
    same(all, new Word[] {new Word("0"), new Word("1"), new Word("2")});
    Op join =
        new Op(
            new User_function() {
              @Override
              public void Call(
                  Object in, int inAt, Object inOut, int inOutAt, int count, Datatype type) {
                same(type, MPI.OBJECT);
                Word[] left = (Word[]) in;
                Word[] right = (Word[]) inOut;
                for (int i = 0; i < count; i++) {
                  right[inOutAt + i] = new Word(left[inAt + i].text() + right[inOutAt + i].text());
                }
              }
            },
            false);
    world.Allreduce(mine, 1, all, 2, 1, MPI.OBJECT, join);
    same(all[2].text(), "012");
    world.Scan(mine, 1, all, 0, 1, MPI.OBJECT, join);
    same(all[0].text(), "012".substring(0, me + 1));
  }

  static void collectives() {
    int[] values = {me, me, me};
    world.Bcast(values, 0, me == 1 ? 2 : 3, MPI.INT, 1);
    same(values, ints(1, 1, me));
    boolean[] flags = new boolean[9000];
    Arrays.fill(flags, me == 2);
    world.Bcast(flags, 1, me == 2 ? 8000 : 8999, MPI.BOOLEAN, 2);
    same(
        new boolean[] {flags[0], flags[8000], flags[8001]}, new boolean[] {me == 2, true, me == 2});
    int[] part = new int[3];
    int[] whole = me == 0 ? ints(9, 1, 2, 3, 4) : null;
    world.Scatter(whole, 1, 1, MPI.INT, part, 0, 3, MPI.INT, 0);
    same(part, ints(me + 1, 0, 0));
    int[] counts = {1, 0, 2};
    int[] displacements = {3, 0, 0};
    world.Scatterv(
        whole, 1, me == 0 ? counts : null, displacements, MPI.INT, part, 1, 2, MPI.INT, 0);
    same(part, new int[][] {{1, 4, 0}, {2, 0, 0}, {3, 1, 2}}[me]);
    int[] gathered = new int[4];
    world.Gatherv(part, 1, counts[me], MPI.INT, gathered, 0, counts, displacements, MPI.INT, 2);
    same(gathered, me == 2 ? ints(1, 2, 0, 4) : new int[4]);
    world.Allgatherv(part, 1, counts[me], MPI.INT, gathered, 0, counts, displacements, MPI.INT);
    same(gathered, ints(1, 2, 0, 4));
    world.Gather(part, 0, 1, MPI.INT, me == 0 ? part : null, 0, 1, MPI.INT, 0);
    same(part[me == 0 ? 2 : 0], me == 0 ? 3 : me + 1);
    values = ints(me, 10 + me, 20 + me);
    world.Alltoall(values, 0, 1, MPI.INT, part, 0, 1, MPI.INT);
    same(part, ints(10 * me, 10 * me + 1, 10 * me + 2));
    world.Alltoallv(
        values,
        0,
        ints(1, 1, 1),
        ints(0, 1, 2),
        MPI.INT,
        part,
        0,
        ints(1, 1, 1),
        ints(2, 1, 0),
        MPI.INT);
    same(part, ints(10 * me + 2, 10 * me + 1, 10 * me));
    world.Reduce_scatter(values, 0, part, 1, ints(1, 1, 1), MPI.INT, MPI.MAX);
    same(part[1], 10 * me + 2);
    world.Allreduce(values, 0, values, 0, 3, MPI.INT, MPI.SUM);
    same(values, ints(3, 33, 63));
    double[] best = new double[2];
    world.Reduce(new double[] {me == 1 ? 5 : 2, me}, 0, best, 0, 1, MPI.DOUBLE2, MPI.MAXLOC, 0);
    same(best, me == 0 ? new double[] {5, 1} : new double[2]);
    boolean[] any = new boolean[1];
    world.Allreduce(new boolean[] {me == 2}, 0, any, 0, 1, MPI.BOOLEAN, MPI.LOR);
    same(any[0], true);
  }

  static void communicators() {
    Group all = world.Group();
    Group ends = all.Incl(ints(2, 0));
    same(Group.Translate_ranks(all, ints(0, 1, 2), ends), ints(1, MPI.UNDEFINED, 0));
    same(Group.Compare(ends, all.Range_excl(new int[][] {{1, 1, 1}})), MPI.SIMILAR);
    same(Group.Compare(Group.Difference(ends, all), MPI.GROUP_EMPTY), MPI.IDENT);
    Intracomm made = world.Create(ends);
    same(ints(made.Rank(), made.Size()), ints(ints(1, MPI.UNDEFINED, 0)[me], 2));
    if (me == 1) {
      fails("COMM", "comm", made::Barrier);
    } else {
      made.Barrier();
    }
    made.Free();
    same(world.Split(me == 0 ? MPI.UNDEFINED : 1, 0) == null, me == 0);
    same(Comm.Compare(world, (Comm) world.clone()), MPI.CONGRUENT);
    Intracomm side = world.Split(me == 0 ? -5 : Integer.MAX_VALUE - 4, -me);
    Intercomm bridge = world.Create_intercomm(side, 0, me == 0 ? 2 : 0, 1);
    same(bridge.Test_inter(), true);
    same(bridge.Remote_size(), me == 0 ? 2 : 1);
    same(bridge.Merge(me == 0).Rank(), 2 - me);
    same(MPI.COMM_SELF.Size(), 1);
  }

  static void topologies() {
    int[] dims = new int[2];
    Cartcomm.Dims_create(3, dims);
    Cartcomm grid = world.Create_cart(dims, new boolean[] {false, true}, false);
    same(grid.Get().coords, ints(me, 0));
    same(grid.Rank(ints(2, 5)), 2);
    ShiftParms shift = grid.Shift(0, 1);
    same(
        ints(shift.rank_source, shift.rank_dest),
        ints(me == 0 ? MPI.PROC_NULL : me - 1, me == 2 ? MPI.PROC_NULL : me + 1));
    same(grid.Sub(new boolean[] {false, true}).Size(), 1);
    same(((Comm) grid.clone()).Topo_test(), MPI.CART);
    Graphcomm pair = world.Create_graph(ints(1, 2), ints(1, 0), false);
    same(pair == null ? null : pair.Neighbours(me), me == 2 ? null : ints(1 - me));
  }

  static void badInput() {
    int[] three = new int[3];
    fails("COUNT", "count 4", () -> world.Send(three, 0, 4, MPI.INT, next, 0));
    fails("COUNT", "count", () -> world.Recv(three, 0, -1, MPI.INT, next, 0));
    fails("BUFFER", "offset 4", () -> world.Irecv(three, 4, 1, MPI.INT, next, 0));
    fails("BUFFER", "offset", () -> world.Isend(three, -1, 1, MPI.INT, next, 0));
    fails("BUFFER", "buf is null", () -> world.Send(null, 0, 1, MPI.INT, next, 0));
    fails("BUFFER", "String", () -> world.Send("text", 0, 1, MPI.OBJECT, next, 0));
    fails("TYPE", "datatype", () -> world.Send(three, 0, 1, MPI.DOUBLE, next, 0));
    fails("TYPE", "datatype", () -> world.Send(three, 0, 1, MPI.OBJECT, next, 0));
    fails("TYPE", "datatype", () -> world.Send(three, 0, 1, null, next, 0));
    fails(
        "TYPE",
        "types",
        () -> Datatype.Struct(ints(1, 1), ints(0, 1), new Datatype[] {MPI.INT, MPI.LONG}));
    fails("TYPE", "buf", () -> world.Send(new Object[] {new Object()}, 0, 1, MPI.OBJECT, next, 0));
    fails("RANK", "dest", () -> world.Send(three, 0, 1, MPI.INT, 3, 0));
    fails("RANK", "source", () -> world.Recv(three, 0, 1, MPI.INT, -1, 0));
    fails("TAG", "ANY_TAG", () -> world.Send(three, 0, 1, MPI.INT, next, MPI.ANY_TAG));
    fails("ROOT", "root", () -> world.Bcast(three, 0, 1, MPI.INT, 3));
    Intracomm twoRoots = (Intracomm) world.clone();
    twoRoots.Bcast(three, 0, 1, MPI.INT, me == 1 ? 1 : 0);
    if (me == 1) { // What rank 0 sent in the first call is not this call's result.
      fails("NOT_SAME", "root is 0", () -> twoRoots.Bcast(three, 0, 1, MPI.INT, 0));
    } else {
      twoRoots.Bcast(three, 0, 1, MPI.INT, 0);
    }
    Intracomm twoCalls = (Intracomm) world.clone();
    if (me == 0) {
      twoCalls.Scatter(three, 0, 1, MPI.INT, new int[1], 0, 1, MPI.INT, 0);
    } else {
      fails("NOT_SAME", "another collective", () -> twoCalls.Bcast(three, 0, 1, MPI.INT, 0));
    }
    fails("COUNT", "recvbuf", () -> world.Allreduce(three, 0, new int[1], 0, 3, MPI.INT, MPI.SUM));
    fails("OP", "op", () -> world.Allreduce(three, 0, three, 0, 3, MPI.INT, MPI.MAXLOC));
    int[] large = new int[1 << 20];
    fails("BUFFER", "attached", () -> world.Bsend(large, 0, large.length, MPI.INT, next, 0));
    fails("TRUNCATE", "inbuf", () -> world.Unpack(new mpjbuf.Buffer(0), 0, three, 0, 1, MPI.INT));
    fails("OTHER", "twice", () -> MPI.Init(new String[0]));
    world.Send(three, 0, 3, MPI.INT, next, 1);
    fails("TRUNCATE", "count 2", () -> world.Recv(three, 0, 2, MPI.INT, previous, 1));
    world.Send(three, 0, 2, MPI.INT, next, 2);
    fails("TYPE", "objects", () -> world.Recv(new Object[1], 0, 1, MPI.OBJECT, previous, 2));
    world.Send(new Object[] {"text"}, 0, 1, MPI.OBJECT, next, 3);
    fails("TYPE", "String", () -> world.Recv(new Word[1], 0, 1, MPI.OBJECT, previous, 3));
  }
}
