package mpi;

import io.mca4j.mpi.core.ErrorClass;
import io.mca4j.mpi.core.ErrorHandler;
import io.mca4j.mpi.core.Mpi;
import io.mca4j.mpi.core.MpiGroup;
import io.mca4j.mpi.core.MpiInfo;
import io.mca4j.mpi.core.MpiRequest;
import io.mca4j.mpi.core.MpiStatus;
import io.mca4j.mpi.core.file.MpiFile;
import io.mca4j.mpi.core.file.MpiFile.Direction;
import io.mca4j.mpi.core.file.View;
import java.nio.Buffer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A file that a communicator's ranks have open. The non-blocking and split calls move their data
 * before they return, and wait for no other rank, except the ordered ones.
 */
public final class File {
  private static final Direction READ = Direction.READ;
  private static final Direction WRITE = Direction.WRITE;

  private final MpiFile core;
  private final MpiGroup group;
  private final MpiInfo hints = new MpiInfo();
  private volatile ErrorHandler handler = ErrorHandler.RETURN;
  private volatile FileView view = new FileView(0, MPI.BYTE, MPI.BYTE, "native");
  private @Nullable Split split;

  /** A split collective call between its two halves. */
  private record Split(String call, Status status) {}

  public File(Comm comm, String filename, int amode) throws MPIException {
    this(comm, filename, amode, MPI.INFO_NULL);
  }

  public File(Comm comm, String filename, int amode, Info info) throws MPIException {
    Calls.run(() -> hints.setAll(Info.core(info)));
    group = Calls.call(Comm.core(comm)::group);
    core = Calls.call(() -> new MpiFile(Comm.core(comm).intra(), filename, amode));
  }

  private <T> T call(Function<MpiFile, T> body) throws MPIException {
    return Calls.call(handler, () -> body.apply(core.live()));
  }

  private void run(Consumer<MpiFile> body) throws MPIException {
    Calls.run(handler, () -> body.accept(core.live()));
  }

  private LongSupplier at(Direction direction, long offset, Object buf, int count, Datatype type) {
    return () -> core.transferAt(direction, offset, Datatype.buffer(buf, count, type, "buf"));
  }

  private LongSupplier next(Direction direction, Object buf, int count, Datatype type) {
    return () -> core.transfer(direction, Datatype.buffer(buf, count, type, "buf"));
  }

  private LongSupplier shared(Direction direction, Object buf, int count, Datatype type) {
    return () -> core.transferShared(direction, Datatype.buffer(buf, count, type, "buf"));
  }

  private LongSupplier ordered(Direction direction, Object buf, int count, Datatype type) {
    return () -> core.transferOrdered(direction, () -> Datatype.buffer(buf, count, type, "buf"));
  }

  private MpiStatus perform(LongSupplier transfer) throws MPIException {
    return call(_ -> MpiStatus.of(Mpi.ANY_SOURCE, Mpi.ANY_TAG, transfer.getAsLong(), null));
  }

  private Status status(LongSupplier transfer) throws MPIException {
    return new Status(perform(transfer));
  }

  private Status together(LongSupplier transfer) throws MPIException {
    return status(() -> core.together(transfer));
  }

  private Request request(LongSupplier transfer) throws MPIException {
    return new Request(MpiRequest.completed(perform(transfer)), handler);
  }

  private void begin(String call, LongSupplier transfer) throws MPIException {
    if (split != null) {
      throw Calls.failure(handler, ErrorClass.REQUEST.error("call " + split.call + "End first."));
    }
    split = new Split(call, status(transfer));
  }

  private Status end(String call) throws MPIException {
    Split begun = split;
    if (begun == null || !begun.call.equals(call)) {
      throw Calls.failure(handler, ErrorClass.REQUEST.error("call " + call + "Begin first."));
    }
    split = null;
    return begun.status;
  }

  public void close() throws MPIException {
    run(MpiFile::close);
  }

  public static void delete(String filename) throws MPIException {
    Calls.run(() -> MpiFile.delete(filename));
  }

  public static void delete(String filename, Info info) throws MPIException {
    delete(filename);
  }

  public void setSize(long size) throws MPIException {
    run(f -> f.resize(size, false));
  }

  public void preallocate(long size) throws MPIException {
    run(f -> f.resize(size, true));
  }

  public long getSize() throws MPIException {
    return call(MpiFile::size);
  }

  public Group getGroup() throws MPIException {
    return call(_ -> new Group(group));
  }

  public int getAMode() throws MPIException {
    return call(MpiFile::mode);
  }

  public void setInfo(Info info) throws MPIException {
    run(_ -> hints.setAll(Info.core(info)));
  }

  public Info getInfo() throws MPIException {
    return call(_ -> new Info(hints.duplicate()));
  }

  public void setView(long disp, Datatype etype, Datatype filetype, String datarep)
      throws MPIException {
    long start = call(f -> f.displacement(disp));
    run(f -> f.view(() -> new View(start, Datatype.core(etype), Datatype.core(filetype), datarep)));
    view = new FileView(start, kept(etype), kept(filetype), datarep);
  }

  public void setView(long disp, Datatype etype, Datatype filetype, String datarep, Info info)
      throws MPIException {
    setView(disp, etype, filetype, datarep);
    setInfo(info);
  }

  /** The program may free a derived type once the view is set. */
  private static Datatype kept(Datatype type) throws MPIException {
    return Datatype.core(type).isPredefined() ? type : type.dup();
  }

  public FileView getView() {
    return view;
  }

