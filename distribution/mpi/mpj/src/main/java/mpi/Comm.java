package mpi;

import io.mca4j.framework.McaException;
import io.mca4j.mpi.core.Attributes;
import io.mca4j.mpi.core.Channel;
import io.mca4j.mpi.core.ErrorClass;
import io.mca4j.mpi.core.Mpi;
import io.mca4j.mpi.core.MpiBuffer;
import io.mca4j.mpi.core.MpiComm;
import io.mca4j.mpi.core.MpiGroup;
import io.mca4j.mpi.core.MpiRequest;
import io.mca4j.mpi.core.SendMode;
import io.mca4j.mpi.mpj.EagerSends;
import io.mca4j.mpi.mpj.Numbering;
import mpjbuf.Buffer;
import org.jspecify.annotations.Nullable;

/**
 * A communicator, and its point-to-point calls. A buffer is an array, with the offset of the first
 * element to use, or for {@link MPI#PACKED} a {@link Buffer}.
 */
public class Comm {
  /** What {@link #Group()} returns. */
  public Group group = new Group(null, 0);

  /** Always null. */
  public mpjdev.@Nullable Comm mpjdevComm;

  final MpiComm core;

  // Kept here, since programs ask for them after Finalize.
  private int rank;
  private int size;

  Comm(MpiComm core) {
    this.core = core;
    if (Mpi.isInitialized() && !core.isNull()) {
      describe(core.group());
    }
  }

  final void describe(MpiGroup members) {
    group = new Group(members, 0);
    rank = Numbering.shown(members.rank());
    size = members.size();
  }

  static MpiComm core(@Nullable Comm comm) {
    return ErrorClass.COMM.nonNull(comm, "comm").core;
  }

  static MpiBuffer buffer(
      @Nullable Object buf, int offset, int count, Datatype datatype, String name) {
    return MpiBuffer.of(
        Packing.array(buf, offset, count), offset, count, Datatype.core(datatype), name);
  }

  public int Size() throws MPIException {
    return size > 0 ? size : Calls.call(core::size);
  }

  public int Rank() throws MPIException {
    return size > 0 ? rank : Calls.call(core::rank);
  }

  public Group Group() throws MPIException {
    return size > 0 ? group : Group.of(core::group);
  }

  public static int Compare(Comm comm1, Comm comm2) throws MPIException {
    return Calls.call(() -> Group.shown(core(comm1).compare(core(comm2))));
  }

  /** Does nothing to a predefined communicator, or one that this rank is not in. */
  public void Free() throws MPIException {
    if (!core.isNull() && core != MpiComm.WORLD && core != MpiComm.SELF) {
      Calls.run(core::free);
    }
  }

  public boolean Test_inter() throws MPIException {
    return Calls.call(core::isInter);
  }

  /** Called on the communicator in which the two leaders reach each other. */
  public Intercomm Create_intercomm(Comm localComm, int localLeader, int remoteLeader, int tag)
      throws MPIException {
    return Calls.call(
        () ->
            new Intercomm(
                core(localComm).connect(localLeader, core, remoteLeader, Numbering.sendTag(tag))));
  }

  /** Returns the value of {@link MPI#TAG_UB}, {@link MPI#HOST} or {@link MPI#IO}. */
  public Object Attr_get(int keyval) throws MPIException {
    return switch (keyval) {
      case Attributes.TAG_UB -> Numbering.TAG_UB;
      case Attributes.HOST -> Numbering.PROC_NULL;
      case Attributes.IO -> Numbering.ANY;
      default ->
          throw Calls.failure(
              ErrorClass.KEYVAL.error("keyval " + keyval + " is not TAG_UB, HOST or IO."));
    };
  }

  /** Always fails: this API can set no attribute, and the predefined ones stay. */
  public void Attr_delete(int keyval) throws MPIException {
    Calls.run(() -> core.attributes().delete(keyval));
  }

  public void Send(
      @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag)
      throws MPIException {
    send(SendMode.STANDARD, buf, offset, count, datatype, dest, tag);
  }

