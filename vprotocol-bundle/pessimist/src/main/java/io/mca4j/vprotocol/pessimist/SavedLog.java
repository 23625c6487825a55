package io.mca4j.vprotocol.pessimist;

import io.mca4j.posix.FileSpace;
import io.mca4j.vprotocol.pessimist.SaveIndex.ChunkKey;
import io.mca4j.vprotocol.pessimist.SaveIndex.Extent;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.zip.CRC32C;

/** Copies one rank's log to the save folder and back. Threads: one at a time; each call blocks. */
final class SavedLog {
  /** Summed and written while it is still in the core's own cache. */
  private static final int PIECE_BYTES = 256 << 10;

  /**
   * A data file with less than this share in use is copied from the log again, so that it can go.
   */
  private static final int MIN_LIVE_FRACTION = 4;

  /** Below this size a data file is not worth that. */
  private static final long SMALL_FILE_BYTES = 1 << 20;

  /**
   * A save keeps this much in the page cache. Fresh pages for all of it cost more than the copy.
   */
  private static final long CACHED_BYTES = 16 << 20;

  private final SaveFolder folder;

  SavedLog(SaveFolder folder) {
    this.folder = folder;
  }

  /**
   * Writes and syncs what the save {@code base} lacks, and returns how many bytes that was.
   *
   * @param base an earlier save of this very log, or empty
   */
  long write(Snapshot snapshot, String id, String base) throws IOException {
    Map<ChunkKey, List<Extent>> chunks = inherit(snapshot, base);
    folder.makeFolder(folder.rankFolder());
    long written = 0;
    try (FileChannel out = SaveFolder.create(folder.dataFile(id));
        Arena arena = Arena.ofConfined()) {
      MemorySegment buffer = arena.allocate(PIECE_BYTES);
      for (Snapshot.Part part : snapshot.parts()) {
        List<Extent> extents = Objects.requireNonNull(chunks.get(key(part)));
        MemorySegment fresh = part.records().asSlice(length(extents));
        if (fresh.byteSize() > 0) {
          extents.add(
              new Extent(
                  id,
                  written,
                  fresh.byteSize(),
                  copy(snapshot, fresh, buffer, out, folder.dataFile(id))));
          written += fresh.byteSize();
        }
      }
      folder.sync(out, folder.dataFile(id));
    }
    new SaveIndex(snapshot.head(), chunks).write(folder, id);
    folder.syncFolder(folder.rankFolder());
    return written;
  }

  /** By way of a buffer: a mapping that a slow write had in hand could not be unmapped. */
  private int copy(
      Snapshot snapshot, MemorySegment bytes, MemorySegment buffer, FileChannel out, Path file)
      throws IOException {
    CRC32C crc = new CRC32C();
    ByteBuffer view = buffer.asByteBuffer();
    for (long done = 0; done < bytes.byteSize(); done += PIECE_BYTES) {
      int piece = (int) Math.min(PIECE_BYTES, bytes.byteSize() - done);
      try {
        MemorySegment.copy(bytes, done, buffer, 0, piece);
      } catch (IllegalStateException unmapped) {
        snapshot.invalidate();
      }
      if (!snapshot.isValid()) {
        throw new IOException(
            "the log needed its space back before the copy was done. Raise "
                + PessimistComponent.LIMIT);
      }
      crc.update(view.clear().limit(piece));
      SaveFolder.write(out, view.flip());
      if (out.position() % CACHED_BYTES < piece) {
        folder.sync(out, file);
        FileSpace.evict(file);
      }
    }
    return (int) crc.getValue();
  }

