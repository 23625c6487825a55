package mpi;

import io.mca4j.mpi.core.Attributes;
import io.mca4j.mpi.core.ErrorClass;
import io.mca4j.mpi.core.ErrorHandler;
import io.mca4j.mpi.core.Mpi;
import io.mca4j.mpi.core.MpiBuffer;
import io.mca4j.mpi.core.MpiComm;
import io.mca4j.mpi.core.MpiGroup;
import io.mca4j.mpi.core.MpiInfo;
import io.mca4j.mpi.core.window.Access;
import io.mca4j.mpi.core.window.MpiWindow;
import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A window for one-sided calls. Its size and displacement unit count elements of its buffer, and
 * bytes in a dynamic window.
 */
public final class Win implements Freeable {
  public static final int WIN_NULL = 0;
  public static final int FLAVOR_PRIVATE = 0;
  public static final int FLAVOR_SHARED = 1;

  private final MpiWindow core;
  private final MpiGroup group;
  private final Attributes attributes = new Attributes(Attributes.Owner.WINDOW);
  private final MpiInfo hints = new MpiInfo();
  private volatile ErrorHandler handler = ErrorHandler.DEFAULT;
  private volatile String name = "";

  /** The memory of a window that is not dynamic, with the size and unit in bytes. */
  private record Base(Buffer buffer, MemorySegment memory, long unit) {}

  /**
   * Exposes a buffer. A size past its capacity is taken, as Open MPI takes it, but only the buffer
   * can be accessed.
   */
  public Win(Buffer base, int size, int dispUnit, Info info, Comm comm) throws MPIException {
    this(info, comm, () -> new Base(base, memory(base, size), unit(base, dispUnit)));
  }

  /**
   * Exposes {@code base} if it has room for {@code size} elements, and otherwise new memory, which
   * is the attribute {@link MPI#WIN_BASE}. The two flavors are alike, since this API cannot reach
   * another rank's memory by loads and stores.
   */
  public Win(int size, int dispUnit, Info info, Comm comm, Buffer base, int flavor)
      throws MPIException {
    this(info, comm, () -> allocate(size, dispUnit, base, flavor));
  }

  /** Makes a dynamic window. */
  public Win(Info info, Comm comm) throws MPIException {
    this(info, comm, () -> null);
  }

  private Win(Info info, Comm comm, Supplier<@Nullable Base> described) throws MPIException {
    MpiComm parent = Comm.core(comm);
    Base base = Calls.call(parent.errorHandler(), described);
    group = Calls.call(parent.errorHandler(), parent::group);
    core =
        Calls.call(
            parent.errorHandler(),
            () ->
                new MpiWindow(
                    parent.intra(),
                    base == null ? null : base.memory,
                    base == null ? 1 : base.unit,
                    !"true".equals(hints.setAll(Info.core(info)).get("no_locks"))));
    attributes.predefine(Attributes.WIN_BASE, base == null ? null : base.buffer);
    attributes.predefine(Attributes.WIN_SIZE, base == null ? 0 : saturated(base.memory.byteSize()));
    attributes.predefine(Attributes.WIN_DISP_UNIT, base == null ? 1 : saturated(base.unit));
  }

  private static int saturated(long bytes) {
    return (int) Math.min(bytes, Integer.MAX_VALUE);
  }

  private static Base allocate(int size, int dispUnit, Buffer base, int flavor) {
    ErrorClass.RMA_FLAVOR.index(flavor, FLAVOR_SHARED + 1, "flavor");
    long unit = unit(base, dispUnit);
    if (ErrorClass.SIZE.nonNegative(size, "size") <= base.capacity()) {
      return new Base(base, memory(base, size), unit);
    }
    long bytes = (long) size * elementBytes(base);
    if (bytes > Integer.MAX_VALUE - Long.BYTES) {
      throw ErrorClass.SIZE.error("size makes " + bytes + " bytes, and a ByteBuffer holds 2 GiB.");
    }
    ByteBuffer made = MPI.newByteBuffer((int) bytes);
    return new Base(made, MemorySegment.ofBuffer(made), unit);
  }

