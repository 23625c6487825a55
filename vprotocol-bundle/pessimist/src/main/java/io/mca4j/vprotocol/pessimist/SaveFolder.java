package io.mca4j.vprotocol.pessimist;

import io.mca4j.wireup.Identity;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The folder that a job is saved in, as one rank sees it. It is only read, written, listed, renamed
 * in and synced, which every network file system can do. Threads: any; each call may block.
 *
 * <pre>
 * mca4j-save-ID             a {@link SaveManifest}; a save exists once this does
 * mca4j-ranks/R/ID.index    a {@link SaveIndex}
 * mca4j-ranks/R/ID.data     the bytes that were new in that save
 * mca4j-owner-N             see {@link FolderLease}
 * mca4j-run-JOB/            see {@link Resumption}
 * </pre>
 */
final class SaveFolder {
  static final Sync FSYNC = (channel, _) -> channel.force(true);

  private static final String MANIFEST = "mca4j-save-";
  private static final String RANKS = "mca4j-ranks";
  private static final String RUN = "mca4j-run-";
  private static final String DRAFT = ".new";

  /** Makes an open file's bytes, or an open folder's names, outlast a crash. */
  interface Sync {
    void force(FileChannel channel, Path path) throws IOException;
  }

  private final Path root;
  private final Identity identity;
  private final String program;
  private final Sync sync;

  SaveFolder(Path root, Identity identity, String program, Sync sync) {
    this.root = root;
    this.identity = identity;
    this.program = program;
    this.sync = sync;
  }

  Path root() {
    return root;
  }

  Identity identity() {
    return identity;
  }

  String program() {
    return program;
  }

  Path runFolder() {
    return root.resolve(RUN + identity.jobId());
  }

  Path rankFolder() {
    return root.resolve(RANKS).resolve(Integer.toString(identity.rank()));
  }

  Path indexFile(String id) {
    return rankFolder().resolve(id + ".index");
  }

  Path dataFile(String id) {
    return rankFolder().resolve(id + ".data");
  }

  /** Makes the root. Only the start of a job does: later it may be a share that has gone. */
  void makeRoot() throws IOException {
    makeFolder(root, Objects.requireNonNull(root.getRoot()));
  }

  /** Makes a folder under the root, for its owner alone. */
  void makeFolder(Path folder) throws IOException {
    makeFolder(folder, root);
  }

  private void makeFolder(Path folder, Path existing) throws IOException {
    if (folder.equals(existing) || Files.isDirectory(folder)) {
      return;
    }
    Path parent = Objects.requireNonNull(folder.getParent());
    makeFolder(parent, existing);
    try {
      Files.createDirectory(folder, permissions("rwx------"));
    } catch (FileAlreadyExistsException e) {
      if (!Files.isDirectory(folder)) {
        throw e;
      }
    }
    syncFolder(parent);
  }

  /** Opens a file that must not exist, for its owner alone. */
  static FileChannel create(Path file) throws IOException {
    return FileChannel.open(
        file,
        Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE),
        permissions("rw-------"));
  }

  private static FileAttribute<?> permissions(String text) {
    return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(text));
  }

  static void write(FileChannel channel, ByteBuffer bytes) throws IOException {
    while (bytes.hasRemaining()) {
      channel.write(bytes);
    }
  }

  void writeSynced(Path file, byte[] bytes) throws IOException {
    try (FileChannel channel = create(file)) {
      write(channel, ByteBuffer.wrap(bytes));
      sync(channel, file);
    }
  }

  void sync(FileChannel channel, Path file) throws IOException {
    sync.force(channel, file);
  }

  void syncFolder(Path folder) throws IOException {
    try (FileChannel channel = FileChannel.open(folder)) {
      sync.force(channel, folder);
    }
  }

  static List<String> list(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.map(file -> String.valueOf(file.getFileName())).toList();
    } catch (UncheckedIOException e) {
      throw Objects.requireNonNull(e.getCause());
    }
  }

  /** Returns the ids of the committed saves, newest first. */
  List<String> saves() throws IOException {
    return list(root).stream()
        .filter(name -> name.matches(MANIFEST + SaveManifest.ID_PATTERN))
        .map(name -> name.substring(MANIFEST.length()))
        .sorted(
            Comparator.comparingLong(SaveManifest::number)
                .thenComparing(Comparator.naturalOrder())
                .reversed())
        .toList();
  }

  SaveManifest manifest(String id) throws IOException {
    return SaveManifest.read(root.resolve(MANIFEST + id), id);
  }

  /** Makes a save count, once every rank has synced its part. */
  void commit(String id, Instant time) throws IOException {
    Path draft = root.resolve(MANIFEST + id + DRAFT);
    try {
      writeSynced(
          draft, new SaveManifest(id, identity.jobId(), program, identity.size(), time).encode());
      // A rank that was killed may have made its folders and not synced their names.
      syncFolder(root.resolve(RANKS));
      syncFolder(root);
      Files.move(draft, root.resolve(MANIFEST + id), StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
    syncFolder(root);
  }

  /** Withdraws every other save, oldest first. The ranks may delete its data afterwards. */
  void keepOnly(List<String> kept) throws IOException {
    for (String id : saves().reversed()) {
      if (!kept.contains(id)) {
        Files.deleteIfExists(root.resolve(MANIFEST + id));
      }
    }
    syncFolder(root);
  }

  /** Deletes the drafts and votes that other runs have left. */
  void deleteLeftovers() throws IOException {
    for (String name : list(root)) {
      Path path = root.resolve(name);
      if ((name.startsWith(RUN) && !path.equals(runFolder()))
          || (name.startsWith(MANIFEST) && name.endsWith(DRAFT))) {
        deleteTree(path);
      }
    }
  }

  /** Deletes every save. */
  void erase() throws IOException {
    keepOnly(List.of());
    deleteTree(runFolder());
    deleteTree(root.resolve(RANKS));
  }

  /** What another process adds or holds open meanwhile stays, for the next job to delete. */
  private static void deleteTree(Path path) throws IOException {
    try {
      if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
        for (String name : list(path)) {
          deleteTree(path.resolve(name));
        }
      }
      Files.delete(path);
    } catch (NoSuchFileException | DirectoryNotEmptyException changedMeanwhile) {
      // No manifest refers to it.
    }
  }

  /** The message of a FileSystemException may be only a path; its class is then the reason. */
  static String reason(IOException e) {
    return switch (e) {
      case NoSuchFileException missing -> missing.getFile() + " is missing";
      case AccessDeniedException denied -> denied.getFile() + ": Permission denied";
      case FileSystemException other when other.getReason() == null -> other.toString();
      default -> Objects.requireNonNullElseGet(e.getMessage(), e::toString);
    };
  }
}
