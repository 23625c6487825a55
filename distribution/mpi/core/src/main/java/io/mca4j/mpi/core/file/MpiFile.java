package io.mca4j.mpi.core.file;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.mca4j.framework.McaException;
import io.mca4j.job.Communicator;
import io.mca4j.mpi.core.ErrorClass;
import io.mca4j.mpi.core.Mpi;
import io.mca4j.mpi.core.MpiBuffer;
import io.mca4j.mpi.core.MpiError;
import io.mca4j.mpi.core.MpiOp;
import io.mca4j.mpi.core.window.MpiWindow;
import java.lang.foreign.MemorySegment;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An open file. Offsets and pointers count etypes, and a transfer returns the bytes that it moved.
 * The shared pointer is a window of one long on rank 0.
 *
 * <p>Threads: any may read and write; collective calls are made by one at a time.
 */
public final class MpiFile {
  public static final int MODE_CREATE = 1;
  public static final int MODE_RDONLY = 2;
  public static final int MODE_WRONLY = 4;
  public static final int MODE_RDWR = 8;
  public static final int MODE_DELETE_ON_CLOSE = 16;
  public static final int MODE_UNIQUE_OPEN = 32;
  public static final int MODE_EXCL = 64;
  public static final int MODE_APPEND = 128;
  public static final int MODE_SEQUENTIAL = 256;
  public static final int DISPLACEMENT_CURRENT = -54278278;
  public static final int SEEK_SET = 600;
  public static final int SEEK_CUR = 602;
  public static final int SEEK_END = 604;

  private static final int ALL_MODES = 511;

  /** Which way data move. */
  public enum Direction {
    READ,
    WRITE
  }

  private final Communicator ranks;
  private final int mode;
  private final Path path;
  private final MpiWindow sharedPointer;
  private volatile @Nullable LocalFile file;
  private volatile View view = View.WHOLE;
  private volatile boolean atomic;
  private long pointer; // guarded by this

  /** Opens a file. Every rank of {@code parent} calls it. */
  public MpiFile(Communicator parent, String filename, int mode) {
    if ((mode & (MODE_WRONLY | MODE_RDWR | MODE_DELETE_ON_CLOSE)) != 0) {
      Mpi.refuseIfLogged("File with MODE_WRONLY, MODE_RDWR or MODE_DELETE_ON_CLOSE");
    }
    this.mode = mode;
    ranks = parent.duplicate();
    try {
      together(() -> ranks.rank() == 0 ? open(filename) : 0);
      together(() -> ranks.rank() == 0 ? 0 : open(filename));
    } catch (McaException e) {
      release();
      throw e;
    }
    path = Path.of(filename);
    sharedPointer = new MpiWindow(ranks, MemorySegment.ofArray(new long[] {pointer}), 1, true);
  }

  private long open(String filename) {
    boolean readOnly = has(MODE_RDONLY);
    if ((mode & ~ALL_MODES) != 0
        || Integer.bitCount(mode & (MODE_RDONLY | MODE_WRONLY | MODE_RDWR)) != 1
        || (readOnly && has(MODE_CREATE | MODE_EXCL))
        || (has(MODE_RDWR) && has(MODE_SEQUENTIAL))) {
      throw ErrorClass.AMODE.error(
          "amode is "
              + mode
              + ". It needs one of MODE_RDONLY, MODE_WRONLY and MODE_RDWR; the first"
              + " cannot create, and the last cannot be sequential.");
    }
    Set<OpenOption> options =
        new HashSet<>(
            readOnly ? Set.of(READ) : has(MODE_RDWR) ? Set.of(READ, WRITE) : Set.of(WRITE));
    if (has(MODE_CREATE) && ranks.rank() == 0) {
      options.add(has(MODE_EXCL) ? CREATE_NEW : CREATE);
    }
    file = new LocalFile(LocalFile.path(filename), options);
    pointer = has(MODE_APPEND) ? size() : 0;
    return 0;
  }