  public void Ssend(
      @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag)
      throws MPIException {
    send(SendMode.SYNCHRONOUS, buf, offset, count, datatype, dest, tag);
  }

  public void Bsend(
      @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag)
      throws MPIException {
    send(SendMode.BUFFERED, buf, offset, count, datatype, dest, tag);
  }

  public void Rsend(
      @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag)
      throws MPIException {
    send(SendMode.READY, buf, offset, count, datatype, dest, tag);
  }

  public Request Isend(
      @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag)
      throws MPIException {
    return startSend(SendMode.STANDARD, buf, offset, count, datatype, dest, tag);
  }

  public Request Issend(
      @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag)
      throws MPIException {
    return startSend(SendMode.SYNCHRONOUS, buf, offset, count, datatype, dest, tag);
  }

  public Request Ibsend(
      @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag)
      throws MPIException {
    return startSend(SendMode.BUFFERED, buf, offset, count, datatype, dest, tag);
  }

  public Request Irsend(
      @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag)
      throws MPIException {
    return startSend(SendMode.READY, buf, offset, count, datatype, dest, tag);
  }

  public Prequest Send_init(
      @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag)
      throws MPIException {
    return prepareSend(SendMode.STANDARD, buf, offset, count, datatype, dest, tag);
  }

  public Prequest Ssend_init(
      @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag)
      throws MPIException {
    return prepareSend(SendMode.SYNCHRONOUS, buf, offset, count, datatype, dest, tag);
  }

  public Prequest Bsend_init(
      @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag)
      throws MPIException {
    return prepareSend(SendMode.BUFFERED, buf, offset, count, datatype, dest, tag);
  }

  public Prequest Rsend_init(
      @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag)
      throws MPIException {
    return prepareSend(SendMode.READY, buf, offset, count, datatype, dest, tag);
  }

  private void send(
      SendMode mode,
      @Nullable Object buf,
      int offset,
      int count,
      Datatype datatype,
      int dest,
      int tag) {
    try {
      EagerSends.send(
          core.channel(),
          mode,
          buffer(buf, offset, count, datatype, "buf"),
          Numbering.destination(dest),
          Numbering.sendTag(tag));
    } catch (McaException e) {
      throw Calls.failure(e);
    }
  }

  private Request startSend(
      SendMode mode,
      @Nullable Object buf,
      int offset,
      int count,
      Datatype datatype,
      int dest,
      int tag) {
    try {
      return new Request(
          EagerSends.start(
              core.channel(),
              mode,
              buffer(buf, offset, count, datatype, "buf"),
              Numbering.destination(dest),
              Numbering.sendTag(tag)));
    } catch (McaException e) {
      throw Calls.failure(e);
    }
  }

  private Prequest prepareSend(
      SendMode mode,
      @Nullable Object buf,
      int offset,
      int count,
      Datatype datatype,
      int dest,
      int tag) {
    try {
      MpiBuffer data = buffer(buf, offset, count, datatype, "buf");
      int to = Numbering.destination(dest);
      int label = Numbering.sendTag(tag);
      core.channel().prepareSend(mode, data, to, label); // Only for its checks.
      return new Prequest(
          MpiRequest.persistent(() -> EagerSends.start(core.channel(), mode, data, to, label)));
    } catch (McaException e) {
      throw Calls.failure(e);
    }
  }

  public Status Recv(
      @Nullable Object buf, int offset, int count, Datatype datatype, int source, int tag)
      throws MPIException {
    try {
      Channel channel = core.channel();
      int from = Numbering.source(source);
      int label = Numbering.receiveTag(tag);
      MpiBuffer room = buffer(buf, offset, count, datatype, "buf");
      Status status = Status.of(channel.receive(room, from, label));
      if (room.type().size() == 0) {
        status.count = count;
      }
      return status;
    } catch (McaException e) {
      throw Calls.failure(e);
    }
  }

  public Request Irecv(
      @Nullable Object buf, int offset, int count, Datatype datatype, int source, int tag)
      throws MPIException {
    try {
      return new Request(
          core.channel()
              .startReceive(
                  buffer(buf, offset, count, datatype, "buf"),
                  Numbering.source(source),
                  Numbering.receiveTag(tag)));
    } catch (McaException e) {
      throw Calls.failure(e);
    }
  }

