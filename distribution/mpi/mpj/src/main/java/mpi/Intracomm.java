package mpi;

import io.mca4j.framework.McaException;
import io.mca4j.mpi.core.Blocks;
import io.mca4j.mpi.core.CartTopology;
import io.mca4j.mpi.core.GraphTopology;
import io.mca4j.mpi.core.MpiComm;
import io.mca4j.mpi.core.MpiType;
import io.mca4j.mpi.mpj.Numbering;
import org.jspecify.annotations.Nullable;

/** A communicator of one group, and its collective calls. */
public class Intracomm extends Comm {
  Intracomm(MpiComm core) {
    super(core);
  }

  public static int Compare(Comm comm1, Comm comm2) throws MPIException {
    return Comm.Compare(comm1, comm2);
  }

  @Override
  public Object clone() throws MPIException {
    return new Intracomm(Calls.call(core::duplicate));
  }

  /** Returns null for the colour {@link MPI#UNDEFINED}. Any other number is a colour. */
  public @Nullable Intracomm Split(int color, int key) throws MPIException {
    Intracomm made = new Intracomm(Calls.call(() -> core.splitByAnyColor(color, key)));
    if (color == Numbering.UNDEFINED) {
      made.Free();
      return null;
    }
    return made;
  }

  /**
   * A rank outside the group gets a communicator that cannot communicate, in which its rank is
   * {@link MPI#UNDEFINED}.
   */
  public Intracomm Create(Group members) throws MPIException {
    Intracomm made = new Intracomm(Calls.call(() -> core.create(Group.core(members))));
    made.describe(Group.core(members));
    return made;
  }

  /** Returns null to a rank outside the grid. Ranks are never reordered. */
  public @Nullable Cartcomm Create_cart(int[] dims, boolean[] periods, boolean reorder)
      throws MPIException {
    MpiComm made = Calls.call(() -> CartTopology.create(core, dims, periods));
    return made.isNull() ? null : new Cartcomm(made);
  }

  /** Returns null to a rank outside the graph. Ranks are never reordered. */
  public @Nullable Graphcomm Create_graph(int[] index, int[] edges, boolean reorder) {
    MpiComm made = Calls.call(() -> GraphTopology.create(core, index, edges));
    return made.isNull() ? null : new Graphcomm(made);
  }

  public void Barrier() throws MPIException {
    try {
      core.blocking().barrier();
    } catch (McaException e) {
      throw Calls.failure(e);
    }
  }

  /** The other ranks may give a larger count than the root. */
  public void Bcast(@Nullable Object buf, int offset, int count, Datatype datatype, int root)
      throws MPIException {
    try {
      core.blocking()
          .broadcast(
              Packing.array(buf, offset, count), offset, count, Datatype.core(datatype), root);
    } catch (McaException e) {
      throw Calls.failure(e);
    }
  }

  public void Gather(
      @Nullable Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    try {
      core.blocking()
          .gather(
              blocks(sendbuf, sendoffset, sendcount, sendtype, "sendbuf"),
              blocks(recvbuf, recvoffset, recvcount, recvtype, "recvbuf"),
              false,
              root);
    } catch (McaException e) {
      throw Calls.failure(e);
    }
  }

  /** The root may give larger counts than it is sent. */
  public void Gatherv(
      @Nullable Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvoffset,
      int[] recvcounts,
      int[] rdispls,
      Datatype recvtype,
      int root)
      throws MPIException {
    try {
      core.linear()
          .gather(
              blocks(sendbuf, sendoffset, sendcount, sendtype, "sendbuf"),
              Blocks.of(recvbuf, recvoffset, recvcounts, rdispls, atRoot(recvtype), "recvbuf"),
              true,
              root);
    } catch (McaException e) {
      throw Calls.failure(e);
    }
  }

  /** A rank may give a larger count than it is sent. */
  public void Scatter(
      @Nullable Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    try {
      core.linear()
          .scatter(
              blocks(sendbuf, sendoffset, sendcount, sendtype, "sendbuf"),
              blocks(recvbuf, recvoffset, recvcount, recvtype, "recvbuf"),
              false,
              root);
    } catch (McaException e) {
      throw Calls.failure(e);
    }
  }

  /** A rank may give a larger count than it is sent. */
  public void Scatterv(
      @Nullable Object sendbuf,
      int sendoffset,
      int[] sendcounts,
      int[] sdispls,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    try {
      core.linear()
          .scatter(
              Blocks.of(sendbuf, sendoffset, sendcounts, sdispls, atRoot(sendtype), "sendbuf"),
              blocks(recvbuf, recvoffset, recvcount, recvtype, "recvbuf"),
              true,
              root);
    } catch (McaException e) {
      throw Calls.failure(e);
    }
  }