  public static void delete(String filename) {
    Mpi.refuseIfLogged("File.delete");
    LocalFile.delete(LocalFile.path(filename));
  }

  /** Returns once every rank has closed the file. */
  public void close() {
    LocalFile closing = local();
    file = null;
    try {
      sharedPointer.free();
      together(() -> run(closing::close));
      if (has(MODE_DELETE_ON_CLOSE)) {
        atRoot(() -> run(() -> LocalFile.delete(path)));
      }
    } finally {
      ranks.close();
    }
  }

  private void release() {
    LocalFile open = file;
    if (open != null) {
      open.close();
    }
    ranks.close();
  }

  /** Returns this file, or throws if it was closed or MPI has ended. */
  public MpiFile live() {
    local();
    return this;
  }

  private LocalFile local() {
    Mpi.job();
    LocalFile open = file;
    if (open == null) {
      throw ErrorClass.FILE.error("the file was closed.");
    }
    return open;
  }

  public int mode() {
    return mode;
  }

  private boolean has(int anyOf) {
    return (mode & anyOf) != 0;
  }

  public long size() {
    return local().size();
  }

  /** Cuts or extends the file, or with {@code preallocates} only extends it, on the disk. */
  public void resize(long size, boolean preallocates) {
    together(
        () -> {
          permit(Direction.WRITE);
          checkSeekable();
          if (size < 0) {
            throw ErrorClass.ARG.error("size is " + size + ". It must be 0 or more.");
          }
          return 0;
        });
    checkSame(size, "size");
    atRoot(() -> run(preallocates ? () -> local().preallocate(size) : () -> local().resize(size)));
  }

  public void sync() {
    together(() -> run(local()::sync));
  }

  public boolean isAtomic() {
    return atomic;
  }

  public void atomic(boolean on) {
    checkSame(on ? 1 : 0, "atomicity");
    atomic = on;
  }

  /** Returns the displacement that {@code disp} stands for. Every rank calls it. */
  public long displacement(long disp) {
    return disp == DISPLACEMENT_CURRENT && has(MODE_SEQUENTIAL)
        ? byteOffset(atRoot(this::sharedPosition))
        : disp;
  }

  /** Sets each rank's view, and both pointers to 0. */
  public void view(Supplier<View> next) {
    View[] made = {view};
    together(() -> run(() -> made[0] = next.get()));
    // A logged job cannot have moved it, and must not wait on a notice.
    atRoot(() -> Mpi.job().logged() ? 0 : sharedPointer.fetchAndUpdate(0, 0, MpiOp.REPLACE));
    synchronized (this) {
      view = made[0];
      pointer = 0;
    }
  }

  public long byteOffset(long offset) {
    return view.offset(view.position(offset));
  }

  public synchronized long position() {
    checkSeekable();
    return pointer;
  }

  public synchronized void seek(long offset, int whence) {
    pointer = resolve(offset, whence, this::position);
  }

  public long sharedPosition() {
    return updateShared("File.getPositionShared", 0, MpiOp.NO_OP);
  }

  public void seekShared(long offset, int whence) {
    Mpi.refuseIfLogged("File.seekShared");
    checkSame(offset, "offset");
    atRoot(
        () ->
            sharedPointer.fetchAndUpdate(
                0, resolve(offset, whence, this::sharedPosition), MpiOp.REPLACE));
  }

  private long resolve(long offset, int whence, LongSupplier current) {
    checkSeekable();
    long base =
        switch (whence) {
          case SEEK_SET -> 0;
          case SEEK_CUR -> current.getAsLong();
          case SEEK_END -> view.end(size());
          default ->
              throw ErrorClass.ARG.error(
                  "whence is " + whence + ". Use SEEK_SET, SEEK_CUR or SEEK_END.");
        };
    view.position(base + offset);
    return base + offset;
  }

  public long transferAt(Direction direction, long offset, MpiBuffer data) {
    checkSeekable();
    etypes(direction, data);
    return move(direction, offset, data);
  }

