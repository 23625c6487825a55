package mpi;

import io.mca4j.framework.McaException;
import io.mca4j.mpi.core.Attributes;
import io.mca4j.mpi.core.Blocks;
import io.mca4j.mpi.core.CartTopology;
import io.mca4j.mpi.core.DistGraphTopology;
import io.mca4j.mpi.core.GraphTopology;
import io.mca4j.mpi.core.Mpi;
import io.mca4j.mpi.core.MpiCollectives;
import io.mca4j.mpi.core.MpiComm;
import io.mca4j.mpi.core.MpiInfo;
import io.mca4j.mpi.core.MpiRequest;
import io.mca4j.mpi.core.MpiStatus;
import io.mca4j.mpi.core.SendMode;
import io.mca4j.mpi.core.Topology;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.nio.Buffer;
import java.util.Arrays;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A communicator. A buffer is an array or a {@link Buffer} of any kind, whose position, limit and
 * byte order are ignored. A collective's overload with one buffer works in place.
 */
@SuppressWarnings("AmbiguousMethodReference") // core: the static one takes a null argument
public class Comm implements Freeable, Cloneable {
  public static final int TYPE_SHARED = 0;

  /**
   * Not final, so that the JIT cannot inline through it. Then {@link #recv} stays small enough to
   * be inlined itself, which removes the Status that most callers drop.
   */
  @SuppressWarnings("FieldCanBeFinal")
  private static MethodHandle receiver = findReceiver();

  private final MpiComm core;

  Comm(MpiComm core) {
    this.core = core;
  }

  final MpiComm core() {
    return core;
  }

  static MpiComm core(@Nullable Comm comm) {
    return comm == null ? MpiComm.NULL : comm.core;
  }

  final <T extends @Nullable Object> T call(Supplier<T> body) throws MPIException {
    return Calls.call(core.errorHandler(), body);
  }

  final void run(Runnable body) throws MPIException {
    Calls.run(core.errorHandler(), body);
  }

  final Request start(Supplier<MpiRequest> body) throws MPIException {
    return new Request(call(body), core.errorHandler());
  }

  private Prequest prepare(Supplier<MpiRequest> body) throws MPIException {
    return new Prequest(call(body), core.errorHandler());
  }

  final MPIException failure(McaException e) {
    return Calls.failure(core.errorHandler(), e);
  }

  @Override
  public Comm clone() {
    return Calls.unchecked(this::dup);
  }

  public Comm dup() throws MPIException {
    return new Comm(call(core()::duplicate));
  }

  public Comm iDup() throws MPIException {
    return new Comm(call(core()::startDuplicate));
  }

  public Comm dupWithInfo(Info info) throws MPIException {
    return new Comm(duplicate(info));
  }

  final MpiComm duplicate(Info info) throws MPIException {
    return call(
        () -> {
          MpiInfo hints = Info.core(info);
          MpiComm copy = core.duplicate();
          copy.info(hints);
          return copy;
        });
  }

  /** Returns the request of the {@link #iDup} that made this. */
  public final Request getRequest() {
    return new Request(core.creation(), core.errorHandler());
  }

  public final int getSize() throws MPIException {
    try {
      return core.size();
    } catch (McaException e) {
      throw failure(e);
    }
  }

  public final int getRank() throws MPIException {
    try {
      return core.rank();
    } catch (McaException e) {
      throw failure(e);
    }
  }

  public static int compare(Comm comm1, Comm comm2) throws MPIException {
    return Calls.call(() -> Group.code(core(comm1).compare(core(comm2))));
  }

  @Override
  public final void free() throws MPIException {
    run(core::free);
  }

  public final boolean isNull() {
    return core.isNull();
  }

  public final void setInfo(Info info) throws MPIException {
    run(() -> core.info(Info.core(info)));
  }

  public final Info getInfo() throws MPIException {
    return call(() -> new Info(core.info()));
  }

  public final void disconnect() throws MPIException {
    barrier();
    free();
  }

  public final Group getGroup() throws MPIException {
    return new Group(call(core::group));
  }

  public final boolean isInter() throws MPIException {
    return call(core::isInter);
  }