  public void Allgather(
      @Nullable Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    try {
      core.blocking()
          .allGather(
              blocks(sendbuf, sendoffset, sendcount, sendtype, "sendbuf"),
              blocks(recvbuf, recvoffset, recvcount, recvtype, "recvbuf"));
    } catch (McaException e) {
      throw Calls.failure(e);
    }
  }

  public void Allgatherv(
      @Nullable Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvoffset,
      int[] recvcounts,
      int[] rdispls,
      Datatype recvtype)
      throws MPIException {
    try {
      core.blocking()
          .allGather(
              blocks(sendbuf, sendoffset, sendcount, sendtype, "sendbuf"),
              Blocks.of(recvbuf, recvoffset, recvcounts, rdispls, atRoot(recvtype), "recvbuf"));
    } catch (McaException e) {
      throw Calls.failure(e);
    }
  }

  public void Alltoall(
      @Nullable Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    try {
      core.blocking()
          .allToAll(
              blocks(sendbuf, sendoffset, sendcount, sendtype, "sendbuf"),
              blocks(recvbuf, recvoffset, recvcount, recvtype, "recvbuf"));
    } catch (McaException e) {
      throw Calls.failure(e);
    }
  }

  public void Alltoallv(
      @Nullable Object sendbuf,
      int sendoffset,
      int[] sendcounts,
      int[] sdispls,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvoffset,
      int[] recvcounts,
      int[] rdispls,
      Datatype recvtype)
      throws MPIException {
    try {
      core.blocking()
          .allToAll(
              Blocks.of(sendbuf, sendoffset, sendcounts, sdispls, atRoot(sendtype), "sendbuf"),
              Blocks.of(recvbuf, recvoffset, recvcounts, rdispls, atRoot(recvtype), "recvbuf"));
    } catch (McaException e) {
      throw Calls.failure(e);
    }
  }

  public void Reduce(
      @Nullable Object sendbuf,
      int sendoffset,
      @Nullable Object recvbuf,
      int recvoffset,
      int count,
      Datatype datatype,
      Op op,
      int root)
      throws MPIException {
    try {
      core.blocking()
          .reduce(
              sendbuf,
              sendoffset,
              recvbuf,
              recvoffset,
              count,
              Datatype.core(datatype),
              Op.core(op, datatype),
              root);
    } catch (McaException e) {
      throw Calls.failure(e);
    }
  }

  public void Allreduce(
      @Nullable Object sendbuf,
      int sendoffset,
      @Nullable Object recvbuf,
      int recvoffset,
      int count,
      Datatype datatype,
      Op op)
      throws MPIException {
    try {
      core.blocking()
          .allReduce(
              buffer(sendbuf, sendoffset, count, datatype, "sendbuf"),
              buffer(recvbuf, recvoffset, count, datatype, "recvbuf"),
              Op.core(op, datatype));
    } catch (McaException e) {
      throw Calls.failure(e);
    }
  }

  public void Reduce_scatter(
      @Nullable Object sendbuf,
      int sendoffset,
      @Nullable Object recvbuf,
      int recvoffset,
      int[] recvcounts,
      Datatype datatype,
      Op op)
      throws MPIException {
    try {
      core.blocking()
          .reduceScatter(
              sendbuf,
              sendoffset,
              recvbuf,
              recvoffset,
              recvcounts,
              Datatype.core(datatype),
              Op.core(op, datatype));
    } catch (McaException e) {
      throw Calls.failure(e);
    }
  }

  public void Scan(
      @Nullable Object sendbuf,
      int sendoffset,
      @Nullable Object recvbuf,
      int recvoffset,
      int count,
      Datatype datatype,
      Op op)
      throws MPIException {
    try {
      core.blocking()
          .scan(
              buffer(sendbuf, sendoffset, count, datatype, "sendbuf"),
              buffer(recvbuf, recvoffset, count, datatype, "recvbuf"),
              Op.core(op, datatype),
              false);
    } catch (McaException e) {
      throw Calls.failure(e);
    }
  }

  private static Blocks blocks(
      @Nullable Object buf, int offset, int count, @Nullable Datatype datatype, String name) {
    return Blocks.of(buf, offset, count, atRoot(datatype), name);
  }

  /** A datatype that matters only at the root may be null elsewhere. */
  private static @Nullable MpiType atRoot(@Nullable Datatype datatype) {
    return datatype == null || datatype == MPI.NULL ? null : Datatype.core(datatype);
  }
}