  /** Moves data at this rank's own pointer. */
  public synchronized long transfer(Direction direction, MpiBuffer data) {
    long bytes = transferAt(direction, pointer, data);
    pointer += view.etypes(bytes);
    return bytes;
  }

  public long transferShared(Direction direction, MpiBuffer data) {
    return move(
        direction, updateShared("File.readShared", etypes(direction, data), MpiOp.SUM), data);
  }

  /** Moves every rank's data at the shared pointer, in rank order. */
  public long transferOrdered(Direction direction, Supplier<MpiBuffer> data) {
    Mpi.refuseIfLogged("File.readOrdered");
    long[] all = gather(together(() -> etypes(direction, data.get())));
    long start = atRoot(() -> sharedPointer.fetchAndUpdate(0, Arrays.stream(all).sum(), MpiOp.SUM));
    return together(
        () -> move(direction, start + Arrays.stream(all, 0, ranks.rank()).sum(), data.get()));
  }

  private long updateShared(String call, long operand, MpiOp op) {
    Mpi.refuseIfLogged(call);
    return sharedPointer.fetchAndUpdate(0, operand, op);
  }

  /** Checks a transfer, and returns its length. */
  private long etypes(Direction direction, MpiBuffer data) {
    permit(direction);
    view.check((direction == Direction.READ ? data.writable() : data).bytes());
    return view.etypes(data.bytes());
  }

  private long move(Direction direction, long offset, MpiBuffer data) {
    long position = view.position(offset);
    if (data.bytes() == 0) {
      return 0;
    }
    if (direction == Direction.READ) {
      return local().read(view, position, data, atomic);
    }
    local().write(view, position, data, atomic);
    return data.bytes();
  }

  private void permit(Direction direction) {
    if (direction == Direction.WRITE && has(MODE_RDONLY)) {
      throw ErrorClass.READ_ONLY.error("the file was opened with MODE_RDONLY.");
    }
    if (direction == Direction.READ && has(MODE_WRONLY)) {
      throw ErrorClass.ACCESS.error("the file was opened with MODE_WRONLY.");
    }
  }

  private void checkSeekable() {
    if (has(MODE_SEQUENTIAL)) {
      throw ErrorClass.UNSUPPORTED_OPERATION.error(
          "the file was opened with MODE_SEQUENTIAL. Use the shared or ordered calls.");
    }
  }

  /**
   * Runs this rank's part of a collective call, and returns when every rank's has ended. If one
   * fails, all throw, so that none is left waiting in the next call.
   */
  public long together(LongSupplier part) {
    long result = 0;
    MpiError failure = null;
    try {
      result = part.getAsLong();
    } catch (McaException e) {
      failure = MpiError.of(e);
    }
    long[] codes = gather(failure == null ? 0 : failure.errorClass().code());
    if (failure != null) {
      throw failure;
    }
    for (int rank = 0; rank < codes.length; rank++) {
      if (codes[rank] != 0) {
        throw ErrorClass.of((int) codes[rank])
            .error("this call on a file failed on rank " + rank + ".");
      }
    }
    return result;
  }

  /** Runs {@code work} on rank 0, and returns its result on all. */
  private long atRoot(LongSupplier work) {
    long[] result = {together(() -> ranks.rank() == 0 ? work.getAsLong() : 0)};
    ranks.broadcast(result, 0);
    return result[0];
  }

  private void checkSame(long value, String name) {
    if (Arrays.stream(gather(value)).anyMatch(other -> other != value)) {
      throw ErrorClass.NOT_SAME.error(name + " differs between the ranks.");
    }
  }

  private long[] gather(long value) {
    long[] all = new long[ranks.size()];
    ranks.allGather(MemorySegment.ofArray(new long[] {value}), MemorySegment.ofArray(all));
    return all;
  }

  private static long run(Runnable work) {
    work.run();
    return 0;
  }
}