  /** This communicator is the one through which the two leaders talk. */
  public final Intercomm createIntercomm(Comm localComm, int localLeader, int remoteLeader, int tag)
      throws MPIException {
    return new Intercomm(call(() -> core(localComm).connect(localLeader, core, remoteLeader, tag)));
  }

  public final void send(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    transmit(SendMode.STANDARD, buf, count, type, dest, tag);
  }

  public final Request iSend(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return start(
        () ->
            core.channel()
                .startSend(
                    SendMode.STANDARD, Datatype.message(buf, count, type, "buf"), dest, tag));
  }

  public final Prequest sendInit(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return prepare(
        () ->
            core.channel()
                .prepareSend(
                    SendMode.STANDARD, Datatype.message(buf, count, type, "buf"), dest, tag));
  }

  public final void bSend(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    transmit(SendMode.BUFFERED, buf, count, type, dest, tag);
  }

  public final Request ibSend(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return start(
        () ->
            core.channel()
                .startSend(
                    SendMode.BUFFERED, Datatype.message(buf, count, type, "buf"), dest, tag));
  }

  public final Prequest bSendInit(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return prepare(
        () ->
            core.channel()
                .prepareSend(
                    SendMode.BUFFERED, Datatype.message(buf, count, type, "buf"), dest, tag));
  }

  public final void sSend(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    transmit(SendMode.SYNCHRONOUS, buf, count, type, dest, tag);
  }

  public final Request isSend(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return start(
        () ->
            core.channel()
                .startSend(
                    SendMode.SYNCHRONOUS, Datatype.message(buf, count, type, "buf"), dest, tag));
  }

  public final Prequest sSendInit(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return prepare(
        () ->
            core.channel()
                .prepareSend(
                    SendMode.SYNCHRONOUS, Datatype.message(buf, count, type, "buf"), dest, tag));
  }

  public final void rSend(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    transmit(SendMode.READY, buf, count, type, dest, tag);
  }

  public final Request irSend(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return start(
        () ->
            core.channel()
                .startSend(SendMode.READY, Datatype.message(buf, count, type, "buf"), dest, tag));
  }

  public final Prequest rSendInit(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return prepare(
        () ->
            core.channel()
                .prepareSend(SendMode.READY, Datatype.message(buf, count, type, "buf"), dest, tag));
  }

  private void transmit(SendMode mode, Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    try {
      core.channel().send(mode, Datatype.message(buf, count, type, "buf"), dest, tag);
    } catch (McaException e) {
      throw failure(e);
    }
  }