  public Status readAt(long offset, Object buf, int count, Datatype type) throws MPIException {
    return status(at(READ, offset, buf, count, type));
  }

  public Status readAtAll(long offset, Object buf, int count, Datatype type) throws MPIException {
    return together(at(READ, offset, buf, count, type));
  }

  public Status read(Object buf, int count, Datatype type) throws MPIException {
    return status(next(READ, buf, count, type));
  }

  public Status readAll(Object buf, int count, Datatype type) throws MPIException {
    return together(next(READ, buf, count, type));
  }

  public Status readShared(Object buf, int count, Datatype type) throws MPIException {
    return status(shared(READ, buf, count, type));
  }

  public Status readOrdered(Object buf, int count, Datatype type) throws MPIException {
    return status(ordered(READ, buf, count, type));
  }

  public Request iReadAt(long offset, Buffer buf, int count, Datatype type) throws MPIException {
    return request(at(READ, offset, buf, count, type));
  }

  public Request iReadAtAll(long offset, Buffer buf, int count, Datatype type) throws MPIException {
    return request(at(READ, offset, buf, count, type));
  }

  public Request iRead(Buffer buf, int count, Datatype type) throws MPIException {
    return request(next(READ, buf, count, type));
  }

  public Request iReadAll(Buffer buf, int count, Datatype type) throws MPIException {
    return request(next(READ, buf, count, type));
  }

  public Request iReadShared(Buffer buf, int count, Datatype type) throws MPIException {
    return request(shared(READ, buf, count, type));
  }

  public void readAtAllBegin(long offset, Object buf, int count, Datatype type)
      throws MPIException {
    begin("readAtAll", at(READ, offset, buf, count, type));
  }

  public Status readAtAllEnd(Object buf) throws MPIException {
    return end("readAtAll");
  }

  public void readAllBegin(Object buf, int count, Datatype type) throws MPIException {
    begin("readAll", next(READ, buf, count, type));
  }

  public Status readAllEnd(Object buf) throws MPIException {
    return end("readAll");
  }

  public void readOrderedBegin(Object buf, int count, Datatype type) throws MPIException {
    begin("readOrdered", ordered(READ, buf, count, type));
  }

  public Status readOrderedEnd(Object buf) throws MPIException {
    return end("readOrdered");
  }

  public Status writeAt(long offset, Object buf, int count, Datatype type) throws MPIException {
    return status(at(WRITE, offset, buf, count, type));
  }

  public Status writeAtAll(long offset, Object buf, int count, Datatype type) throws MPIException {
    return together(at(WRITE, offset, buf, count, type));
  }

  public Status write(Object buf, int count, Datatype type) throws MPIException {
    return status(next(WRITE, buf, count, type));
  }

  public Status writeAll(Object buf, int count, Datatype type) throws MPIException {
    return together(next(WRITE, buf, count, type));
  }

  public Status writeShared(Object buf, int count, Datatype type) throws MPIException {
    return status(shared(WRITE, buf, count, type));
  }

  public Status writeOrdered(Object buf, int count, Datatype type) throws MPIException {
    return status(ordered(WRITE, buf, count, type));
  }

  public Request iWriteAt(long offset, Buffer buf, int count, Datatype type) throws MPIException {
    return request(at(WRITE, offset, buf, count, type));
  }

  public Request iWriteAtAll(long offset, Buffer buf, int count, Datatype type)
      throws MPIException {
    return request(at(WRITE, offset, buf, count, type));
  }

  public Request iWrite(Buffer buf, int count, Datatype type) throws MPIException {
    return request(next(WRITE, buf, count, type));
  }

  public Request iWriteAll(Buffer buf, int count, Datatype type) throws MPIException {
    return request(next(WRITE, buf, count, type));
  }

  public Request iWriteShared(Buffer buf, int count, Datatype type) throws MPIException {
    return request(shared(WRITE, buf, count, type));
  }

  public void writeAtAllBegin(long offset, Object buf, int count, Datatype type)
      throws MPIException {
    begin("writeAtAll", at(WRITE, offset, buf, count, type));
  }

  public Status writeAtAllEnd(Object buf) throws MPIException {
    return end("writeAtAll");
  }

  public void writeAllBegin(Object buf, int count, Datatype type) throws MPIException {
    begin("writeAll", next(WRITE, buf, count, type));
  }

  public Status writeAllEnd(Object buf) throws MPIException {
    return end("writeAll");
  }

  public void writeOrderedBegin(Object buf, int count, Datatype type) throws MPIException {
    begin("writeOrdered", ordered(WRITE, buf, count, type));
  }

  public Status writeOrderedEnd(Object buf) throws MPIException {
    return end("writeOrdered");
  }

  public void seek(long offset, int whence) throws MPIException {
    run(f -> f.seek(offset, whence));
  }

  public long getPosition() throws MPIException {
    return call(MpiFile::position);
  }

  public long getByteOffset(long offset) throws MPIException {
    return call(f -> f.byteOffset(offset));
  }

  public void seekShared(long offset, int whence) throws MPIException {
    run(f -> f.seekShared(offset, whence));
  }

  public long getPositionShared() throws MPIException {
    return call(MpiFile::sharedPosition);
  }

  public int getTypeExtent(Datatype type) throws MPIException {
    run(_ -> Datatype.core(type));
    return type.getExtent();
  }

  public void setAtomicity(boolean atomicity) throws MPIException {
    run(f -> f.atomic(atomicity));
  }

  public boolean getAtomicity() throws MPIException {
    return call(MpiFile::isAtomic);
  }

  public void sync() throws MPIException {
    run(MpiFile::sync);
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
}
