package mpi;

import io.mca4j.mpi.core.CartTopology;
import io.mca4j.mpi.core.DistGraphTopology;
import io.mca4j.mpi.core.ErrorClass;
import io.mca4j.mpi.core.GraphTopology;
import io.mca4j.mpi.core.Mpi;
import io.mca4j.mpi.core.MpiComm;
import java.nio.Buffer;

/**
 * A communicator of one group. A rank that is in no new communicator gets one that {@link #isNull}.
 * The calls for ports, names and spawning only throw.
 */
@SuppressWarnings("DoNotCallSuggester") // programs that name them must still compile
public class Intracomm extends Comm {
  Intracomm(MpiComm core) {
    super(core);
  }

  @Override
  public Intracomm clone() {
    return Calls.unchecked(this::dup);
  }

  @Override
  public Intracomm dup() throws MPIException {
    return new Intracomm(call(core()::duplicate));
  }

  @Override
  public Intracomm iDup() throws MPIException {
    return new Intracomm(call(core()::startDuplicate));
  }

  @Override
  public Intracomm dupWithInfo(Info info) throws MPIException {
    return new Intracomm(duplicate(info));
  }

  public final Intracomm split(int colour, int key) throws MPIException {
    return new Intracomm(call(() -> core().split(colour, key)));
  }

  public final Intracomm splitType(int splitType, int key, Info info) throws MPIException {
    if (splitType != TYPE_SHARED && splitType != MPI.UNDEFINED) {
      throw failure(ErrorClass.ARG.error("splitType is " + splitType + ". Use Comm.TYPE_SHARED."));
    }
    return new Intracomm(call(() -> core().splitByHost(splitType == TYPE_SHARED, key)));
  }

  public final Intracomm create(Group group) throws MPIException {
    return new Intracomm(call(() -> core().create(Group.core(group))));
  }

  public final Intracomm createGroup(Group group, int tag) throws MPIException {
    return create(group);
  }

  public final CartComm createCart(int[] dims, boolean[] periods, boolean reorder)
      throws MPIException {
    return new CartComm(call(() -> CartTopology.create(core(), dims, periods)));
  }

  public final GraphComm createGraph(int[] index, int[] edges, boolean reorder)
      throws MPIException {
    return new GraphComm(call(() -> GraphTopology.create(core(), index, edges)));
  }

  public final GraphComm createDistGraph(
      int[] sources, int[] degrees, int[] destinations, int[] weights, Info info, boolean reorder)
      throws MPIException {
    return new GraphComm(
        call(() -> DistGraphTopology.create(core(), sources, degrees, destinations, weights)));
  }

  public final GraphComm createDistGraph(
      int[] sources, int[] degrees, int[] destinations, Info info, boolean reorder)
      throws MPIException {
    return new GraphComm(
        call(() -> DistGraphTopology.create(core(), sources, degrees, destinations, null)));
  }

  public final GraphComm createDistGraphAdjacent(
      int[] sources,
      int[] sourceWeights,
      int[] destinations,
      int[] destWeights,
      Info info,
      boolean reorder)
      throws MPIException {
    return new GraphComm(
        call(
            () ->
                DistGraphTopology.createAdjacent(
                    core(), sources, sourceWeights, destinations, destWeights)));
  }

  public final GraphComm createDistGraphAdjacent(
      int[] sources, int[] destinations, Info info, boolean reorder) throws MPIException {
    return new GraphComm(
        call(() -> DistGraphTopology.createAdjacent(core(), sources, null, destinations, null)));
  }

  public final void scan(Object sendbuf, Object recvbuf, int count, Datatype type, Op op)
      throws MPIException {
    run(
        () ->
            core()
                .blocking()
                .scan(
                    Datatype.buffer(sendbuf, count, type, "sendbuf"),
                    Datatype.buffer(recvbuf, count, type, "recvbuf"),
                    Op.core(op),
                    false));
  }

  public final void scan(Object buf, int count, Datatype type, Op op) throws MPIException {
    run(
        () ->
            core()
                .blocking()
                .scan(
                    Datatype.buffer(buf, count, type, "buf"),
                    Datatype.buffer(buf, count, type, "buf"),
                    Op.core(op),
                    false));
  }