  public final Status recv(Object buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    try {
      return new Status((MpiStatus) receiver.invokeExact(this, buf, count, type, source, tag));
    } catch (MPIException | RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  private static MethodHandle findReceiver() {
    try {
      return MethodHandles.lookup()
          .unreflect(
              Comm.class.getDeclaredMethod(
                  "receive", Object.class, int.class, Datatype.class, int.class, int.class));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  MpiStatus receive(Object buf, int count, Datatype type, int source, int tag) throws MPIException {
    try {
      return core.channel().receive(Datatype.message(buf, count, type, "buf"), source, tag);
    } catch (McaException e) {
      throw failure(e);
    }
  }

  public final Request iRecv(Buffer buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    return start(
        () -> core.channel().startReceive(Datatype.message(buf, count, type, "buf"), source, tag));
  }

  public final Prequest recvInit(Buffer buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    return prepare(
        () ->
            core.channel().prepareReceive(Datatype.message(buf, count, type, "buf"), source, tag));
  }

  public final Status sendRecv(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      int dest,
      int sendtag,
      Object recvbuf,
      int recvcount,
      Datatype recvtype,
      int source,
      int recvtag)
      throws MPIException {
    try {
      return new Status(
          core.channel()
              .sendReceive(
                  Datatype.message(sendbuf, sendcount, sendtype, "sendbuf"),
                  dest,
                  sendtag,
                  Datatype.message(recvbuf, recvcount, recvtype, "recvbuf"),
                  source,
                  recvtag));
    } catch (McaException e) {
      throw failure(e);
    }
  }

  public final Status sendRecvReplace(
      Object buf, int count, Datatype type, int dest, int sendtag, int source, int recvtag)
      throws MPIException {
    return sendRecv(buf, count, type, dest, sendtag, buf, count, type, source, recvtag);
  }

  public final int pack(Object inbuf, int count, Datatype type, byte[] outbuf, int position)
      throws MPIException {
    return call(() -> Datatype.buffer(inbuf, count, type, "inbuf").pack(outbuf, position));
  }

  public final int unpack(byte[] inbuf, int position, Object outbuf, int count, Datatype type)
      throws MPIException {
    return call(() -> Datatype.buffer(outbuf, count, type, "outbuf").unpack(inbuf, position));
  }

  public final int packSize(int count, Datatype type) throws MPIException {
    return call(() -> Datatype.core(type).packedSize(count));
  }

  /** Returns null if no message matches. */
  public final @Nullable Status iProbe(int source, int tag) throws MPIException {
    try {
      return Status.of(core.channel().tryProbe(source, tag));
    } catch (McaException e) {
      throw failure(e);
    }
  }

  public final Status probe(int source, int tag) throws MPIException {
    return new Status(call(() -> core.channel().probe(source, tag)));
  }

  public static int createKeyval() throws MPIException {
    return Calls.call(() -> Attributes.createKey(Attributes.Owner.COMMUNICATOR));
  }

  public static void freeKeyval(int keyval) throws MPIException {
    Calls.run(() -> Attributes.freeKey(Attributes.Owner.COMMUNICATOR, keyval));
  }

  public final void setAttr(int keyval, Object value) throws MPIException {
    run(() -> core.attributes().set(keyval, value));
  }

  public final @Nullable Object getAttr(int keyval) throws MPIException {
    return this.<@Nullable Object>call(() -> core.attribute(keyval));
  }

  public final void deleteAttr(int keyval) throws MPIException {
    run(() -> core.attributes().delete(keyval));
  }

  public final int getTopology() throws MPIException {
    return switch (this.<@Nullable Topology>call(core::topology)) {
      case null -> MPI.UNDEFINED;
      case CartTopology _ -> MPI.CART;
      case GraphTopology _ -> MPI.GRAPH;
      case DistGraphTopology _ -> MPI.DIST_GRAPH;
    };
  }

  public final void abort(int errorcode) throws MPIException {
    Mpi.abort(errorcode);
  }

  public final void setErrhandler(Errhandler errhandler) throws MPIException {
    run(() -> core.errorHandler(Errhandler.core(errhandler)));
  }

  public final Errhandler getErrhandler() throws MPIException {
    return Errhandler.of(call(core::errorHandler));
  }

  public void callErrhandler(int errorCode) throws MPIException {
    Errhandler.call(call(core::errorHandler), errorCode);
  }

  public final void setName(String name) throws MPIException {
    run(() -> core.name(name));
  }

  public final String getName() throws MPIException {
    return call(() -> core.name());
  }

  public final void barrier() throws MPIException {
    try {
      core.blocking().barrier();
    } catch (McaException e) {
      throw failure(e);
    }
  }

  public final Request iBarrier() throws MPIException {
    return start(() -> core.nonBlocking().barrier());
  }

  public final void bcast(Object buf, int count, Datatype type, int root) throws MPIException {
    try {
      core.blocking().broadcast(buf, 0, count, Datatype.orNull(type), root);
    } catch (McaException e) {
      throw failure(e);
    }
  }

  public final Request iBcast(Buffer buf, int count, Datatype type, int root) throws MPIException {
    return start(() -> core.nonBlocking().broadcast(buf, 0, count, Datatype.orNull(type), root));
  }

  public final void gather(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    run(
        () ->
            core.blocking()
                .gather(
                    blocks(sendbuf, sendcount, sendtype, "sendbuf"),
                    blocks(recvbuf, recvcount, recvtype, "recvbuf"),
                    false,
                    root));
  }

  /** In place at the root; on any other rank {@code buf} is what it sends. */
  public final void gather(Object buf, int count, Datatype type, int root) throws MPIException {
    run(
        () ->
            core.blocking().gather(Blocks.IN_PLACE, blocks(buf, count, type, "buf"), false, root));
  }

  public final Request iGather(
      Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      Buffer recvbuf,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    return start(
        () ->
            core.nonBlocking()
                .gather(
                    blocks(sendbuf, sendcount, sendtype, "sendbuf"),
                    blocks(recvbuf, recvcount, recvtype, "recvbuf"),
                    false,
                    root));
  }

  public final Request iGather(Buffer buf, int count, Datatype type, int root) throws MPIException {
    return start(
        () ->
            core.nonBlocking()
                .gather(Blocks.IN_PLACE, blocks(buf, count, type, "buf"), false, root));
  }

  public final void gatherv(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int[] recvcount,
      int[] rdispls,
      Datatype recvtype,
      int root)
      throws MPIException {
    run(
        () ->
            core.blocking()
                .gather(
                    blocks(sendbuf, sendcount, sendtype, "sendbuf"),
                    blocks(recvbuf, recvcount, rdispls, recvtype, "recvbuf"),
                    true,
                    root));
  }

  /** For the root, in place. */
  public final void gatherv(
      Object recvbuf, int[] recvcount, int[] rdispls, Datatype recvtype, int root)
      throws MPIException {
    run(
        () ->
            core.blocking()
                .gather(
                    Blocks.IN_PLACE,
                    blocks(recvbuf, recvcount, rdispls, recvtype, "recvbuf"),
                    true,
                    root));
  }

  /** For any rank but the root. */
  public final void gatherv(Object sendbuf, int sendcount, Datatype sendtype, int root)
      throws MPIException {
    run(
        () ->
            core.blocking()
                .gather(blocks(sendbuf, sendcount, sendtype, "sendbuf"), Blocks.NONE, true, root));
  }

  public final Request iGatherv(
      Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      Buffer recvbuf,
      int[] recvcount,
      int[] rdispls,
      Datatype recvtype,
      int root)
      throws MPIException {
    return start(
        () ->
            core.nonBlocking()
                .gather(
                    blocks(sendbuf, sendcount, sendtype, "sendbuf"),
                    blocks(recvbuf, recvcount, rdispls, recvtype, "recvbuf"),
                    true,
                    root));
  }

  public final Request iGatherv(
      Buffer recvbuf, int[] recvcount, int[] rdispls, Datatype recvtype, int root)
      throws MPIException {
    return start(
        () ->
            core.nonBlocking()
                .gather(
                    Blocks.IN_PLACE,
                    blocks(recvbuf, recvcount, rdispls, recvtype, "recvbuf"),
                    true,
                    root));
  }

  public final Request iGatherv(Buffer sendbuf, int sendcount, Datatype sendtype, int root)
      throws MPIException {
    return start(
        () ->
            core.nonBlocking()
                .gather(blocks(sendbuf, sendcount, sendtype, "sendbuf"), Blocks.NONE, true, root));
  }

  public final void scatter(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    run(
        () ->
            core.blocking()
                .scatter(
                    blocks(sendbuf, sendcount, sendtype, "sendbuf"),
                    blocks(recvbuf, recvcount, recvtype, "recvbuf"),
                    false,
                    root));
  }

  /** In place at the root; on any other rank {@code buf} is where it receives. */
  public final void scatter(Object buf, int count, Datatype type, int root) throws MPIException {
    run(
        () ->
            core.blocking().scatter(blocks(buf, count, type, "buf"), Blocks.IN_PLACE, false, root));
  }

  public final Request iScatter(
      Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      Buffer recvbuf,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    return start(
        () ->
            core.nonBlocking()
                .scatter(
                    blocks(sendbuf, sendcount, sendtype, "sendbuf"),
                    blocks(recvbuf, recvcount, recvtype, "recvbuf"),
                    false,
                    root));
  }

  public final Request iScatter(Buffer buf, int count, Datatype type, int root)
      throws MPIException {
    return start(
        () ->
            core.nonBlocking()
                .scatter(blocks(buf, count, type, "buf"), Blocks.IN_PLACE, false, root));
  }

  public final void scatterv(
      Object sendbuf,
      int[] sendcount,
      int[] sdispls,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    run(
        () ->
            core.blocking()
                .scatter(
                    blocks(sendbuf, sendcount, sdispls, sendtype, "sendbuf"),
                    blocks(recvbuf, recvcount, recvtype, "recvbuf"),
                    true,
                    root));
  }

  /** For the root, in place. */
  public final void scatterv(
      Object sendbuf, int[] sendcount, int[] sdispls, Datatype sendtype, int root)
      throws MPIException {
    run(
        () ->
            core.blocking()
                .scatter(
                    blocks(sendbuf, sendcount, sdispls, sendtype, "sendbuf"),
                    Blocks.IN_PLACE,
                    true,
                    root));
  }

  /** For any rank but the root. */
  public final void scatterv(Object recvbuf, int recvcount, Datatype recvtype, int root)
      throws MPIException {
    run(
        () ->
            core.blocking()
                .scatter(Blocks.NONE, blocks(recvbuf, recvcount, recvtype, "recvbuf"), true, root));
  }

  public final Request iScatterv(
      Buffer sendbuf,
      int[] sendcount,
      int[] sdispls,
      Datatype sendtype,
      Buffer recvbuf,
      int recvcount,
      Datatype recvtype,
      int root)
      throws MPIException {
    return start(
        () ->
            core.nonBlocking()
                .scatter(
                    blocks(sendbuf, sendcount, sdispls, sendtype, "sendbuf"),
                    blocks(recvbuf, recvcount, recvtype, "recvbuf"),
                    true,
                    root));
  }

  public final Request iScatterv(
      Buffer sendbuf, int[] sendcount, int[] sdispls, Datatype sendtype, int root)
      throws MPIException {
    return start(
        () ->
            core.nonBlocking()
                .scatter(
                    blocks(sendbuf, sendcount, sdispls, sendtype, "sendbuf"),
                    Blocks.IN_PLACE,
                    true,
                    root));
  }

  public final Request iScatterv(Buffer recvbuf, int recvcount, Datatype recvtype, int root)
      throws MPIException {
    return start(
        () ->
            core.nonBlocking()
                .scatter(Blocks.NONE, blocks(recvbuf, recvcount, recvtype, "recvbuf"), true, root));
  }

  public final void allGather(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    run(
        () ->
            core.blocking()
                .allGather(
                    blocks(sendbuf, sendcount, sendtype, "sendbuf"),
                    blocks(recvbuf, recvcount, recvtype, "recvbuf")));
  }

  public final void allGather(Object buf, int count, Datatype type) throws MPIException {
    run(() -> core.blocking().allGather(Blocks.IN_PLACE, blocks(buf, count, type, "buf")));
  }

  public final Request iAllGather(
      Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      Buffer recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    return start(
        () ->
            core.nonBlocking()
                .allGather(
                    blocks(sendbuf, sendcount, sendtype, "sendbuf"),
                    blocks(recvbuf, recvcount, recvtype, "recvbuf")));
  }

  public final Request iAllGather(Buffer buf, int count, Datatype type) throws MPIException {
    return start(
        () -> core.nonBlocking().allGather(Blocks.IN_PLACE, blocks(buf, count, type, "buf")));
  }

  public final void allGatherv(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int[] recvcount,
      int[] rdispls,
      Datatype recvtype)
      throws MPIException {
    run(
        () ->
            core.blocking()
                .allGather(
                    blocks(sendbuf, sendcount, sendtype, "sendbuf"),
                    blocks(recvbuf, recvcount, rdispls, recvtype, "recvbuf")));
  }

  public final void allGatherv(Object recvbuf, int[] recvcount, int[] rdispls, Datatype recvtype)
      throws MPIException {
    run(
        () ->
            core.blocking()
                .allGather(
                    Blocks.IN_PLACE, blocks(recvbuf, recvcount, rdispls, recvtype, "recvbuf")));
  }

  public final Request iAllGatherv(
      Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      Buffer recvbuf,
      int[] recvcount,
      int[] rdispls,
      Datatype recvtype)
      throws MPIException {
    return start(
        () ->
            core.nonBlocking()
                .allGather(
                    blocks(sendbuf, sendcount, sendtype, "sendbuf"),
                    blocks(recvbuf, recvcount, rdispls, recvtype, "recvbuf")));
  }

  public final Request iAllGatherv(
      Buffer recvbuf, int[] recvcount, int[] rdispls, Datatype recvtype) throws MPIException {
    return start(
        () ->
            core.nonBlocking()
                .allGather(
                    Blocks.IN_PLACE, blocks(recvbuf, recvcount, rdispls, recvtype, "recvbuf")));
  }

  public final void allToAll(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    run(
        () ->
            core.blocking()
                .allToAll(
                    blocks(sendbuf, sendcount, sendtype, "sendbuf"),
                    blocks(recvbuf, recvcount, recvtype, "recvbuf")));
  }

  public final Request iAllToAll(
      Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      Buffer recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    return start(
        () ->
            core.nonBlocking()
                .allToAll(
                    blocks(sendbuf, sendcount, sendtype, "sendbuf"),
                    blocks(recvbuf, recvcount, recvtype, "recvbuf")));
  }

  public final void allToAllv(
      Object sendbuf,
      int[] sendcount,
      int[] sdispls,
      Datatype sendtype,
      Object recvbuf,
      int[] recvcount,
      int[] rdispls,
      Datatype recvtype)
      throws MPIException {
    run(
        () ->
            core.blocking()
                .allToAll(
                    blocks(sendbuf, sendcount, sdispls, sendtype, "sendbuf"),
                    blocks(recvbuf, recvcount, rdispls, recvtype, "recvbuf")));
  }

  public final Request iAllToAllv(
      Buffer sendbuf,
      int[] sendcount,
      int[] sdispls,
      Datatype sendtype,
      Buffer recvbuf,
      int[] recvcount,
      int[] rdispls,
      Datatype recvtype)
      throws MPIException {
    return start(
        () ->
            core.nonBlocking()
                .allToAll(
                    blocks(sendbuf, sendcount, sdispls, sendtype, "sendbuf"),
                    blocks(recvbuf, recvcount, rdispls, recvtype, "recvbuf")));
  }

  /** The displacements are in bytes. */
  public final void allToAllw(
      Object sendbuf,
      int[] sendcount,
      int[] sdispls,
      Datatype[] sendtypes,
      Object recvbuf,
      int[] recvcount,
      int[] rdispls,
      Datatype[] recvtypes)
      throws MPIException {
    run(
        () ->
            core.blocking()
                .allToAll(
                    blocks(sendbuf, sendcount, sdispls, sendtypes, "sendbuf"),
                    blocks(recvbuf, recvcount, rdispls, recvtypes, "recvbuf")));
  }

  public final Request iAllToAllw(
      Buffer sendbuf,
      int[] sendcount,
      int[] sdispls,
      Datatype[] sendtypes,
      Buffer recvbuf,
      int[] recvcount,
      int[] rdispls,
      Datatype[] recvtypes)
      throws MPIException {
    return start(
        () ->
            core.nonBlocking()
                .allToAll(
                    blocks(sendbuf, sendcount, sdispls, sendtypes, "sendbuf"),
                    blocks(recvbuf, recvcount, rdispls, recvtypes, "recvbuf")));
  }

  public final void reduce(
      Object sendbuf, Object recvbuf, int count, Datatype type, Op op, int root)
      throws MPIException {
    try {
      core.blocking().reduce(sendbuf, 0, recvbuf, 0, count, Datatype.core(type), Op.core(op), root);
    } catch (McaException e) {
      throw failure(e);
    }
  }

  /** In place at the root; on any other rank {@code buf} is what it sends. */
  public final void reduce(Object buf, int count, Datatype type, Op op, int root)
      throws MPIException {
    try {
      core.blocking()
          .reduce(
              MpiCollectives.IN_PLACE, 0, buf, 0, count, Datatype.core(type), Op.core(op), root);
    } catch (McaException e) {
      throw failure(e);
    }
  }

  public final Request iReduce(
      Buffer sendbuf, Buffer recvbuf, int count, Datatype type, Op op, int root)
      throws MPIException {
    return start(
        () ->
            core.nonBlocking()
                .reduce(sendbuf, 0, recvbuf, 0, count, Datatype.core(type), Op.core(op), root));
  }

  public final Request iReduce(Buffer buf, int count, Datatype type, Op op, int root)
      throws MPIException {
    return start(
        () ->
            core.nonBlocking()
                .reduce(
                    MpiCollectives.IN_PLACE,
                    0,
                    buf,
                    0,
                    count,
                    Datatype.core(type),
                    Op.core(op),
                    root));
  }

  public final void allReduce(Object sendbuf, Object recvbuf, int count, Datatype type, Op op)
      throws MPIException {
    try {
      core.blocking()
          .allReduce(
              Datatype.buffer(sendbuf, count, type, "sendbuf"),
              Datatype.buffer(recvbuf, count, type, "recvbuf"),
              Op.core(op));
    } catch (McaException e) {
      throw failure(e);
    }
  }

  public final void allReduce(Object buf, int count, Datatype type, Op op) throws MPIException {
    try {
      core.blocking()
          .allReduce(
              Datatype.buffer(buf, count, type, "buf"),
              Datatype.buffer(buf, count, type, "buf"),
              Op.core(op));
    } catch (McaException e) {
      throw failure(e);
    }
  }

  public final Request iAllReduce(Buffer sendbuf, Buffer recvbuf, int count, Datatype type, Op op)
      throws MPIException {
    return start(
        () ->
            core.nonBlocking()
                .allReduce(
                    Datatype.buffer(sendbuf, count, type, "sendbuf"),
                    Datatype.buffer(recvbuf, count, type, "recvbuf"),
                    Op.core(op)));
  }

  public final Request iAllReduce(Buffer buf, int count, Datatype type, Op op) throws MPIException {
    return start(
        () ->
            core.nonBlocking()
                .allReduce(
                    Datatype.buffer(buf, count, type, "buf"),
                    Datatype.buffer(buf, count, type, "buf"),
                    Op.core(op)));
  }

  public final void reduceScatter(
      Object sendbuf, Object recvbuf, int[] recvcounts, Datatype type, Op op) throws MPIException {
    run(
        () ->
            core.blocking()
                .reduceScatter(
                    sendbuf, 0, recvbuf, 0, recvcounts, Datatype.core(type), Op.core(op)));
  }

  public final void reduceScatter(Object buf, int[] counts, Datatype type, Op op)
      throws MPIException {
    reduceScatter(buf, buf, counts, type, op);
  }

  public final Request iReduceScatter(
      Buffer sendbuf, Buffer recvbuf, int[] recvcounts, Datatype type, Op op) throws MPIException {
    return start(
        () ->
            core.nonBlocking()
                .reduceScatter(
                    sendbuf, 0, recvbuf, 0, recvcounts, Datatype.core(type), Op.core(op)));
  }

  public final Request iReduceScatter(Buffer buf, int[] counts, Datatype type, Op op)
      throws MPIException {
    return iReduceScatter(buf, buf, counts, type, op);
  }

  public final void reduceScatterBlock(
      Object sendbuf, Object recvbuf, int count, Datatype type, Op op) throws MPIException {
    reduceScatter(sendbuf, recvbuf, each(count), type, op);
  }

  public final void reduceScatterBlock(Object buf, int count, Datatype type, Op op)
      throws MPIException {
    reduceScatter(buf, buf, each(count), type, op);
  }

  public final Request iReduceScatterBlock(
      Buffer sendbuf, Buffer recvbuf, int count, Datatype type, Op op) throws MPIException {
    return iReduceScatter(sendbuf, recvbuf, each(count), type, op);
  }

  public final Request iReduceScatterBlock(Buffer buf, int count, Datatype type, Op op)
      throws MPIException {
    return iReduceScatter(buf, buf, each(count), type, op);
  }

  public final void neighborAllGather(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    run(
        () ->
            Topology.allGather(
                core,
                blocks(sendbuf, sendcount, sendtype, "sendbuf"),
                blocks(recvbuf, recvcount, recvtype, "recvbuf"),
                true));
  }

  public final Request iNeighborAllGather(
      Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      Buffer recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    return start(
        () ->
            Topology.allGather(
                core,
                blocks(sendbuf, sendcount, sendtype, "sendbuf"),
                blocks(recvbuf, recvcount, recvtype, "recvbuf"),
                false));
  }

  public final void neighborAllGatherv(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int[] recvcount,
      int[] rdispls,
      Datatype recvtype)
      throws MPIException {
    run(
        () ->
            Topology.allGather(
                core,
                blocks(sendbuf, sendcount, sendtype, "sendbuf"),
                blocks(recvbuf, recvcount, rdispls, recvtype, "recvbuf"),
                true));
  }

  public final Request iNeighborAllGatherv(
      Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      Buffer recvbuf,
      int[] recvcount,
      int[] rdispls,
      Datatype recvtype)
      throws MPIException {
    return start(
        () ->
            Topology.allGather(
                core,
                blocks(sendbuf, sendcount, sendtype, "sendbuf"),
                blocks(recvbuf, recvcount, rdispls, recvtype, "recvbuf"),
                false));
  }

  public final void neighborAllToAll(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      Object recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    run(
        () ->
            Topology.allToAll(
                core,
                blocks(sendbuf, sendcount, sendtype, "sendbuf"),
                blocks(recvbuf, recvcount, recvtype, "recvbuf"),
                true));
  }

  public final Request iNeighborAllToAll(
      Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      Buffer recvbuf,
      int recvcount,
      Datatype recvtype)
      throws MPIException {
    return start(
        () ->
            Topology.allToAll(
                core,
                blocks(sendbuf, sendcount, sendtype, "sendbuf"),
                blocks(recvbuf, recvcount, recvtype, "recvbuf"),
                false));
  }

  public final void neighborAllToAllv(
      Object sendbuf,
      int[] sendcount,
      int[] sdispls,
      Datatype sendtype,
      Object recvbuf,
      int[] recvcount,
      int[] rdispls,
      Datatype recvtype)
      throws MPIException {
    run(
        () ->
            Topology.allToAll(
                core,
                blocks(sendbuf, sendcount, sdispls, sendtype, "sendbuf"),
                blocks(recvbuf, recvcount, rdispls, recvtype, "recvbuf"),
                true));
  }

  public final Request iNeighborAllToAllv(
      Buffer sendbuf,
      int[] sendcount,
      int[] sdispls,
      Datatype sendtype,
      Buffer recvbuf,
      int[] recvcount,
      int[] rdispls,
      Datatype recvtype)
      throws MPIException {
    return start(
        () ->
            Topology.allToAll(
                core,
                blocks(sendbuf, sendcount, sdispls, sendtype, "sendbuf"),
                blocks(recvbuf, recvcount, rdispls, recvtype, "recvbuf"),
                false));
  }

  public static void reduceLocal(Object inBuf, Object inOutBuf, int count, Datatype type, Op op)
      throws MPIException {
    Calls.run(
        () ->
            Op.core(op)
                .combine(
                    Datatype.buffer(inBuf, count, type, "inBuf"),
                    Datatype.buffer(inOutBuf, count, type, "inOutBuf")));
  }

  private int[] each(int count) throws MPIException {
    int[] counts = new int[getSize()];
    Arrays.fill(counts, count);
    return counts;
  }

  private static Blocks blocks(Object buf, int count, Datatype type, String name) {
    return Blocks.of(buf, 0, count, Datatype.orNull(type), name);
  }

  private static Blocks blocks(Object buf, int[] counts, int[] displs, Datatype type, String name) {
    return Blocks.of(buf, 0, counts, displs, Datatype.orNull(type), name);
  }

  private static Blocks blocks(
      Object buf, int[] counts, int[] displs, Datatype[] types, String name) {
    return Blocks.ofTypes(buf, counts, displs, Datatype.cores(types), name);
  }
}