  private static MemorySegment memory(Buffer base, int size) {
    int elements = Math.min(ErrorClass.SIZE.nonNegative(size, "size"), given(base).capacity());
    return MemorySegment.ofBuffer(base.duplicate().clear().limit(elements));
  }

  private static long unit(Buffer base, int dispUnit) {
    if (dispUnit <= 0) {
      throw ErrorClass.DISP.error("dispUnit is " + dispUnit + ". It must be 1 or more.");
    }
    return (long) dispUnit * elementBytes(given(base));
  }

  private static Buffer given(Buffer base) {
    if (ErrorClass.BASE.nonNull(base, "base").isReadOnly()
        || !(base.isDirect() || base.hasArray())) {
      throw ErrorClass.BASE.error("base is read-only, or has no array or memory behind it.");
    }
    return base;
  }

  private static int elementBytes(Buffer buffer) {
    return switch (buffer) {
      case ByteBuffer _ -> Byte.BYTES;
      case CharBuffer _, ShortBuffer _ -> Short.BYTES;
      case IntBuffer _, FloatBuffer _ -> Integer.BYTES;
      case LongBuffer _, DoubleBuffer _ -> Long.BYTES;
    };
  }

  private static Access.Place place(int rank, int disp, int count, Datatype type) {
    return new Access.Place(rank, disp, count, Datatype.core(type));
  }

  private <T extends @Nullable Object> T call(Function<MpiWindow, T> body) throws MPIException {
    return Calls.call(handler, () -> body.apply(core.live()));
  }

  private void run(Consumer<MpiWindow> body) throws MPIException {
    Calls.run(handler, () -> body.accept(core.live()));
  }

  /** Its displacements start where those of the last buffer attached end, or at 0. */
  public void attach(Buffer base, int size) throws MPIException {
    run(w -> w.attach(memory(base, size)));
  }

  public void detach(Buffer base) throws MPIException {
    run(w -> w.detach(memory(base, given(base).capacity())));
  }

  public Group getGroup() throws MPIException {
    return call(_ -> new Group(group));
  }

  public void put(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    run(
        w ->
            w.access(
                Access.put(
                    Datatype.buffer(origin, orgCount, orgType, "origin"),
                    place(targetRank, targetDisp, targetCount, targetType))));
  }

  public void get(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    run(
        w ->
            w.access(
                Access.get(
                    Datatype.buffer(origin, orgCount, orgType, "origin"),
                    place(targetRank, targetDisp, targetCount, targetType))));
  }

  public void accumulate(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    run(
        w ->
            w.access(
                Access.accumulate(
                    Datatype.buffer(origin, orgCount, orgType, "origin"),
                    place(targetRank, targetDisp, targetCount, targetType),
                    Op.core(op))));
  }

  public void getAccumulate(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      Buffer result,
      int resultCount,
      Datatype resultType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    run(
        w ->
            w.access(
                Access.getAccumulate(
                    op == MPI.NO_OP
                        ? MpiBuffer.EMPTY
                        : Datatype.buffer(origin, orgCount, orgType, "origin"),
                    Datatype.buffer(result, resultCount, resultType, "result"),
                    place(targetRank, targetDisp, targetCount, targetType),
                    Op.core(op))));
  }

  public Request rPut(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    return call(
        w ->
            new Request(
                w.startAccess(
                    Access.put(
                        Datatype.buffer(origin, orgCount, orgType, "origin"),
                        place(targetRank, targetDisp, targetCount, targetType))),
                handler));
  }

  public Request rGet(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    return call(
        w ->
            new Request(
                w.startAccess(
                    Access.get(
                        Datatype.buffer(origin, orgCount, orgType, "origin"),
                        place(targetRank, targetDisp, targetCount, targetType))),
                handler));
  }

  public Request rAccumulate(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    return call(
        w ->
            new Request(
                w.startAccess(
                    Access.accumulate(
                        Datatype.buffer(origin, orgCount, orgType, "origin"),
                        place(targetRank, targetDisp, targetCount, targetType),
                        Op.core(op))),
                handler));
  }