  public final Request iScan(Buffer sendbuf, Buffer recvbuf, int count, Datatype type, Op op)
      throws MPIException {
    return start(
        () ->
            core()
                .nonBlocking()
                .scan(
                    Datatype.buffer(sendbuf, count, type, "sendbuf"),
                    Datatype.buffer(recvbuf, count, type, "recvbuf"),
                    Op.core(op),
                    false));
  }

  public final Request iScan(Buffer buf, int count, Datatype type, Op op) throws MPIException {
    return start(
        () ->
            core()
                .nonBlocking()
                .scan(
                    Datatype.buffer(buf, count, type, "buf"),
                    Datatype.buffer(buf, count, type, "buf"),
                    Op.core(op),
                    false));
  }

  public final void exScan(Object sendbuf, Object recvbuf, int count, Datatype type, Op op)
      throws MPIException {
    run(
        () ->
            core()
                .blocking()
                .scan(
                    Datatype.buffer(sendbuf, count, type, "sendbuf"),
                    Datatype.buffer(recvbuf, count, type, "recvbuf"),
                    Op.core(op),
                    true));
  }

  public final void exScan(Object buf, int count, Datatype type, Op op) throws MPIException {
    run(
        () ->
            core()
                .blocking()
                .scan(
                    Datatype.buffer(buf, count, type, "buf"),
                    Datatype.buffer(buf, count, type, "buf"),
                    Op.core(op),
                    true));
  }

  public final Request iExScan(Buffer sendbuf, Buffer recvbuf, int count, Datatype type, Op op)
      throws MPIException {
    return start(
        () ->
            core()
                .nonBlocking()
                .scan(
                    Datatype.buffer(sendbuf, count, type, "sendbuf"),
                    Datatype.buffer(recvbuf, count, type, "recvbuf"),
                    Op.core(op),
                    true));
  }

  public final Request iExScan(Buffer buf, int count, Datatype type, Op op) throws MPIException {
    return start(
        () ->
            core()
                .nonBlocking()
                .scan(
                    Datatype.buffer(buf, count, type, "buf"),
                    Datatype.buffer(buf, count, type, "buf"),
                    Op.core(op),
                    true));
  }

  public static String openPort() throws MPIException {
    throw unsupported("openPort");
  }

  public static String openPort(Info info) throws MPIException {
    throw unsupported("openPort");
  }

  public static void closePort(String name) throws MPIException {
    throw unsupported("closePort");
  }

  public final Intercomm accept(String port, int root) throws MPIException {
    throw unsupported("accept");
  }

  public final Intercomm accept(String port, Info info, int root) throws MPIException {
    throw unsupported("accept");
  }

  public final Intercomm connect(String port, int root) throws MPIException {
    throw unsupported("connect");
  }

  public final Intercomm connect(String port, Info info, int root) throws MPIException {
    throw unsupported("connect");
  }

  public static void publishName(String service, String port) throws MPIException {
    throw unsupported("publishName");
  }

  public static void publishName(String service, Info info, String port) throws MPIException {
    throw unsupported("publishName");
  }

  public static void unpublishName(String service, String port) throws MPIException {
    throw unsupported("unpublishName");
  }

  public static void unpublishName(String service, Info info, String port) throws MPIException {
    throw unsupported("unpublishName");
  }

  public static String lookupName(String service) throws MPIException {
    throw unsupported("lookupName");
  }

  public static String lookupName(String service, Info info) throws MPIException {
    throw unsupported("lookupName");
  }

  public final Intercomm spawn(
      String command, String[] argv, int maxprocs, Info info, int root, int[] errcodes)
      throws MPIException {
    throw unsupported("spawn");
  }

  public final Intercomm spawnMultiple(
      String[] commands, String[][] argv, int[] maxprocs, Info[] info, int root, int[] errcodes)
      throws MPIException {
    throw unsupported("spawnMultiple");
  }

  private static MPIException unsupported(String call) {
    return new MPIException(Mpi.unsupported(call));
  }
}
