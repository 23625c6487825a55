package io.mca4j.vprotocol.pessimist;

import io.mca4j.posix.FileSpace;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Regions as shared mappings of the files in one folder. The kernel keeps every store, however the
 * process ends.
 */
final class FileStorage implements Storage {
  private static final int ZEROS_BYTES = 256 << 10;

  private final Path folder;
  private final Map<String, Arena> mappings = new HashMap<>();

  private FileStorage(Path folder) {
    this.folder = folder;
  }

  /** Returns the storage in a folder, which is made, owner-only, if it is missing. */
  static FileStorage in(Path folder) throws IOException {
    Files.createDirectories(
        folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    return new FileStorage(folder);
  }

  @Override
  public List<String> names() throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.map(file -> file.getFileName().toString()).sorted().toList();
    }
  }

  @Override
  public MemorySegment open(String name) throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(folder.resolve(name).toFile(), "rw")) {
      return map(name, file);
    }
  }

  @Override
  public MemorySegment create(String name, long bytes) throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(folder.resolve(name).toFile(), "rw")) {
      // The zeros bring the pages into memory, and are all that can be done where nothing is
      // reserved.
      FileSpace.reserve(folder.resolve(name), bytes);
      byte[] zeros = new byte[(int) Math.min(bytes, ZEROS_BYTES)];
      for (long left = bytes; left > 0; left -= zeros.length) {
        file.write(zeros, 0, (int) Math.min(left, zeros.length));
      }
      return map(name, file);
    } catch (IOException e) {
      Files.deleteIfExists(folder.resolve(name));
      throw e;
    }
  }

  @SuppressWarnings("MustBeClosedChecker") // Closed by delete or close.
  private MemorySegment map(String name, RandomAccessFile file) throws IOException {
    Arena arena = Arena.ofShared();
    mappings.put(name, arena);
    // A channel refuses an interrupted thread, and this may be the application's.
    boolean interrupted = Thread.interrupted();
    try {
      return file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, file.length(), arena);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  @Override
  public void delete(String name) throws IOException {
    Arena arena = mappings.remove(name);
    if (arena != null) {
      arena.close();
    }
    Files.deleteIfExists(folder.resolve(name));
  }

  @Override
  public void close() {
    mappings.values().forEach(Arena::close);
    mappings.clear();
  }

  @Override
  public String toString() {
    return folder.toString();
  }
}