  public Request rGetAccumulate(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      Buffer result,
      int resultCount,
      Datatype resultType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    return call(
        w ->
            new Request(
                w.startAccess(
                    Access.getAccumulate(
                        op == MPI.NO_OP
                            ? MpiBuffer.EMPTY
                            : Datatype.buffer(origin, orgCount, orgType, "origin"),
                        Datatype.buffer(result, resultCount, resultType, "result"),
                        place(targetRank, targetDisp, targetCount, targetType),
                        Op.core(op))),
                handler));
  }

  public void fetchAndOp(
      Buffer origin, Buffer result, Datatype dataType, int targetRank, int targetDisp, Op op)
      throws MPIException {
    getAccumulate(
        origin, 1, dataType, result, 1, dataType, targetRank, targetDisp, 1, dataType, op);
  }

  public void compareAndSwap(
      Buffer origin,
      Buffer compareAddr,
      Buffer resultAddr,
      Datatype targetType,
      int targetRank,
      int targetDisp)
      throws MPIException {
    run(
        w ->
            w.access(
                Access.compareAndSwap(
                    Datatype.buffer(origin, 1, targetType, "origin"),
                    Datatype.buffer(compareAddr, 1, targetType, "compareAddr"),
                    Datatype.buffer(resultAddr, 1, targetType, "resultAddr"),
                    place(targetRank, targetDisp, 1, targetType))));
  }

  public void fence(int assertion) throws MPIException {
    run(w -> w.fence(assertion));
  }

  public void start(Group targets, int assertion) throws MPIException {
    run(w -> w.start(Group.core(targets), assertion));
  }

  public void complete() throws MPIException {
    run(MpiWindow::complete);
  }

  public void post(Group origins, int assertion) throws MPIException {
    run(w -> w.post(Group.core(origins), assertion));
  }

  public void waitFor() throws MPIException {
    run(MpiWindow::await);
  }

  public boolean test() throws MPIException {
    return call(MpiWindow::test);
  }

  public void lock(int lockType, int rank, int assertion) throws MPIException {
    run(w -> w.lock(lockType, rank, assertion));
  }

  public void unlock(int rank) throws MPIException {
    run(w -> w.unlock(rank));
  }

  public void lockAll(int assertion) throws MPIException {
    run(w -> w.lockAll(assertion));
  }

  public void unlockAll() throws MPIException {
    run(MpiWindow::unlockAll);
  }

  public void sync() throws MPIException {
    run(MpiWindow::sync);
  }

  public void flush(int targetRank) throws MPIException {
    run(w -> w.flush(targetRank));
  }

  public void flushAll() throws MPIException {
    run(MpiWindow::flushAll);
  }

  public void flushLocal(int targetRank) throws MPIException {
    flush(targetRank);
  }

  public void flushLocalAll() throws MPIException {
    flushAll();
  }

  public void setErrhandler(Errhandler errhandler) throws MPIException {
    run(_ -> handler = Errhandler.core(errhandler));
  }

  public Errhandler getErrhandler() throws MPIException {
    return call(_ -> Errhandler.of(handler));
  }

  public void callErrhandler(int errorCode) throws MPIException {
    Errhandler.call(call(_ -> handler), errorCode);
  }

  public static int createKeyval() throws MPIException {
    return Calls.call(() -> Attributes.createKey(Attributes.Owner.WINDOW));
  }

  public static void freeKeyval(int keyval) throws MPIException {
    Calls.run(() -> Attributes.freeKey(Attributes.Owner.WINDOW, keyval));
  }

  public void setAttr(int keyval, Object value) throws MPIException {
    run(_ -> attributes.set(keyval, value));
  }

  public @Nullable Object getAttr(int keyval) throws MPIException {
    return this.<@Nullable Object>call(_ -> attributes.get(keyval));
  }

  public void deleteAttr(int keyval) throws MPIException {
    run(_ -> attributes.delete(keyval));
  }

  public Info getInfo() throws MPIException {
    return call(_ -> new Info(hints.duplicate()));
  }

  public void setInfo(Info info) throws MPIException {
    run(_ -> hints.setAll(Info.core(info)));
  }

  public String getName() throws MPIException {
    return call(_ -> name);
  }

  public void setName(String name) throws MPIException {
    run(_ -> this.name = Mpi.objectName(name));
  }

  @Override
  public void free() throws MPIException {
    run(MpiWindow::free);
  }
}
