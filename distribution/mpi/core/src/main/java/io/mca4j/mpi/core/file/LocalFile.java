package io.mca4j.mpi.core.file;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.mca4j.mpi.core.ErrorClass;
import io.mca4j.mpi.core.MpiBuffer;
import io.mca4j.mpi.core.MpiError;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** One rank's channel to a file. Threads: any; their calls take turns. */
final class LocalFile {
  private static final int BLOCK_BYTES = 1 << 20;

  /** A read takes this much at once, so that a view with small gaps costs few system calls. */
  private static final int READ_AHEAD_BYTES = 64 << 10;

  /** The JDK has no exception of their own for these, only the C library's words. */
  private static final Map<String, ErrorClass> REASONS =
      Map.of(
          "No space left", ErrorClass.NO_SPACE,
          "quota exceeded", ErrorClass.QUOTA,
          "Read-only file system", ErrorClass.READ_ONLY,
          "Not a directory", ErrorClass.BAD_FILE,
          "File name too long", ErrorClass.BAD_FILE);

  /** Record locks belong to the process, and the JDK throws if two of its threads' overlap. */
  private static final Object LOCKING = new Object();

  private final Path path;
  private final FileChannel channel;
  private ByteBuffer block = ByteBuffer.allocate(0);
  private long blockOffset;

  private interface Io<T> {
    T run() throws IOException;
  }

  LocalFile(Path path, Set<OpenOption> options) {
    this.path = path;
    channel = io(path, () -> FileChannel.open(path, options));
  }

  /** Refuses folders, devices and pipes: opening a pipe would wait for ever. */
  static Path path(String filename) {
    try {
      Path path = Path.of(ErrorClass.BAD_FILE.nonNull(filename, "filename"));
      if (Files.exists(path) && !Files.isRegularFile(path)) {
        throw ErrorClass.BAD_FILE.error("filename \"" + filename + "\" is not a regular file.");
      }
      return path;
    } catch (InvalidPathException e) {
      throw new MpiError(ErrorClass.BAD_FILE, "filename is not a path: " + e.getReason(), e);
    }
  }

  static void delete(Path path) {
    io(
        path,
        () -> {
          Files.delete(path);
          return path;
        });
  }

  /** Returns the bytes read, which are fewer than asked for at the end of the file. */
  synchronized long read(View view, long position, MpiBuffer data, boolean atomic) {
    MemorySegment room = data.room();
    long[] done = {0};
    long end = view.offset(position + data.bytes() - 1) + 1;
    reserve(end - view.offset(position)).limit(0);
    access(
        view,
        position,
        data,
        atomic,
        true,
        (offset, length) -> {
          for (long at = offset; at < offset + length; ) {
            if (at < blockOffset || at >= blockOffset + block.limit()) {
              fill(at, Math.max(offset + length - at, Math.min(READ_AHEAD_BYTES, end - at)));
            }
            long piece = Math.min(offset + length, blockOffset + block.limit()) - at;
            if (piece == 0) {
              return false;
            }
            MemorySegment.copy(
                MemorySegment.ofBuffer(block), at - blockOffset, room, done[0], piece);
            done[0] += piece;
            at += piece;
          }
          return true;
        });
    MemorySegment read = room.asSlice(0, done[0]);
    data.unpack(view.isBigEndian() ? swapBytes(read, data) : read);
    return done[0];
  }

  private void fill(long offset, long length) throws IOException {
    block.clear().limit((int) Math.min(block.capacity(), length));
    blockOffset = offset;
    while (block.hasRemaining() && channel.read(block, offset + block.position()) >= 0) {
      // A read may return early.
    }
    block.flip();
  }

  synchronized void write(View view, long position, MpiBuffer data, boolean atomic) {
    MemorySegment packed = view.isBigEndian() ? swapBytes(data.packedCopy(), data) : data.packed();
    long[] done = {0};
    MemorySegment staging = MemorySegment.ofBuffer(reserve(data.bytes()).clear());
    access(
        view,
        position,
        data,
        atomic,
        false,
        (offset, length) -> {
          for (long at = offset; at < offset + length; ) {
            int piece = (int) Math.min(offset + length - at, block.capacity());
            MemorySegment.copy(packed, done[0], staging, 0, piece);
            writeBlock(at, piece);
            done[0] += piece;
            at += piece;
          }
          return true;
        });
  }