  public Prequest Recv_init(
      @Nullable Object buf, int offset, int count, Datatype datatype, int source, int tag)
      throws MPIException {
    try {
      return new Prequest(
          core.channel()
              .prepareReceive(
                  buffer(buf, offset, count, datatype, "buf"),
                  Numbering.source(source),
                  Numbering.receiveTag(tag)));
    } catch (McaException e) {
      throw Calls.failure(e);
    }
  }

  public Status Sendrecv(
      @Nullable Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      int dest,
      int sendtag,
      @Nullable Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype,
      int source,
      int recvtag)
      throws MPIException {
    try {
      return Status.of(
          core.channel()
              .sendReceive(
                  buffer(sendbuf, sendoffset, sendcount, sendtype, "sendbuf"),
                  Numbering.destination(dest),
                  Numbering.sendTag(sendtag),
                  buffer(recvbuf, recvoffset, recvcount, recvtype, "recvbuf"),
                  Numbering.source(source),
                  Numbering.receiveTag(recvtag)));
    } catch (McaException e) {
      throw Calls.failure(e);
    }
  }

  public Status Sendrecv_replace(
      @Nullable Object buf,
      int offset,
      int count,
      Datatype datatype,
      int dest,
      int sendtag,
      int source,
      int recvtag)
      throws MPIException {
    return Sendrecv(
        buf, offset, count, datatype, dest, sendtag, buf, offset, count, datatype, source, recvtag);
  }

  public Status Probe(int source, int tag) throws MPIException {
    try {
      return Status.of(core.channel().probe(Numbering.source(source), Numbering.receiveTag(tag)));
    } catch (McaException e) {
      throw Calls.failure(e);
    }
  }

  /** Returns null if no message matches. */
  public @Nullable Status Iprobe(int source, int tag) throws MPIException {
    try {
      return Request.status(
          core.channel().tryProbe(Numbering.source(source), Numbering.receiveTag(tag)));
    } catch (McaException e) {
      throw Calls.failure(e);
    }
  }

  /** For objects, returns the room that {@link #Bsend} needs; a {@link Buffer} grows by itself. */
  public int Pack_size(int incount, Datatype datatype) throws MPIException {
    return Calls.call(() -> Packing.size(incount, Datatype.core(datatype)));
  }

  public int Pack(
      Object inbuf, int offset, int incount, Datatype datatype, Buffer outbuf, int position)
      throws MPIException {
    return Calls.call(
        () -> Packing.pack(buffer(inbuf, offset, incount, datatype, "inbuf"), outbuf, position));
  }

  /** mpiJava's form. */
  public int Pack(
      Object inbuf, int offset, int incount, Datatype datatype, byte[] outbuf, int position)
      throws MPIException {
    return Calls.call(
        () -> Packing.pack(buffer(inbuf, offset, incount, datatype, "inbuf"), outbuf, position));
  }

  public int Unpack(
      Buffer inbuf, int position, Object outbuf, int offset, int outcount, Datatype datatype)
      throws MPIException {
    return Calls.call(
        () ->
            Packing.unpack(inbuf, position, buffer(outbuf, offset, outcount, datatype, "outbuf")));
  }

  /** mpiJava's form. */
  public int Unpack(
      byte[] inbuf, int position, Object outbuf, int offset, int outcount, Datatype datatype)
      throws MPIException {
    return Calls.call(
        () ->
            Packing.unpack(inbuf, position, buffer(outbuf, offset, outcount, datatype, "outbuf")));
  }

  public int Topo_test() throws MPIException {
    return Numbering.UNDEFINED;
  }

  /** Ends the whole job with this status. */
  public void Abort(int errorcode) throws MPIException {
    Mpi.abort(errorcode);
  }

  /** MPI_Comm_dup. */
  @Override
  public Object clone() throws MPIException {
    return new Comm(Calls.call(core::duplicate));
  }
}
