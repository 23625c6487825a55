package io.mca4j.vprotocol.pessimist;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/**
 * One rank's part of a save: the head of its log, and where the bytes of each chunk lie. They may
 * lie in the data files of earlier saves. It is stored as {@link DataOutputStream} writes it, each
 * list after its length:
 *
 * <pre>
 * index:   "mca4jsav"  version  id  rank  head  chunks  CRC32C of all before
 * chunk:   track  first  extents
 * extent:  the id of its data file  offset  length  CRC32C
 * </pre>
 */
@SuppressWarnings("ArrayRecordComponent") // Indexes are never compared.
record SaveIndex(byte[] head, Map<ChunkKey, List<Extent>> chunks) {
  static final SaveIndex EMPTY = new SaveIndex(new byte[0], Map.of());

  private static final long MAGIC = 0x6d6361346a736176L;

  /** Which chunk. */
  record ChunkKey(int track, long first) {}

  /** A run of a chunk's bytes. */
  record Extent(String file, long offset, long length, int checksum) {}

  Stream<Extent> extents() {
    return chunks.values().stream().flatMap(List::stream);
  }

  void write(SaveFolder folder, String id) throws IOException {
    var bytes = new ByteArrayOutputStream();
    var out = new DataOutputStream(bytes);
    out.writeLong(MAGIC);
    out.writeInt(SaveManifest.VERSION);
    out.writeUTF(id);
    out.writeInt(folder.identity().rank());
    out.writeInt(head.length);
    out.write(head);
    out.writeInt(chunks.size());
    for (Map.Entry<ChunkKey, List<Extent>> chunk : chunks.entrySet()) {
      out.writeInt(chunk.getKey().track());
      out.writeLong(chunk.getKey().first());
      out.writeInt(chunk.getValue().size());
      for (Extent extent : chunk.getValue()) {
        out.writeUTF(extent.file());
        out.writeLong(extent.offset());
        out.writeLong(extent.length());
        out.writeInt(extent.checksum());
      }
    }
    out.writeInt(checksum(bytes.toByteArray(), bytes.size()));
    folder.writeSynced(folder.indexFile(id), bytes.toByteArray());
  }

  static SaveIndex read(SaveFolder folder, String id) throws IOException {
    Path file = folder.indexFile(id);
    byte[] bytes = Files.readAllBytes(file);
    int length = bytes.length - Integer.BYTES;
    if (length <= 0 || ByteBuffer.wrap(bytes).getInt(length) != checksum(bytes, length)) {
      throw new Damaged(file + " fails its checksum");
    }
    var in = new DataInputStream(new ByteArrayInputStream(bytes));
    if (in.readLong() != MAGIC
        || in.readInt() != SaveManifest.VERSION
        || !in.readUTF().equals(id)
        || in.readInt() != folder.identity().rank()) {
      throw new Damaged(file + " belongs to another save or rank");
    }
    byte[] head = in.readNBytes(in.readInt());
    Map<ChunkKey, List<Extent>> chunks = new LinkedHashMap<>();
    for (int count = in.readInt(); count > 0; count--) {
      List<Extent> extents = new ArrayList<>();
      chunks.put(new ChunkKey(in.readInt(), in.readLong()), extents);
      for (int left = in.readInt(); left > 0; left--) {
        extents.add(new Extent(in.readUTF(), in.readLong(), in.readLong(), in.readInt()));
      }
    }
    return new SaveIndex(head, chunks);
  }

  /** Like {@link #read}, but an index that is gone or damaged refers to nothing. */
  static SaveIndex readIfWhole(SaveFolder folder, String id) throws IOException {
    try {
      return read(folder, id);
    } catch (NoSuchFileException | Damaged e) {
      return EMPTY;
    }
  }

  private static int checksum(byte[] bytes, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, 0, length);
    return (int) crc.getValue();
  }

  private static final class Damaged extends IOException {
    Damaged(String message) {
      super(message);
    }
  }
}