  private void writeBlock(long offset, int length) throws IOException {
    block.clear().limit(length);
    while (block.hasRemaining()) {
      channel.write(block, offset + block.position());
    }
  }

  private ByteBuffer reserve(long bytes) {
    if (block.capacity() < Math.min(bytes, BLOCK_BYTES)) {
      block = ByteBuffer.allocateDirect(bytes > READ_AHEAD_BYTES ? BLOCK_BYTES : READ_AHEAD_BYTES);
    }
    return block;
  }

  private void access(
      View view,
      long position,
      MpiBuffer data,
      boolean atomic,
      boolean shared,
      View.RunVisitor visitor) {
    io(
        path,
        () -> {
          if (!atomic) {
            view.forEachRun(position, data.bytes(), visitor);
            return path;
          }
          long first = view.offset(position);
          long length = Math.max(1, view.offset(position + data.bytes() - 1) + 1 - first);
          synchronized (LOCKING) {
            try (FileLock _ = channel.lock(first, length, shared)) {
              view.forEachRun(position, data.bytes(), visitor);
            }
          }
          return path;
        });
  }

  /** Turns each whole element of {@code packed} between this host's order and big-endian. */
  private static MemorySegment swapBytes(MemorySegment packed, MpiBuffer data) {
    if (ByteOrder.nativeOrder() == ByteOrder.BIG_ENDIAN) {
      return packed;
    }
    long[] done = {0};
    data.type()
        .forEachRun(
            data.count(),
            (_, bytes, element) -> {
              long end = Math.min(done[0] + bytes, packed.byteSize());
              for (long at = done[0]; at + element.bytes() <= end; at += element.bytes()) {
                for (long low = at, high = at + element.bytes() - 1; low < high; low++, high--) {
                  byte first = packed.get(JAVA_BYTE, low);
                  packed.set(JAVA_BYTE, low, packed.get(JAVA_BYTE, high));
                  packed.set(JAVA_BYTE, high, first);
                }
              }
              done[0] += bytes;
            });
    return packed;
  }

  long size() {
    return io(path, channel::size);
  }

  synchronized void resize(long size) {
    io(
        path,
        () ->
            size <= channel.size()
                ? channel.truncate(size)
                : channel.write(ByteBuffer.allocate(1), size - 1));
  }

  /** Extends the file with written zeros, so that the disk has room for them. */
  synchronized void preallocate(long size) {
    MemorySegment.ofBuffer(reserve(size).clear()).fill((byte) 0);
    io(
        path,
        () -> {
          if (size - channel.size() > Files.getFileStore(path).getUsableSpace()) {
            throw ErrorClass.NO_SPACE.error(
                "size is " + size + ", and " + path + " has no room for that.");
          }
          for (long at = channel.size(); at < size; at += block.capacity()) {
            writeBlock(at, (int) Math.min(size - at, block.capacity()));
          }
          return path;
        });
  }

  void sync() {
    io(
        path,
        () -> {
          channel.force(false);
          return path;
        });
  }

  void close() {
    io(
        path,
        () -> {
          channel.close();
          return path;
        });
  }

  private static <T> T io(Path path, Io<T> work) {
    // A channel closes itself if it finds the thread interrupted, and no other MPI call minds.
    boolean interrupted = Thread.interrupted();
    try {
      return work.run();
    } catch (IOException e) {
      throw explain(path, e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private static MpiError explain(Path path, IOException failure) {
    String file = "filename \"" + path + "\" ";
    return switch (failure) {
      case NoSuchFileException e ->
          new MpiError(ErrorClass.NO_SUCH_FILE, file + "does not exist.", e);
      case FileAlreadyExistsException e ->
          new MpiError(ErrorClass.FILE_EXISTS, file + "exists already.", e);
      case AccessDeniedException e ->
          new MpiError(ErrorClass.ACCESS, file + "is not accessible to this user.", e);
      default -> {
        String reason = Objects.requireNonNullElse(failure.getMessage(), failure.toString());
        ErrorClass error =
            REASONS.entrySet().stream()
                .filter(entry -> reason.contains(entry.getKey()))
                .map(Map.Entry::getValue)
                .findAny()
                .orElse(ErrorClass.IO);
        yield new MpiError(error, file + "failed: " + reason, failure);
      }
    };
  }
}