  /** Returns, for each chunk, the extents from its start that need no second copy. */
  private Map<ChunkKey, List<Extent>> inherit(Snapshot snapshot, String base) throws IOException {
    SaveIndex earlier = base.isEmpty() ? SaveIndex.EMPTY : SaveIndex.readIfWhole(folder, base);
    Map<ChunkKey, List<Extent>> chunks = new LinkedHashMap<>();
    Map<String, Long> live = new HashMap<>();
    for (Snapshot.Part part : snapshot.parts()) {
      List<Extent> extents = earlier.chunks().getOrDefault(key(part), List.of());
      extents.forEach(extent -> live.merge(extent.file(), extent.length(), Long::sum));
      chunks.put(key(part), extents);
    }
    Map<String, Long> usableBytes = new HashMap<>();
    live.forEach(
        (file, bytes) -> {
          long size = folder.dataFile(file).toFile().length();
          usableBytes.put(
              file, size > Math.max(SMALL_FILE_BYTES, bytes * MIN_LIVE_FRACTION) ? 0 : size);
        });
    chunks.replaceAll(
        (_, extents) ->
            extents.stream()
                .takeWhile(
                    extent ->
                        extent.offset() + extent.length()
                            <= usableBytes.getOrDefault(extent.file(), 0L))
                .collect(Collectors.toCollection(ArrayList::new)));
    return chunks;
  }

  private static ChunkKey key(Snapshot.Part part) {
    return new ChunkKey(part.track(), part.first());
  }

  private static long length(List<Extent> extents) {
    return extents.stream().mapToLong(Extent::length).sum();
  }

  /**
   * Fills an empty storage with a save's chunks, and returns the head that would make them a log.
   *
   * @throws IOException if the save cannot be read whole
   * @throws LogFault if the storage cannot be written
   */
  byte[] read(String id, Storage storage, long minChunkBytes) throws IOException {
    SaveIndex index = SaveIndex.read(folder, id);
    int number = 0;
    for (Map.Entry<ChunkKey, List<Extent>> saved : index.chunks().entrySet()) {
      String name = Space.PREFIX + number++;
      long bytes = Chunk.HEADER_BYTES + length(saved.getValue());
      MemorySegment region;
      try {
        region = storage.create(name, Math.ceilDiv(bytes, minChunkBytes) * minChunkBytes);
      } catch (IOException e) {
        throw LogFault.unwritable(storage, e);
      }
      long at = Chunk.HEADER_BYTES;
      for (Extent extent : saved.getValue()) {
        read(extent, region.asSlice(at, extent.length()));
        at += extent.length();
      }
      new Chunk(name, region).assign(saved.getKey().track(), saved.getKey().first());
    }
    return index.head();
  }

  private void read(Extent extent, MemorySegment into) throws IOException {
    Path file = folder.dataFile(extent.file());
    CRC32C crc = new CRC32C();
    try (FileChannel in = FileChannel.open(file)) {
      for (long done = 0; done < extent.length(); ) {
        ByteBuffer piece =
            into.asSlice(done, Math.min(PIECE_BYTES, extent.length() - done)).asByteBuffer();
        if (in.read(piece, extent.offset() + done) < 0) {
          throw new IOException(file + " is cut short");
        }
        done += piece.position();
        crc.update(piece.flip());
      }
    }
    if ((int) crc.getValue() != extent.checksum()) {
      throw new IOException(file + " fails its checksum");
    }
  }

  /** Returns this rank's files that none of these saves refers to. */
  List<Path> unused(List<String> kept) throws IOException {
    if (!Files.isDirectory(folder.rankFolder())) {
      return List.of();
    }
    Set<Path> used = new HashSet<>();
    for (String id : kept) {
      used.add(folder.indexFile(id));
      SaveIndex.readIfWhole(folder, id)
          .extents()
          .forEach(extent -> used.add(folder.dataFile(extent.file())));
    }
    return SaveFolder.list(folder.rankFolder()).stream()
        .filter(name -> name.matches(SaveManifest.ID_PATTERN + "\\.(index|data)"))
        .map(folder.rankFolder()::resolve)
        .filter(file -> !used.contains(file))
        .toList();
  }
}
